//! The search for the change that made a suite regress. Its next step follows from the steps so far.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Position, SuiteRunId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Bisection {
    /// The positions of the suspected changes, oldest first.
    pub changes: Vec<Position>,
    pub steps: Vec<BisectionStep>,
    /// Null while it is going on.
    #[schema(required)]
    pub ending: Option<BisectionEnding>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BisectionStep {
    /// How many of the changes the run has.
    pub applied: usize,
    pub run: SuiteRunId,
    /// Null until the run has shown it.
    #[schema(required)]
    pub is_broken: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum BisectionEnding {
    /// The cases pass just before this change, and fail with it.
    Found {
        change: Position,
    },
    /// They also fail without any of the changes, so the cause is elsewhere, such as in the model.
    BrokenWithoutChanges,
    /// They pass with all of the changes, so they may have failed by chance.
    NotReproduced,
    /// A step ended in errors alone.
    Undecided,
    Stopped,
}

#[derive(Debug, PartialEq)]
pub enum BisectionMove<'a> {
    /// Run the cases with this many changes, which is what was learned up to the position.
    Try(usize, Position),
    WaitFor(&'a SuiteRunId),
    End(BisectionEnding),
}

impl Bisection {
    pub fn over(changes: Vec<Position>) -> Self {
        Self { changes, steps: Vec::new(), ending: None }
    }

    pub fn begin_step(&mut self, applied: usize, run: SuiteRunId) {
        self.steps.push(BisectionStep { applied, run, is_broken: None });
    }

    pub fn end_step(&mut self, is_broken: bool) {
        if let Some(step) = self.steps.last_mut() {
            step.is_broken = Some(is_broken);
        }
    }

    /// A change is blamed only once the cases have been seen to pass just before it and to fail just after it.
    pub fn next_move(&self) -> BisectionMove<'_> {
        if let Some(open) = self.steps.last().filter(|step| step.is_broken.is_none()) {
            return BisectionMove::WaitFor(&open.run);
        }
        let tried = |is_broken| {
            self.steps.iter().filter(move |step| step.is_broken == Some(is_broken)).map(|step| step.applied)
        };
        let all = self.changes.len();
        let applied = match (tried(false).max(), tried(true).min()) {
            (None, None) => 0,
            (None, Some(_)) => return BisectionMove::End(BisectionEnding::BrokenWithoutChanges),
            (Some(good), None) if good == all => return BisectionMove::End(BisectionEnding::NotReproduced),
            (Some(good), Some(broken)) if broken == good + 1 => {
                return BisectionMove::End(BisectionEnding::Found { change: self.changes[good] });
            }
            (Some(good), broken) => good.midpoint(broken.unwrap_or(all)).max(good + 1),
        };
        let before_next = self.changes.get(applied).map(|next| next.previous());
        BisectionMove::Try(applied, before_next.or(self.changes.last().copied()).unwrap_or_default())
    }
}
