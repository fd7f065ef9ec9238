//! Accounts, and who belongs to a project.

use crate::http::paging::{page_size, paged};
use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::access::role::Role;
use studio_domain::{Millis, Position, ProjectId, SessionKey, UserId};
use studio_projections::access::users::UserRow;
use studio_runtime::Context;
use studio_runtime::access::users::{self, UserChanges};
use studio_runtime::access::{invitations, sharing};
use studio_runtime::log::CommandOrigin;
use utoipa::{IntoParams, ToSchema};

use super::dto::User;
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::extract::visit::Visit;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_users => Read, add_user => Admin))
        .routes(routes!(get_user => Read, change_user => Admin, disable_user => Admin))
        .routes(routes!(invite_user => Admin))
        .routes(routes!(list_private_chats => Admin))
        .routes(routes!(list_project_members => Read))
        .routes(routes!(add_project_member => Admin, remove_project_member => Admin))
}

#[derive(Serialize, ToSchema)]
struct UserList {
    ok: bool,
    users: Vec<User>,
}

fn user_list(ctx: &Context, rows: Vec<UserRow>) -> Json<UserList> {
    Json(UserList { ok: true, users: rows.into_iter().map(|row| User::seen_by(ctx, row)).collect() })
}

/// List the people, oldest first
#[utoipa::path(get, path = "/api/users", tag = "People", params(AsOfQuery), responses((status = OK, body = UserList)))]
async fn list_users(ctx: Context, as_of: AsOf) -> Result<Json<UserList>> {
    Ok(user_list(&ctx, as_of.reader(&ctx).await?.users().await?))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct OneUser {
    ok: bool,
    user: User,
    /// With it, they choose a password and are signed in. It works once, for seven days.
    #[serde(skip_serializing_if = "Option::is_none")]
    invitation_url: Option<String>,
}

async fn user_at(ctx: &Context, id: &UserId, position: Position) -> Result<OneUser> {
    let user = User::seen_by(ctx, users::find(&ctx.read_at(position), id).await?);
    Ok(OneUser { ok: true, user, invitation_url: None })
}

async fn with_invitation(ctx: &Context, visit: &Visit, id: &UserId, position: Position) -> Result<OneUser> {
    let invitation_url = Some(visit.link("invitation", &invitations::as_of(ctx, id, position).await?.code));
    Ok(OneUser { invitation_url, ..user_at(ctx, id, position).await? })
}

/// A request with a password is not keyed, because the log would then keep a fast hash of it.
fn origin_for<T>(ctx: &Context, command: &Command<T>, password: Option<&String>) -> CommandOrigin {
    if password.is_some() { ctx.origin() } else { command.origin.clone() }
}

#[derive(Deserialize, ToSchema)]
struct NewUser {
    name: String,
    role: Role,
    /// Without one, the reply has an invitation. With one, an idempotency key is ignored.
    password: Option<String>,
}

/// Add a person
#[utoipa::path(post, path = "/api/users", tag = "People", request_body = NewUser, responses((status = CREATED, body = OneUser)))]
async fn add_user(ctx: Context, visit: Visit, command: Command<NewUser>) -> Result<(StatusCode, Committed<OneUser>)> {
    let origin = origin_for(&ctx, &command, command.body.password.as_ref());
    let NewUser { name, role, password } = command.body;
    let is_invited = password.is_none();
    let (id, commit) = users::add(&ctx, &origin, &name, role, password).await?;
    let position = commit.position;
    let reply = if is_invited {
        with_invitation(&ctx, &visit, &id, position).await
    } else {
        user_at(&ctx, &id, position).await
    };
    Ok((StatusCode::CREATED, Committed(position, reply?)))
}

/// Get a person
#[utoipa::path(get, path = "/api/users/{id}", tag = "People", params(("id" = String, Path), AsOfQuery), responses((status = OK, body = OneUser)))]
async fn get_user(ctx: Context, as_of: AsOf, Path(id): Path<UserId>) -> Result<Json<OneUser>> {
    Ok(Json(user_at(&ctx, &id, as_of.reader(&ctx).await?.position).await?))
}

#[derive(Deserialize, ToSchema)]
struct UserEdit {
    name: Option<String>,
    role: Option<Role>,
    disabled: Option<bool>,
    /// It ends their logins.
    password: Option<String>,
}

/// Change a person's account
///
/// 409 if that would leave no owner.
#[utoipa::path(
    patch, path = "/api/users/{id}", tag = "People",
    params(("id" = String, Path)), request_body = UserEdit, responses((status = OK, body = OneUser)),
)]
async fn change_user(ctx: Context, Path(id): Path<UserId>, command: Command<UserEdit>) -> Result<Committed<OneUser>> {
    let origin = origin_for(&ctx, &command, command.body.password.as_ref());
    let UserEdit { name, role, disabled, password } = command.body;
    let position = users::change(&ctx, &origin, &id, UserChanges { name, role, disabled, password }).await?.position;
    Ok(Committed(position, user_at(&ctx, &id, position).await?))
}

