//! A standing permission: approve one call, or a pattern for it, in one session, or everywhere.

use serde::{Deserialize, Serialize};

use crate::aggregate::aggregate;
use crate::event::{events, same_fields};
use crate::pattern::fits_within_folder;
use crate::redaction::MARK;
use crate::run::Question;
use crate::{ApprovalId, GrantId, Refusal, SessionKey, StreamId};

events! {
    pub enum GrantEvent {
        /// It covers what its approval showed, on that `backend`. With no `session_key` it holds in every session.
        /// One with no `backend` covered whole kinds of danger, its `patterns`, and is no longer in force.
        "grant.given" upcast(same_fields)
            => Given { backend: Option<String>, patterns: Vec<String>, session_key: Option<SessionKey>, approval_id: ApprovalId },
        "grant.revoked" => Revoked {},
    }
}

#[derive(Debug, Clone)]
pub enum GrantCommand {
    Give { backend: String, session_key: Option<SessionKey>, approval_id: ApprovalId },
    Revoke,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Grant {
    given: bool,
    revoked: bool,
}

aggregate!(Grant, "grant", GrantCommand, GrantEvent);

impl Grant {
    pub fn stream(id: &GrantId, session: Option<&SessionKey>) -> StreamId<Self> {
        StreamId::new(id.as_str(), session)
    }

    pub fn not_found() -> Refusal {
        Refusal::NotFound("there is no such grant; it may have been revoked".into())
    }

    pub fn is_in_force(&self) -> bool {
        self.given && !self.revoked
    }

    fn decide(&self, command: GrantCommand) -> Result<Vec<GrantEvent>, Refusal> {
        match command {
            GrantCommand::Give { .. } if self.given => Ok(vec![]),
            GrantCommand::Give { backend, session_key, approval_id } => {
                Ok(vec![GrantEvent::Given { backend: Some(backend), patterns: Vec::new(), session_key, approval_id }])
            }
            GrantCommand::Revoke if self.is_in_force() => Ok(vec![GrantEvent::Revoked {}]),
            GrantCommand::Revoke => Err(Self::not_found()),
        }
    }

    fn evolve(&mut self, event: GrantEvent) {
        match event {
            GrantEvent::Given { .. } => self.given = true,
            GrantEvent::Revoked {} => self.revoked = true,
        }
    }
}

/// The calls that a grant lets through.
#[derive(Debug, Clone, Copy)]
pub struct Coverage<'a> {
    /// The request that it was given for.
    pub shown: &'a Question,
    /// What the user widened the command to.
    pub pattern: Option<&'a str>,
}

impl Coverage<'_> {
    /// Once its text is erased, nobody can tell what it stood for.
    pub fn is_intact(self) -> bool {
        let texts = [self.shown.folder.as_deref(), Some(self.pattern.unwrap_or(&self.shown.action))];
        texts.into_iter().all(|text| text.is_some_and(|text| !text.contains(MARK)))
    }

    pub fn is_same_as(self, other: Coverage) -> bool {
        let (ours, theirs) = (self.shown, other.shown);
        self.is_intact()
            && (&ours.tool, &ours.folder, self.pattern) == (&theirs.tool, &theirs.folder, other.pattern)
            && (self.pattern.is_some() || ours.action == theirs.action)
    }

    pub fn covers(self, asked: &Question) -> bool {
        let Question { tool, action, folder, .. } = self.shown;
        self.is_intact()
            && (tool, folder) == (&asked.tool, &asked.folder)
            && self.pattern.map_or(*action == asked.action, |pattern| fits_within_folder(pattern, &asked.action))
    }
}
