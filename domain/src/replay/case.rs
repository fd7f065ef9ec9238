//! A turn that has been saved as a test. Its stream is filed under the turn's session, so it is as visible as that chat,
//! and is erased with it.

use serde::{Deserialize, Serialize};

use super::case_check::CaseCheck;
use crate::aggregate::{aggregate, trimmed_name};
use crate::event::events;
use crate::{CaseId, CommandError, RunId, SessionKey, StreamId, SuiteId, problem};

const MAX_NAME: usize = 200;
const MAX_CHECKS: usize = 50;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseSpec {
    pub name: String,
    /// With none, the case passes if its replay ends without diverging.
    pub checks: Vec<CaseCheck>,
}

impl CaseSpec {
    pub fn validated(self) -> Result<Self, CommandError> {
        let name = trimmed_name("name", Some(self.name), MAX_NAME)?;
        if self.checks.len() > MAX_CHECKS {
            return Err(CommandError::Invalid(problem::too_many_items("checks", self.checks.len(), MAX_CHECKS)));
        }
        for (check, number) in self.checks.iter().zip(1..) {
            check.validate().map_err(|why| CommandError::Invalid(problem::in_check(number, why.into_problem())))?;
        }
        Ok(Self { name: name.ok_or(CommandError::Invalid(problem::is_required("name")))?, checks: self.checks })
    }
}

events! {
    pub enum CaseEvent, CaseEventType {
        "case.saved"
            text(
                "spec.name", "spec.checks.text", "spec.checks.pattern", "spec.checks.schema", "spec.checks.arguments",
                "spec.checks.rubric"
            )
            safe("spec.checks.tool")
            => Saved { suite: SuiteId, run: RunId, spec: CaseSpec },
        "case.changed"
            text(
                "spec.name", "spec.checks.text", "spec.checks.pattern", "spec.checks.schema", "spec.checks.arguments",
                "spec.checks.rubric"
            )
            safe("spec.checks.tool")
            => Changed { spec: CaseSpec },
        "case.deleted" => Deleted {},
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Case(Option<CaseSpec>);

aggregate!(Case, "case", CaseEvent, CaseEvent);

impl Case {
    pub fn stream(id: &CaseId, session: &SessionKey) -> StreamId<Self> {
        StreamId::new(id.as_str(), Some(session))
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("case"))
    }

    pub fn spec(&self) -> Result<&CaseSpec, CommandError> {
        self.0.as_ref().ok_or_else(Self::not_found)
    }

    fn decide(&self, event: CaseEvent) -> Result<Vec<CaseEvent>, CommandError> {
        Ok(match event {
            CaseEvent::Saved { suite, run, spec } => vec![CaseEvent::Saved { suite, run, spec: spec.validated()? }],
            CaseEvent::Changed { spec } => {
                let spec = spec.validated()?;
                Vec::from_iter((spec != *self.spec()?).then_some(CaseEvent::Changed { spec }))
            }
            CaseEvent::Deleted {} => self.spec().map(|_| vec![event])?,
        })
    }

    fn evolve(&mut self, event: CaseEvent) {
        self.0 = match event {
            CaseEvent::Saved { spec, .. } | CaseEvent::Changed { spec } => Some(spec),
            CaseEvent::Deleted {} => None,
        };
    }
}
