//! Git in a project's folder.

use axum::Json;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use studio_domain::ProjectId;
use studio_runtime::Context;
use studio_runtime::host::git::status::{FileStatus, Status};
use studio_runtime::log::CommandOrigin;
use studio_runtime::projects::git::{self, GitCommand};
use utoipa::{IntoParams, ToSchema};

use super::dto::{ChangeList, OneFileQuery};
use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::format::picture_or_download;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;
use crate::routes::workspace::dto::PathQuery;

const MAX_LISTED: usize = 5000;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_git_status => Read))
        .routes(routes!(get_git_diff => Read))
        .routes(routes!(get_git_object => Read))
        .routes(routes!(stage_files => Files))
        .routes(routes!(commit_files => Files))
        .routes(routes!(plan_push => Admin, push_branch => Admin))
}

#[derive(Serialize, ToSchema)]
struct GitFile {
    path: String,
    /// It has changes that the next commit will take.
    staged: bool,
    /// It has changes that the next commit will not take.
    unstaged: bool,
    conflicted: bool,
}

#[derive(Serialize, ToSchema)]
struct GitStatus {
    ok: bool,
    /// Null if no branch is checked out.
    #[schema(required)]
    branch: Option<String>,
    /// Null before the first commit.
    #[schema(required)]
    commit: Option<String>,
    #[schema(required)]
    upstream: Option<String>,
    ahead: u64,
    behind: u64,
    files: Vec<GitFile>,
    /// It stopped at 5,000 files.
    truncated: bool,
}

/// Get a project's branch and its changed files
///
/// 409 if the project is not a Git repository.
#[utoipa::path(
    get, path = "/api/projects/{id}/git", tag = "Git", params(("id" = String, Path)), responses((status = OK, body = GitStatus)),
)]
async fn get_git_status(ctx: Context, Path(id): Path<ProjectId>) -> Result<Json<GitStatus>> {
    let Status { branch, commit, upstream, ahead, behind, files } = git::status(&ctx, &id).await?;
    let truncated = files.len() > MAX_LISTED;
    let file = |FileStatus { path, staged, unstaged, conflicted }| GitFile { path, staged, unstaged, conflicted };
    let files = files.into_iter().take(MAX_LISTED).map(file).collect();
    Ok(Json(GitStatus { ok: true, branch, commit, upstream, ahead, behind, files, truncated }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct StagedQuery {
    /// Only what the next commit will take.
    staged: Option<bool>,
}

/// List what differs from the last commit, new files included
#[utoipa::path(
    get, path = "/api/projects/{id}/git/diff", tag = "Git",
    params(("id" = String, Path), StagedQuery, OneFileQuery), responses((status = OK, body = ChangeList)),
)]
async fn get_git_diff(
    ctx: Context,
    Path(id): Path<ProjectId>,
    Query(scope): Query<StagedQuery>,
    Query(only): Query<OneFileQuery>,
) -> Result<Json<ChangeList>> {
    Ok(Json(git::diff(&ctx, &id, scope.staged.unwrap_or(false), only.path.as_deref()).await?.into()))
}

/// Download a file's content from Git
///
/// `path` only gives the download its name and type.
#[utoipa::path(
    get, path = "/api/projects/{id}/git/objects/{object}", tag = "Git",
    params(("id" = String, Path), ("object" = String, Path), PathQuery),
    responses((status = OK, content_type = "application/octet-stream", body = String)),
)]
async fn get_git_object(
    ctx: Context,
    Path((id, object)): Path<(ProjectId, String)>,
    Query(query): Query<PathQuery>,
) -> Result<impl IntoResponse> {
    Ok((picture_or_download(&query.path), git::object(&ctx, &id, &object).await?))
}

async fn execute(
    ctx: &Context,
    origin: &CommandOrigin,
    id: ProjectId,
    command: GitCommand,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(git::execute(ctx, origin, id, command).await?.position, OK))
}

#[derive(Deserialize, ToSchema)]
struct Staging {
    /// By default, every change.
    paths: Option<Vec<String>>,
    /// False takes them out of the next commit.
    staged: Option<bool>,
}

/// Stage or unstage files
#[utoipa::path(
    post, path = "/api/projects/{id}/git/stage", tag = "Git",
    params(("id" = String, Path)), request_body = Staging, responses((status = OK, body = Acknowledged)),
)]
async fn stage_files(
    ctx: Context,
    Path(id): Path<ProjectId>,
    command: Command<Staging>,
) -> Result<Committed<Acknowledged>> {
    let Staging { paths, staged } = command.body;
    execute(&ctx, &command.origin, id, GitCommand::Stage { paths, staged: staged.unwrap_or(true) }).await
}

#[derive(Deserialize, ToSchema)]
struct NewCommit {
    message: String,
}

/// Commit what is staged
///
/// The repository's hooks run in the sandbox, without the network.
#[utoipa::path(
    post, path = "/api/projects/{id}/git/commit", tag = "Git",
    params(("id" = String, Path)), request_body = NewCommit, responses((status = OK, body = Acknowledged)),
)]
async fn commit_files(
    ctx: Context,
    Path(id): Path<ProjectId>,
    command: Command<NewCommit>,
) -> Result<Committed<Acknowledged>> {
    execute(&ctx, &command.origin, id, GitCommand::Commit { message: command.body.message }).await
}

#[derive(Serialize, ToSchema)]
struct PlannedPush {
    ok: bool,
    remote: String,
    url: String,
    branch: String,
    commit: String,
}

/// What a push would send, and where to
#[utoipa::path(
    get, path = "/api/projects/{id}/git/push", tag = "Git",
    params(("id" = String, Path)), responses((status = OK, body = PlannedPush)),
)]
async fn plan_push(ctx: Context, Path(id): Path<ProjectId>) -> Result<Json<PlannedPush>> {
    let push = git::plan_push(&ctx, &id).await?;
    Ok(Json(PlannedPush {
        ok: true,
        url: push.shown_url(),
        remote: push.remote,
        branch: push.branch,
        commit: push.commit,
    }))
}

#[derive(Deserialize, ToSchema)]
struct ConfirmedPush {
    url: String,
    commit: String,
}

/// Push the branch
///
/// Send back the `url` and the `commit` that `GET` gave. If either has changed since, the reply is 409. The
/// repository's hooks do not run.
#[utoipa::path(
    post, path = "/api/projects/{id}/git/push", tag = "Git",
    params(("id" = String, Path)), request_body = ConfirmedPush, responses((status = OK, body = Acknowledged)),
)]
async fn push_branch(
    ctx: Context,
    Path(id): Path<ProjectId>,
    command: Command<ConfirmedPush>,
) -> Result<Committed<Acknowledged>> {
    let ConfirmedPush { url, commit } = command.body;
    execute(&ctx, &command.origin, id, GitCommand::Push { url, commit }).await
}
