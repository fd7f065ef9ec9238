//! The sentences for triggers and webhooks. `subject` is the name of the one that the event belongs to.

use studio_domain::problem::translate;
use studio_domain::triggers::trigger::TriggerEvent;
use studio_domain::triggers::trigger_delivery::{Arrival, StartedWork, TriggerDeliveryEvent};
use studio_domain::triggers::webhook::WebhookEvent;
use studio_domain::triggers::webhook_delivery::WebhookDeliveryEvent;

use super::sentence::{Language, localized, quote};

pub(super) fn trigger(event: &TriggerEvent, subject: &str, language: Language) -> String {
    match event {
        TriggerEvent::Created { .. } => localized!(language, "created the trigger {subject}", "创建了触发器{subject}"),
        TriggerEvent::Changed { .. } => localized!(language, "changed the trigger {subject}", "修改了触发器{subject}"),
        TriggerEvent::SecretReplaced {} => {
            localized!(language, "replaced the secret of the trigger {subject}", "更换了触发器{subject}的密钥")
        }
        TriggerEvent::Deleted {} => localized!(language, "deleted the trigger {subject}", "删除了触发器{subject}"),
    }
}

pub(super) fn trigger_delivery(event: &TriggerDeliveryEvent, subject: &str, language: Language) -> String {
    use TriggerDeliveryEvent as E;
    match event {
        E::Received { arrival: Arrival::Request { .. }, .. } => {
            localized!(language, "received a request for {subject}", "收到了发给{subject}的请求")
        }
        E::Received { arrival: Arrival::Event { event, .. }, .. } => {
            localized!(language, "heard {event} for {subject}", "为{subject}监听到了 {event}")
        }
        E::Received { arrival: Arrival::File { path, .. }, .. } => {
            let path = quote(path);
            localized!(language, "found the new file {path} for {subject}", "为{subject}发现了新文件{path}")
        }
        E::Repeated { .. } => {
            localized!(language, "sent a delivery to {subject} again", "再次向{subject}发送了一次投递")
        }
        E::Started { work: StartedWork::Turn { .. } } => {
            localized!(language, "started a chat for {subject}", "为{subject}开始了一个对话")
        }
        E::Started { work: StartedWork::Card { .. } } => {
            localized!(language, "made a card for {subject}", "为{subject}创建了一张卡片")
        }
        E::Started { work: StartedWork::Crew { .. } } => {
            localized!(language, "started a crew run for {subject}", "为{subject}开始了一次团队运行")
        }
        E::Started { work: StartedWork::Mission { .. } } => {
            localized!(language, "started a mission for {subject}", "为{subject}开始了一次行动")
        }
        E::Declined { reason, .. } => {
            let reason = translate(reason, language);
            localized!(language, "started nothing for {subject}: {reason}", "未为{subject}启动任何工作：{reason}")
        }
    }
}

pub(super) fn webhook(event: &WebhookEvent, subject: &str, language: Language) -> String {
    match event {
        WebhookEvent::Created { spec } => {
            let host = &spec.host;
            localized!(
                language,
                "created the webhook {subject}, aimed at {host}",
                "创建了指向 {host} 的 Webhook{subject}"
            )
        }
        WebhookEvent::Changed { .. } => {
            localized!(language, "changed the webhook {subject}", "修改了 Webhook{subject}")
        }
        WebhookEvent::AddressReplaced {} => {
            localized!(language, "gave the webhook {subject} another address", "更换了 Webhook{subject}的地址")
        }
        WebhookEvent::SecretReplaced {} => {
            localized!(language, "replaced the secret of the webhook {subject}", "更换了 Webhook{subject}的密钥")
        }
        WebhookEvent::Suspended { reason } => {
            let reason = translate(reason, language);
            localized!(language, "paused the webhook {subject}: {reason}", "暂停了 Webhook{subject}：{reason}")
        }
        WebhookEvent::Deleted {} => localized!(language, "deleted the webhook {subject}", "删除了 Webhook{subject}"),
    }
}

pub(super) fn webhook_delivery(event: &WebhookDeliveryEvent, subject: &str, language: Language) -> String {
    match event {
        WebhookDeliveryEvent::Attempted { message, error, .. } => {
            let kind = &message.event_type;
            match error.as_deref().map(|error| translate(error, language)) {
                None => {
                    localized!(language, "sent {kind} to the webhook {subject}", "向 Webhook{subject}发送了 {kind}")
                }
                Some(error) => localized!(
                    language,
                    "could not send {kind} to the webhook {subject}: {error}",
                    "未能向 Webhook{subject}发送 {kind}：{error}"
                ),
            }
        }
        WebhookDeliveryEvent::Hurried {} => {
            localized!(language, "asked to try the webhook {subject} again now", "要求立即重试 Webhook{subject}")
        }
        WebhookDeliveryEvent::Skipped {} => {
            localized!(language, "skipped an event for the webhook {subject}", "为 Webhook{subject}跳过了一条事件")
        }
    }
}
