//! An agent of the library: a persona that someone wrote. The built-in ones have no stream.

mod built_in;
mod casting;
mod persona;

use serde::{Deserialize, Serialize};

pub use built_in::built_in;
pub use casting::{Cast, Library};
pub use persona::{Colour, MAX_TAGS, Persona, PersonaEdit};
pub(crate) use persona::{MAX_EMOJI, MAX_PROMPT, tags};

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{AgentId, Refusal, StreamId};

events! {
    pub enum AgentEvent {
        "agent.created" text("persona.name", "persona.emoji", "persona.role", "persona.prompt", "persona.tags")
            => Created { persona: Persona },
        "agent.edited" text("persona.name", "persona.emoji", "persona.role", "persona.prompt", "persona.tags")
            => Edited { persona: Persona },
        "agent.deleted" => Deleted {},
    }
}

#[derive(Debug, Clone)]
pub enum AgentCommand {
    Create(PersonaEdit),
    Edit(PersonaEdit),
    /// Tells of a change that an import knows only the time of.
    Touch,
    Delete,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Agent(Option<Persona>);

aggregate!(Agent, "agent", AgentCommand, AgentEvent);

impl Agent {
    pub fn stream(id: &AgentId) -> Result<StreamId<Self>, Refusal> {
        if built_in().any(|(known, _)| known == *id) {
            return Err(Refusal::Forbidden("a built-in agent cannot be changed; duplicate it".into()));
        }
        Ok(StreamId::new(id.as_str(), None))
    }

    pub fn not_found() -> Refusal {
        Refusal::NotFound("Not found".into())
    }

    pub fn persona(&self) -> Option<&Persona> {
        self.0.as_ref()
    }

    fn decide(&self, command: AgentCommand) -> Result<Vec<AgentEvent>, Refusal> {
        let event = match (command, &self.0) {
            (AgentCommand::Create(edit), _) => Some(AgentEvent::Created { persona: Persona::new(edit)? }),
            (_, None) => return Err(Self::not_found()),
            (AgentCommand::Edit(edit), Some(old)) => {
                Some(old.clone().edited(edit)?).filter(|new| new != old).map(|persona| AgentEvent::Edited { persona })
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
