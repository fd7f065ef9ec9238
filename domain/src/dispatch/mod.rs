//! The engine's rules. A crew's dispatch, a mission and a card's run are each a graph of steps, and each
//! step is a run. What happens next follows from this stream alone, so any node can go on after a crash.

mod order;
mod plan;
mod retry;
mod step;

use serde::{Deserialize, Serialize};

pub use order::{DEFAULT_STEP_SECONDS, Mission, Order, Purpose, Strategy, slug};
pub use plan::{MAX_TASKS, PlannedTask, find_plan, planning, steps_of};
pub use step::{Attempt, Briefing, Ending, Input, Progress, Stage, Step, Worker};

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{DispatchId, Refusal, RunId, SessionKey, StreamId};

events! {
    pub enum DispatchEvent {
        "dispatch.started" text("order.goal", "order.purpose.projectsDir", "steps.id", "steps.title", "steps.prompt")
            => Started { order: Order, steps: Vec<Step> },
        /// These follow the planning step, in place of any that did.
        "dispatch.planned" text("steps.id", "steps.title", "steps.prompt") => Planned { steps: Vec<Step> },
        /// The orchestrator is asked once more.
        "dispatch.plan_refused" text("reason") => PlanRefused { reason: String },
        "dispatch.plan_approved" => PlanApproved {},
        "dispatch.stop_requested" => StopRequested {},
        /// These steps are to be run again, and a dispatch that had ended goes on.
        "dispatch.retried" => Retried { steps: Vec<usize> },
        /// The card or the job that it came from has been corrected, and it is being retried.
        "dispatch.goal_changed" text("goal") => GoalChanged { goal: String },
        "dispatch.ended" => Ended { ending: Ending },
        /// Its run is requested in the same change.
        "step.started" => StepStarted { step: usize, run_id: RunId, session_key: SessionKey },
        "step.timed_out" => StepTimedOut { step: usize },
        /// It completes without something that it asked to do, as that was denied or nobody answered.
        "step.left_incomplete" => StepLeftIncomplete { step: usize },
        /// For its next attempt. Unless it is `by_hand`, this is what its workflow now says.
        "step.edited" text("prompt") => StepEdited { step: usize, prompt: Option<String>, worker: Worker, by_hand: bool },
        "step.skipped" => StepSkipped { step: usize },
        "step.ended" text("error") => StepEnded { step: usize, ending: Ending, error: Option<String> },
    }
}

