//! Sentences for the inbox, read marks, snippets and voice.

use studio_domain::chat::snippet::SnippetEvent;
use studio_domain::chat::voice::{VoiceEvent, VoiceService};
use studio_domain::inbox::dismissal::{DismissalEvent, InboxKind};
use studio_domain::inbox::read_mark::ReadMarkEvent;

use super::sentence::{Language, localized, quote};

pub fn dismissal(event: &DismissalEvent, language: Language) -> String {
    let DismissalEvent::Dismissed { kind, .. } = event else {
        return localized!(language, "put an item back in the inbox", "把一项放回了收件箱");
    };
    match kind {
        InboxKind::Budget => localized!(language, "dismissed a budget's alert", "忽略了一条预算提醒"),
        InboxKind::Failure => localized!(language, "dismissed a failure", "忽略了一条失败通知"),
        InboxKind::Result => localized!(language, "dismissed a result", "忽略了一条结果"),
        InboxKind::Review | InboxKind::Approval | InboxKind::Question => {
            localized!(language, "dismissed a request for review", "忽略了一条审核请求")
        }
    }
}

pub fn read_mark(event: &ReadMarkEvent, language: Language) -> String {
    match event {
        ReadMarkEvent::MarkedRead { .. } => localized!(language, "read the chat", "阅读了对话"),
        ReadMarkEvent::MarkedUnread {} => localized!(language, "marked the chat as unread", "将对话标为未读"),
    }
}

pub fn snippet(event: &SnippetEvent, subject: &str, language: Language) -> String {
    match event {
        SnippetEvent::Saved { content } => {
            let name = quote(&content.name);
            localized!(language, "saved the snippet {name}", "保存了片段{name}")
        }
        SnippetEvent::Deleted {} => localized!(language, "deleted the snippet {subject}", "删除了片段{subject}"),
    }
}

pub fn voice(VoiceEvent::Changed { service, server }: &VoiceEvent, language: Language) -> String {
    match (service, server.as_ref().map(|server| &server.url)) {
        (VoiceService::Dictation, Some(url)) => localized!(language, "had dictation go to {url}", "将听写交给了 {url}"),
        (VoiceService::Dictation, None) => localized!(language, "left dictation to the browser", "将听写交给了浏览器"),
        (VoiceService::Speech, Some(url)) => {
            localized!(language, "had replies read aloud by {url}", "将朗读交给了 {url}")
        }
        (VoiceService::Speech, None) => localized!(language, "left reading aloud to the browser", "将朗读交给了浏览器"),
    }
}
