//! The record of a command that carried an idempotency key and changed nothing. Without it, repeating a "stop" that had
//! found nothing running could stop a later run.

use serde::{Deserialize, Serialize};

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{CommandError, StreamId};

events! {
    pub enum NoopCommandEvent, NoopCommandEventType {
        /// A command with an idempotency key has changed nothing.
        "command.ignored" => Ignored {},
    }
}

#[derive(Debug, Clone)]
pub struct Ignore;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct NoopCommand;

aggregate!(NoopCommand, "command", Ignore, NoopCommandEvent);

impl NoopCommand {
    pub fn stream(command_id: &str) -> StreamId<Self> {
        StreamId::new(command_id, None)
    }

    fn decide(&self, _: Ignore) -> Result<Vec<NoopCommandEvent>, CommandError> {
        Ok(vec![NoopCommandEvent::Ignored {}])
    }

    fn evolve(&mut self, _: NoopCommandEvent) {}
}