#[derive(Debug, Clone)]
pub enum DispatchCommand {
    Start {
        order: Order,
        steps: Vec<Step>,
    },
    /// Begins the step that [`Dispatch::next`] names.
    Begin {
        step: usize,
        attempt: Attempt,
    },
    /// That step cannot be run.
    Forgo {
        step: usize,
        why: String,
    },
    TimeOut {
        step: usize,
    },
    /// A step's run has ended.
    Settle {
        step: usize,
        ending: Ending,
    },
    /// The planning run has completed, with these steps or with no usable plan.
    Propose(Result<Vec<Step>, String>),
    /// With steps, if the reviewer changed them.
    Approve(Option<Vec<Step>>),
    Stop,
    /// The run of a step has completed without something that it asked to do.
    SettleIncomplete {
        step: usize,
    },
    /// The steps with this id, or all, that failed or were stopped. Failing those, the ones that were skipped or left
    /// incomplete, with all that had their results.
    Retry(Option<String>),
    /// Gives another prompt to the steps with this id that are still to run.
    Edit {
        id: String,
        prompt: String,
    },
    /// Lets the rest go on without the steps with this id that failed or were stopped.
    Skip(String),
    /// Brings the steps that are still to run in line with their workflow as it is now.
    FollowWorkflow(Vec<Step>),
    ChangeGoal(String),
    /// Ends the dispatch if nothing is left to do.
    Conclude,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Dispatch {
    order: Option<Order>,
    pub steps: Vec<Step>,
    /// One for each step.
    pub progress: Vec<Progress>,
    /// What was wrong with the first plan, while its repair is asked for.
    pub refusal: Option<String>,
    pub in_review: bool,
    pub stop_requested: bool,
    pub ending: Option<Ending>,
    /// It may have been retried since.
    pub has_completed: bool,
}

aggregate!(Dispatch, "dispatch", DispatchCommand, DispatchEvent);

impl Dispatch {
    pub fn stream(id: &DispatchId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> Refusal {
        Refusal::NotFound("there is no such dispatch or mission".into())
    }

    pub fn order(&self) -> Result<&Order, Refusal> {
        self.order.as_ref().ok_or_else(Self::not_found)
    }

    pub fn underway(&self) -> impl Iterator<Item = (usize, &Attempt)> {
        let underway = self.progress.iter().enumerate().filter(|(_, progress)| progress.stage == Stage::Underway);
        underway.filter_map(|(step, progress)| Some((step, progress.attempts.last()?)))
    }

    /// The step to begin now, if any may.
    pub fn next(&self) -> Option<usize> {
        let has_room = self.underway().count() < self.order.as_ref()?.max_parallel;
        if !has_room || self.in_review || self.stop_requested || self.ending.is_some() {
            return None;
        }
        let is_done = |on: &usize| self.is_done(*on);
        (0..self.steps.len())
            .find(|&step| self.is_at(step, Stage::Waiting) && self.steps[step].after.iter().all(is_done))
    }

    /// For each step, whether it waits for one that failed or was stopped, however indirectly.
    pub fn blocked(&self) -> Vec<bool> {
        let mut blocked = vec![false; self.steps.len()];
        let blocks = |blocked: &[bool], on: usize| blocked[on] || self.has_fallen(on);
        while let Some(step) = (0..blocked.len())
            .find(|&step| !blocked[step] && self.steps[step].after.iter().any(|&on| blocks(&blocked, on)))
        {
            blocked[step] = true;
        }
        blocked
    }

    /// What a step's run is asked.
    pub fn task(&self, step: usize) -> Result<String, Refusal> {
        Ok(match (&self.refusal, &self.steps[step].prompt) {
            (Some(why), _) => format!("That plan cannot be used: {why}. Reply with a corrected plan, as JSON alone."),
            (None, Some(prompt)) => prompt.clone(),
            (None, None) => self.order()?.goal.clone(),
        })
    }

    pub fn briefing(&self, id: &DispatchId, step: usize) -> Briefing {
        let Step { after, worker, .. } = &self.steps[step];
        let inputs = after
            .iter()
            .filter(|&&step| !self.is_at(step, Stage::Skipped))
            .filter_map(|&step| Some(Input { step, run_id: self.progress[step].attempts.last()?.run.clone() }));
        Briefing { dispatch: id.clone(), worker: worker.clone(), inputs: inputs.collect() }
    }

    fn is_at(&self, step: usize, stage: Stage) -> bool {
        self.progress.get(step).is_some_and(|progress| progress.stage == stage)
    }

    fn is_done(&self, step: usize) -> bool {
        self.is_at(step, Stage::Over(Ending::Completed)) || self.is_at(step, Stage::Skipped)
    }

    fn has_fallen(&self, step: usize) -> bool {
        self.is_at(step, Stage::Over(Ending::Failed)) || self.is_at(step, Stage::Over(Ending::Cancelled))
    }

    fn decide(&self, command: DispatchCommand) -> Result<Vec<DispatchEvent>, Refusal> {
        use {DispatchCommand as C, DispatchEvent as E};
        let conflict = |why: &str| Err(Refusal::Conflict(why.into()));
        let ended = |step, ending, error| E::StepEnded { step, ending, error };
        Ok(match command {
            C::Start { .. } if self.order.is_some() => return conflict("this dispatch exists already"),
            C::Start { order, steps } => vec![E::Started { order: order.checked()?, steps }],
            _ if self.order.is_none() => return Err(Self::not_found()),
            C::Begin { step, .. } | C::Forgo { step, .. } if self.next() != Some(step) => {
                return conflict("this step is not due");
            }
            C::Begin { step, attempt: Attempt { run, session } } => {
                vec![E::StepStarted { step, run_id: run, session_key: session }]
            }
            C::Forgo { step, why } => vec![ended(step, Ending::Failed, Some(why))],
            C::TimeOut { step } | C::Settle { step, .. } | C::SettleIncomplete { step }
                if !self.is_at(step, Stage::Underway) =>
            {
                return conflict("this step is not under way");
            }
            C::TimeOut { step } if self.progress[step].timed_out || self.stop_requested => vec![],
            C::TimeOut { step } => vec![E::StepTimedOut { step }],
            C::Settle { step, ending } if self.progress[step].timed_out && ending != Ending::Completed => {
                let why = format!("It was stopped at its time limit of {} seconds.", self.order()?.step_seconds);
                vec![ended(step, Ending::Failed, Some(why))]
            }
            C::Settle { step, ending } => vec![ended(step, ending, None)],
            C::SettleIncomplete { step } => vec![E::StepLeftIncomplete { step }, ended(step, Ending::Completed, None)],
            C::Propose(_) if !self.is_at(0, Stage::Underway) || self.steps[0].worker != Worker::Planner => {
                return conflict("no plan is being waited for");
            }
            C::Propose(Ok(steps)) => vec![ended(0, Ending::Completed, None), E::Planned { steps }],
            C::Propose(Err(reason)) if self.refusal.is_none() => vec![E::PlanRefused { reason }],
            C::Propose(Err(reason)) => {
                let first = self.refusal.as_deref().unwrap_or_default();
                let why = format!("The plan could not be used: {first}. Nor could its repair: {reason}.");
                vec![ended(0, Ending::Failed, Some(why))]
            }
            C::Approve(_) if !self.in_review || self.stop_requested => {
                return conflict("this mission has no plan that waits for review");
            }
            C::Approve(steps) => {
                let changed = steps.filter(|steps| *steps != self.steps[1..]).map(|steps| E::Planned { steps });
                changed.into_iter().chain([E::PlanApproved {}]).collect()
            }
            C::Stop if self.stop_requested || self.ending.is_some() => vec![],
            C::Stop => vec![E::StopRequested {}],
            C::Retry(id) => vec![E::Retried { steps: self.to_retry(id.as_deref())? }],
            C::Edit { id, prompt } => self.edit(&id, prompt)?,
            C::Skip(id) => self.skip(&id)?,
            C::FollowWorkflow(steps) => self.follow(&steps),
            C::ChangeGoal(goal) => {
                let Order { goal, .. } = Order { goal, ..self.order()?.clone() }.checked()?;
                if goal == self.order()?.goal {
                    return Ok(Vec::new());
                }
                [E::GoalChanged { goal }].into_iter().chain(self.drop_edits_of_the_goal()).collect()
            }
            C::Conclude => self.conclusion().map(|ending| E::Ended { ending }).into_iter().collect(),
        })
    }

    fn conclusion(&self) -> Option<Ending> {
        let waits_for_review = self.in_review && !self.stop_requested;
        if self.ending.is_some() || waits_for_review || self.underway().next().is_some() || self.next().is_some() {
            return None;
        }
        let stages = || self.progress.iter().map(|progress| progress.stage);
        Some(match () {
            () if (0..self.steps.len()).all(|step| self.is_done(step)) => Ending::Completed,
            () if !self.stop_requested && stages().any(|stage| stage == Stage::Over(Ending::Failed)) => Ending::Failed,
            () => Ending::Cancelled,
        })
    }

    fn evolve(&mut self, event: DispatchEvent) {
        use DispatchEvent as E;
        match event {
            E::Started { order, steps } => (self.order, self.steps) = (Some(order), steps),
            E::Planned { steps } => {
                self.steps.truncate(1);
                self.steps.extend(steps);
                self.in_review =
                    self.order.as_ref().and_then(Order::mission).is_some_and(|mission| mission.review_plan);
            }
            E::PlanRefused { reason } => {
                self.refusal = Some(reason);
                self.update(0, |planning| planning.stage = Stage::Waiting);
            }
            E::PlanApproved {} => self.in_review = false,
            E::StopRequested {} => self.stop_requested = true,
            E::Retried { steps } => {
                (self.ending, self.stop_requested) = (None, false);
                for step in steps {
                    self.update(step, |progress| {
                        (progress.stage, progress.error, progress.is_incomplete) = (Stage::Waiting, None, false)
                    });
                }
            }
            E::GoalChanged { goal } => self.order.iter_mut().for_each(|order| order.goal.clone_from(&goal)),
            E::Ended { ending } => {
                self.ending = Some(ending);
                self.has_completed |= ending == Ending::Completed;
            }
            E::StepLeftIncomplete { step } => self.update(step, |progress| progress.is_incomplete = true),
            E::StepSkipped { step } => self.update(step, |progress| progress.stage = Stage::Skipped),
            E::StepEdited { step, prompt, worker, by_hand } => {
                if let (Some(step), Some(progress)) = (self.steps.get_mut(step), self.progress.get_mut(step)) {
                    let old = std::mem::replace(&mut step.prompt, prompt);
                    progress.unedited = by_hand.then(|| progress.unedited.take().unwrap_or(old));
                    step.worker = worker;
                }
            }
            E::StepStarted { step, run_id, session_key } => self.update(step, |progress| {
                (progress.stage, progress.timed_out) = (Stage::Underway, false);
                progress.attempts.push(Attempt { run: run_id, session: session_key });
            }),
            E::StepTimedOut { step } => self.update(step, |progress| progress.timed_out = true),
            E::StepEnded { step, ending, error } => {
                self.refusal = None;
                self.update(step, |progress| (progress.stage, progress.error) = (Stage::Over(ending), error));
            }
        }
        self.progress.resize_with(self.steps.len(), Progress::default);
    }

    fn update(&mut self, step: usize, change: impl FnOnce(&mut Progress)) {
        if let Some(progress) = self.progress.get_mut(step) {
            change(progress);
        }
    }
}
