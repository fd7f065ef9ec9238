//! Links that sign someone in once: an invitation to choose a password, and a link for their own phone.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use studio_domain::access::login::LoginMethod;
use studio_domain::access::user::{User, UserCommand, is_same_name};
use studio_domain::{Actor, Aggregate, CommandError, Event, LoginId, Millis, Position, UserId, problem};
use studio_store::{Change, CommandOrigin, Commit, Filter, new_id};

use super::login::{self, SignedIn, Visitor};
use super::{passwords, people, sealed, users};
use crate::{Context, Error, Result};

const INVITATION: &str = "invitation";
const INVITATION_LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const PHONE: &str = "phone";
const PHONE_LIFETIME: Duration = Duration::from_secs(5 * 60);

/// The user, their [`User::link_generation`], and the login to begin. Without names, it makes a smaller QR code.
#[derive(Serialize, Deserialize)]
struct Claim(UserId, u32, Option<LoginId>);

pub struct LinkCode {
    pub code: String,
    pub expires_at: Millis,
}

fn issue(ctx: &Context, purpose: &str, lifetime: Duration, claim: &Claim) -> Result<LinkCode> {
    sealed::seal(ctx, purpose, lifetime, claim).map(|(code, expires_at)| LinkCode { code, expires_at })
}

fn spent() -> CommandError {
    CommandError::NotFound(problem::link_invalid())
}

async fn redeem(ctx: &Context, purpose: &str, code: &str) -> Result<(Claim, User)> {
    let claim: Claim = sealed::open(ctx, purpose, code).ok_or_else(spent)?;
    let user = people::account(ctx, &claim.0).await?;
    if user.is_active() && user.link_generation == claim.1 { Ok((claim, user)) } else { Err(spent().into()) }
}

/// The invitation that a user had at a position. A repeated command thus cannot be given a later one.
pub async fn as_of(ctx: &Context, id: &UserId, position: Position) -> Result<LinkCode> {
    let row = users::find(&ctx.read_at(position), id).await?;
    issue(ctx, INVITATION, INVITATION_LIFETIME, &Claim(row.id, row.user.link_generation, None))
}

/// Replaces a user's invitation. Their password works until they choose another.
pub async fn renew(ctx: &Context, origin: &CommandOrigin, id: &UserId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut user = users::load(&mut change, id).await?;
        users::require_rank_for(ctx, user.role)?;
        change.decide(&mut user, UserCommand::Invite).await?;
        Ok::<_, Error>(change)
    };
    ctx.unrestricted().store().commit(origin, decide).await
}

/// An invitation for the command line. It only reads the log, so it works beside a running server.
pub async fn for_name(ctx: &Context, name: &str) -> Result<(UserId, LinkCode)> {
    let mut users = BTreeMap::from([(UserId::first_owner(), User::first_owner())]);
    for entry in
        ctx.store().read(&Filter { stream_type: Some(User::TYPE.into()), ..Filter::default() }, usize::MAX).await?
    {
        if let Event::User(event) = entry.event()? {
            users.entry(UserId::new(&entry.stream_id)).or_default().apply(event);
        }
    }
    match users.iter().find(|(_, user)| is_same_name(&user.name, name)) {
        None => Err(User::not_found().into()),
        Some((_, user)) if user.disabled => Err(CommandError::Conflict(problem::user_disabled()).into()),
        Some((id, user)) => Ok((
            id.clone(),
            issue(ctx, INVITATION, INVITATION_LIFETIME, &Claim(id.clone(), user.link_generation, None))?,
        )),
    }
}

/// Whom an invitation is for.
pub async fn invited_user(ctx: &Context, code: &str) -> Result<User> {
    Ok(redeem(ctx, INVITATION, code).await?.1)
}

/// Sets the password, which spends the invitation, and signs in.
pub async fn accept(ctx: &Context, code: &str, password: String, visitor: &Visitor) -> Result<SignedIn> {
    let (Claim(id, generation, _), _) = redeem(ctx, INVITATION, code).await?;
    let hash = passwords::hash_new(ctx, &id, password).await?;
    let decide = |mut change: Change| async {
        let mut user = users::load(&mut change, &id).await?;
        if user.link_generation != generation {
            return Err(spent().into());
        }
        passwords::store(&mut change, &id, Some(&hash)).await?;
        change.decide(&mut user, UserCommand::SetPassword).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(&CommandOrigin::new(Actor::person(&id)), decide).await?;
    login::begin(ctx, &id, &LoginId::new(new_id()), LoginMethod::Link, visitor).await
}

pub async fn for_own_phone(ctx: &Context) -> Result<LinkCode> {
    let id = &ctx.person().id;
    issue(
        ctx,
        PHONE,
        PHONE_LIFETIME,
        &Claim(id.clone(), people::account(ctx, id).await?.link_generation, Some(LoginId::new(new_id()))),
    )
}

pub async fn sign_in_phone(ctx: &Context, code: &str, visitor: &Visitor) -> Result<SignedIn> {
    let (Claim(user, _, login), _) = redeem(ctx, PHONE, code).await?;
    match login::begin(ctx, &user, &login.ok_or_else(spent)?, LoginMethod::Link, visitor).await {
        Err(Error::Refused(_)) => Err(spent().into()),
        begun => begun,
    }
}
