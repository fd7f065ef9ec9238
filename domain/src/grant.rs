//! A standing permission: approve this kind of action in one session, or everywhere.

use serde::{Deserialize, Serialize};

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{ApprovalId, GrantId, Refusal, SessionKey, StreamId};

events! {
    pub enum GrantEvent {
        /// `patterns` are the backend's names for kinds of danger. With no `session_key` it holds in every session.
        "grant.given" => Given { patterns: Vec<String>, session_key: Option<SessionKey>, approval_id: ApprovalId },
        "grant.revoked" => Revoked {},
    }
}

#[derive(Debug, Clone)]
pub enum GrantCommand {
    Give { patterns: Vec<String>, session_key: Option<SessionKey>, approval_id: ApprovalId },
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
            GrantCommand::Give { patterns, session_key, approval_id } => {
                Ok(vec![GrantEvent::Given { patterns, session_key, approval_id }])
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

/// The grants that between them allow a request, if there are any. Each kind of danger that the
/// backend found in it must be covered.
pub fn covering(asked: &[String], grants: &[(&GrantId, &[String])]) -> Option<Vec<GrantId>> {
    let mut used = asked
        .iter()
        .map(|pattern| grants.iter().find(|(_, granted)| granted.contains(pattern)).map(|(id, _)| (*id).clone()))
        .collect::<Option<Vec<_>>>()?;
    used.sort();
    used.dedup();
    (!used.is_empty()).then_some(used)
}
