//! The engine's rules over random graphs, with failures, stops, retries, and nodes that crash or lag.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::Index;
use studio_domain::teams::dispatch::{
    Attempt, Dispatch, DispatchCommand as C, DispatchEvent as E, DispatchPurpose, DispatchSpec, Mission, Step,
    StepStage, WorkOutcome, Worker, planning_step,
};
use studio_domain::{AgentId, Aggregate, RunId, SessionKey};

use crate::{handle, seeded};

/// What the log shows, worked out without the aggregate.
#[derive(Default)]
struct World {
    log: Vec<E>,
    after: Vec<Vec<usize>>,
    limit: usize,
    running: BTreeSet<usize>,
    completed: BTreeSet<usize>,
    attempted: BTreeSet<usize>,
    is_closed: bool,
}

impl World {
    /// A node remembers nothing: as after a crash, it knows only these events.
    fn node(&self, lag: usize) -> Dispatch {
        let mut dispatch = Dispatch::default();
        let stored = self.log[..self.log.len() - lag].iter().map(|event| serde_json::to_string(event).unwrap());
        for event in stored {
            dispatch.apply(serde_json::from_str(&event).unwrap());
        }
        dispatch
    }

    /// Begins the step that a node `lag` events behind takes to be next, if there is one.
    fn begin_next(&mut self, lag: usize) {
        if let Some(step) = self.node(lag).next_step() {
            self.begin(step);
        }
    }

    fn send(&mut self, command: C) {
        for event in handle(&mut self.node(0), command).unwrap_or_default() {
            match &event {
                E::Started { steps, .. } => self.after = steps.iter().map(|step| step.after.clone()).collect(),
                E::Planned { steps } => {
                    self.after = [Vec::new()].into_iter().chain(steps.iter().map(|step| step.after.clone())).collect()
                }
                E::StepStarted { step, .. } => {
                    assert!(self.after[*step].iter().all(|on| self.completed.contains(on)), "step {step} starts early");
                    assert!(self.attempted.insert(*step) && self.running.insert(*step), "step {step} starts twice");
                    assert!(!self.is_closed && self.running.len() <= self.limit);
                }
                E::StepEnded { step, ending, .. } => {
                    assert!(self.running.remove(step) || self.attempted.insert(*step), "step {step} ends twice");
                    if *ending == WorkOutcome::Completed {
                        self.completed.insert(*step);
                    }
                }
                E::StepSentBack { step } => assert!(self.running.remove(step) && self.attempted.remove(step)),
                E::PlanRefused { .. } => assert!(self.running.remove(&0) && self.attempted.remove(&0)),
                E::Retried { steps } => {
                    assert!(steps.iter().all(|step| self.attempted.remove(step)
                        && !self.completed.contains(step)
                        && !self.running.contains(step)));
                    self.is_closed = false;
                }
                E::StopRequested {} => self.is_closed = true,
                E::Ended { ending } => {
                    assert!(self.running.is_empty());
                    assert_eq!(*ending == WorkOutcome::Completed, self.completed.len() == self.after.len());
                    let was_due = |step: usize| {
                        !self.attempted.contains(&step) && self.after[step].iter().all(|on| self.completed.contains(on))
                    };
                    assert!(
                        self.is_closed || !(0..self.after.len()).any(was_due),
                        "a failure held up a step that did not need it"
                    );
                    self.is_closed = true;
                }
                E::StepSkipped { step } => assert!(self.attempted.contains(step) && self.completed.insert(*step)),
                E::PlanApproved {}
                | E::StepTimedOut { .. }
                | E::GoalChanged { .. }
                | E::StepLeftIncomplete { .. }
                | E::StepEdited { .. } => {}
            }
            self.log.push(event);
        }
    }

    fn begin(&mut self, step: usize) {
        let attempt = Attempt { run: RunId::new(self.log.len().to_string()), session: SessionKey::new("s") };
        self.send(C::Begin { step, attempt });
    }

