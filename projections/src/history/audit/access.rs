//! Who did something, and the sentences for accounts, tokens and sharing.

use studio_domain::access::api_token::ApiTokenEvent;
use studio_domain::access::identity::{IdentityEvent, IdentityKind};
use studio_domain::access::push::PushEvent;
use studio_domain::access::role::Role;
use studio_domain::access::sharing::{ShareTarget, SharingEvent};
use studio_domain::access::user::{FIRST_OWNER_NAME, UserEvent};
use studio_domain::access::visibility::Access;
use studio_domain::{Actor, Event, UserId};
use studio_store::Entry;

use super::sentence::{Language, localized, quote};

/// The subject of a sentence. `name` is that of the actor's person.
pub fn who(actor: &Actor, name: Option<&str>, reader: &UserId, language: Language) -> String {
    let is_reader = actor.user_id().as_ref() == Some(reader);
    match (actor.as_str(), name) {
        _ if is_reader && actor.is_token() => localized!(language, "Your token"),
        _ if is_reader => localized!(language, "You"),
        (_, Some(name)) if actor.is_token() => localized!(language, "A token of {name}", name),
        (_, Some(name)) => name.to_owned(),
        ("agent", _) => "Hermes".to_owned(),
        ("system", _) => "Studio".to_owned(),
        ("schedule", _) => localized!(language, "The schedule"),
        ("trigger", _) => localized!(language, "A trigger"),
        ("via:sso", _) => localized!(language, "Single sign-on"),
        ("via:disk", _) => localized!(language, "A program outside Studio"),
        (other, _) if let Some(source) = other.strip_prefix("via:") => {
            localized!(language, "Someone on {source}", source)
        }
        (other, _) => other.to_owned(),
    }
}

/// The person whom an event is about.
pub fn mentioned_user(entry: &Entry, event: &Event) -> Option<UserId> {
    match event {
        Event::User(_) => Some(UserId::new(&entry.stream_id)),
        Event::Sharing(
            SharingEvent::Granted { with: ShareTarget::UserId(user), .. }
            | SharingEvent::Withdrawn { with: ShareTarget::UserId(user) },
        ) => Some(user.clone()),
        _ => None,
    }
}

fn role_name(role: Role, language: Language) -> String {
    match role {
        Role::Owner => localized!(language, "an owner"),
        Role::Admin => localized!(language, "an admin"),
        Role::Member => localized!(language, "a member"),
        Role::Viewer => localized!(language, "a viewer"),
    }
}

pub fn user(event: &UserEvent, subject: &str, language: Language) -> String {
    match event {
        UserEvent::Added { name, role: Role::Owner } if name == FIRST_OWNER_NAME => {
            localized!(language, "became the first owner")
        }
        UserEvent::Added { name, role } => {
            let (name, role) = (quote(name, language), role_name(*role, language));
            localized!(language, "added {name} as {role}", name, role)
        }
        UserEvent::Renamed { name } => {
            let name = quote(name, language);
            localized!(language, "changed a person's name to {name}", name)
        }
        UserEvent::RoleChanged { role } => {
            let role = role_name(*role, language);
            localized!(language, "made {subject} {role}", subject, role)
        }
        UserEvent::Disabled {} => localized!(language, "disabled the account of {subject}", subject),
        UserEvent::Enabled {} => localized!(language, "enabled the account of {subject}", subject),
        UserEvent::Invited {} => {
            localized!(language, "made a link with which {subject} can choose a password", subject)
        }
        UserEvent::PasswordSet {} => localized!(language, "set the password of {subject}", subject),
        UserEvent::BotCodeMade {} => {
            localized!(language, "got a code for linking a chat app")
        }
        UserEvent::JoinedProject { .. } => {
            localized!(language, "added {subject} to a project", subject)
        }
        UserEvent::LeftProject { .. } => {
            localized!(language, "removed {subject} from a project", subject)
        }
    }
}

pub fn api_token(event: &ApiTokenEvent, language: Language) -> String {
    match event {
        ApiTokenEvent::Created { name, scopes, .. } => {
            let name = quote(name, language);
            let scopes = scopes.iter().map(|scope| scope.as_str()).collect::<Vec<_>>().join(", ");
            localized!(language, "made the API token {name}, for {scopes}", name, scopes)
        }
        ApiTokenEvent::Revoked {} => localized!(language, "revoked an API token"),
    }
}

pub fn identity(event: &IdentityEvent, language: Language) -> String {
    match event {
        IdentityEvent::Linked { kind, label, .. } => {
            let label = quote(label, language);
            match kind {
                IdentityKind::Passkey => localized!(language, "added the passkey {label}", label),
                IdentityKind::Oidc => {
                    localized!(language, "linked the single sign-on account {label}", label)
                }
                IdentityKind::Telegram => {
                    localized!(language, "linked the Telegram account {label}", label)
                }
                IdentityKind::Discord => {
                    localized!(language, "linked the Discord account {label}", label)
                }
            }
        }
        IdentityEvent::Counted { .. } => localized!(language, "used a passkey"),
        IdentityEvent::Unlinked {} => {
            localized!(language, "removed a passkey or a linked account")
        }
    }
}

pub fn push(event: &PushEvent, language: Language) -> String {
    match event {
        PushEvent::Subscribed { .. } => {
            localized!(language, "set up notifications on a device")
        }
        PushEvent::Unsubscribed {} => {
            localized!(language, "ended the notifications of a device")
        }
    }
}

pub fn sharing(event: &SharingEvent, subject: &str, language: Language) -> String {
    match event {
        SharingEvent::Granted { access: Access::Read, .. } => {
            localized!(language, "shared the chat with {subject}, to read", subject)
        }
        SharingEvent::Granted { .. } => {
            localized!(language, "shared the chat with {subject}, to take part", subject)
        }
        SharingEvent::Withdrawn { .. } => {
            localized!(language, "stopped sharing the chat with {subject}", subject)
        }
        SharingEvent::Looked { reason, .. } => {
            let reason = quote(reason, language);
            localized!(language, "opened this private chat as an admin: {reason}", reason)
        }
        SharingEvent::LinkCreated { .. } => {
            localized!(language, "made a link to a snapshot of the chat")
        }
        SharingEvent::LinkRevoked { .. } => localized!(language, "revoked a link to the chat"),
    }
}
