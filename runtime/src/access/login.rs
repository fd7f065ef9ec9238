//! Signing in with the password, the token or a link, and checking the resulting logins.

use std::net::SocketAddr;
use std::time::Duration;

use argon2::password_hash::SaltString;
use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier};
use sha2::{Digest, Sha256};
use studio_domain::access::login::{Login, LoginCommand};
use studio_domain::backends::settings::{Secret, Settings};
use studio_domain::{CommandError, LoginId, Position, problem};
use studio_host::system::socket_owner::is_another_account;
use studio_store::{Change, CommandOrigin, Commit, new_id, now};
use subtle::ConstantTimeEq;

use super::token::LinkHolder;
use crate::backends::settings::put_secret;
use crate::{Context, Error, Result};

pub const LOGIN_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
pub const MAX_PASSWORD: usize = 1000;
const MIN_NEW_PASSWORD: usize = 8;

/// The result of checking a caller's tokens.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AuthResult {
    /// No login is needed: there is no password, and the token is turned off.
    NotRequired,
    /// The caller sent the instance's own token, not that of a login.
    Token,
    SignedIn(LoginId),
    Refused,
}

pub struct SignedIn {
    pub token: String,
    pub position: Position,
}

/// The secret that a caller must know to sign in.
#[derive(Clone)]
enum Credential {
    GivenPassword(String),
    HashedPassword(String),
    Token(String),
}

impl Credential {
    async fn matches(&self, guess: &str) -> Result<bool> {
        match self.clone() {
            // Comparing digests, which all have one length, does not leak the password's length.
            Self::GivenPassword(password) | Self::Token(password) => {
                Ok(Sha256::digest(password).ct_eq(&Sha256::digest(guess)).into())
            }
            Self::HashedPassword(hash) => {
                let guess = guess.to_owned();
                hash_blocking(move || {
                    Ok(Argon2::default().verify_password(guess.as_bytes(), &PasswordHash::new(&hash)?).is_ok())
                })
                .await
            }
        }
    }

    /// The hash under which a login's token is stored. Looking a token up by hash leaks nothing through timing. The
    /// credential is part of the hash, so changing it ends every login.
    fn token_hash(&self, token: &str) -> String {
        let (Self::GivenPassword(password) | Self::HashedPassword(password) | Self::Token(password)) = self;
        hex::encode(Sha256::new().chain_update(Sha256::digest(token)).chain_update(password).finalize())
    }
}

async fn hash_blocking<T: Send + 'static>(
    work: impl FnOnce() -> argon2::password_hash::Result<T> + Send + 'static,
) -> Result<T> {
    let failed = |why: String| Error::Internal(format!("a password could not be hashed: {why}"));
    let done = tokio::task::spawn_blocking(work).await.map_err(|error| failed(error.to_string()))?;
    done.map_err(|error| failed(error.to_string()))
}

async fn stored_password(ctx: &Context) -> Result<Option<Credential>> {
    match &ctx.config().password {
        Some(given) => Ok(Some(Credential::GivenPassword(given.clone()))),
        None => Ok(ctx.store().secret(Secret::Password.id()).await?.map(Credential::HashedPassword)),
    }
}

/// Whether anybody is signed in.
pub async fn has_logins(ctx: &Context) -> Result<bool> {
    Ok(ctx.store().has_logins().await?)
}

pub async fn has_password(ctx: &Context) -> Result<bool> {
    Ok(stored_password(ctx).await?.is_some())
}

async fn current_credential(ctx: &Context) -> Result<Option<Credential>> {
    Ok(match (stored_password(ctx).await?, &ctx.config().token) {
        (None, Some(file)) => Some(Credential::Token(file.token()?)),
        (password, _) => password,
    })
}

pub async fn authenticate(ctx: &Context, tokens: &[String]) -> Result<AuthResult> {
    let Some(credential) = current_credential(ctx).await? else { return Ok(AuthResult::NotRequired) };
    for token in tokens {
        if matches!(credential, Credential::Token(_)) && credential.matches(token).await? {
            return Ok(AuthResult::Token);
        } else if let Some(login) = ctx.store().login_of(&credential.token_hash(token)).await? {
            return Ok(AuthResult::SignedIn(login));
        }
    }
    Ok(AuthResult::Refused)
}

/// Signs in with the password, or with the token if no password is set. Returns `None` for a wrong guess. The attempt
/// is recorded either way.
pub async fn log_in(ctx: &Context, origin: &CommandOrigin, guess: &str, address: &str) -> Result<Option<SignedIn>> {
    if guess.chars().count() > MAX_PASSWORD {
        return Err(CommandError::Invalid(problem::over_limit("password", MAX_PASSWORD)).into());
    }
    let credential = current_credential(ctx).await?.ok_or(CommandError::Invalid(problem::no_password_set()))?;
    let login = LoginId::new(new_id());
    if !credential.matches(guess).await? {
        ctx.store().execute(origin, Login::stream(&login), LoginCommand::Fail { address: address.into() }).await?;
        return Ok(None);
    }
    begin_login(ctx, origin, &credential, &login, address).await.map(Some)
}

