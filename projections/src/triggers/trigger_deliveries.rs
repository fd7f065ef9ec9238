//! What has reached each trigger, and what it started. A payload is read from the log when it is needed.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::triggers::trigger_delivery::{
    Arrival, DeclineCause, StartedWork, TriggerDelivery, TriggerDeliveryEvent,
};
use studio_domain::{Aggregate, Event, Millis, Position, TriggerDeliveryId, TriggerId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TriggerDeliveryRow {
    pub id: TriggerDeliveryId,
    pub trigger: TriggerId,
    pub label: Option<String>,
    pub sender_id: Option<String>,
    /// For an event of the log, its position.
    pub event: Option<Position>,
    pub depth: u32,
    /// The event with which it last came: its arrival, or a repeat.
    pub position: Position,
    pub correlation_id: String,
    pub at: Millis,
    pub is_pending: bool,
    /// Oldest first, each with its time.
    pub started: Vec<(StartedWork, Millis)>,
    /// Why it started nothing when it last came.
    pub declined: Option<(DeclineCause, String)>,
}

impl Projection for TriggerDeliveryRow {
    const NAME: &str = "trigger_deliveries";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &[TriggerDelivery::TYPE];
    const COLUMNS: &[Column<Self>] = &[
        Column::Text("trigger_id", |row| Some(row.trigger.as_str())),
        Column::Int("pending", |row| row.is_pending.into()),
    ];
    const INDEXES: &[&str] = &["trigger_id, position", "pending, position"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::TriggerDelivery(event) = event else { return row };
        let (position, correlation_id, at) = (entry.position, entry.metadata.correlation_id.clone(), entry.recorded_at);
        Some(match event {
            TriggerDeliveryEvent::Received { trigger, arrival, depth } => Self {
                id: TriggerDeliveryId::new(&entry.stream_id),
                trigger: trigger.clone(),
                label: arrival.label().map(str::to_owned),
                sender_id: if let Arrival::Request { sender_id, .. } = arrival { sender_id.clone() } else { None },
                event: if let Arrival::Event { position, .. } = arrival { Some(*position) } else { None },
                depth: *depth,
                position,
                correlation_id,
                at,
                is_pending: true,
                started: Vec::new(),
                declined: None,
            },
            TriggerDeliveryEvent::Repeated { .. } => {
                Self { position, correlation_id, at, is_pending: true, declined: None, ..row? }
            }
            TriggerDeliveryEvent::Started { work } => {
                let mut row = row?;
                row.started.push((work.clone(), at));
                Self { is_pending: false, ..row }
            }
            TriggerDeliveryEvent::Declined { cause, reason } => {
                Self { is_pending: false, declined: Some((*cause, reason.clone())), ..row? }
            }
        })
    }
}

impl Reader<'_> {
    /// The one that came last is first.
    pub async fn trigger_deliveries(&self, trigger: &TriggerId, page: Page) -> Result<Vec<TriggerDeliveryRow>> {
        self.select(Select::new(page).where_in("trigger_id", Some(vec![trigger.to_string()]))).await
    }

    pub async fn pending_trigger_deliveries(&self) -> Result<Vec<TriggerDeliveryRow>> {
        self.select(Select::new(Page::ALL).equal("pending", json!(1))).await
    }
}
