//! A lasting approval of one call or of a pattern, either in one session or in all of them.

use serde::{Deserialize, Serialize};

use super::approval::ApprovalPrompt;
use super::pattern::fits_within_folder;
use crate::aggregate::aggregate;
use crate::event::{events, same_fields};
use crate::history::redaction::REDACTION_MARKER;
use crate::{ApprovalId, CommandError, GrantId, SessionKey, StreamId, problem};

events! {
    pub enum GrantEvent, GrantEventType {
        /// The grant covers what its approval showed, on that `backend`. Without a `sessionKey` it applies to every
        /// session. An old grant without a `backend` covered whole kinds of danger (its `patterns`), and is no longer
        /// in force.
        "grant.given"
            safe("backend", "patterns")
            upcast(same_fields)
            => Given {
                backend: Option<String>,
                patterns: Vec<String>,
                session_key: Option<SessionKey>,
                approval_id: ApprovalId,
            },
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

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::grant_gone())
    }

    pub fn is_in_force(&self) -> bool {
        self.given && !self.revoked
    }

    fn decide(&self, command: GrantCommand) -> Result<Vec<GrantEvent>, CommandError> {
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
pub struct GrantCoverage<'a> {
    /// The request that the grant was given for.
    pub shown: &'a ApprovalPrompt,
    /// What the user widened the command to.
    pub pattern: Option<&'a str>,
}

impl GrantCoverage<'_> {
    /// Whether the grant's folder and command are still known. Once they are erased, the grant covers nothing.
    pub fn is_intact(self) -> bool {
        let texts = [self.shown.folder.as_deref(), Some(self.pattern.unwrap_or(&self.shown.action))];
        texts.into_iter().all(|text| text.is_some_and(|text| !text.contains(REDACTION_MARKER)))
    }

    pub fn is_same_as(self, other: GrantCoverage) -> bool {
        let ours = self.shown;
        let theirs = other.shown;
        self.is_intact()
            && (&ours.tool, &ours.folder, self.pattern) == (&theirs.tool, &theirs.folder, other.pattern)
            && (self.pattern.is_some() || ours.action == theirs.action)
    }

    pub fn covers(self, request: &ApprovalPrompt) -> bool {
        let ApprovalPrompt { tool, action, folder, .. } = self.shown;
        self.is_intact()
            && (tool, folder) == (&request.tool, &request.folder)
            && self.pattern.map_or(*action == request.action, |pattern| fits_within_folder(pattern, &request.action))
    }
}
