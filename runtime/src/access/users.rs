//! Adding, changing and disabling accounts, and choosing who belongs to a project.

use studio_domain::access::api_token::{ApiToken, ApiTokenCommand};
use studio_domain::access::role::Role;
use studio_domain::access::user::{FIRST_OWNER_NAME, User, UserCommand, UserEventType, is_same_name};
use studio_domain::chat::run::{Run, RunCommand};
use studio_domain::{CommandError, ProjectId, UserId, problem};
use studio_projections::Reader;
use studio_projections::access::users::UserRow;
use studio_store::{Change, CommandOrigin, Commit, Loaded, new_id};

use super::{login, passwords};
use crate::projects::commands;
use crate::{Context, Error, Result};

/// `None` leaves a field as it is.
#[derive(Default)]
pub struct UserChanges {
    pub name: Option<String>,
    pub role: Option<Role>,
    pub disabled: Option<bool>,
    pub password: Option<String>,
}

pub async fn find(reader: &Reader<'_>, id: &UserId) -> Result<UserRow> {
    Ok(reader.user(id).await?.ok_or_else(User::not_found)?)
}

/// Loads an account, and records the first owner's if it is not in the log yet.
pub(super) async fn load(change: &mut Change, id: &UserId) -> Result<Loaded<User>> {
    let mut user = change.load(User::stream(id)).await?;
    if id.is_first_owner() {
        change.decide(&mut user, UserCommand::Add { name: FIRST_OWNER_NAME.into(), role: Role::Owner }).await?;
    }
    if user.exists { Ok(user) } else { Err(User::not_found().into()) }
}

/// Everybody. The change starts again if one of them changes meanwhile.
async fn all_users(ctx: &Context, change: &mut Change) -> Result<Vec<UserRow>> {
    let reader = ctx.read().await?;
    for event_type in
        [UserEventType::Added, UserEventType::Renamed, UserEventType::RoleChanged, UserEventType::Disabled]
    {
        change.expect_at_most(0, event_type, reader.position);
    }
    Ok(reader.users().await?)
}

fn require_free_name(users: &[UserRow], id: &UserId, name: &str) -> Result<(), CommandError> {
    if users.iter().any(|row| row.id != *id && is_same_name(&row.user.name, name)) {
        return Err(CommandError::Conflict(problem::user_name_taken(name)));
    }
    Ok(())
}

pub(super) fn require_rank_for(ctx: &Context, role: Role) -> Result<(), CommandError> {
    if role == Role::Owner && ctx.person().role != Role::Owner {
        Err(CommandError::Forbidden(problem::owners_only()))
    } else {
        Ok(())
    }
}

/// Adds an account to a change, which must come from an unrestricted context.
pub(super) async fn add_to(
    ctx: &Context,
    change: &mut Change,
    id: &UserId,
    name: &str,
    role: Role,
) -> Result<Loaded<User>> {
    if !login::is_login_needed(ctx).await? {
        return Err(CommandError::Conflict(problem::people_need_login()).into());
    }
    let users = all_users(ctx, change).await?;
    load(change, &UserId::first_owner()).await?;
    let mut user = change.create(User::stream(id));
    change.decide(&mut user, UserCommand::Add { name: name.to_owned(), role }).await?;
    require_free_name(&users, id, &user.name)?;
    Ok(user)
}

/// Without a password, the new user is invited to choose one.
pub async fn add(
    ctx: &Context,
    origin: &CommandOrigin,
    name: &str,
    role: Role,
    password: Option<String>,
) -> Result<(UserId, Commit)> {
    let ctx = &ctx.unrestricted();
    require_rank_for(ctx, role)?;
    let id = UserId::new(new_id());
    let hash = if let Some(password) = password { Some(passwords::hash_new(ctx, &id, password).await?) } else { None };
    let decide = |mut change: Change| async {
        let mut user = add_to(ctx, &mut change, &id, name, role).await?;
        passwords::store(&mut change, &id, hash.as_deref()).await?;
        change.decide(&mut user, if hash.is_some() { UserCommand::SetPassword } else { UserCommand::Invite }).await?;
        Ok::<_, Error>(change)
    };
    let commit = ctx.store().commit(origin, decide).await?;
    let id = commit.entries.last().map(|entry| UserId::new(&entry.stream_id)).ok_or_else(User::not_found)?;
    Ok((id, commit))
}

pub async fn change(ctx: &Context, origin: &CommandOrigin, id: &UserId, changes: UserChanges) -> Result<Commit> {
    let ctx = &ctx.unrestricted();
    let UserChanges { name, role, disabled, password } = changes;
    let hash = if let Some(password) = password { Some(passwords::hash_new(ctx, id, password).await?) } else { None };
    let decide = |mut change: Change| async {
        let users = all_users(ctx, &mut change).await?;
        let mut user = load(&mut change, id).await?;
        require_rank_for(ctx, user.role.max(role.unwrap_or(user.role)))?;
        let was_active = user.is_active();
        let commands = [
            name.clone().map(UserCommand::Rename),
            role.map(UserCommand::ChangeRole),
            disabled.map(UserCommand::Disable),
        ];
        for command in commands.into_iter().flatten() {
            change.decide(&mut user, command).await?;
        }
        require_free_name(&users, id, &user.name)?;
        let is_owner = |user: &User| user.is_active() && user.role == Role::Owner;
        if !is_owner(&user) && !users.iter().any(|row| row.id != *id && is_owner(&row.user)) {
            return Err(CommandError::Conflict(problem::last_owner()).into());
        }
        if hash.is_some() {
            passwords::store(&mut change, id, hash.as_deref()).await?;
            change.decide(&mut user, UserCommand::SetPassword).await?;
        }
        if was_active && !user.is_active() {
            end_all_of(ctx, &mut change, id).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// Ends a user's logins, tokens, links and open turns. Their streams and terminals end when their node sees the event.
async fn end_all_of(ctx: &Context, change: &mut Change, id: &UserId) -> Result<()> {
    change.remove_tokens_of(id, None);
    let reader = ctx.read().await?;
    for token in reader.api_tokens(id).await? {
        change.execute(ApiToken::stream(&token.id), ApiTokenCommand::Revoke).await?;
    }
    for run in reader.open_runs(None).await?.iter().filter(|run| run.user == *id) {
        change.execute(Run::stream(&run.id, &run.session_key), RunCommand::Stop).await?;
    }
    Ok(())
}

pub async fn set_membership(
    ctx: &Context,
    origin: &CommandOrigin,
    project: &ProjectId,
    id: &UserId,
    belongs: bool,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        commands::find(&ctx.read().await?, project).await?;
        let mut user = load(&mut change, id).await?;
        change.decide(&mut user, UserCommand::BelongTo(project.clone(), belongs)).await?;
        Ok::<_, Error>(change)
    };
    ctx.unrestricted().store().commit(origin, decide).await
}

/// Those who have joined the project. The admins belong to it without that.
pub async fn members_of(reader: &Reader<'_>, project: &ProjectId) -> Result<Vec<UserRow>> {
    commands::find(reader, project).await?;
    let mut users = reader.users().await?;
    users.retain(|row| row.user.projects.contains(project));
    Ok(users)
}
