//! The logins that take notifications.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::access::push::{PushEvent, PushOptions, PushSubscription};
use studio_domain::{Aggregate, Event, LoginId, Position, UserId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PushRow {
    pub login: LoginId,
    pub user: UserId,
    /// `None` once it has unsubscribed.
    pub options: Option<PushOptions>,
    /// Of its first subscription. It is told of nothing earlier.
    pub position: Position,
}

impl Projection for PushRow {
    const NAME: &str = "push_subscriptions";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[PushSubscription::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Int("subscribed", |row| row.options.is_some().into())];
    const INDEXES: &[&str] = &["subscribed, position"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::PushSubscription(event) = event else { return row };
        let options = if let PushEvent::Subscribed { options } = event { Some(*options) } else { None };
        let position = row.map_or(entry.position, |row| row.position);
        Some(Self { login: LoginId::new(&entry.stream_id), user: entry.user(), options, position })
    }
}

impl Reader<'_> {
    pub async fn push_subscriptions(&self) -> Result<Vec<PushRow>> {
        self.select(Select::new(Page::ALL).equal("subscribed", json!(1))).await
    }
}
