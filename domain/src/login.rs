//! One attempt to sign in, and the end of it. The token never enters the log.

use serde::{Deserialize, Serialize};

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{LoginId, Millis, Refusal, StreamId};

events! {
    pub enum LoginEvent {
        "login.succeeded" text("address") => Succeeded { address: String, expires_at: Millis },
        "login.failed" text("address") => Failed { address: String },
        "login.ended" => Ended {},
    }
}

#[derive(Debug, Clone)]
pub enum LoginCommand {
    Admit { address: String, expires_at: Millis },
    Refuse { address: String },
    End,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Login {
    open: bool,
    /// A sign-in link names its login, and so works once.
    has_begun: bool,
}

aggregate!(Login, "login", LoginCommand, LoginEvent);

impl Login {
    pub fn stream(id: &LoginId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    fn decide(&self, command: LoginCommand) -> Result<Vec<LoginEvent>, Refusal> {
        Ok(match command {
            LoginCommand::Admit { .. } if self.has_begun => {
                return Err(Refusal::Conflict("this sign-in link has been used".into()));
            }
            LoginCommand::Admit { address, expires_at } => {
                vec![LoginEvent::Succeeded { address, expires_at }]
            }
            LoginCommand::Refuse { address } => vec![LoginEvent::Failed { address }],
            LoginCommand::End if self.open => vec![LoginEvent::Ended {}],
            LoginCommand::End => vec![],
        })
    }

    fn evolve(&mut self, event: LoginEvent) {
        self.has_begun = true;
        self.open = matches!(event, LoginEvent::Succeeded { .. });
    }
}
