//! What has been sent to each webhook.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::triggers::webhook_delivery::{
    WebhookDelivery, WebhookDeliveryEvent, WebhookDeliveryStatus, WebhookMessage,
};
use studio_domain::{Aggregate, Event, Millis, Position, WebhookDeliveryId, WebhookId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WebhookDeliveryRow {
    pub id: WebhookDeliveryId,
    pub message: WebhookMessage,
    pub status: WebhookDeliveryStatus,
    pub attempts: u32,
    /// This and the fields up to `retry_at` are those of the last attempt.
    pub attempted_at: Millis,
    pub http_status: Option<u16>,
    pub error: Option<String>,
    pub retry_at: Option<Millis>,
    /// The position of the first attempt.
    pub position: Position,
}

impl Projection for WebhookDeliveryRow {
    const NAME: &str = "webhook_deliveries";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &[WebhookDelivery::TYPE];
    const COLUMNS: &[Column<Self>] = &[
        Column::Text("webhook", |row| Some(row.message.webhook.as_str())),
        Column::Int("is_test", |row| row.message.position.is_none().into()),
    ];
    const INDEXES: &[&str] = &["webhook, position"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::WebhookDelivery(event) = event else { return row };
        let status = event.status();
        Some(match event.clone() {
            WebhookDeliveryEvent::Attempted { message, http_status, error, retry_at } => Self {
                id: WebhookDeliveryId::new(&entry.stream_id),
                message,
                status,
                attempts: row.as_ref().map_or(1, |row| row.attempts + 1),
                attempted_at: entry.recorded_at,
                http_status,
                error,
                retry_at,
                position: row.map_or(entry.position, |row| row.position),
            },
            WebhookDeliveryEvent::Hurried {} | WebhookDeliveryEvent::Skipped {} => {
                Self { status, retry_at: None, ..row? }
            }
        })
    }
}

fn of_webhook(webhook: &WebhookId, page: Page) -> Select {
    Select::new(page).where_in("webhook", Some(vec![webhook.to_string()]))
}

impl Reader<'_> {
    /// Newest first.
    pub async fn webhook_deliveries(&self, webhook: &WebhookId, page: Page) -> Result<Vec<WebhookDeliveryRow>> {
        self.select(of_webhook(webhook, page)).await
    }

    /// The delivery of the last event that the webhook has come to. All before it are settled.
    pub async fn last_webhook_delivery(&self, webhook: &WebhookId) -> Result<Option<WebhookDeliveryRow>> {
        Ok(self.select(of_webhook(webhook, Page::last(1)).equal("is_test", json!(0))).await?.pop())
    }
}
