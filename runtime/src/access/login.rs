//! Signing in with a password, the token or its link, and finding out whom a request's tokens stand for.

use std::net::SocketAddr;
use std::time::Duration;

use sha2::{Digest, Sha256};
use studio_domain::access::api_token::ApiToken;
use studio_domain::access::login::{Login, LoginCommand, LoginMethod};
use studio_domain::access::person::Person;
use studio_domain::{Actor, ApiTokenId, CommandError, LoginId, Position, UserId, problem};
use studio_host::system::socket_owner::is_another_account;
use studio_store::{Change, CommandOrigin, Commit, StoredToken, TokenPurpose, new_id, now};

use super::passwords::{self, Credential, MAX_PASSWORD};
use super::push::subscriptions;
use super::token::LinkHolder;
use super::{devices, people};
use crate::{Context, Error, Result};

pub const LOGIN_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const MAX_DEVICE_CHARS: usize = 300;

/// How a caller got in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Admission {
    /// No login is needed: there is no password, and the token is turned off.
    NotRequired,
    /// The caller sent the instance's own token.
    InstanceToken,
    SignedIn(LoginId),
    ApiToken,
}

/// Where a sign-in comes from.
pub struct Visitor {
    pub address: String,
    /// The `User-Agent`.
    pub device: Option<String>,
    /// The login that their browser has now, and its user. A new login replaces its cookie, and so ends it.
    pub replaced: Option<(LoginId, UserId)>,
}

pub struct SignedIn {
    pub token: String,
    pub position: Position,
}

pub(super) fn new_token() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

/// The hash under which a token is stored. Looking a token up by hash leaks nothing through timing. The first owner's
/// logins have their credential in the hash, so they end when `HERMES_PASSWORD` or the token's file is changed.
pub(super) fn token_hash(token: &str, credential: Option<&Credential>) -> String {
    hex::encode(
        Sha256::new()
            .chain_update(Sha256::digest(token))
            .chain_update(credential.map_or("", Credential::text))
            .finalize(),
    )
}

/// The stored token of one purpose that is not a login.
pub(super) async fn find_token(ctx: &Context, token: &str, purpose: TokenPurpose) -> Result<Option<StoredToken>> {
    let hash = token_hash(token, None);
    Ok(ctx.store().find_token([&hash, &hash]).await?.filter(|stored| stored.purpose == purpose))
}

/// Whether anybody is signed in.
pub async fn has_logins(ctx: &Context) -> Result<bool> {
    Ok(ctx.store().has_logins().await?)
}

pub async fn is_login_needed(ctx: &Context) -> Result<bool> {
    Ok(passwords::credential_of(ctx, &UserId::first_owner()).await?.is_some())
}

/// `None` if the caller is refused.
pub async fn authenticate(ctx: &Context, tokens: &[String]) -> Result<Option<(Admission, Person)>> {
    let first_owner = UserId::first_owner();
    let credential = passwords::credential_of(ctx, &first_owner).await?;
    for token in tokens {
        if let Some(own @ Credential::Token(_)) = &credential
            && own.matches(token).await?
        {
            return Ok(people::find(ctx, &first_owner).await?.map(|person| (Admission::InstanceToken, person)));
        }
        let hashes = [token_hash(token, credential.as_ref()), token_hash(token, None)];
        if let Some(stored) = ctx.store().find_token([&hashes[0], &hashes[1]]).await?
            && let Some(admitted) = admit(ctx, &stored).await?
        {
            ctx.store().note_token_use(&stored);
            return Ok(Some(admitted));
        }
    }
    let is_open = credential.is_none() && people::is_alone(ctx).await?;
    Ok(is_open.then(|| (Admission::NotRequired, Person::alone())))
}

async fn admit(ctx: &Context, stored: &StoredToken) -> Result<Option<(Admission, Person)>> {
    let Some(person) = people::find(ctx, &stored.user).await? else { return Ok(None) };
    Ok(match stored.purpose {
        TokenPurpose::Login => Some((Admission::SignedIn(LoginId::new(&stored.id)), person)),
        TokenPurpose::Api => {
            let id = ApiTokenId::new(&stored.id);
            let scopes = ctx.store().load(ApiToken::stream(&id)).await?.scopes.clone();
            Some((Admission::ApiToken, Person { token: Some((id, scopes)), ..person }))
        }
        TokenPurpose::ShareLink | TokenPurpose::BotLink => None,
    })
}

