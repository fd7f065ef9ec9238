//! Signing in through an OpenID Connect provider. An account there is known by its issuer and subject, and never by an
//! address or a name, which someone else may come to have.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use studio_domain::access::groups::GroupRoles;
use studio_domain::access::identity::{Identity, IdentityCommand, IdentityKind};
use studio_domain::access::login::LoginMethod;
use studio_domain::access::role::Role;
use studio_domain::access::user::{UserCommand, free_name};
use studio_domain::{Actor, CommandError, LoginId, UserId, problem};
pub use studio_identity::oidc::Provider;
use studio_identity::oidc::{Account, Pending};
use studio_store::{Change, CommandOrigin, new_id};

use super::login::{self, SignedIn, Visitor};
use super::people;
use super::users::UserChanges;
use super::{identities, sealed, users};
use crate::{Context, Error, Result};

const PURPOSE: &str = "single sign-on";
const LIFETIME: Duration = Duration::from_secs(15 * 60);

#[derive(Clone)]
pub struct SingleSignOn {
    /// What the sign-in page calls the provider.
    pub name: String,
    pub provider: Provider,
    pub roles: GroupRoles,
}

#[derive(Serialize, Deserialize)]
struct State {
    pending: Pending,
    login: LoginId,
    /// The signed-in user who is linking their account.
    links_to: Option<UserId>,
}

fn settings(ctx: &Context) -> Result<&SingleSignOn, CommandError> {
    ctx.config().single_sign_on.as_ref().ok_or(CommandError::NotFound(problem::no_single_sign_on()))
}

/// Returns the provider's address, and the state that the browser must keep and bring back.
pub async fn begin(ctx: &Context, redirect: &str, links_to: Option<UserId>) -> Result<(String, String)> {
    let begun = settings(ctx)?.provider.begin(redirect).await;
    let (address, pending) = begun.map_err(|why| Error::Unavailable(problem::single_sign_on_failed(why)))?;
    let state = State { pending, login: LoginId::new(new_id()), links_to };
    Ok((address, sealed::seal(ctx, PURPOSE, LIFETIME, &state)?.0))
}

/// `state` and `code` are what the provider has sent the browser back with. `caller` is who is signed in there now.
pub async fn finish(
    ctx: &Context,
    kept: &str,
    [state, code]: [&str; 2],
    caller: Option<&UserId>,
    visitor: &Visitor,
) -> Result<SignedIn> {
    let kept = sealed::open::<State>(ctx, PURPOSE, kept)
        .filter(|kept| kept.links_to.is_none() || kept.links_to.as_ref() == caller);
    let State { pending, login, links_to } = kept.ok_or(CommandError::Invalid(problem::sign_in_lapsed()))?;
    let account = settings(ctx)?.provider.finish(pending, state, code).await;
    let account = account.map_err(|why| CommandError::Forbidden(problem::single_sign_on_failed(why)))?;
    let user = admit(ctx, &account, links_to).await?;
    login::begin(ctx, &user, &login, LoginMethod::Oidc, visitor).await
}

/// Finds, links or adds the account's user, and gives them the role of their groups. An owner keeps theirs.
async fn admit(ctx: &Context, account: &Account, links_to: Option<UserId>) -> Result<UserId> {
    let SingleSignOn { provider, roles, .. } = settings(ctx)?;
    let identity = identities::id_of(&provider.issuer, account.subject.as_bytes());
    let linked = identities::user_of(ctx, &identity).await?;
    let origin = |id: &UserId| CommandOrigin::new(Actor::external("sso")).on_behalf_of(id);
    // Their other logins, their password and their tokens would otherwise keep the role that they have lost.
    if let Some(id) = linked.as_ref().filter(|_| roles.role_for(&account.groups).is_none())
        && people::find(ctx, id).await?.is_some_and(|person| person.role != Role::Owner)
    {
        users::change(ctx, &origin(id), id, UserChanges { disabled: Some(true), ..UserChanges::default() }).await?;
    }
    let known = links_to.or(linked);
    let id = known.clone().unwrap_or_else(|| UserId::new(new_id()));
    let role = || roles.role_for(&account.groups).ok_or(CommandError::Forbidden(problem::no_group_with_role()));
    let label = account.name.clone().unwrap_or_else(|| account.subject.clone());
    let decide = |mut change: Change| async {
        if known.is_some() {
            let mut user = users::load(&mut change, &id).await?;
            if user.role != Role::Owner {
                change.decide(&mut user, UserCommand::ChangeRole(role()?)).await?;
            }
        } else {
            let taken: Vec<_> = ctx.read().await?.users().await?.into_iter().map(|row| row.user.name).collect();
            users::add_to(ctx, &mut change, &id, &free_name(&label, &taken), role()?).await?;
        }
        let link = IdentityCommand::Link {
            user: id.clone(),
            kind: IdentityKind::Oidc,
            label: label.clone(),
            credential: None,
        };
        change.execute(Identity::stream(&identity), link).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(&origin(&id), decide).await?;
    Ok(id)
}
