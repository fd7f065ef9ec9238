//! The triggers.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::triggers::trigger::{Trigger, TriggerEvent, TriggerSpec};
use studio_domain::{Aggregate, Event, Millis, Position, TriggerId, UserId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TriggerRow {
    pub id: TriggerId,
    pub spec: TriggerSpec,
    /// Whoever last edited it or replaced its secret. It hears what they may see, and its work is theirs.
    pub user: UserId,
    /// Earlier events and files start nothing. It moves when the trigger begins to listen to something else.
    pub listens_since: (Position, Millis),
    pub deleted: bool,
    position: Position,
}

impl Projection for TriggerRow {
    const NAME: &str = "triggers";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[Trigger::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Int("deleted", |row| row.deleted.into())];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let (user, now) = (entry.user(), (entry.position, entry.recorded_at));
        match event.clone() {
            Event::Trigger(TriggerEvent::Created { spec }) => {
                let id = TriggerId::new(&entry.stream_id);
                Some(Self { id, spec, user, listens_since: now, deleted: false, position: entry.position })
            }
            Event::Trigger(TriggerEvent::Changed { spec }) => row.map(|row| {
                let user = if row.spec.works_like(&spec) { row.user.clone() } else { user };
                let is_same = row.spec.listens_like(&spec) && row.user == user;
                Self { listens_since: if is_same { row.listens_since } else { now }, spec, user, ..row }
            }),
            Event::Trigger(TriggerEvent::SecretReplaced {}) => {
                row.map(|row| if row.user == user { row } else { Self { user, listens_since: now, ..row } })
            }
            Event::Trigger(TriggerEvent::Deleted {}) => Some(Self { deleted: true, ..row? }),
            _ => row,
        }
    }
}

impl Reader<'_> {
    /// Newest first.
    pub async fn triggers(&self) -> Result<Vec<TriggerRow>> {
        self.select(Select::new(Page::ALL).equal("deleted", json!(0))).await
    }

    pub async fn trigger(&self, id: &TriggerId) -> Result<Option<TriggerRow>> {
        Ok(self.get::<TriggerRow>(id.as_str()).await?.filter(|row| !row.deleted))
    }
}
