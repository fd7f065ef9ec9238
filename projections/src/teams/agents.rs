//! The agent library.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::teams::agent::{self, Agent, AgentCatalog, AgentEvent, Persona};
use studio_domain::{AgentId, Aggregate, Event, Millis, Position};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AgentRow {
    pub id: AgentId,
    pub persona: Persona,
    pub deleted: bool,
    pub created_at: Millis,
    pub updated_at: Millis,
    /// The position of the agent's creation.
    position: Position,
}

impl AgentRow {
    fn new(id: AgentId, persona: Persona, position: Position, at: Millis) -> Self {
        Self { id, persona, deleted: false, created_at: at, updated_at: at, position }
    }

    pub(crate) fn built_in() -> impl Iterator<Item = Self> {
        agent::built_in().map(|(id, persona)| Self::new(id, persona, Position::START, Millis(0)))
    }

    pub fn is_built_in(&self) -> bool {
        self.position == Position::START
    }
}

impl Projection for AgentRow {
    const NAME: &str = "agents";
    const VERSION: i64 = 3;
    const STREAMS: &[&str] = &[Agent::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Int("deleted", |row| row.deleted.into())];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let at = entry.occurred_at();
        match event.clone() {
            Event::Agent(AgentEvent::Created { persona }) => {
                Some(Self::new(AgentId::new(&entry.stream_id), persona, entry.position, at))
            }
            Event::Agent(AgentEvent::Edited { persona }) => Some(Self { persona, updated_at: at, ..row? }),
            Event::Agent(AgentEvent::Deleted {}) => Some(Self { deleted: true, ..row? }),
            _ => row,
        }
    }
}

impl Reader<'_> {
    /// The built-in agents, and then the custom ones, newest first.
    pub async fn agents(&self) -> Result<Vec<AgentRow>> {
        Ok(AgentRow::built_in().chain(self.select(Select::new(Page::ALL).equal("deleted", json!(0))).await?).collect())
    }

    pub async fn agent_catalog(&self) -> Result<AgentCatalog> {
        Ok(AgentCatalog(self.agents().await?.into_iter().map(|row| (row.id, row.persona)).collect()))
    }

    /// Finds an agent, even a deleted one.
    pub async fn agent(&self, id: &AgentId) -> Result<Option<AgentRow>> {
        match AgentRow::built_in().find(|row| row.id == *id) {
            None => self.get(id.as_str()).await,
            built_in => Ok(built_in),
        }
    }
}
