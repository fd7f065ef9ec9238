//! Commands on the settings for reaching the gateway.

use studio_agents::Endpoint;
use studio_domain::backends::backend;
use studio_domain::backends::settings::{Secret, Settings, SettingsCommand};
use studio_domain::{CommandError, Problem, problem};
use studio_store::{Change, CommandOrigin, Commit, Loaded};

use super::connection::monitor;
use crate::{Context, Error, Result};

const MAX_LENGTH: usize = 8192;

/// For each field, `None` leaves it as it is and an empty text clears it.
#[derive(Default)]
pub struct SettingsChanges {
    pub gateway_url: Option<String>,
    pub hermes_token: Option<String>,
    pub hermes_api_key: Option<String>,
}

pub async fn load(ctx: &Context) -> Result<Loaded<Settings>> {
    Ok(ctx.store().load(Settings::stream()).await?)
}

pub async fn change(ctx: &Context, origin: &CommandOrigin, changes: &SettingsChanges) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut settings = change.load(Settings::stream()).await?;
        if let Some(url) = &changes.gateway_url {
            change.decide(&mut settings, SettingsCommand::UseGateway { url: gateway_url(ctx, url)? }).await?;
        }
        let tokens = [(Secret::HermesToken, &changes.hermes_token), (Secret::HermesApiKey, &changes.hermes_api_key)];
        for (secret, token) in tokens {
            let Some(token) = token.as_deref().map(|token| check_token(secret.id(), token)).transpose()? else {
                continue;
            };
            put_secret(&mut change, &mut settings, secret, non_empty(token)).await?;
        }
        Ok::<_, Error>(change)
    };
    let commit = ctx.store().commit(origin, decide).await?;
    monitor::reconnect_to(ctx, backend::DEFAULT).await;
    Ok(commit)
}

fn gateway_url(ctx: &Context, written: &str) -> Result<Option<String>, CommandError> {
    match written.trim() {
        "" => Ok(None),
        _ if ctx.config().gateway_url.is_some() => Err(CommandError::Conflict(problem::address_from_environment())),
        url => check_url("hermesUrl", url).map(Some),
    }
}

pub(crate) fn check_url(field: &str, url: &str) -> Result<String, CommandError> {
    match Endpoint::parse_url(url) {
        _ if url.len() > MAX_LENGTH => Err(CommandError::Invalid(problem::over_limit(field, MAX_LENGTH))),
        Ok(url) => Ok(url.as_str().trim_end_matches('/').to_owned()),
        Err(why) => Err(CommandError::Invalid(Problem::from_text(format!("{field} {why}")))),
    }
}

pub(crate) fn check_token<'a>(field: &str, token: &'a str) -> Result<&'a str, CommandError> {
    let token = token.trim();
    if token.len() > MAX_LENGTH || !token.chars().all(|c| c.is_ascii_graphic()) {
        return Err(CommandError::Invalid(problem::not_plain_ascii(field, MAX_LENGTH)));
    }
    Ok(token)
}

/// For a server that is to be at `url`: the token to store if that changes, and whether it then has one. `saved` is its
/// address so far, and whether it has a token. That token must not be sent to a different server, so a move clears it.
pub(crate) fn token_for_server<'a>(
    saved: Option<(&str, bool)>,
    url: &str,
    written: Option<&'a str>,
) -> Result<(Option<&'a str>, bool), CommandError> {
    let origin = |url: &str| Endpoint::parse_url(url).map(|url| url.origin());
    let has_moved = saved.is_none_or(|(old, _)| origin(old) != origin(url));
    let token = written.map(|token| check_token("token", token)).transpose()?.or(has_moved.then_some(""));
    Ok((token, token.map_or(saved.is_some_and(|(_, has_token)| has_token), |token| !token.is_empty())))
}

/// The value to store for a token. An empty one means that the stored token is to be removed.
pub(crate) fn non_empty(token: &str) -> Option<&str> {
    (!token.is_empty()).then_some(token)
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

/// Whether this secret has been set. Its value is never given out.
pub async fn has_secret(ctx: &Context, secret: Secret) -> Result<bool> {
    Ok(ctx.store().has_secret(secret.id()).await?)
}
