//! The rules for running a dispatch. A crew's dispatch, a mission and a card's run are each a graph of steps, and each
//! step is a run. The next action follows from this stream alone, so any node can continue after a crash.

mod plan;
mod retry;
mod spec;
mod step;

use serde::{Deserialize, Serialize};

pub use self::plan::{MAX_TASKS, PlannedTask, find_plan, planning_step, steps_for_plan};
pub use self::spec::{DEFAULT_STEP_SECONDS, DispatchPurpose, DispatchSpec, Mission, Strategy, slug};
pub use self::step::{Attempt, Step, StepContext, StepInput, StepProgress, StepStage, WorkOutcome, Worker};
use crate::aggregate::aggregate;
use crate::event::{events, same_fields};
use crate::{CommandError, DispatchId, RunId, SessionKey, StreamId, problem};

events! {
    pub enum DispatchEvent, DispatchEventType {
        "dispatch.started"
            text("order.goal", "order.purpose.projectsDir", "steps.id", "steps.title", "steps.prompt")
            safe("order.purpose.backend", "order.purpose.orchestratorModel", "order.purpose.workerModel", "order.stepModels")
            upcast(same_fields)
            => Started { #[serde(rename = "order")] spec: DispatchSpec, steps: Vec<Step> },
        /// The steps that follow the planning step. They replace those of any earlier plan.
        "dispatch.planned" text("steps.id", "steps.title", "steps.prompt") => Planned { steps: Vec<Step> },
        /// The orchestrator's plan could not be used, and it is asked once more.
        "dispatch.plan_refused" text("reason") => PlanRefused { reason: String },
        "dispatch.plan_approved" => PlanApproved {},
        "dispatch.stop_requested" => StopRequested {},
        /// These steps are to be run again, and a dispatch that had ended goes on.
        "dispatch.retried" => Retried { steps: Vec<usize> },
        /// The card or job that the dispatch came from has been corrected, and the dispatch is being retried.
        "dispatch.goal_changed" text("goal") => GoalChanged { goal: String },
        "dispatch.ended" => Ended { ending: WorkOutcome },
        /// The step's run is requested in the same change.
        "step.started" => StepStarted { step: usize, run_id: RunId, session_key: SessionKey },
        "step.timed_out" => StepTimedOut { step: usize },
        /// The step completes without something that it asked to do, because that was denied or nobody answered.
        "step.left_incomplete" => StepLeftIncomplete { step: usize },
        /// Changes the step for its next attempt. Unless `by_hand` is true, the change comes from the crew's workflow.
        "step.edited"
            text("prompt")
            => StepEdited { step: usize, prompt: Option<String>, worker: Worker, by_hand: bool },
        /// The project's check failed after the step's turn. The step is run again, with the check's output as its prompt.
        "step.sent_back" => StepSentBack { step: usize },
        "step.skipped" => StepSkipped { step: usize },
        "step.ended" text("error") => StepEnded { step: usize, ending: WorkOutcome, error: Option<String> },
    }
}

#[derive(Debug, Clone)]
pub enum DispatchCommand {
    Start {
        spec: DispatchSpec,
        steps: Vec<Step>,
    },
    /// Begins the step that [`Dispatch::next_step`] names.
    Begin {
        step: usize,
        attempt: Attempt,
    },
    /// Fails the next step without running it.
    FailToStart {
        step: usize,
        why: String,
    },
    TimeOut {
        step: usize,
    },
    /// A step's run has ended.
    EndStep {
        step: usize,
        ending: WorkOutcome,
    },
    /// The planning run has completed, with these steps or with no usable plan.
    ProposePlan(Result<Vec<Step>, String>),
    /// Approves the plan, with new steps if the reviewer changed them.
    ApprovePlan(Option<Vec<Step>>),
    Stop,
    /// The run of a step has completed without something that it asked to do.
    EndStepIncomplete {
        step: usize,
    },
    /// Retries the failed or stopped steps that have this id, or all of them. If there are none, it retries the steps
    /// that were skipped or left incomplete, and every step that used their results.
    Retry(Option<String>),
    /// Gives another prompt to the steps with this id that are still to run.
    Edit {
        id: String,
        prompt: String,
    },
    /// Lets the rest go on without the steps with this id that failed or were stopped.
    Skip(String),
    /// Updates the steps that are still to run from the current version of their workflow.
    FollowWorkflow(Vec<Step>),
    ChangeGoal(String),
    /// Has the steps that made the result of a completed dispatch do it again, with this prompt.
    Revise {
        prompt: String,
        /// Only the steps with this id, if not all.
        id: Option<String>,
    },
    /// The run of a step has completed, and its check has failed.
    SendBack {
        step: usize,
    },
    /// Ends the dispatch if nothing is left to do.
    Conclude,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Dispatch {
    #[serde(rename = "order")]
    spec: Option<DispatchSpec>,
    pub steps: Vec<Step>,
    /// One for each step.
    pub progress: Vec<StepProgress>,
    /// What was wrong with the first plan, while the orchestrator is being asked to correct it.
    #[serde(rename = "refusal")]
    pub plan_error: Option<String>,
    pub in_review: bool,
    pub stop_requested: bool,
    pub ending: Option<WorkOutcome>,
    /// The dispatch has completed at least once. It may have been retried since.
    pub has_completed: bool,
}

aggregate!(Dispatch, "dispatch", DispatchCommand, DispatchEvent);

impl Dispatch {
    pub fn stream(id: &DispatchId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("dispatch or mission"))
    }

    pub fn spec(&self) -> Result<&DispatchSpec, CommandError> {
        self.spec.as_ref().ok_or_else(Self::not_found)
    }

    pub fn running_steps(&self) -> impl Iterator<Item = (usize, &Attempt)> {
        let underway = self.progress.iter().enumerate().filter(|(_, progress)| progress.stage == StepStage::Underway);
        underway.filter_map(|(step, progress)| Some((step, progress.attempts.last()?)))
    }

    /// The step to begin now, if any may.
    pub fn next_step(&self) -> Option<usize> {
        let has_capacity = self.running_steps().count() < self.spec.as_ref()?.max_parallel;
        if !has_capacity || self.in_review || self.stop_requested || self.ending.is_some() {
            return None;
        }
        let is_done = |dependency: &usize| self.is_done(*dependency);
        (0..self.steps.len())
            .find(|&step| self.is_at(step, StepStage::Waiting) && self.steps[step].after.iter().all(is_done))
    }

    /// For each step, whether it waits for one that failed or was stopped, however indirectly.
    pub fn blocked(&self) -> Vec<bool> {
        let mut blocked = vec![false; self.steps.len()];
        let blocks =
            |blocked: &[bool], dependency: usize| blocked[dependency] || self.has_failed_or_stopped(dependency);
        while let Some(step) = (0..blocked.len()).find(|&step| {
            !blocked[step] && self.steps[step].after.iter().any(|&dependency| blocks(&blocked, dependency))
        }) {
            blocked[step] = true;
        }
        blocked
    }

    /// The prompt for a step's run.
    pub fn task(&self, step: usize) -> Result<String, CommandError> {
        Ok(match (&self.plan_error, &self.steps[step].prompt) {
            (Some(why), _) => format!("That plan cannot be used: {why}. Reply with a corrected plan, as JSON alone."),
            (None, Some(prompt)) => prompt.clone(),
            (None, None) => self.spec()?.goal.clone(),
        })
    }

    pub fn step_context(&self, id: &DispatchId, step: usize) -> StepContext {
        let Step { after, worker, .. } = &self.steps[step];
        let inputs = after
            .iter()
            .filter(|&&step| !self.is_at(step, StepStage::Skipped))
            .filter_map(|&step| Some(StepInput { step, run_id: self.progress[step].attempts.last()?.run.clone() }));
        StepContext { dispatch: id.clone(), worker: worker.clone(), inputs: inputs.collect() }
    }

    fn is_at(&self, step: usize, stage: StepStage) -> bool {
        self.progress.get(step).is_some_and(|progress| progress.stage == stage)
    }

    fn is_done(&self, step: usize) -> bool {
        self.is_at(step, StepStage::Over(WorkOutcome::Completed)) || self.is_at(step, StepStage::Skipped)
    }

    fn has_failed_or_stopped(&self, step: usize) -> bool {
        self.is_at(step, StepStage::Over(WorkOutcome::Failed))
            || self.is_at(step, StepStage::Over(WorkOutcome::Cancelled))
    }

    fn decide(&self, command: DispatchCommand) -> Result<Vec<DispatchEvent>, CommandError> {
        use {DispatchCommand as C, DispatchEvent as E};
        let ended = |step, ending, error| E::StepEnded { step, ending, error };
        Ok(match command {
            C::Start { .. } if self.spec.is_some() => return Err(CommandError::Conflict(problem::dispatch_exists())),
            C::Start { spec, steps } => vec![E::Started { spec: spec.validated()?, steps }],
            _ if self.spec.is_none() => return Err(Self::not_found()),
            C::Begin { step, .. } | C::FailToStart { step, .. } if self.next_step() != Some(step) => {
                return Err(CommandError::Conflict(problem::step_not_due()));
            }
            C::Begin { step, attempt: Attempt { run, session } } => {
                vec![E::StepStarted { step, run_id: run, session_key: session }]
            }
            C::FailToStart { step, why } => vec![ended(step, WorkOutcome::Failed, Some(why))],
            C::TimeOut { step } | C::EndStep { step, .. } | C::EndStepIncomplete { step } | C::SendBack { step }
                if !self.is_at(step, StepStage::Underway) =>
            {
                return Err(CommandError::Conflict(problem::step_not_under_way()));
            }
            C::TimeOut { step } if self.progress[step].timed_out || self.stop_requested => vec![],
            C::TimeOut { step } => vec![E::StepTimedOut { step }],
            C::EndStep { step, ending } if self.progress[step].timed_out && ending != WorkOutcome::Completed => {
                vec![ended(
                    step,
                    WorkOutcome::Failed,
                    Some(problem::step_timed_out(self.spec()?.step_seconds).to_string()),
                )]
            }
            C::EndStep { step, ending } => vec![ended(step, ending, None)],
            C::EndStepIncomplete { step } => {
                vec![E::StepLeftIncomplete { step }, ended(step, WorkOutcome::Completed, None)]
            }
            C::ProposePlan(_) if !self.is_at(0, StepStage::Underway) || self.steps[0].worker != Worker::Planner => {
                return Err(CommandError::Conflict(problem::no_plan_awaited()));
            }
            C::ProposePlan(Ok(steps)) => vec![ended(0, WorkOutcome::Completed, None), E::Planned { steps }],
            C::ProposePlan(Err(reason)) if self.plan_error.is_none() => vec![E::PlanRefused { reason }],
            C::ProposePlan(Err(reason)) => {
                let first = self.plan_error.as_deref().unwrap_or_default();
                vec![ended(0, WorkOutcome::Failed, Some(problem::plan_unusable(first, &reason).to_string()))]
            }
            C::ApprovePlan(_) if !self.in_review || self.stop_requested => {
                return Err(CommandError::Conflict(problem::no_plan_to_review()));
            }
            C::ApprovePlan(steps) => {
                let changed = steps.filter(|steps| *steps != self.steps[1..]).map(|steps| E::Planned { steps });
                changed.into_iter().chain([E::PlanApproved {}]).collect()
            }
            C::Stop if self.stop_requested || self.ending.is_some() => vec![],
            C::Stop => vec![E::StopRequested {}],
            C::Retry(id) => vec![E::Retried { steps: self.steps_to_retry(id.as_deref())? }],
            C::Edit { id, prompt } => self.edit(&id, prompt)?,
            C::Skip(id) => self.skip(&id)?,
            C::Revise { prompt, id } => self.revise(prompt, id.as_deref())?,
            C::SendBack { step } => vec![E::StepSentBack { step }],
            C::FollowWorkflow(steps) => self.follow_workflow(&steps),
            C::ChangeGoal(goal) => {
                let DispatchSpec { goal, .. } = DispatchSpec { goal, ..self.spec()?.clone() }.validated()?;
                if goal == self.spec()?.goal {
                    return Ok(Vec::new());
                }
                [E::GoalChanged { goal }].into_iter().chain(self.revert_edits_of_goal_steps()).collect()
            }
            C::Conclude => self.conclusion().map(|ending| E::Ended { ending }).into_iter().collect(),
        })
    }

    fn conclusion(&self) -> Option<WorkOutcome> {
        let waits_for_review = self.in_review && !self.stop_requested;
        if self.ending.is_some()
            || waits_for_review
            || self.running_steps().next().is_some()
            || self.next_step().is_some()
        {
            return None;
        }
        let has_failure = self.progress.iter().any(|progress| progress.stage == StepStage::Over(WorkOutcome::Failed));
        let outcome = if (0..self.steps.len()).all(|step| self.is_done(step)) {
            WorkOutcome::Completed
        } else if !self.stop_requested && has_failure {
            WorkOutcome::Failed
        } else {
            WorkOutcome::Cancelled
        };
        Some(outcome)
    }

    fn evolve(&mut self, event: DispatchEvent) {
        use DispatchEvent as E;
        match event {
            E::Started { spec, steps } => {
                self.spec = Some(spec);
                self.steps = steps;
            }
            E::Planned { steps } => {
                self.steps.truncate(1);
                self.steps.extend(steps);
                self.in_review =
                    self.spec.as_ref().and_then(DispatchSpec::mission).is_some_and(|mission| mission.review_plan);
            }
            E::PlanRefused { reason } => {
                self.plan_error = Some(reason);
                self.update_progress(0, |planning| planning.stage = StepStage::Waiting);
            }
            E::PlanApproved {} => self.in_review = false,
            E::StopRequested {} => self.stop_requested = true,
            E::Retried { steps } => {
                self.ending = None;
                self.stop_requested = false;
                for step in steps {
                    self.update_progress(step, |progress| {
                        progress.stage = StepStage::Waiting;
                        progress.error = None;
                        progress.is_incomplete = false;
                        progress.times_sent_back = 0;
                    });
                }
            }
            E::GoalChanged { goal } => {
                if let Some(spec) = &mut self.spec {
                    spec.goal = goal;
                }
            }
            E::Ended { ending } => {
                self.ending = Some(ending);
                self.has_completed |= ending == WorkOutcome::Completed;
            }
            E::StepLeftIncomplete { step } => self.update_progress(step, |progress| progress.is_incomplete = true),
            E::StepSentBack { step } => self.update_progress(step, |progress| {
                progress.stage = StepStage::Waiting;
                progress.times_sent_back += 1;
            }),
            E::StepSkipped { step } => self.update_progress(step, |progress| progress.stage = StepStage::Skipped),
            E::StepEdited { step, prompt, worker, by_hand } => {
                if let (Some(step), Some(progress)) = (self.steps.get_mut(step), self.progress.get_mut(step)) {
                    let old = std::mem::replace(&mut step.prompt, prompt);
                    progress.unedited = by_hand.then(|| progress.unedited.take().unwrap_or(old));
                    step.worker = worker;
                }
            }
            E::StepStarted { step, run_id, session_key } => self.update_progress(step, |progress| {
                progress.stage = StepStage::Underway;
                progress.timed_out = false;
                progress.attempts.push(Attempt { run: run_id, session: session_key });
            }),
            E::StepTimedOut { step } => self.update_progress(step, |progress| progress.timed_out = true),
            E::StepEnded { step, ending, error } => {
                self.plan_error = None;
                self.update_progress(step, |progress| {
                    progress.stage = StepStage::Over(ending);
                    progress.error = error;
                });
            }
        }
        self.progress.resize_with(self.steps.len(), StepProgress::default);
    }

    fn update_progress(&mut self, step: usize, change: impl FnOnce(&mut StepProgress)) {
        if let Some(progress) = self.progress.get_mut(step) {
            change(progress);
        }
    }
}
