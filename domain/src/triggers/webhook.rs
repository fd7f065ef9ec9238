//! An address that is sent the events that one person may see. The address may hold a key, so it is stored as a secret.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::event_types;
use crate::aggregate::{aggregate, trimmed_name};
use crate::event::events;
use crate::{CommandError, StreamId, WebhookId, problem};

const MAX_NAME: usize = 255;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WebhookSpec {
    pub name: String,
    /// The host of its address.
    pub host: String,
    pub event_types: Vec<String>,
    /// While it is not, its events wait.
    pub enabled: bool,
}

impl WebhookSpec {
    fn validated(self) -> Result<Self, CommandError> {
        if self.host.is_empty() {
            return Err(CommandError::Invalid(problem::is_required("url")));
        }
        let name = trimmed_name("name", Some(self.name), MAX_NAME)?.unwrap_or_else(|| self.host.clone());
        Ok(Self { name, event_types: event_types::validated(self.event_types)?, ..self })
    }
}

events! {
    pub enum WebhookEvent, WebhookEventType {
        "webhook.created" text("spec.name", "spec.host") safe("spec.eventTypes") => Created { spec: WebhookSpec },
        "webhook.changed" text("spec.name", "spec.host") safe("spec.eventTypes") => Changed { spec: WebhookSpec },
        "webhook.address_replaced" => AddressReplaced {},
        "webhook.secret_replaced" => SecretReplaced {},
        /// Studio has paused it, because its address is gone or has failed for days.
        "webhook.suspended" text("reason") => Suspended { reason: String },
        "webhook.deleted" => Deleted {},
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Webhook {
    spec: Option<WebhookSpec>,
}

aggregate!(Webhook, "webhook", WebhookEvent, WebhookEvent);

impl Webhook {
    pub fn stream(id: &WebhookId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn address_id(id: &WebhookId) -> String {
        format!("webhook/{id}/address")
    }

    pub fn secret_id(id: &WebhookId) -> String {
        format!("webhook/{id}/secret")
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("webhook"))
    }

    pub fn spec(&self) -> Result<&WebhookSpec, CommandError> {
        self.spec.as_ref().ok_or_else(Self::not_found)
    }

    fn decide(&self, event: WebhookEvent) -> Result<Vec<WebhookEvent>, CommandError> {
        Ok(Vec::from_iter(match event {
            WebhookEvent::Created { spec } => Some(WebhookEvent::Created { spec: spec.validated()? }),
            WebhookEvent::Changed { spec } => {
                let (old, spec) = (self.spec()?, spec.validated()?);
                (spec != *old).then_some(WebhookEvent::Changed { spec })
            }
            other => Some(self.spec().map(|_| other)?),
        }))
    }

    fn evolve(&mut self, event: WebhookEvent) {
        match event {
            WebhookEvent::Created { spec } | WebhookEvent::Changed { spec } => self.spec = Some(spec),
            WebhookEvent::Suspended { .. } => self.spec.iter_mut().for_each(|spec| spec.enabled = false),
            WebhookEvent::AddressReplaced {} | WebhookEvent::SecretReplaced {} => {}
            WebhookEvent::Deleted {} => self.spec = None,
        }
    }
}
