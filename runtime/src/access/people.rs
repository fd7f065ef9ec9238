//! A person's rights, read from the log so that they are never stale.

use std::sync::atomic::Ordering;

use studio_domain::access::person::Person;
use studio_domain::access::user::{User, UserEventType};
use studio_domain::access::visibility::{Access, Resource};
use studio_domain::{CommandError, UserId, problem};
use studio_store::Filter;

use super::guard;
use crate::{Context, Result};

/// Whether the first owner is the only one who has ever had an account.
pub async fn is_alone(ctx: &Context) -> Result<bool> {
    let has_others = &ctx.state().has_other_people;
    if !has_others.load(Ordering::Relaxed) {
        let added = Filter { event_types: vec![UserEventType::Added.into()], ..Filter::default() };
        let is_other =
            ctx.store().read(&added, 2).await?.iter().any(|entry| !UserId::new(&entry.stream_id).is_first_owner());
        has_others.fetch_or(is_other, Ordering::Relaxed);
    }
    Ok(!has_others.load(Ordering::Relaxed))
}

pub(crate) async fn account(ctx: &Context, id: &UserId) -> Result<User> {
    let user = ctx.state().store.load(User::stream(id)).await?;
    Ok(if !user.exists && id.is_first_owner() { User::first_owner() } else { User::clone(&user) })
}

/// `None` if there is no such user, or if they are disabled.
pub async fn find(ctx: &Context, id: &UserId) -> Result<Option<Person>> {
    if id.is_first_owner() && is_alone(ctx).await? {
        return Ok(Some(Person::alone()));
    }
    let user = account(ctx, id).await?;
    Ok(user.is_active().then(|| Person {
        id: id.clone(),
        role: user.role,
        projects: user.projects,
        token: None,
        is_alone: false,
    }))
}

/// For a command that has an effect before it appends anything. The others are checked as they append.
pub(crate) async fn require_access(ctx: &Context, resource: &Resource, needed: Access) -> Result<()> {
    match ctx.read().await?.access_to(resource).await? {
        held if held >= Some(needed) => Ok(()),
        held => Err(guard::refusal(resource, held).into()),
    }
}

/// What a model was sent includes the memory of the person whose turn it was.
pub(crate) fn require_own_request(ctx: &Context, requester: &UserId) -> Result<(), CommandError> {
    let person = ctx.person();
    if person.role.is_admin() || person.id == *requester {
        Ok(())
    } else {
        Err(CommandError::Forbidden(problem::request_is_personal()))
    }
}
