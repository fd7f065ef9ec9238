//! A personal token for scripts. The token itself is stored as a hash, outside the log.

use serde::{Deserialize, Serialize};

use super::role::TokenScope;
use crate::aggregate::{aggregate, trimmed_name};
use crate::event::events;
use crate::{ApiTokenId, CommandError, Millis, StreamId, problem};

const MAX_NAME: usize = 100;

events! {
    pub enum ApiTokenEvent, ApiTokenEventType {
        "token.created" text("name") => Created { name: String, scopes: Vec<TokenScope>, expires_at: Option<Millis> },
        "token.revoked" => Revoked {},
    }
}

#[derive(Debug, Clone)]
pub enum ApiTokenCommand {
    Create { name: String, scopes: Vec<TokenScope>, expires_at: Option<Millis>, now: Millis },
    Revoke,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ApiToken {
    /// Empty before it is created, and once it is revoked.
    pub scopes: Vec<TokenScope>,
}

aggregate!(ApiToken, "token", ApiTokenCommand, ApiTokenEvent);

impl ApiToken {
    pub fn stream(id: &ApiTokenId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("token"))
    }

    fn decide(&self, command: ApiTokenCommand) -> Result<Vec<ApiTokenEvent>, CommandError> {
        match command {
            ApiTokenCommand::Create { scopes, .. } if scopes.is_empty() => {
                Err(CommandError::Invalid(problem::token_without_scopes()))
            }
            ApiTokenCommand::Create { expires_at: Some(expiry), now, .. } if expiry <= now => {
                Err(CommandError::Invalid(problem::expiry_passed()))
            }
            ApiTokenCommand::Create { name, mut scopes, expires_at, .. } => {
                let name = trimmed_name("name", Some(name), MAX_NAME)?;
                let name = name.ok_or(CommandError::Invalid(problem::required("name")))?;
                scopes.sort();
                scopes.dedup();
                Ok(vec![ApiTokenEvent::Created { name, scopes, expires_at }])
            }
            ApiTokenCommand::Revoke if self.scopes.is_empty() => Err(Self::not_found()),
            ApiTokenCommand::Revoke => Ok(vec![ApiTokenEvent::Revoked {}]),
        }
    }

    fn evolve(&mut self, event: ApiTokenEvent) {
        self.scopes = if let ApiTokenEvent::Created { scopes, .. } = event { scopes } else { Vec::new() };
    }
}
