//! Checking and changing passwords. The first owner's may come from `HERMES_PASSWORD`, or be the instance's token.

use argon2::password_hash::SaltString;
use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier};
use sha2::{Digest, Sha256};
use studio_domain::access::login::LoginMethod;
use studio_domain::access::user::{User, UserCommand};
use studio_domain::backends::settings::{Secret, Settings};
use studio_domain::{CommandError, LoginId, Position, UserId, problem};
use studio_store::{Change, TokenPurpose, new_id};
use subtle::ConstantTimeEq;

use super::login::{self, SignedIn, Visitor};
use super::people;
use crate::backends::settings::put_secret;
use crate::{Context, Error, Result};

pub const MAX_PASSWORD: usize = 1000;
const MIN_NEW_PASSWORD: usize = 8;

/// The secret that a caller must know to sign in.
#[derive(Clone)]
pub(super) enum Credential {
    GivenPassword(String),
    HashedPassword(String),
    Token(String),
}

impl Credential {
    pub async fn matches(&self, guess: &str) -> Result<bool> {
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

    pub fn text(&self) -> &str {
        let (Self::GivenPassword(text) | Self::HashedPassword(text) | Self::Token(text)) = self;
        text
    }
}

async fn hash_blocking<T: Send + 'static>(
    work: impl FnOnce() -> argon2::password_hash::Result<T> + Send + 'static,
) -> Result<T> {
    let failed = |why: String| Error::Internal(format!("a password could not be hashed: {why}"));
    let done = tokio::task::spawn_blocking(work).await.map_err(|error| failed(error.to_string()))?;
    done.map_err(|error| failed(error.to_string()))
}

fn secret_id(user: &UserId) -> String {
    let id = Secret::Password.id();
    if user.is_first_owner() { id.to_owned() } else { format!("{id}:{user}") }
}

async fn password_of(ctx: &Context, user: &UserId) -> Result<Option<Credential>> {
    match ctx.config().password.as_ref().filter(|_| user.is_first_owner()) {
        Some(given) => Ok(Some(Credential::GivenPassword(given.clone()))),
        None => Ok(ctx.store().secret(&secret_id(user)).await?.map(Credential::HashedPassword)),
    }
}

pub async fn has_password(ctx: &Context, user: &UserId) -> Result<bool> {
    Ok(password_of(ctx, user).await?.is_some())
}

pub(super) async fn credential_of(ctx: &Context, user: &UserId) -> Result<Option<Credential>> {
    Ok(match (password_of(ctx, user).await?, &ctx.config().token) {
        (None, Some(file)) if user.is_first_owner() => Some(Credential::Token(file.token()?)),
        (password, _) => password,
    })
}

/// Checks a new password, and gives the hash to store.
pub(super) async fn hash_new(ctx: &Context, user: &UserId, password: String) -> Result<String> {
    if user.is_first_owner() && ctx.config().password.is_some() {
        return Err(CommandError::Conflict(problem::password_from_environment()).into());
    } else if !(MIN_NEW_PASSWORD..=MAX_PASSWORD).contains(&password.chars().count()) {
        return Err(CommandError::Invalid(problem::password_length(MIN_NEW_PASSWORD, MAX_PASSWORD)).into());
    }
    hash_blocking(move || {
        let salt = SaltString::encode_b64(&rand::random::<[u8; 16]>())?;
        Ok(Argon2::default().hash_password(password.as_bytes(), &salt)?.to_string())
    })
    .await
}

/// Stores a hash, or removes it, and ends the user's logins.
pub(super) async fn store(change: &mut Change, user: &UserId, hash: Option<&str>) -> Result<()> {
    change.remove_tokens_of(user, Some(TokenPurpose::Login));
    if user.is_first_owner() {
        let mut settings = change.load(Settings::stream()).await?;
        return put_secret(change, &mut settings, Secret::Password, hash).await;
    }
    Ok(change.set_secret(&secret_id(user), hash)?)
}

pub struct PasswordChanged {
    pub position: Position,
    /// The token of the caller's new login. `None` if no login is needed any more.
    pub token: Option<String>,
}

/// Sets, changes or removes the caller's password. That ends their logins, so they are given a new one.
///
/// The first owner can remove a forgotten one by starting with `HERMES_PASSWORD`, which then counts as the current one.
pub async fn change_own(
    ctx: &Context,
    current: Option<&str>,
    new: Option<String>,
    visitor: &Visitor,
) -> Result<PasswordChanged> {
    let (ctx, user) = (&ctx.unrestricted(), &ctx.person().id);
    let hash = match new {
        Some(new) => Some(hash_new(ctx, user, new).await?),
        None if !user.is_first_owner() => return Err(CommandError::Invalid(problem::password_needed()).into()),
        None if ctx.config().token.is_none() && !people::is_alone(ctx).await? => {
            return Err(CommandError::Conflict(problem::people_need_login()).into());
        }
        None => None,
    };
    let decide = |mut change: Change| async {
        let mut account = change.load(User::stream(user)).await?;
        store(&mut change, user, hash.as_deref()).await?;
        if let Some(password) = password_of(ctx, user).await?
            && !password.matches(current.ok_or(CommandError::Invalid(problem::required("currentPassword")))?).await?
        {
            return Err(CommandError::Invalid(problem::wrong_current_password()).into());
        }
        if account.exists {
            change.decide(&mut account, UserCommand::SetPassword).await?;
        }
        Ok::<_, Error>(change)
    };
    let commit = ctx.store().commit(&ctx.origin(), decide).await?;
    if credential_of(ctx, user).await?.is_none() {
        return Ok(PasswordChanged { position: commit.position, token: None });
    }
    let SignedIn { token, position } =
        login::begin(ctx, user, &LoginId::new(new_id()), LoginMethod::Password, visitor).await?;
    Ok(PasswordChanged { position, token: Some(token) })
}
