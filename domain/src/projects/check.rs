//! A project's check command, which runs at the end of a card's turn.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::aggregate;
use crate::chat::code_block::fenced;
use crate::event::events;
use crate::{CommandError, RunId, SessionKey, StreamId};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    #[default]
    Running,
    Passed,
    Failed,
    /// It was stopped, or there was no sandbox for it. That is no fault of the agent's.
    NotRun,
}

events! {
    pub enum CheckEvent, CheckEventType {
        "check.started" text("command") => Started { command: String },
        "check.finished" text("output") => Finished { status: CheckStatus, output: String },
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Check {
    pub command: String,
    pub status: CheckStatus,
    /// The start and the end of what it printed.
    pub output: String,
}

aggregate!(Check, "check", CheckEvent, CheckEvent);

impl Check {
    pub fn stream(run: &RunId, session: &SessionKey) -> StreamId<Self> {
        StreamId::new(run.as_str(), Some(session))
    }

    /// What the agent is sent after a failure.
    pub fn prompt_to_fix(&self) -> String {
        format!(
            "The project's check has failed. Fix the cause.\n\n{}\n\nIt printed:\n\n{}",
            fenced("sh", &self.command),
            fenced("", &self.output)
        )
    }

    fn decide(&self, event: CheckEvent) -> Result<Vec<CheckEvent>, CommandError> {
        Ok(vec![event])
    }

    fn evolve(&mut self, event: CheckEvent) {
        match event {
            CheckEvent::Started { command } => *self = Self { command, ..Self::default() },
            CheckEvent::Finished { status, output } => (self.status, self.output) = (status, output),
        }
    }
}
