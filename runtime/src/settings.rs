//! Commands on the settings for reaching the gateway.

use studio_agents::Endpoint;
use studio_domain::settings::{Secret, Settings, SettingsCommand};
use studio_domain::{Refusal, backend};
use studio_store::{Change, Commit, Loaded, Origin};

use crate::{Result, Studio};

const MAX_LENGTH: usize = 8192;

/// For each field, `None` leaves it as it is and an empty text clears it.
#[derive(Default)]
pub struct SettingsChanges {
    pub gateway_url: Option<String>,
    pub hermes_token: Option<String>,
    pub hermes_api_key: Option<String>,
}

impl Studio {
    pub async fn settings(&self) -> Result<Loaded<Settings>> {
        Ok(self.store.load(Settings::stream()).await?)
    }

    pub async fn change_settings(&self, origin: &Origin, changes: &SettingsChanges) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let mut settings = change.load(Settings::stream()).await?;
            if let Some(url) = &changes.gateway_url {
                change.decide(&mut settings, SettingsCommand::UseGateway { url: self.gateway_url(url)? }).await?;
            }
            let tokens =
                [(Secret::HermesToken, &changes.hermes_token), (Secret::HermesApiKey, &changes.hermes_api_key)];
            for (secret, token) in tokens {
                let Some(token) = token.as_deref().map(|token| check_token(secret.id(), token)).transpose()? else {
                    continue;
                };
                put_secret(&mut change, &mut settings, secret, Some(token).filter(|token| !token.is_empty())).await?;
            }
            Ok::<_, crate::Error>(change)
        };
        let commit = self.store.commit(origin, decide).await?;
        self.reconnect_to(backend::DEFAULT).await;
        Ok(commit)
    }

    fn gateway_url(&self, written: &str) -> Result<Option<String>, Refusal> {
        match written.trim() {
            "" => Ok(None),
            _ if self.config.gateway_url.is_some() => {
                Err(Refusal::Conflict("HERMES_API_URL sets the gateway's address; change it there".into()))
            }
            url => check_url("hermesUrl", url).map(Some),
        }
    }
}

pub(crate) fn check_url(field: &str, url: &str) -> Result<String, Refusal> {
    match Endpoint::parse_url(url) {
        _ if url.len() > MAX_LENGTH => Err(Refusal::Invalid(format!("{field} is over {MAX_LENGTH} characters"))),
        Ok(url) => Ok(url.as_str().trim_end_matches('/').to_owned()),
        Err(why) => Err(Refusal::Invalid(format!("{field} {why}"))),
    }
}

pub(crate) fn check_token<'a>(field: &str, token: &'a str) -> Result<&'a str, Refusal> {
    let token =
        Some(token.trim()).filter(|token| token.len() <= MAX_LENGTH && token.chars().all(|c| c.is_ascii_graphic()));
    token.ok_or_else(|| Refusal::Invalid(format!("{field} must be up to {MAX_LENGTH} ASCII characters without spaces")))
}

/// Stores or removes a secret, together with the event that says so.
pub(crate) async fn put_secret(
    change: &mut Change,
    settings: &mut Loaded<Settings>,
    secret: Secret,
    value: Option<&str>,
) -> Result<()> {
    change.set_secret(secret.id(), value)?;
    let command = if value.is_some() { SettingsCommand::SetSecret } else { SettingsCommand::ClearSecret };
    Ok(change.decide(settings, command(secret)).await?)
}
