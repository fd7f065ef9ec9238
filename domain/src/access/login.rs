//! One attempt to sign in, and the sign-out that ends it. The login token never enters the log.

use serde::{Deserialize, Serialize};

use crate::aggregate::aggregate;
use crate::event::{events, same_fields};
use crate::{CommandError, LoginId, Millis, StreamId, problem};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum LoginMethod {
    Password,
    Link,
    Passkey,
    Oidc,
}

events! {
    pub enum LoginEvent, LoginEventType {
        /// `device` is the browser's `User-Agent`.
        "login.succeeded"
            text("address", "device")
            upcast(same_fields)
            => Succeeded { address: String, expires_at: Millis, device: Option<String>, method: Option<LoginMethod> },
        "login.failed" text("address") => Failed { address: String },
        "login.ended" => Ended {},
    }
}

#[derive(Debug, Clone)]
pub enum LoginCommand {
    Succeed { address: String, expires_at: Millis, device: Option<String>, method: LoginMethod },
    Fail { address: String },
    End,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Login {
    open: bool,
    /// A sign-in link contains its login's id. A login can begin only once, so the link works only once.
    has_begun: bool,
}

aggregate!(Login, "login", LoginCommand, LoginEvent);

impl Login {
    pub fn stream(id: &LoginId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    fn decide(&self, command: LoginCommand) -> Result<Vec<LoginEvent>, CommandError> {
        Ok(match command {
            LoginCommand::Succeed { .. } if self.has_begun => {
                return Err(CommandError::Conflict(problem::link_used()));
            }
            LoginCommand::Succeed { address, expires_at, device, method } => {
                vec![LoginEvent::Succeeded { address, expires_at, device, method: Some(method) }]
            }
            LoginCommand::Fail { address } => vec![LoginEvent::Failed { address }],
            LoginCommand::End if self.open => vec![LoginEvent::Ended {}],
            LoginCommand::End => vec![],
        })
    }

    fn evolve(&mut self, event: LoginEvent) {
        self.has_begun = true;
        self.open = matches!(event, LoginEvent::Succeeded { .. });
    }
}
