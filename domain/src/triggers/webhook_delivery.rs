//! The attempts to send one event to one webhook. The webhook's later events wait until it is delivered or skipped.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{CommandError, Millis, Position, StreamId, WebhookDeliveryId, WebhookId, problem};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
pub const MAX_PAUSE: Duration = Duration::from_secs(60 * 60);
/// After this many failures in a row, which take about five days, the webhook is suspended.
pub const MAX_FAILURES: u32 = 130;

/// The pause after a delivery's `failures`th failure. A receiver can ask for a longer one.
pub fn pause_after(failures: u32, asked_for: Option<Duration>) -> Duration {
    let doubled = FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(failures.saturating_sub(1)));
    doubled.max(asked_for.unwrap_or_default()).min(MAX_PAUSE)
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WebhookMessage {
    pub webhook: WebhookId,
    /// The event that is sent. A test has none.
    pub position: Option<Position>,
    pub event_type: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WebhookDeliveryStatus {
    Retrying,
    Delivered,
    /// A test that did not arrive. It is not tried again.
    Failed,
    Skipped,
}

events! {
    pub enum WebhookDeliveryEvent, WebhookDeliveryEventType {
        /// `httpStatus` is the receiver's answer, if it gave one. Without an `error`, the event is delivered.
        "webhook_delivery.attempted"
            text("error")
            safe("message.eventType")
            => Attempted {
                message: WebhookMessage,
                http_status: Option<u16>,
                error: Option<String>,
                retry_at: Option<Millis>,
            },
        /// A person wants the next attempt now.
        "webhook_delivery.hurried" => Hurried {},
        "webhook_delivery.skipped" => Skipped {},
    }
}

impl WebhookDeliveryEvent {
    pub fn status(&self) -> WebhookDeliveryStatus {
        match self {
            Self::Attempted { error: None, .. } => WebhookDeliveryStatus::Delivered,
            Self::Attempted { retry_at: None, .. } => WebhookDeliveryStatus::Failed,
            Self::Attempted { .. } | Self::Hurried {} => WebhookDeliveryStatus::Retrying,
            Self::Skipped {} => WebhookDeliveryStatus::Skipped,
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct WebhookDelivery {
    /// `None` before the first attempt.
    status: Option<WebhookDeliveryStatus>,
    pub failures: u32,
    pub retry_at: Option<Millis>,
}

aggregate!(WebhookDelivery, "webhook_delivery", WebhookDeliveryEvent, WebhookDeliveryEvent);

impl WebhookDelivery {
    pub fn stream(id: &WebhookDeliveryId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    /// The receiver sees this id too, and it is the same in every attempt.
    pub fn id_for(webhook: &WebhookId, event: Position) -> WebhookDeliveryId {
        WebhookDeliveryId::new(format!("{webhook}_{event}"))
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("delivery"))
    }

    pub fn is_settled(&self) -> bool {
        self.status.is_some_and(|status| status != WebhookDeliveryStatus::Retrying)
    }

    fn decide(&self, event: WebhookDeliveryEvent) -> Result<Vec<WebhookDeliveryEvent>, CommandError> {
        match event {
            // An attempt can be under way when its delivery is skipped. It is recorded only if it arrived.
            WebhookDeliveryEvent::Attempted { error: Some(_), .. } if self.is_settled() => Ok(Vec::new()),
            WebhookDeliveryEvent::Attempted { .. } => Ok(vec![event]),
            _ if self.status.is_none() => Err(Self::not_found()),
            _ if self.is_settled() => Err(CommandError::Conflict(problem::delivery_not_waiting())),
            _ => Ok(vec![event]),
        }
    }

    fn evolve(&mut self, event: WebhookDeliveryEvent) {
        self.status = Some(event.status());
        self.retry_at = None;
        if let WebhookDeliveryEvent::Attempted { error: Some(_), retry_at, .. } = event {
            self.failures += 1;
            self.retry_at = retry_at;
        }
    }
}
