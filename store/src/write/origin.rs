//! Who sends a command, and what caused it.

use studio_domain::UserId;
use studio_domain::{Actor, Position};

use crate::read::chain::digest;
use crate::{Metadata, new_id};

#[derive(Debug, Clone)]
pub struct CommandOrigin {
    actor: Actor,
    correlation_id: String,
    cause: Option<Position>,
    idempotency: Option<Idempotency>,
    /// The person whose work it is, when the actor is not that person.
    on_behalf_of: Option<UserId>,
    pub(crate) waits_out_outages: bool,
}

/// A caller's promise that commands with this key are one command.
#[derive(Debug, Clone)]
pub struct Idempotency {
    command_id: String,
    request_hash: String,
}

impl Idempotency {
    /// The key salts the request's hash and is not stored, so the hash cannot be used to confirm a guess at erased
    /// text.
    pub fn new(key: &[u8], request: &[&[u8]]) -> Self {
        Self { command_id: digest([key]), request_hash: digest([key].iter().chain(request)) }
    }
}

impl CommandOrigin {
    /// The start of a new chain of causes.
    pub fn new(actor: Actor) -> Self {
        Self {
            actor,
            correlation_id: new_id(),
            cause: None,
            idempotency: None,
            on_behalf_of: None,
            waits_out_outages: false,
        }
    }

    /// A consequence of the event at `cause`.
    pub fn caused_by(actor: Actor, correlation_id: &str, cause: Position) -> Self {
        Self {
            actor,
            correlation_id: correlation_id.to_owned(),
            cause: Some(cause),
            idempotency: None,
            on_behalf_of: None,
            waits_out_outages: false,
        }
    }

    /// For what Studio records on the way to carrying out this command. It is a command of its own, with no key.
    pub fn by_system(&self) -> Self {
        Self { actor: Actor::system(), idempotency: None, on_behalf_of: Some(self.user()), ..self.clone() }
    }

    pub fn on_behalf_of(self, user: &UserId) -> Self {
        Self { on_behalf_of: Some(user.clone()), ..self }
    }

    fn user(&self) -> UserId {
        self.on_behalf_of.clone().or(self.actor.user_id()).unwrap_or_else(UserId::first_owner)
    }

    /// Each person has their own keys, so nobody can be given the reply to another's command.
    pub fn with_idempotency(self, mut idempotency: Idempotency) -> Self {
        if !self.user().is_first_owner() {
            idempotency.command_id = digest([self.user().as_str(), &idempotency.command_id]);
        }
        Self { idempotency: Some(idempotency), ..self }
    }

    /// Makes the command's appends wait out a full disk or an outage. It is for work that would lose more by failing
    /// than by waiting.
    pub fn waiting_out_outages(self) -> Self {
        Self { waits_out_outages: true, ..self }
    }

    pub fn is_keyed(&self) -> bool {
        self.idempotency.is_some()
    }

    /// A key for another program, which is the same for each repeat of a keyed command.
    pub fn key_to_pass_on(&self) -> String {
        self.idempotency.as_ref().map_or_else(new_id, |key| digest([&key.command_id, &key.request_hash]))
    }

    pub(crate) fn metadata(&self) -> Metadata {
        let key = self.idempotency.as_ref();
        Metadata {
            actor: self.actor.clone(),
            correlation_id: self.correlation_id.clone(),
            causation_id: self.cause.map(|cause| cause.to_string()),
            command_id: key.map_or_else(new_id, |key| key.command_id.clone()),
            request_hash: key.map(|key| key.request_hash.clone()),
            occurred_at: None,
            user: Some(self.user()).filter(|user| !user.is_first_owner()),
        }
    }
}
