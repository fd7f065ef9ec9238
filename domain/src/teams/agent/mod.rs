//! A custom agent: a persona that the user wrote. The built-in agents have no stream.

mod built_in;
mod matching;
mod persona;

use serde::{Deserialize, Serialize};

pub use self::built_in::built_in;
pub use self::matching::{AgentCatalog, AgentMatch};
pub use self::persona::{Colour, MAX_TAGS, Persona, PersonaEdit};
pub(crate) use self::persona::{MAX_EMOJI, MAX_PROMPT, clean_tags};
use crate::aggregate::aggregate;
use crate::event::{events, same_fields};
use crate::{AgentId, CommandError, StreamId, problem};

events! {
    pub enum AgentEvent, AgentEventType {
        "agent.created"
            text("persona.name", "persona.emoji", "persona.role", "persona.prompt", "persona.tags")
            safe("persona.model")
            upcast(same_fields)
            => Created { persona: Persona },
        "agent.edited"
            text("persona.name", "persona.emoji", "persona.role", "persona.prompt", "persona.tags")
            safe("persona.model")
            upcast(same_fields)
            => Edited { persona: Persona },
        "agent.deleted" => Deleted {},
    }
}

#[derive(Debug, Clone)]
pub enum AgentCommand {
    Create(PersonaEdit),
    Edit(PersonaEdit),
    /// Records an edit that changes nothing. An import uses it to keep the time of the last change.
    Touch,
    Delete,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Agent(Option<Persona>);

aggregate!(Agent, "agent", AgentCommand, AgentEvent);

impl Agent {
    pub fn stream(id: &AgentId) -> Result<StreamId<Self>, CommandError> {
        if built_in().any(|(known, _)| known == *id) {
            return Err(CommandError::Forbidden(problem::built_in_agent()));
        }
        Ok(StreamId::new(id.as_str(), None))
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::not_found())
    }

    pub fn persona(&self) -> Option<&Persona> {
        self.0.as_ref()
    }

    fn decide(&self, command: AgentCommand) -> Result<Vec<AgentEvent>, CommandError> {
        let event = match (command, &self.0) {
            (AgentCommand::Create(edit), _) => Some(AgentEvent::Created { persona: Persona::new(edit)? }),
            (_, None) => return Err(Self::not_found()),
            (AgentCommand::Edit(edit), Some(old)) => {
                let persona = old.clone().edited(edit)?;
                (persona != *old).then_some(AgentEvent::Edited { persona })
            }
            (AgentCommand::Touch, Some(persona)) => Some(AgentEvent::Edited { persona: persona.clone() }),
            (AgentCommand::Delete, _) => Some(AgentEvent::Deleted {}),
        };
        Ok(event.into_iter().collect())
    }

    fn evolve(&mut self, event: AgentEvent) {
        self.0 = match event {
            AgentEvent::Created { persona } | AgentEvent::Edited { persona } => Some(persona),
            AgentEvent::Deleted {} => None,
        };
    }
}
