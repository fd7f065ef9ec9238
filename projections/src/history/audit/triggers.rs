//! The sentences for triggers and webhooks. `subject` is the name of the one that the event belongs to.

use studio_domain::problem::translate;
use studio_domain::triggers::trigger::TriggerEvent;
use studio_domain::triggers::trigger_delivery::{Arrival, StartedWork, TriggerDeliveryEvent};
use studio_domain::triggers::webhook::WebhookEvent;
use studio_domain::triggers::webhook_delivery::WebhookDeliveryEvent;

use super::sentence::{Language, localized, quote};

pub(super) fn trigger(event: &TriggerEvent, subject: &str, language: Language) -> String {
    match event {
        TriggerEvent::Created { .. } => localized!(language, "created the trigger {subject}", subject),
        TriggerEvent::Changed { .. } => localized!(language, "changed the trigger {subject}", subject),
        TriggerEvent::SecretReplaced {} => {
            localized!(language, "replaced the secret of the trigger {subject}", subject)
        }
        TriggerEvent::Deleted {} => localized!(language, "deleted the trigger {subject}", subject),
    }
}

pub(super) fn trigger_delivery(event: &TriggerDeliveryEvent, subject: &str, language: Language) -> String {
    use TriggerDeliveryEvent as E;
    match event {
        E::Received { arrival: Arrival::Request { .. }, .. } => {
            localized!(language, "received a request for {subject}", subject)
        }
        E::Received { arrival: Arrival::Event { event, .. }, .. } => {
            localized!(language, "heard {event} for {subject}", event, subject)
        }
        E::Received { arrival: Arrival::File { path, .. }, .. } => {
            let path = quote(path, language);
            localized!(language, "found the new file {path} for {subject}", path, subject)
        }
        E::Repeated { .. } => {
            localized!(language, "sent a delivery to {subject} again", subject)
        }
        E::Started { work: StartedWork::Turn { .. } } => {
            localized!(language, "started a chat for {subject}", subject)
        }
        E::Started { work: StartedWork::Card { .. } } => {
            localized!(language, "made a card for {subject}", subject)
        }
        E::Started { work: StartedWork::Crew { .. } } => {
            localized!(language, "started a crew run for {subject}", subject)
        }
        E::Started { work: StartedWork::Mission { .. } } => {
            localized!(language, "started a mission for {subject}", subject)
        }
        E::Declined { reason, .. } => {
            let reason = translate(reason, language);
            localized!(language, "started nothing for {subject}: {reason}", subject, reason)
        }
    }
}

pub(super) fn webhook(event: &WebhookEvent, subject: &str, language: Language) -> String {
    match event {
        WebhookEvent::Created { spec } => {
            let host = &spec.host;
            localized!(language, "created the webhook {subject}, aimed at {host}", subject, host)
        }
        WebhookEvent::Changed { .. } => {
            localized!(language, "changed the webhook {subject}", subject)
        }
        WebhookEvent::AddressReplaced {} => {
            localized!(language, "gave the webhook {subject} another address", subject)
        }
        WebhookEvent::SecretReplaced {} => {
            localized!(language, "replaced the secret of the webhook {subject}", subject)
        }
        WebhookEvent::Suspended { reason } => {
            let reason = translate(reason, language);
            localized!(language, "paused the webhook {subject}: {reason}", subject, reason)
        }
        WebhookEvent::Deleted {} => localized!(language, "deleted the webhook {subject}", subject),
    }
}

pub(super) fn webhook_delivery(event: &WebhookDeliveryEvent, subject: &str, language: Language) -> String {
    match event {
        WebhookDeliveryEvent::Attempted { message, error, .. } => {
            let kind = &message.event_type;
            match error.as_deref().map(|error| translate(error, language)) {
                None => {
                    localized!(language, "sent {kind} to the webhook {subject}", kind, subject)
                }
                Some(error) => localized!(
                    language,
                    "could not send {kind} to the webhook {subject}: {error}",
                    kind,
                    subject,
                    error
                ),
            }
        }
        WebhookDeliveryEvent::Hurried {} => {
            localized!(language, "asked to try the webhook {subject} again now", subject)
        }
        WebhookDeliveryEvent::Skipped {} => {
            localized!(language, "skipped an event for the webhook {subject}", subject)
        }
    }
}