/// Signs in with a password. Without a name it is the first owner's, or the token if they have none. Returns `None` for a
/// wrong guess. The attempt is recorded either way.
pub async fn log_in(ctx: &Context, name: Option<&str>, guess: &str, visitor: &Visitor) -> Result<Option<SignedIn>> {
    if guess.chars().count() > MAX_PASSWORD {
        return Err(CommandError::Invalid(problem::over_limit("password", MAX_PASSWORD)).into());
    } else if !is_login_needed(ctx).await? {
        return Err(CommandError::Invalid(problem::no_password_set()).into());
    }
    let user = match name {
        Some(name) => ctx.read().await?.user_named(name).await?.map(|row| row.id),
        None => Some(UserId::first_owner()),
    };
    let login = LoginId::new(new_id());
    if let Some(user) = &user
        && let Some(credential) = passwords::credential_of(ctx, user).await?
        && credential.matches(guess).await?
    {
        return begin(ctx, user, &login, LoginMethod::Password, visitor).await.map(Some);
    }
    let origin = match &user {
        Some(user) if user.is_first_owner() => CommandOrigin::new(Actor::user()),
        Some(user) => CommandOrigin::new(Actor::system()).on_behalf_of(user),
        None => CommandOrigin::new(Actor::system()),
    };
    ctx.store()
        .execute(&origin, Login::stream(&login), LoginCommand::Fail { address: visitor.address.clone() })
        .await?;
    Ok(None)
}

/// Signs in with the code of a link that the instance's token has signed. Returns `None` if the link is used, expired or
/// not ours, or if a password has been set.
///
/// `peer` is the other end of the connection, which shows whether the caller runs under Studio's own account.
pub async fn log_in_by_link(
    ctx: &Context,
    code: &str,
    visitor: &Visitor,
    peer: Option<SocketAddr>,
) -> Result<Option<SignedIn>> {
    if let Some(peer) = peer
        && LinkHolder::of(code) == LinkHolder::SameAccount
        && is_another_account(peer).await
    {
        return Err(CommandError::Forbidden(problem::link_for_other_account()).into());
    }
    let user = UserId::first_owner();
    let Some(Credential::Token(_)) = passwords::credential_of(ctx, &user).await? else { return Ok(None) };
    let Some(file) = &ctx.config().token else { return Ok(None) };
    let Some(login) = file.login_in(code)? else { return Ok(None) };
    match begin(ctx, &user, &login, LoginMethod::Link, visitor).await {
        Err(Error::Refused(_)) => Ok(None),
        begun => begun.map(Some),
    }
}

/// Begins a login for someone who has shown who they are. Each login's id can be used once.
pub(super) async fn begin(
    ctx: &Context,
    user: &UserId,
    login: &LoginId,
    method: LoginMethod,
    visitor: &Visitor,
) -> Result<SignedIn> {
    let ctx = &ctx.unrestricted();
    people::find(ctx, user).await?.ok_or(CommandError::Forbidden(problem::user_disabled()))?;
    let credential = if user.is_first_owner() { passwords::credential_of(ctx, user).await? } else { None };
    let token = new_token();
    let expires_at = now() + LOGIN_LIFETIME;
    let decide = |mut change: Change| async {
        let stored = StoredToken::new(TokenPurpose::Login, login.as_str(), user, expires_at);
        change.add_token(&token_hash(&token, credential.as_ref()), &stored);
        let device = visitor.device.as_ref().map(|device| device.chars().take(MAX_DEVICE_CHARS).collect());
        let succeed = LoginCommand::Succeed { address: visitor.address.clone(), expires_at, device, method };
        change.execute(Login::stream(login), succeed).await?;
        if let Some((replaced, of)) = &visitor.replaced {
            if of == user {
                subscriptions::carry_over(ctx, &mut change, replaced, login).await?;
            }
            devices::end_login(&mut change, replaced).await?;
        }
        Ok::<_, Error>(change)
    };
    let position = ctx.store().commit(&CommandOrigin::new(Actor::person(user)), decide).await?.position;
    Ok(SignedIn { token, position })
}

pub async fn log_out(ctx: &Context, admission: &Admission) -> Result<Commit> {
    if *admission == Admission::InstanceToken {
        return Err(CommandError::Invalid(problem::own_token()).into());
    }
    let decide = |mut change: Change| async {
        if let Admission::SignedIn(login) = admission {
            devices::end_login(&mut change, login).await?;
        }
        Ok(change)
    };
    ctx.unrestricted().store().commit(&ctx.origin(), decide).await
}
