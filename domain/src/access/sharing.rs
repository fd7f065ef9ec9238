//! Who has been let into a chat: people and projects, admins who have looked, and the holders of links.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::visibility::{Access, Holder};
use crate::aggregate::{aggregate, trimmed_name};
use crate::event::events;
use crate::{CommandError, Millis, Position, ProjectId, SessionKey, ShareLinkId, StreamId, UserId, problem};

pub const LOOK_DURATION: Duration = Duration::from_secs(60 * 60);
pub const DEFAULT_LINK_LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const MAX_LINK_DAYS: u64 = 366;
const MAX_SHARES: usize = 200;
const MAX_LINKS: usize = 50;
const MAX_REASON: usize = 500;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum ShareTarget {
    UserId(UserId),
    /// Its members, and the admins.
    ProjectId(ProjectId),
}

impl ShareTarget {
    pub fn holder(&self) -> Holder {
        match self {
            Self::UserId(user) => Holder::user(user),
            Self::ProjectId(project) => Holder::project(project),
        }
    }
}

/// A snapshot of one session, for someone who has no account.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ShareLink {
    pub id: ShareLinkId,
    pub session_key: SessionKey,
    /// It shows the session as it was at this position.
    pub at: Position,
    pub has_tool_output: bool,
    pub expires_at: Millis,
}

events! {
    pub enum SharingEvent, SharingEventType {
        "sharing.granted" => Granted { with: ShareTarget, access: Access },
        "sharing.withdrawn" => Withdrawn { with: ShareTarget },
        /// An admin can read the chat until then. Its owner is shown this.
        "sharing.looked" text("reason") => Looked { user: UserId, reason: String, until: Millis },
        "sharing.link_created" => LinkCreated { link: ShareLink },
        "sharing.link_revoked" => LinkRevoked { link: ShareLinkId },
    }
}

#[derive(Debug, Clone)]
pub enum SharingCommand {
    /// `None` withdraws the share.
    Share(ShareTarget, Option<Access>),
    Look {
        user: UserId,
        reason: String,
        now: Millis,
    },
    CreateLink {
        link: ShareLink,
        now: Millis,
    },
    RevokeLink(ShareLinkId),
}

/// It is kept under the key of the chat's first session, and holds for all the chat's versions.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sharing {
    pub shares: Vec<(ShareTarget, Access)>,
    pub links: Vec<ShareLink>,
}

aggregate!(Sharing, "sharing", SharingCommand, SharingEvent);

impl Sharing {
    pub fn stream(chat: &SessionKey) -> StreamId<Self> {
        StreamId::new(chat.as_str(), Some(chat))
    }

    fn decide(&self, command: SharingCommand) -> Result<Vec<SharingEvent>, CommandError> {
        let event = match command {
            SharingCommand::Share(with, access) => return self.share(with, access).map(Vec::from_iter),
            SharingCommand::Look { user, reason, now } => {
                let reason = trimmed_name("reason", Some(reason), MAX_REASON)?;
                let reason = reason.ok_or(CommandError::Invalid(problem::look_needs_reason()))?;
                SharingEvent::Looked { user, reason, until: now + LOOK_DURATION }
            }
            SharingCommand::CreateLink { link, now } => {
                if link.expires_at <= now {
                    return Err(CommandError::Invalid(problem::expiry_passed()));
                } else if link.expires_at > now + Duration::from_hours(24 * MAX_LINK_DAYS) {
                    return Err(CommandError::Invalid(problem::link_lasts_too_long(MAX_LINK_DAYS)));
                } else if self.links.iter().filter(|link| link.expires_at > now).count() >= MAX_LINKS {
                    return Err(CommandError::Conflict(problem::too_many(MAX_LINKS, "links")));
                }
                SharingEvent::LinkCreated { link }
            }
            SharingCommand::RevokeLink(id) if self.links.iter().any(|link| link.id == id) => {
                SharingEvent::LinkRevoked { link: id }
            }
            SharingCommand::RevokeLink(_) => return Err(CommandError::NotFound(problem::share_link_gone())),
        };
        Ok(vec![event])
    }

    fn share(&self, with: ShareTarget, access: Option<Access>) -> Result<Option<SharingEvent>, CommandError> {
        let held = self.shares.iter().find(|(target, _)| *target == with).map(|(_, access)| *access);
        match access {
            _ if access == held => Ok(None),
            None => Ok(Some(SharingEvent::Withdrawn { with })),
            Some(Access::Manage) => Err(CommandError::Invalid(problem::cannot_share_management())),
            Some(_) if held.is_none() && self.shares.len() >= MAX_SHARES => {
                Err(CommandError::Conflict(problem::too_many(MAX_SHARES, "shares")))
            }
            Some(access) => Ok(Some(SharingEvent::Granted { with, access })),
        }
    }

    fn evolve(&mut self, event: SharingEvent) {
        match event {
            SharingEvent::Granted { with, access } => {
                match self.shares.iter_mut().find(|(target, _)| *target == with) {
                    Some((_, held)) => *held = access,
                    None => self.shares.push((with, access)),
                }
            }
            SharingEvent::Withdrawn { with } => self.shares.retain(|(target, _)| *target != with),
            SharingEvent::Looked { .. } => {}
            SharingEvent::LinkCreated { link } => self.links.push(link),
            SharingEvent::LinkRevoked { link } => self.links.retain(|kept| kept.id != link),
        }
    }
}
