//! Creating, changing and deleting triggers.

use std::ops::RangeInclusive;

use studio_domain::access::role::{Requirement, TokenScope};
use studio_domain::teams::crew::Crew;
use studio_domain::triggers::trigger::{
    Trigger, TriggerAction, TriggerCommand, TriggerEventType, TriggerSource, TriggerSpec,
};
use studio_domain::{CommandError, EventType, Problem, TriggerId, problem};
use studio_host::fs::root::normalize_relative;
use studio_messaging::signature;
use studio_projections::triggers::trigger_list::TriggerRow;
use studio_store::{Change, CommandOrigin, Commit, Filter, new_id};

use super::{file_watcher, work};
use crate::gate::confinement;
use crate::projects::placement;
use crate::version::{require_version, version_of};
use crate::{Context, Error, Result};

const MAX_TRIGGERS: usize = 200;
const SECRET_LENGTHS: RangeInclusive<usize> = 16..=200;

/// A command's result, with the secret that it has made. That is not stored in the log, so it is shown only now.
pub struct Saved<Id> {
    pub id: Id,
    pub secret: String,
    pub commit: Commit,
}

pub(super) fn new_secret() -> String {
    signature::secret_from(rand::random())
}

/// Some senders make their own secret.
fn given_or_new(secret: Option<&str>) -> Result<String, CommandError> {
    match secret.map(str::trim).filter(|secret| !secret.is_empty()) {
        None => Ok(new_secret()),
        Some(secret)
            if SECRET_LENGTHS.contains(&secret.len()) && secret.bytes().all(|it| (b' '..=b'~').contains(&it)) =>
        {
            Ok(secret.to_owned())
        }
        Some(_) => {
            let why = problem::bad_trigger_secret(SECRET_LENGTHS.start(), SECRET_LENGTHS.end());
            Err(CommandError::Invalid(why.about("secret")))
        }
    }
}

/// The secret that a commit has stored. A repeat of a keyed command gets it too, unless it has been replaced since.
pub(super) async fn stored_secret(
    ctx: &Context,
    commit: &Commit,
    secret_id: &str,
    replaced: EventType<'_>,
) -> Result<String> {
    let stream_id = commit.entries.first().map(|entry| entry.stream_id.clone());
    let later = Filter { after: commit.position, stream_id, event_types: vec![replaced.into()], ..Filter::default() };
    let secret = ctx.store().secret(secret_id).await?;
    let is_current = ctx.store().read(&later, 1).await?.is_empty();
    Ok(secret.filter(|_| is_current).ok_or(CommandError::Conflict(problem::secret_replaced_since()))?)
}

/// A token must not have a trigger do what it could not do itself.
pub(super) fn require_scopes(ctx: &Context, spec: &TriggerSpec) -> Result<(), CommandError> {
    if spec.source != TriggerSource::Request {
        ctx.person().require(Requirement::Scope(TokenScope::Read))?;
    }
    if spec.starts != TriggerAction::Turn {
        ctx.person().require(Requirement::Scope(TokenScope::Tasks))?;
    }
    Ok(())
}

/// Only an admin can set another person's trigger to work.
pub(super) fn require_own_or_admin(ctx: &Context, row: &TriggerRow) -> Result<(), CommandError> {
    let is_allowed = row.user == ctx.person().id || ctx.person().role.is_admin();
    if is_allowed { Ok(()) } else { Err(CommandError::Forbidden(problem::trigger_is_personal())) }
}

/// Checks what the spec refers to, as far as that differs from `old`. So a trigger can be paused whatever has broken.
async fn checked(ctx: &Context, spec: TriggerSpec, old: Option<&TriggerSpec>) -> Result<TriggerSpec> {
    let folder = normalize_relative(spec.folder.trim()).map_err(|_| problem::watched_folder_missing(&spec.folder));
    let spec = TriggerSpec { folder: folder.map_err(|why| CommandError::Invalid(why.about("folder")))?, ..spec };
    let spec = spec.validated()?;
    if old.is_some_and(|old| spec == TriggerSpec { enabled: false, ..old.clone() }) {
        return Ok(spec);
    }
    require_scopes(ctx, &spec)?;
    placement::check_new_choice(ctx, spec.project_id.as_ref(), old.and_then(|old| old.project_id.as_ref())).await?;
    let target = work::target_of(ctx, &spec).await?;
    if let Some(crew) = &spec.crew_id {
        let unknown = |_| CommandError::Invalid(problem::no_such_crew(crew).about("crewId"));
        ctx.store().load(Crew::stream(crew)).await?.spec().map_err(unknown)?;
    }
    if spec.starts != TriggerAction::Crew {
        confinement::require_enforceable(ctx, &target.backend, Some(spec.mode)).await?;
    }
    if spec.source == TriggerSource::File && !file_watcher::has_folder(ctx, &spec).await? {
        return Err(CommandError::Invalid(problem::watched_folder_missing(&spec.folder).about("folder")).into());
    }
    Ok(spec)
}

