//! A change that the agent wants to make to its memory or its skills, and that waits for review. Hermes holds the change
//! in its home, and this stream says what it would do and what became of it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{BlobHash, CommandError, ProposalId, StreamId, problem};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum LearningStore {
    Memory,
    Skills,
}

impl LearningStore {
    pub const ALL: [Self; 2] = [Self::Memory, Self::Skills];

    /// Its section of Hermes's config, and its folder among the pending changes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Memory => "memory",
            Self::Skills => "skills",
        }
    }
}

/// Hermes's name for a change that it holds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PendingChange {
    pub store: LearningStore,
    pub id: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProposedFile {
    pub path: String,
    pub diff: String,
    /// Its new content. `None` for a deletion, and empty once it has been erased.
    pub blob: Option<BlobHash>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProposedChange {
    /// See [`crate::hermes::revision::Revision::lineage`].
    pub lineage: String,
    pub pending: PendingChange,
    pub summary: String,
    pub files: Vec<ProposedFile>,
    /// Why Hermes could not make the change, when it was tried on a copy.
    pub obstacle: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProposalStatus {
    Pending,
    Accepted,
    Rejected,
    /// It was accepted or rejected in Hermes itself.
    SettledElsewhere,
}

events! {
    pub enum ProposalEvent, ProposalEventType {
        "proposal.made"
            text("change.summary", "change.files.path", "change.files.diff", "change.obstacle")
            safe("change.lineage", "change.pending.id")
            => Made { change: ProposedChange },
        "proposal.settled" => Settled { status: ProposalStatus },
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Proposal {
    pub status: Option<ProposalStatus>,
}

aggregate!(Proposal, "proposal", ProposalEvent, ProposalEvent);

impl Proposal {
    pub fn stream(id: &ProposalId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("change"))
    }

    fn decide(&self, event: ProposalEvent) -> Result<Vec<ProposalEvent>, CommandError> {
        match (&event, self.status) {
            (ProposalEvent::Made { .. }, None) | (ProposalEvent::Settled { .. }, Some(ProposalStatus::Pending)) => {
                Ok(vec![event])
            }
            (ProposalEvent::Made { .. }, Some(_)) => Ok(Vec::new()),
            (ProposalEvent::Settled { .. }, None) => Err(Self::not_found()),
            (ProposalEvent::Settled { .. }, Some(_)) => Err(CommandError::Conflict(problem::proposal_settled())),
        }
    }

    fn evolve(&mut self, event: ProposalEvent) {
        self.status = Some(match event {
            ProposalEvent::Made { .. } => ProposalStatus::Pending,
            ProposalEvent::Settled { status } => status,
        });
    }
}
