//! The trace of a command that carried an idempotency key and changed nothing. Without it, a repeat
//! of "stop" that had found nothing running could stop a later run.

use serde::{Deserialize, Serialize};

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{Refusal, StreamId};

events! {
    pub enum CommandEvent {
        /// A command with an idempotency key has changed nothing.
        "command.ignored" => Ignored {},
    }
}

#[derive(Debug, Clone)]
pub struct Ignore;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Command;

aggregate!(Command, "command", Ignore, CommandEvent);

impl Command {
    pub fn stream(command_id: &str) -> StreamId<Self> {
        StreamId::new(command_id, None)
    }

    fn decide(&self, _: Ignore) -> Result<Vec<CommandEvent>, Refusal> {
        Ok(vec![CommandEvent::Ignored {}])
    }

    fn evolve(&mut self, _: CommandEvent) {}
}
