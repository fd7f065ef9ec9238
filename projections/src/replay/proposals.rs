//! The agent's changes to its memory and skills that wait for review, or have had it.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::replay::proposal::{Proposal, ProposalEvent, ProposalStatus, ProposedChange};
use studio_domain::{Aggregate, Event, Millis, Position, ProposalId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProposalRow {
    pub id: ProposalId,
    pub change: ProposedChange,
    pub status: ProposalStatus,
    pub position: Position,
    pub at: Millis,
}

impl Projection for ProposalRow {
    const NAME: &str = "proposals";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &[Proposal::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Int("pending", |row| (row.status == ProposalStatus::Pending).into())];
    const INDEXES: &[&str] = &["pending"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Proposal(event) = event.clone() else { return row };
        Some(match event {
            ProposalEvent::Made { change } => Self {
                id: ProposalId::new(&entry.stream_id),
                change,
                status: ProposalStatus::Pending,
                position: entry.position,
                at: entry.occurred_at(),
            },
            ProposalEvent::Settled { status } => Self { status, ..row? },
        })
    }
}

impl Reader<'_> {
    /// Newest first.
    pub async fn pending_proposals(&self) -> Result<Vec<ProposalRow>> {
        self.select(Select::new(Page::ALL).equal("pending", json!(1))).await
    }
}
