//! Identifiers, kept apart by type.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{CommandError, problem};

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident,)+) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
        pub struct $id(String);

        impl $id {
            pub fn new(id: impl Into<String>) -> Self {
                Self(id.into())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $id {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    )+};
}

ids! {
    /// Who caused an event: `user` for the first owner, `user:ID` for another person, `token:USER:ID` for an API token,
    /// `agent`, `system`, `schedule`, `trigger`, or `via:cli` for someone who used Hermes without Studio.
    Actor,
    AgentId,
    ApiTokenId,
    ApprovalId,
    /// The SHA-256 of a blob's bytes, in hex.
    BlobHash,
    BudgetId,
    /// The backend's id for a tool call.
    CallId,
    CaseId,
    ChannelId,
    CrewId,
    /// Identifies a dispatch or a mission.
    DispatchId,
    /// One run of a job.
    JobRunId,
    /// A hash of a folder's path, under which its checkpoints are recorded.
    FolderId,
    GrantId,
    /// A hash of who issued a passkey or an account, and of its id there.
    IdentityId,
    InboxItemId,
    JobId,
    LoginId,
    MemberId,
    /// One start of one server process.
    NodeId,
    ProjectId,
    ProposalId,
    QueryId,
    QuestionId,
    RuleId,
    RunId,
    SessionKey,
    ShareLinkId,
    SnippetId,
    SuiteId,
    SuiteRunId,
    TaskId,
    TemplateId,
    TerminalId,
    /// One file or folder in the trash.
    TrashId,
    TriggerDeliveryId,
    TriggerId,
    UndoId,
    UserId,
    WebhookDeliveryId,
    WebhookId,
    WorktreeId,
}

impl UserId {
    /// The person who set Studio up. All that was stored before there were accounts is theirs.
    pub fn first_owner() -> Self {
        Self::new("owner")
    }

    pub fn is_first_owner(&self) -> bool {
        self.0 == "owner"
    }
}

impl Actor {
    /// The first owner.
    pub fn user() -> Self {
        Self::new("user")
    }

    pub fn person(user: &UserId) -> Self {
        if user.is_first_owner() { Self::user() } else { Self(format!("user:{user}")) }
    }

    pub fn token(user: &UserId, token: &ApiTokenId) -> Self {
        Self(format!("token:{user}:{token}"))
    }

    /// A person who wrote through a chat app, with an account that they have linked.
    pub fn person_on(user: &UserId, platform: &str) -> Self {
        Self(format!("user:{user}:{platform}"))
    }

    /// The chat app that the actor wrote through, if any.
    pub fn platform(&self) -> Option<&str> {
        let mut parts = self.0.split(':');
        let platform = parts.next().filter(|first| *first != "user").or_else(|| parts.nth(1));
        platform.filter(|platform| ["telegram", "discord"].contains(platform))
    }

    pub fn is_token(&self) -> bool {
        self.0.starts_with("token:")
    }

    pub fn token_id(&self) -> Option<ApiTokenId> {
        self.0.strip_prefix("token:")?.split_once(':').map(|(_, token)| ApiTokenId::new(token))
    }

    /// The person, if this is one, or one's token.
    pub fn user_id(&self) -> Option<UserId> {
        let mut parts = self.0.split(':');
        match (parts.next()?, parts.next()) {
            ("user", None) => Some(UserId::first_owner()),
            ("user" | "token", Some(user)) => Some(UserId::new(user)),
            _ => None,
        }
    }

    pub fn agent() -> Self {
        Self::new("agent")
    }

    /// Someone who used Hermes without Studio, through `source`.
    pub fn external(source: &str) -> Self {
        Self(format!("via:{source}"))
    }

    pub fn schedule() -> Self {
        Self::new("schedule")
    }

    pub fn trigger() -> Self {
        Self::new("trigger")
    }

    pub fn system() -> Self {
        Self::new("system")
    }
}

impl SessionKey {
    const MAX_LENGTH: usize = 100;
    /// In a request these stand for the latest session or a new one, so no session has them.
    pub const PLACEHOLDERS: [&str; 2] = ["main", "new"];

    /// Checks a key that a caller chose. It ends up in addresses, headers and the backend's file names.
    pub fn parse(key: &str) -> Result<Self, CommandError> {
        let well_formed = key.len() <= Self::MAX_LENGTH
            && key.starts_with(|first: char| first.is_ascii_alphanumeric())
            && key.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c))
            && !key.contains("..")
            && !Self::PLACEHOLDERS.contains(&key);
        if !well_formed {
            return Err(CommandError::Invalid(problem::bad_session_key(Self::MAX_LENGTH)));
        }
        Ok(Self::new(key))
    }
}

/// An event's place in the log. The first is 1, there are no gaps, and 0 is the empty log.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
pub struct Position(pub i64);

impl Position {
    pub const START: Self = Self(0);

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    pub fn previous(self) -> Self {
        Self(self.0 - 1)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Milliseconds since the Unix epoch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Millis(pub i64);

impl Millis {
    /// The time from `self` to `later`, or zero if `later` is not later.
    pub fn until(self, later: Self) -> std::time::Duration {
        std::time::Duration::from_millis(later.0.saturating_sub(self.0).max(0).unsigned_abs())
    }
}

impl std::ops::Add<std::time::Duration> for Millis {
    type Output = Self;

    fn add(self, span: std::time::Duration) -> Self {
        Self(self.0.saturating_add(i64::try_from(span.as_millis()).unwrap_or(i64::MAX)))
    }
}