/// Signs in with a link's code. Returns `None` if the link is used, expired or not ours, or if a password has been set.
///
/// `peer` is the other end of the connection, which shows whether the caller runs under Studio's own account.
pub async fn log_in_by_link(
    ctx: &Context,
    origin: &CommandOrigin,
    code: &str,
    address: &str,
    peer: Option<SocketAddr>,
) -> Result<Option<SignedIn>> {
    if let Some(peer) = peer
        && LinkHolder::of(code) == LinkHolder::SameAccount
        && is_another_account(peer).await
    {
        return Err(CommandError::Forbidden(problem::link_for_other_account()).into());
    }
    let Some(credential @ Credential::Token(_)) = current_credential(ctx).await? else { return Ok(None) };
    let Some(file) = &ctx.config().token else { return Ok(None) };
    let Some(login) = file.login_in(code)? else { return Ok(None) };
    match begin_login(ctx, origin, &credential, &login, address).await {
        Err(Error::Refused(_)) => Ok(None),
        begun => begun.map(Some),
    }
}

async fn begin_login(
    ctx: &Context,
    origin: &CommandOrigin,
    credential: &Credential,
    login: &LoginId,
    address: &str,
) -> Result<SignedIn> {
    let token = hex::encode(rand::random::<[u8; 32]>());
    let expires_at = now() + LOGIN_LIFETIME;
    let decide = |mut change: Change| async {
        change.add_login_token(&credential.token_hash(&token), login, expires_at);
        change.execute(Login::stream(login), LoginCommand::Succeed { address: address.into(), expires_at }).await?;
        Ok::<_, Error>(change)
    };
    let position = ctx.store().commit(origin, decide).await?.position;
    Ok(SignedIn { token, position })
}

pub async fn log_out(ctx: &Context, origin: &CommandOrigin, auth: &AuthResult) -> Result<Commit> {
    if *auth == AuthResult::Token {
        return Err(CommandError::Invalid(problem::own_token()).into());
    }
    let decide = |mut change: Change| async {
        if let AuthResult::SignedIn(login) = auth {
            change.remove_login_token(login);
            change.execute(Login::stream(login), LoginCommand::End).await?;
        }
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}

pub struct PasswordChanged {
    pub position: Position,
    /// The token of the caller's new login. `None` if no login is needed any more.
    pub token: Option<String>,
}

/// Sets, changes or removes the stored password. That ends every login, so the caller is given a new one.
///
/// A forgotten password can be removed by starting with `HERMES_PASSWORD`, which then counts as the current one.
pub async fn set_password(
    ctx: &Context,
    origin: &CommandOrigin,
    current: Option<&str>,
    new: Option<String>,
    address: &str,
) -> Result<PasswordChanged> {
    let commit = store_password(ctx, origin, current, new).await?;
    let Some(credential) = current_credential(ctx).await? else {
        return Ok(PasswordChanged { position: commit.position, token: None });
    };
    let SignedIn { token, position } = begin_login(ctx, origin, &credential, &LoginId::new(new_id()), address).await?;
    Ok(PasswordChanged { position, token: Some(token) })
}

async fn store_password(
    ctx: &Context,
    origin: &CommandOrigin,
    current: Option<&str>,
    new: Option<String>,
) -> Result<Commit> {
    let hash = match new {
        Some(_) if ctx.config().password.is_some() => {
            return Err(CommandError::Conflict(problem::password_from_environment()).into());
        }
        Some(new) if !(MIN_NEW_PASSWORD..=MAX_PASSWORD).contains(&new.chars().count()) => {
            return Err(CommandError::Invalid(problem::password_length(MIN_NEW_PASSWORD, MAX_PASSWORD)).into());
        }
        Some(new) => Some(hash_blocking(move || hash(&new)).await?),
        None => None,
    };
    let decide = |mut change: Change| async {
        let mut settings = change.load(Settings::stream()).await?;
        if let Some(password) = stored_password(ctx).await?
            && !password.matches(current.ok_or(CommandError::Invalid(problem::required("currentPassword")))?).await?
        {
            return Err(CommandError::Invalid(problem::wrong_current_password()).into());
        }
        change.remove_all_login_tokens();
        put_secret(&mut change, &mut settings, Secret::Password, hash.as_deref()).await?;
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}

fn hash(password: &str) -> argon2::password_hash::Result<String> {
    let salt = SaltString::encode_b64(&rand::random::<[u8; 16]>())?;
    Ok(Argon2::default().hash_password(password.as_bytes(), &salt)?.to_string())
}
