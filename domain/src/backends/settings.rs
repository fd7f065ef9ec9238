//! What the user has set for the whole instance. Secrets are kept outside the log; events name them.

use serde::{Deserialize, Serialize};

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{CommandError, StreamId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Secret {
    Password,
    HermesToken,
    HermesApiKey,
    SkillsmpKey,
    /// Signs receipts and the heads of the chain.
    SigningKey,
    /// Identifies this instance to push services.
    PushKey,
}

impl Secret {
    pub fn id(self) -> &'static str {
        match self {
            Self::Password => "password",
            Self::HermesToken => "hermesToken",
            Self::HermesApiKey => "hermesApiKey",
            Self::SkillsmpKey => "skillsmpKey",
            Self::SigningKey => "signingKey",
            Self::PushKey => "pushKey",
        }
    }
}

events! {
    pub enum SettingsEvent, SettingsEventType {
        "settings.gateway_changed" text("url") => GatewayChanged { url: Option<String> },
        "settings.secret_set" => SecretSet { secret: Secret },
        "settings.secret_cleared" => SecretCleared { secret: Secret },
        /// Whether the model is asked for a title after a session's first turn.
        "settings.model_titles_changed" => ModelTitlesChanged { enabled: bool },
    }
}

#[derive(Debug, Clone)]
pub enum SettingsCommand {
    UseGateway { url: Option<String> },
    SetSecret(Secret),
    ClearSecret(Secret),
    UseModelTitles(bool),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Settings {
    gateway_url: Option<String>,
    secrets: Vec<Secret>,
    model_titles: bool,
}

aggregate!(Settings, "settings", SettingsCommand, SettingsEvent);

impl Settings {
    pub fn stream() -> StreamId<Self> {
        StreamId::new("instance", None)
    }

    pub fn gateway_url(&self) -> Option<&str> {
        self.gateway_url.as_deref()
    }

    fn has(&self, secret: Secret) -> bool {
        self.secrets.contains(&secret)
    }

    fn decide(&self, command: SettingsCommand) -> Result<Vec<SettingsEvent>, CommandError> {
        let event = match command {
            SettingsCommand::UseGateway { url } => {
                (url != self.gateway_url).then_some(SettingsEvent::GatewayChanged { url })
            }
            SettingsCommand::UseModelTitles(enabled) => {
                (enabled != self.model_titles).then_some(SettingsEvent::ModelTitlesChanged { enabled })
            }
            SettingsCommand::SetSecret(secret) => Some(SettingsEvent::SecretSet { secret }),
            SettingsCommand::ClearSecret(secret) => self.has(secret).then_some(SettingsEvent::SecretCleared { secret }),
        };
        Ok(event.into_iter().collect())
    }

    fn evolve(&mut self, event: SettingsEvent) {
        match event {
            SettingsEvent::GatewayChanged { url } => self.gateway_url = url,
            SettingsEvent::ModelTitlesChanged { enabled } => self.model_titles = enabled,
            SettingsEvent::SecretSet { secret } if self.has(secret) => {}
            SettingsEvent::SecretSet { secret } => self.secrets.push(secret),
            SettingsEvent::SecretCleared { secret } => self.secrets.retain(|kept| *kept != secret),
        }
    }
}
