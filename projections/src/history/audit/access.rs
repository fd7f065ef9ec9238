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
        _ if is_reader && actor.is_token() => localized!(language, "Your token", "你的令牌"),
        _ if is_reader => localized!(language, "You", "你"),
        (_, Some(name)) if actor.is_token() => localized!(language, "A token of {name}", "{name} 的令牌"),
        (_, Some(name)) => name.to_owned(),
        ("agent", _) => "Hermes".to_owned(),
        ("system", _) => "Studio".to_owned(),
        ("schedule", _) => localized!(language, "The schedule", "调度器"),
        ("trigger", _) => localized!(language, "A trigger", "触发器"),
        ("via:sso", _) => localized!(language, "Single sign-on", "单点登录"),
        ("via:disk", _) => localized!(language, "A program outside Studio", "Studio 之外的程序"),
        (other, _) if let Some(source) = other.strip_prefix("via:") => {
            localized!(language, "Someone on {source}", "{source} 上的用户")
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
        Role::Owner => localized!(language, "an owner", "所有者"),
        Role::Admin => localized!(language, "an admin", "管理员"),
        Role::Member => localized!(language, "a member", "成员"),
        Role::Viewer => localized!(language, "a viewer", "查看者"),
    }
}

pub fn user(event: &UserEvent, subject: &str, language: Language) -> String {
    match event {
        UserEvent::Added { name, role: Role::Owner } if name == FIRST_OWNER_NAME => {
            localized!(language, "became the first owner", "成为首位所有者")
        }
        UserEvent::Added { name, role } => {
            let (name, role) = (quote(name), role_name(*role, language));
            localized!(language, "added {name} as {role}", "添加了{name}，角色为{role}")
        }
        UserEvent::Renamed { name } => {
            let name = quote(name);
            localized!(language, "changed a person's name to {name}", "将一位用户的名称改为{name}")
        }
        UserEvent::RoleChanged { role } => {
            let role = role_name(*role, language);
            localized!(language, "made {subject} {role}", "将{subject}设为{role}")
        }
        UserEvent::Disabled {} => localized!(language, "disabled the account of {subject}", "停用了{subject}的账户"),
        UserEvent::Enabled {} => localized!(language, "enabled the account of {subject}", "启用了{subject}的账户"),
        UserEvent::Invited {} => {
            localized!(
                language,
                "made a link with which {subject} can choose a password",
                "为{subject}生成了设置密码的链接"
            )
        }
        UserEvent::PasswordSet {} => localized!(language, "set the password of {subject}", "设置了{subject}的密码"),
        UserEvent::BotCodeMade {} => {
            localized!(language, "got a code for linking a chat app", "获取了用于关联聊天应用的代码")
        }
        UserEvent::JoinedProject { .. } => {
            localized!(language, "added {subject} to a project", "将{subject}加入了一个项目")
        }
        UserEvent::LeftProject { .. } => {
            localized!(language, "removed {subject} from a project", "将{subject}移出了一个项目")
        }
    }
}

pub fn api_token(event: &ApiTokenEvent, language: Language) -> String {
    match event {
        ApiTokenEvent::Created { name, scopes, .. } => {
            let name = quote(name);
            let scopes = scopes.iter().map(|scope| scope.as_str()).collect::<Vec<_>>().join(", ");
            localized!(
                language,
                "made the API token {name}, for {scopes}",
                "创建了 API 令牌{name}，权限范围为 {scopes}"
            )
        }
        ApiTokenEvent::Revoked {} => localized!(language, "revoked an API token", "撤销了一个 API 令牌"),
    }
}

pub fn identity(event: &IdentityEvent, language: Language) -> String {
    match event {
        IdentityEvent::Linked { kind, label, .. } => {
            let label = quote(label);
            match kind {
                IdentityKind::Passkey => localized!(language, "added the passkey {label}", "添加了通行密钥{label}"),
                IdentityKind::Oidc => {
                    localized!(language, "linked the single sign-on account {label}", "关联了单点登录账户{label}")
                }
                IdentityKind::Telegram => {
                    localized!(language, "linked the Telegram account {label}", "关联了 Telegram 账户{label}")
                }
                IdentityKind::Discord => {
                    localized!(language, "linked the Discord account {label}", "关联了 Discord 账户{label}")
                }
            }
        }
        IdentityEvent::Counted { .. } => localized!(language, "used a passkey", "使用了通行密钥"),
        IdentityEvent::Unlinked {} => {
            localized!(language, "removed a passkey or a linked account", "移除了一个通行密钥或关联账户")
        }
    }
}

pub fn push(event: &PushEvent, language: Language) -> String {
    match event {
        PushEvent::Subscribed { .. } => {
            localized!(language, "set up notifications on a device", "在一台设备上设置了通知")
        }
        PushEvent::Unsubscribed {} => {
            localized!(language, "ended the notifications of a device", "关闭了一台设备的通知")
        }
    }
}

pub fn sharing(event: &SharingEvent, subject: &str, language: Language) -> String {
    match event {
        SharingEvent::Granted { access: Access::Read, .. } => {
            localized!(language, "shared the chat with {subject}, to read", "将对话共享给{subject}阅读")
        }
        SharingEvent::Granted { .. } => {
            localized!(language, "shared the chat with {subject}, to take part", "邀请{subject}参与对话")
        }
        SharingEvent::Withdrawn { .. } => {
            localized!(language, "stopped sharing the chat with {subject}", "不再与{subject}共享对话")
        }
        SharingEvent::Looked { reason, .. } => {
            let reason = quote(reason);
            localized!(
                language,
                "opened this private chat as an admin: {reason}",
                "以管理员身份打开了此私密对话：{reason}"
            )
        }
        SharingEvent::LinkCreated { .. } => {
            localized!(language, "made a link to a snapshot of the chat", "创建了对话快照的链接")
        }
        SharingEvent::LinkRevoked { .. } => localized!(language, "revoked a link to the chat", "撤销了对话的一个链接"),
    }
}
