//! The messages that were sent to running turns.

use serde::{Deserialize, Serialize};
use studio_domain::chat::run::{Run, RunEvent};
use studio_domain::{Aggregate, Event, Millis, Position, RunId, UserId};

use crate::framework::projection::Column;
use crate::{DecodedEvent, Projection};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SteerRow {
    pub run_id: RunId,
    pub position: Position,
    pub user: UserId,
    pub text: String,
    pub sent_at: Millis,
    /// The number of the first message that the model wrote after reading it. `None` until it has been delivered.
    pub before_message: Option<u32>,
}

impl Projection for SteerRow {
    const NAME: &str = "steers";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[Run::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Text("run_id", |row| Some(row.run_id.as_str()))];
    const INDEXES: &[&str] = &["run_id"];

    fn position(&self) -> Position {
        self.position
    }

    fn key(decoded: &DecodedEvent) -> Option<String> {
        match &decoded.event {
            Event::Run(RunEvent::SteerSent { steer, .. } | RunEvent::SteerDelivered { steer, .. }) => {
                Some(format!("{}.{steer}", decoded.entry.stream_id))
            }
            _ => None,
        }
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        match event {
            Event::Run(RunEvent::SteerSent { text, .. }) => Some(Self {
                run_id: RunId::new(&entry.stream_id),
                position: entry.position,
                user: entry.user(),
                text: text.clone(),
                sent_at: entry.occurred_at(),
                before_message: None,
            }),
            Event::Run(RunEvent::SteerDelivered { message, .. }) => {
                Some(Self { before_message: Some(*message), ..row? })
            }
            _ => row,
        }
    }
}
