//! The webhooks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::triggers::event_types;
use studio_domain::triggers::webhook::{Webhook, WebhookEvent, WebhookSpec};
use studio_domain::{Actor, Aggregate, Event, Position, UserId, WebhookId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WebhookRow {
    pub id: WebhookId,
    pub spec: WebhookSpec,
    /// Whoever made it. It is sent what they may see.
    pub user: UserId,
    /// Who chose its address. A token needs the scope `admin` to reach a private one.
    pub addressed_by: Actor,
    /// For each type of event that it listens to, since when.
    pub listens_since: BTreeMap<String, Position>,
    /// Why Studio has paused it, if Studio has.
    pub suspension: Option<String>,
    /// The position of its latest event.
    pub latest: Position,
    pub deleted: bool,
    pub position: Position,
}

impl WebhookRow {
    fn with_spec(self, spec: WebhookSpec) -> Self {
        let since = |name: &str| (name.to_owned(), self.listens_since.get(name).copied().unwrap_or(self.latest));
        let listens_since =
            spec.event_types.iter().flat_map(|pattern| event_types::expand(pattern)).map(since).collect();
        let suspension = self.suspension.filter(|_| !spec.enabled);
        Self { spec, listens_since, suspension, ..self }
    }
}

impl Projection for WebhookRow {
    const NAME: &str = "webhooks";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[Webhook::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Int("deleted", |row| row.deleted.into())];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Webhook(event) = event.clone() else { return row };
        let new = || Self {
            id: WebhookId::new(&entry.stream_id),
            spec: WebhookSpec::default(),
            user: entry.user(),
            addressed_by: entry.metadata.actor.clone(),
            listens_since: BTreeMap::new(),
            suspension: None,
            latest: entry.position,
            deleted: false,
            position: entry.position,
        };
        let row = Self { latest: entry.position, ..row.unwrap_or_else(new) };
        Some(match event {
            WebhookEvent::Created { spec } | WebhookEvent::Changed { spec } => row.with_spec(spec),
            WebhookEvent::Suspended { reason } => {
                Self { spec: WebhookSpec { enabled: false, ..row.spec }, suspension: Some(reason), ..row }
            }
            WebhookEvent::AddressReplaced {} => Self { addressed_by: entry.metadata.actor.clone(), ..row },
            WebhookEvent::SecretReplaced {} => row,
            WebhookEvent::Deleted {} => Self { deleted: true, ..row },
        })
    }
}

impl Reader<'_> {
    /// Newest first.
    pub async fn webhooks(&self) -> Result<Vec<WebhookRow>> {
        self.select(Select::new(Page::ALL).equal("deleted", json!(0))).await
    }

    pub async fn webhook(&self, id: &WebhookId) -> Result<Option<WebhookRow>> {
        Ok(self.get::<WebhookRow>(id.as_str()).await?.filter(|row| !row.deleted))
    }
}
