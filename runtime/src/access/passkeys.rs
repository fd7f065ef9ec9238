//! Adding a passkey, and signing in with one.

use std::time::Duration;

use serde_json::Value;
use sha2::{Digest, Sha256};
use studio_domain::access::identity::{Identity, IdentityCommand, IdentityKind};
use studio_domain::access::login::LoginMethod;
use studio_domain::{Actor, CommandError, LoginId, UserId, problem};
use studio_identity::IdentityError;
use studio_identity::passkeys::{self, Passkeys};
use studio_store::{CommandOrigin, Commit, new_id};
use url::Url;

use super::login::{self, SignedIn, Visitor};
use super::{identities, people, sealed};
use crate::{Context, Result};

const ISSUER: &str = "passkey";
const ADDING: &str = "adding a passkey";
const SIGNING_IN: &str = "signing in with a passkey";
const LIFETIME: Duration = Duration::from_secs(5 * 60);

pub struct Ceremony {
    /// For `navigator.credentials`.
    pub options: Value,
    /// To be sent back with the authenticator's answer.
    pub state: String,
}

fn for_page(page: &Url) -> Result<Passkeys, CommandError> {
    Passkeys::for_page(page).ok_or(CommandError::Conflict(problem::passkeys_need_host_name()))
}

fn refused(error: IdentityError) -> CommandError {
    CommandError::Invalid(problem::passkey_refused(error))
}

fn lapsed() -> CommandError {
    CommandError::Invalid(problem::sign_in_lapsed())
}

pub async fn begin_adding(ctx: &Context, page: &Url) -> Result<Ceremony> {
    let user = &ctx.person().id;
    let known: Vec<_> =
        ctx.read().await?.identities(user).await?.into_iter().filter_map(|row| row.credential).collect();
    // Two instances on one host would otherwise replace each other's passkeys for their first owners.
    let handle = Sha256::digest(format!("{} {user}", ctx.store().instance_id().await?));
    let handle = uuid::Uuid::from_slice(&handle[..16]).unwrap_or_default();
    let challenge =
        for_page(page)?.begin_adding(handle, &people::account(ctx, user).await?.name, &known).map_err(refused)?;
    Ok(Ceremony { options: challenge.options, state: sealed::seal(ctx, ADDING, LIFETIME, &(user, challenge.state))?.0 })
}

pub async fn add(
    ctx: &Context,
    origin: &CommandOrigin,
    page: &Url,
    state: &str,
    answer: Value,
    label: String,
) -> Result<Commit> {
    let opened = sealed::open::<(UserId, String)>(ctx, ADDING, state).filter(|(user, _)| *user == ctx.person().id);
    let (user, state) = opened.ok_or_else(lapsed)?;
    let passkey = for_page(page)?.finish_adding(&state, answer).map_err(refused)?;
    let link = IdentityCommand::Link { user, kind: IdentityKind::Passkey, label, credential: Some(passkey.stored) };
    Ok(ctx.state().store.execute(origin, Identity::stream(&identities::id_of(ISSUER, &passkey.id)), link).await?)
}

/// The state holds the id of the login that it begins, so an answer cannot be used twice.
pub fn begin_sign_in(ctx: &Context, page: &Url) -> Result<Ceremony> {
    let challenge = for_page(page)?.begin_sign_in().map_err(refused)?;
    Ok(Ceremony {
        options: challenge.options,
        state: sealed::seal(ctx, SIGNING_IN, LIFETIME, &(new_id(), challenge.state))?.0,
    })
}

pub async fn sign_in(ctx: &Context, page: &Url, state: &str, answer: Value, visitor: &Visitor) -> Result<SignedIn> {
    let (login, state): (LoginId, String) = sealed::open(ctx, SIGNING_IN, state).ok_or_else(lapsed)?;
    let stream = Identity::stream(&identities::id_of(ISSUER, &passkeys::credential_id(&answer).map_err(refused)?));
    let identity = ctx.store().load(stream.clone()).await?;
    let (Some(user), Some(stored)) = (&identity.user, &identity.credential) else {
        return Err(CommandError::Forbidden(problem::passkey_unknown()).into());
    };
    let credential = for_page(page)?.finish_sign_in(&state, answer, stored).map_err(refused)?;
    let signed_in = login::begin(ctx, user, &login, LoginMethod::Passkey, visitor).await?;
    ctx.store()
        .execute(&CommandOrigin::new(Actor::person(user)), stream, IdentityCommand::Count { credential })
        .await?;
    Ok(signed_in)
}
