//! Roles, and the kinds of request that each may make.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// From the fewest rights to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Viewer,
    Member,
    Admin,
    /// An admin who can also add, change and disable owners.
    Owner,
}

impl Role {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Viewer => "viewer",
            Self::Member => "member",
            Self::Admin => "admin",
            Self::Owner => "owner",
        }
    }

    pub fn is_admin(self) -> bool {
        self >= Self::Admin
    }

    pub fn allows(self, scope: TokenScope) -> bool {
        match scope {
            TokenScope::Read => true,
            TokenScope::Admin => self.is_admin(),
            _ => self >= Self::Member,
        }
    }
}

/// A kind of request. Each route needs one, which a role must allow and an API token must have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TokenScope {
    /// Reading whatever its user may see, apart from the administration.
    Read,
    Chat,
    /// Cards, crews and missions.
    Tasks,
    Jobs,
    /// Answering approval requests.
    Approve,
    /// Changing files, undoing turns, and Git.
    Files,
    /// The administration, and all the other scopes.
    Admin,
}

impl TokenScope {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Chat => "chat",
            Self::Tasks => "tasks",
            Self::Jobs => "jobs",
            Self::Approve => "approve",
            Self::Files => "files",
            Self::Admin => "admin",
        }
    }
}

/// What a route asks of its caller.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Requirement {
    /// Nothing, not even a login.
    Public,
    /// A login of any role, and not an API token. A token could otherwise make itself a stronger one.
    Account,
    Scope(TokenScope),
}
