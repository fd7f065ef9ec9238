//! Who sends a command, and what caused it.

use studio_domain::{Actor, Position};

use crate::read::chain::digest;
use crate::{Metadata, new_id};

#[derive(Debug, Clone)]
pub struct CommandOrigin {
    actor: Actor,
    correlation_id: String,
    cause: Option<Position>,
    idempotency: Option<Idempotency>,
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
        Self { actor, correlation_id: new_id(), cause: None, idempotency: None, waits_out_outages: false }
    }

    /// A consequence of the event at `cause`.
    pub fn caused_by(actor: Actor, correlation_id: &str, cause: Position) -> Self {
        Self {
            actor,
            correlation_id: correlation_id.to_owned(),
            cause: Some(cause),
            idempotency: None,
            waits_out_outages: false,
        }
    }

    /// For what Studio records on the way to carrying out this command. It is a command of its own, with no key.
    pub fn by_system(&self) -> Self {
        Self { actor: Actor::system(), idempotency: None, ..self.clone() }
    }

    pub fn with_idempotency(self, idempotency: Idempotency) -> Self {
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

    pub(crate) fn metadata(&self) -> Metadata {
        let key = self.idempotency.as_ref();
        Metadata {
            actor: self.actor.clone(),
            correlation_id: self.correlation_id.clone(),
            causation_id: self.cause.map(|cause| cause.to_string()),
            command_id: key.map_or_else(new_id, |key| key.command_id.clone()),
            request_hash: key.map(|key| key.request_hash.clone()),
            occurred_at: None,
        }
    }
}