pub async fn create(
    ctx: &Context,
    origin: &CommandOrigin,
    spec: &TriggerSpec,
    secret: Option<&str>,
) -> Result<Saved<TriggerId>> {
    let secret = given_or_new(secret)?;
    let decide = |mut change: Change| async {
        let spec = checked(ctx, spec.clone(), None).await?;
        let everything = ctx.unrestricted();
        let reader = everything.read().await?;
        let room = MAX_TRIGGERS.saturating_sub(reader.triggers().await?.len());
        if room == 0 {
            return Err(CommandError::Conflict(problem::too_many(MAX_TRIGGERS, "triggers")).into());
        }
        change.expect_at_most(room as i64 - 1, TriggerEventType::Created, reader.position);
        let id = TriggerId::new(new_id());
        let mut trigger = change.create(Trigger::stream(&id));
        change.decide(&mut trigger, TriggerCommand::Create(spec)).await?;
        change.set_secret(&Trigger::secret_id(&id), Some(&secret))?;
        Ok::<_, Error>(change)
    };
    let commit = ctx.store().commit(origin, decide).await?;
    let id = TriggerId::new(&commit.find(TriggerEventType::Created).ok_or_else(Trigger::not_found)?.stream_id);
    let secret = stored_secret(ctx, &commit, &Trigger::secret_id(&id), TriggerEventType::SecretReplaced).await?;
    Ok(Saved { id, secret, commit })
}

/// `edit` turns the trigger as it is into what it is to be.
pub async fn change(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &TriggerId,
    edit: &(dyn Fn(TriggerSpec) -> TriggerSpec + Sync),
    version: Option<&str>,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut trigger = change.load(Trigger::stream(id)).await?;
        let old = trigger.spec()?.clone();
        require_version(version, &version_of(&old), "trigger")?;
        let spec = checked(ctx, edit(old.clone()), Some(&old)).await?;
        let row = ctx.read().await?.trigger(id).await?.ok_or_else(Trigger::not_found)?;
        // An edit makes the trigger its editor's, so the secret that its old owner knows must stop working.
        let takes_over = row.user != ctx.person().id && !spec.works_like(&old);
        if takes_over && spec.source == TriggerSource::Request {
            return Err(CommandError::Forbidden(problem::trigger_is_personal()).into());
        } else if takes_over {
            change.set_secret(&Trigger::secret_id(id), Some(&new_secret()))?;
        } else if spec.enabled && !old.enabled {
            require_own_or_admin(ctx, &row)?;
        }
        change.decide(&mut trigger, TriggerCommand::Change { spec, replaces_secret: takes_over }).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// The old secret stops working at once.
pub async fn replace_secret(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &TriggerId,
    secret: Option<&str>,
) -> Result<Saved<TriggerId>> {
    let secret = given_or_new(secret)?;
    let decide = |mut change: Change| async {
        let mut trigger = change.load(Trigger::stream(id)).await?;
        let spec = trigger.spec()?.clone();
        require_scopes(ctx, &spec)?;
        change.decide(&mut trigger, TriggerCommand::Change { spec, replaces_secret: true }).await?;
        change.set_secret(&Trigger::secret_id(id), Some(&secret))?;
        Ok::<_, Error>(change)
    };
    let commit = ctx.store().commit(origin, decide).await?;
    let secret = stored_secret(ctx, &commit, &Trigger::secret_id(id), TriggerEventType::SecretReplaced).await?;
    Ok(Saved { id: id.clone(), secret, commit })
}

/// What it has started goes on.
pub async fn delete(ctx: &Context, origin: &CommandOrigin, id: &TriggerId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        change.execute(Trigger::stream(id), TriggerCommand::Delete).await?;
        change.set_secret(&Trigger::secret_id(id), None)?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// What keeps the trigger from hearing anything, now. No delivery would show that.
pub async fn obstacle(ctx: &Context, row: &TriggerRow) -> Result<Option<Problem>> {
    Ok(match work::owners_context(ctx, row).await? {
        None => Some(problem::trigger_owner_lost_rights()),
        Some(theirs)
            if row.spec.source == TriggerSource::File && !file_watcher::has_folder(&theirs, &row.spec).await? =>
        {
            Some(problem::watched_folder_missing(&row.spec.folder))
        }
        Some(_) => None,
    })
}
