//! One run of a suite. Its case runs are numbered, and each number says which case runs on which variant. So a node that
//! takes the run over needs only to know which numbers are done.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::bisection::{Bisection, BisectionEnding};
use super::purpose::Learned;
use super::suite::{SuiteGrid, Variant};
use crate::aggregate::aggregate;
use crate::event::events;
use crate::{CaseId, CommandError, Position, ProposalId, StreamId, SuiteId, SuiteRunId, problem};

const MAX_CASE_RUNS: usize = 10_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum SuiteRunCause {
    Person,
    /// A memory file, a skill or a persona has changed.
    Change,
    /// It tries a change that waits for review.
    Proposal {
        proposal: ProposalId,
    },
    /// It is a step in the search for what made the run `of` regress, and has what was learned up to `position`.
    Bisection {
        of: SuiteRunId,
        position: Position,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SuiteRunSpec {
    pub suite: SuiteId,
    pub cause: SuiteRunCause,
    pub cases: Vec<CaseId>,
    pub grid: SuiteGrid,
}

impl SuiteRunSpec {
    pub fn case_run_count(&self) -> usize {
        self.cases.len() * self.grid.variants().len() * self.grid.repeats as usize
    }

    /// The case and the variant of each case run, by its number. The repeats come last, so a run that is stopped early
    /// has tried everything about as often.
    pub fn case_runs(&self) -> Vec<CaseOnVariant> {
        let variants = self.grid.variants();
        let on_variants = |case: &CaseId| {
            variants
                .iter()
                .map(|variant| CaseOnVariant { case_id: case.clone(), variant: variant.clone() })
                .collect::<Vec<_>>()
        };
        (0..self.grid.repeats).flat_map(|_| self.cases.iter().flat_map(on_variants)).collect()
    }

    pub fn learned(&self) -> Learned {
        match &self.cause {
            SuiteRunCause::Person | SuiteRunCause::Change => Learned::Now,
            SuiteRunCause::Proposal { proposal } => Learned::WithProposal { proposal: proposal.clone() },
            SuiteRunCause::Bisection { position, .. } => Learned::AsOf { position: *position },
        }
    }

    pub fn validated(self) -> Result<Self, CommandError> {
        let spec = Self { grid: self.grid.validated()?, ..self };
        match spec.case_run_count() {
            0 => Err(CommandError::Conflict(problem::suite_without_cases())),
            count if count > MAX_CASE_RUNS => {
                Err(CommandError::Invalid(problem::suite_run_too_large(count, MAX_CASE_RUNS)))
            }
            _ => Ok(spec),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CaseOnVariant {
    pub case_id: CaseId,
    pub variant: Variant,
}

/// A case that mostly passed on a variant in the run `since`, and no longer does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Regression {
    pub of: CaseOnVariant,
    pub since: SuiteRunId,
}

events! {
    pub enum SuiteRunEvent, SuiteRunEventType {
        "suite_run.started"
            safe("spec.grid.backend", "spec.grid.models", "spec.grid.judgeModel")
            => Started { spec: SuiteRunSpec },
        "suite_run.stopped" => Stopped {},
        "suite_run.completed" safe("regressions.of.variant.model") => Completed { regressions: Vec<Regression> },
        /// `changes` are the positions of the changes to memory, skills and personas that may have caused a regression.
        "bisection.began" => BisectionBegan { changes: Vec<Position> },
        /// The run `run` tries the regressed cases with the first `applied` changes.
        "bisection.step_began" => BisectionStepBegan { applied: usize, run: SuiteRunId },
        "bisection.step_ended" => BisectionStepEnded { is_broken: bool },
        "bisection.ended" => BisectionEnded { ending: BisectionEnding },
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SuiteRunStatus {
    #[default]
    Running,
    Completed,
    Cancelled,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SuiteRun {
    spec: Option<SuiteRunSpec>,
    pub status: SuiteRunStatus,
    pub regressions: Vec<Regression>,
    pub bisection: Option<Bisection>,
}

aggregate!(SuiteRun, "suite_run", SuiteRunEvent, SuiteRunEvent);

impl SuiteRun {
    pub fn stream(id: &SuiteRunId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("run"))
    }

    pub fn spec(&self) -> Result<&SuiteRunSpec, CommandError> {
        self.spec.as_ref().ok_or_else(Self::not_found)
    }

    pub fn open_bisection(&self) -> Option<&Bisection> {
        self.bisection.as_ref().filter(|bisection| bisection.ending.is_none())
    }

    fn decide(&self, event: SuiteRunEvent) -> Result<Vec<SuiteRunEvent>, CommandError> {
        use SuiteRunEvent as E;
        let is_new = match &event {
            E::Started { spec } => return Ok(vec![E::Started { spec: spec.clone().validated()? }]),
            _ if self.spec.is_none() => return Err(Self::not_found()),
            E::Stopped {} | E::Completed { .. } => self.status == SuiteRunStatus::Running,
            E::BisectionBegan { .. } if self.regressions.is_empty() => {
                return Err(CommandError::Conflict(problem::nothing_regressed()));
            }
            E::BisectionBegan { changes } if changes.is_empty() => {
                return Err(CommandError::Conflict(problem::nothing_learned_since()));
            }
            E::BisectionBegan { .. } => self.open_bisection().is_none(),
            E::BisectionStepBegan { .. } | E::BisectionStepEnded { .. } | E::BisectionEnded { .. } => {
                self.open_bisection().is_some()
            }
        };
        Ok(Vec::from_iter(is_new.then_some(event)))
    }

    fn evolve(&mut self, event: SuiteRunEvent) {
        use SuiteRunEvent as E;
        match (event, &mut self.bisection) {
            (E::Started { spec }, _) => self.spec = Some(spec),
            (E::Stopped {}, _) => self.status = SuiteRunStatus::Cancelled,
            (E::Completed { regressions }, _) => {
                (self.status, self.regressions) = (SuiteRunStatus::Completed, regressions)
            }
            (E::BisectionBegan { changes }, bisection) => *bisection = Some(Bisection::over(changes)),
            (E::BisectionStepBegan { applied, run }, Some(bisection)) => bisection.begin_step(applied, run),
            (E::BisectionStepEnded { is_broken }, Some(bisection)) => bisection.end_step(is_broken),
            (E::BisectionEnded { ending }, Some(bisection)) => bisection.ending = Some(ending),
            (_, None) => {}
        }
    }
}
