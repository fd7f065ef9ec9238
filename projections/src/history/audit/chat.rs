//! Sentences for the inbox, read marks, snippets and voice.

use studio_domain::chat::snippet::SnippetEvent;
use studio_domain::chat::voice::{VoiceEvent, VoiceService};
use studio_domain::inbox::dismissal::{DismissalEvent, InboxKind};
use studio_domain::inbox::read_mark::ReadMarkEvent;

use super::sentence::{Language, localized, quote};

pub fn dismissal(event: &DismissalEvent, language: Language) -> String {
    let DismissalEvent::Dismissed { kind, .. } = event else {
        return localized!(language, "put an item back in the inbox");
    };
    match kind {
        InboxKind::Budget => localized!(language, "dismissed a budget's alert"),
        InboxKind::Failure => localized!(language, "dismissed a failure"),
        InboxKind::Result => localized!(language, "dismissed a result"),
        InboxKind::Review | InboxKind::Approval | InboxKind::Question => {
            localized!(language, "dismissed a request for review")
        }
    }
}

pub fn read_mark(event: &ReadMarkEvent, language: Language) -> String {
    match event {
        ReadMarkEvent::MarkedRead { .. } => localized!(language, "read the chat"),
        ReadMarkEvent::MarkedUnread {} => localized!(language, "marked the chat as unread"),
    }
}

pub fn snippet(event: &SnippetEvent, subject: &str, language: Language) -> String {
    match event {
        SnippetEvent::Saved { content } => {
            let name = quote(&content.name, language);
            localized!(language, "saved the snippet {name}", name)
        }
        SnippetEvent::Deleted {} => localized!(language, "deleted the snippet {subject}", subject),
    }
}

pub fn voice(VoiceEvent::Changed { service, server }: &VoiceEvent, language: Language) -> String {
    match (service, server.as_ref().map(|server| &server.url)) {
        (VoiceService::Dictation, Some(url)) => localized!(language, "had dictation go to {url}", url),
        (VoiceService::Dictation, None) => localized!(language, "left dictation to the browser"),
        (VoiceService::Speech, Some(url)) => {
            localized!(language, "had replies read aloud by {url}", url)
        }
        (VoiceService::Speech, None) => localized!(language, "left reading aloud to the browser"),
    }
}