    fn end(&mut self, step: usize, ending: WorkOutcome, plan: &[Step]) {
        let is_planning = self.node(0).steps.get(step).is_some_and(|step| step.worker == Worker::Planner);
        self.send(if is_planning && ending == WorkOutcome::Completed {
            C::ProposePlan(Ok(plan.to_vec()))
        } else {
            C::EndStep { step, ending }
        });
    }
}

/// Numbered from `first`, in an order that has nothing to do with their dependencies.
fn graph(first: usize, nodes: &[(u8, Vec<Index>)]) -> Vec<Step> {
    let step = |(rank, edges): &(u8, Vec<Index>)| {
        let earlier = edges.iter().map(|edge| edge.index(nodes.len())).filter(|&on| nodes[on].0 < *rank);
        let after = earlier.map(|on| on + first).collect();
        Step {
            id: rank.to_string(),
            title: String::new(),
            prompt: None,
            after,
            worker: Worker::Agent(AgentId::new("a")),
        }
    };
    nodes.iter().map(step).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_step_starts_early_or_twice_and_every_dispatch_ends(
        nodes in prop::collection::vec((0..6u8, prop::collection::vec(any::<Index>(), 0..4)), 1..10),
        (limit, is_mission, review_plan) in (1..5usize, any::<bool>(), any::<bool>()),
        actions in prop::collection::vec((0..24u8, any::<Index>()), 0..80),
    ) {
        let mut world = World { limit, ..World::default() };
        let plan = graph(1, &nodes);
        let purpose = DispatchPurpose::Mission(Mission { review_plan, ..Mission::default() });
        let order = DispatchSpec { mode: None, project: None, worktrees: false, new_chats: false, step_models: Vec::new(), goal: "Go".into(), purpose, max_parallel: limit, step_seconds: 1 };
        world.send(C::Start { spec: order, steps: if is_mission { vec![planning_step()] } else { graph(0, &nodes) } });
        for (what, which) in actions {
            let running: Vec<_> = world.running.iter().copied().collect();
            let any = which.index(world.after.len());
            let one = running.get(which.index(running.len().max(1))).copied().unwrap_or(any);
            match what {
                0..=6 => world.begin_next(0),
                7 => world.begin_next(which.index(world.log.len())),
                8 => world.begin(any),
                9 => world.send(C::SendBack { step: one }),
                10..=13 => world.end(one, WorkOutcome::Completed, &plan),
                14 => world.end(one, WorkOutcome::Failed, &plan),
                15 => world.end(any, WorkOutcome::Cancelled, &plan),
                16 => world.send(C::TimeOut { step: one }),
                17 => world.send(C::FailToStart { step: any, why: "Gone.".into() }),
                18 => world.send(C::ProposePlan(Err("bad".into()))),
                19 => world.send(C::ApprovePlan(None)),
                20 => world.send(C::Stop),
                21 => world.send(C::Retry(None)),
                22 => world.send(C::Retry(Some(which.index(6).to_string()))),
                _ => world.send(C::Conclude),
            }
        }
        for _ in 0..=2 * nodes.len() + 4 {
            world.send(C::ApprovePlan(None));
            world.begin_next(0);
            for step in world.running.clone() {
                world.end(step, WorkOutcome::Completed, &plan);
            }
            world.send(C::Conclude);
        }
        let end = world.node(0);
        prop_assert!(end.ending.is_some());
        for (progress, is_blocked) in end.progress.iter().zip(end.blocked()) {
            prop_assert!(end.stop_requested || is_blocked == (progress.stage == StepStage::Waiting));
        }
    }
}

#[test]
fn a_step_is_retried_only_so_often() {
    let mut world = World { limit: 1, ..World::default() };
    let order = DispatchSpec {
        mode: None,
        project: None,
        worktrees: false,
        new_chats: false,
        step_models: Vec::new(),
        goal: "Go".into(),
        purpose: DispatchPurpose::Mission(Mission::default()),
        max_parallel: 1,
        step_seconds: 1,
    };
    world.send(C::Start { spec: order, steps: graph(0, &[(0, Vec::new())]) });
    for _ in 0..30 {
        world.begin(0);
        world.end(0, WorkOutcome::Failed, &[]);
        world.send(C::Retry(None));
    }
    assert_eq!(world.node(0).progress[0].attempts.len(), 20);
}