/// Disable a person's account
///
/// Their logins, tokens, links, streams, terminals and open turns end. Their chats stay, and so does their name.
#[utoipa::path(delete, path = "/api/users/{id}", tag = "People", params(("id" = String, Path)), responses((status = OK, body = OneUser)))]
async fn disable_user(ctx: Context, Path(id): Path<UserId>, command: Command) -> Result<Committed<OneUser>> {
    let disable = UserChanges { disabled: Some(true), ..UserChanges::default() };
    let position = users::change(&ctx, &command.origin, &id, disable).await?.position;
    Ok(Committed(position, user_at(&ctx, &id, position).await?))
}

/// Make a new link with which a person can choose a password
#[utoipa::path(post, path = "/api/users/{id}/invitation", tag = "People", params(("id" = String, Path)), responses((status = OK, body = OneUser)))]
async fn invite_user(
    ctx: Context,
    visit: Visit,
    Path(id): Path<UserId>,
    command: Command,
) -> Result<Committed<OneUser>> {
    let position = invitations::renew(&ctx, &command.origin, &id).await?.position;
    Ok(Committed(position, with_invitation(&ctx, &visit, &id, position).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PrivateChatsQuery {
    /// The `nextBefore` of the previous page.
    before: Option<u64>,
    /// 100 by default, and 1000 at most.
    limit: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PrivateChat {
    key: SessionKey,
    created_at: Millis,
    updated_at: Millis,
    turns: u64,
    #[schema(required)]
    cost_usd: Option<f64>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PrivateChatList {
    ok: bool,
    chats: Vec<PrivateChat>,
    next_before: Option<Position>,
}

/// List a person's own chats, without anything that was written in them
///
/// `POST /api/sessions/{key}/look` opens one.
#[utoipa::path(
    get, path = "/api/users/{id}/chats", tag = "People",
    params(("id" = String, Path), PrivateChatsQuery), responses((status = OK, body = PrivateChatList)),
)]
async fn list_private_chats(
    ctx: Context,
    Path(id): Path<UserId>,
    Query(page): Query<PrivateChatsQuery>,
) -> Result<Json<PrivateChatList>> {
    let (rows, next_before) =
        paged(page.before, page_size(page.limit, 100), |page| sharing::chats_of(&ctx, &id, page), |row| row.position)
            .await?;
    let chats = rows.into_iter().filter(|row| !row.is_for_work()).map(|row| PrivateChat {
        key: row.key,
        created_at: row.created_at,
        updated_at: row.updated_at,
        turns: row.run_count,
        cost_usd: row.cost_usd,
    });
    Ok(Json(PrivateChatList { ok: true, chats: chats.collect(), next_before }))
}

/// List the people who have joined a project
#[utoipa::path(get, path = "/api/projects/{id}/members", tag = "People", params(("id" = String, Path), AsOfQuery), responses((status = OK, body = UserList)))]
async fn list_project_members(ctx: Context, as_of: AsOf, Path(id): Path<ProjectId>) -> Result<Json<UserList>> {
    Ok(user_list(&ctx, users::members_of(&as_of.reader(&ctx).await?, &id).await?))
}

/// Add a person to a project
#[utoipa::path(
    put, path = "/api/projects/{id}/members/{user}", tag = "People",
    params(("id" = String, Path), ("user" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn add_project_member(
    ctx: Context,
    Path((id, user)): Path<(ProjectId, UserId)>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(users::set_membership(&ctx, &command.origin, &id, &user, true).await?.position, OK))
}

/// Remove a person from a project
#[utoipa::path(
    delete, path = "/api/projects/{id}/members/{user}", tag = "People",
    params(("id" = String, Path), ("user" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn remove_project_member(
    ctx: Context,
    Path((id, user)): Path<(ProjectId, UserId)>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(users::set_membership(&ctx, &command.origin, &id, &user, false).await?.position, OK))
}
