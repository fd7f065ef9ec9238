//! A passkey, or an account elsewhere, that stands for a user. Its stream's id is a hash of who issued it and of its id
//! there, so it can belong to only one user.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{CommandError, IdentityId, StreamId, UserId, problem};

const MAX_LABEL: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum IdentityKind {
    Passkey,
    Oidc,
    Telegram,
    Discord,
}

events! {
    pub enum IdentityEvent, IdentityEventType {
        /// `credential` is a passkey's public key and counter, as JSON.
        "identity.linked"
            text("label")
            safe("credential")
            => Linked { user: UserId, kind: IdentityKind, label: String, credential: Option<String> },
        /// The passkey's counter has moved on. A copy of the passkey would give an older one.
        "identity.counted" safe("credential") => Counted { credential: String },
        "identity.unlinked" => Unlinked {},
    }
}

#[derive(Debug, Clone)]
pub enum IdentityCommand {
    Link { user: UserId, kind: IdentityKind, label: String, credential: Option<String> },
    Count { credential: String },
    Unlink,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Identity {
    pub user: Option<UserId>,
    pub credential: Option<String>,
}

aggregate!(Identity, "identity", IdentityCommand, IdentityEvent);

impl Identity {
    pub fn stream(id: &IdentityId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("identity"))
    }

    fn decide(&self, command: IdentityCommand) -> Result<Vec<IdentityEvent>, CommandError> {
        let event = match (command, &self.user) {
            (IdentityCommand::Link { user, .. }, Some(linked)) if user == *linked => None,
            (IdentityCommand::Link { .. }, Some(_)) => return Err(CommandError::Conflict(problem::identity_taken())),
            (IdentityCommand::Link { user, kind, label, credential }, None) => {
                let label = label.trim().chars().take(MAX_LABEL).collect();
                Some(IdentityEvent::Linked { user, kind, label, credential })
            }
            (_, None) => return Err(Self::not_found()),
            (IdentityCommand::Count { credential }, Some(_)) => {
                (self.credential.as_ref() != Some(&credential)).then_some(IdentityEvent::Counted { credential })
            }
            (IdentityCommand::Unlink, Some(_)) => Some(IdentityEvent::Unlinked {}),
        };
        Ok(Vec::from_iter(event))
    }

    fn evolve(&mut self, event: IdentityEvent) {
        match event {
            IdentityEvent::Linked { user, credential, .. } => *self = Self { user: Some(user), credential },
            IdentityEvent::Counted { credential } => self.credential = Some(credential),
            IdentityEvent::Unlinked {} => *self = Self::default(),
        }
    }
}
