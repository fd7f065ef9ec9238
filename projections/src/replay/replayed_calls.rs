//! For each replay, where its calls got their results.

use serde::{Deserialize, Serialize};
use studio_domain::approvals::approval::CallRef;
use studio_domain::gate::record::{Record, RecordEvent};
use studio_domain::replay::matching::{ComparedFile, ReplayAnswer};
use studio_domain::{Aggregate, Event, Position};

use crate::framework::projection::Column;
use crate::{DecodedEvent, Projection};

/// A replay that has made no call has no row.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ReplayedCallsRow {
    pub calls: Vec<ReplayedCall>,
    /// Set if it had a copy of the folder.
    pub copy_changes: Option<Vec<ComparedFile>>,
    position: Position,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReplayedCall {
    pub call: CallRef,
    pub answer: ReplayAnswer,
    pub needs_approval: bool,
}

impl Projection for ReplayedCallsRow {
    const NAME: &str = "replayed_calls";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &[Record::TYPE];
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn key(DecodedEvent { entry, event }: &DecodedEvent) -> Option<String> {
        matches!(event, Event::Record(RecordEvent::CallReplayed { .. } | RecordEvent::CopyChanged { .. }))
            .then(|| entry.stream_id.clone())
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let mut row = row.unwrap_or(Self { position: entry.position, ..Self::default() });
        match event.clone() {
            Event::Record(RecordEvent::CallReplayed { call, answer, needs_approval, .. }) => {
                row.calls.push(ReplayedCall { call, answer, needs_approval })
            }
            Event::Record(RecordEvent::CopyChanged { files }) => row.copy_changes = Some(files),
            _ => {}
        }
        Some(row)
    }
}
