//! Reviewing worktrees.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::{ProjectId, WorktreeId};
use studio_projections::Page;
use studio_runtime::Context;
use studio_runtime::log::CommandOrigin;
use studio_runtime::projects::worktrees::review::{self, Verdict};
use studio_runtime::projects::{commands, worktrees};
use utoipa::ToSchema;

use super::dto::{ChangeList, OneFileQuery, Worktree};
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_worktrees => Read))
        .routes(routes!(get_worktree => Read))
        .routes(routes!(get_worktree_diff => Read))
        .routes(routes!(merge_worktree => Files))
        .routes(routes!(discard_worktree => Files))
        .routes(routes!(send_worktree_back => Tasks))
        .routes(routes!(hand_over_conflicts => Tasks))
}

#[derive(Serialize, ToSchema)]
struct WorktreeList {
    ok: bool,
    worktrees: Vec<Worktree>,
}

/// List a project's open worktrees, newest first
#[utoipa::path(
    get, path = "/api/projects/{id}/worktrees", tag = "Git",
    params(("id" = String, Path), AsOfQuery), responses((status = OK, body = WorktreeList)),
)]
async fn list_worktrees(ctx: Context, as_of: AsOf, Path(id): Path<ProjectId>) -> Result<Json<WorktreeList>> {
    let reader = as_of.reader(&ctx).await?;
    let rows = reader.worktrees(Some(&commands::find(&reader, &id).await?.id), true, Page::ALL).await?;
    Ok(Json(WorktreeList { ok: true, worktrees: rows.into_iter().map(Worktree::from).collect() }))
}

#[derive(Serialize, ToSchema)]
struct OneWorktree {
    ok: bool,
    worktree: Worktree,
}

/// Get a worktree
#[utoipa::path(
    get, path = "/api/worktrees/{id}", tag = "Git",
    params(("id" = String, Path), AsOfQuery), responses((status = OK, body = OneWorktree)),
)]
async fn get_worktree(ctx: Context, as_of: AsOf, Path(id): Path<WorktreeId>) -> Result<Json<OneWorktree>> {
    Ok(Json(OneWorktree { ok: true, worktree: worktrees::find(&as_of.reader(&ctx).await?, &id).await?.into() }))
}

/// List what a merge of an open worktree would bring, with the diffs
#[utoipa::path(
    get, path = "/api/worktrees/{id}/diff", tag = "Git",
    params(("id" = String, Path), OneFileQuery), responses((status = OK, body = ChangeList)),
)]
async fn get_worktree_diff(
    ctx: Context,
    Path(id): Path<WorktreeId>,
    Query(only): Query<OneFileQuery>,
) -> Result<Json<ChangeList>> {
    Ok(Json(review::diff(&ctx, &id, only.path.as_deref()).await?.into()))
}

async fn decide(
    ctx: &Context,
    origin: &CommandOrigin,
    id: WorktreeId,
    verdict: Verdict,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(review::decide(ctx, origin, id, verdict).await?.position, OK))
}

#[derive(Deserialize, ToSchema)]
struct WorktreeMerge {
    /// The commit's message. By default it is the session's title.
    message: Option<String>,
    /// Without this, ignored files that would go with the worktree are a 409 with the code `worktree_has_ignored_files`.
    confirm: Option<bool>,
}

/// Merge a worktree into the branch that it began from, and remove it
///
/// Its card moves to Done. On a conflict the project's folder is not touched, and the reply is a 409 with the code
/// `merge_conflicts`.
#[utoipa::path(
    post, path = "/api/worktrees/{id}/merge", tag = "Git",
    params(("id" = String, Path)), request_body = WorktreeMerge, responses((status = OK, body = Acknowledged)),
)]
async fn merge_worktree(
    ctx: Context,
    Path(id): Path<WorktreeId>,
    command: Command<WorktreeMerge>,
) -> Result<Committed<Acknowledged>> {
    let WorktreeMerge { message, confirm } = command.body;
    decide(&ctx, &command.origin, id, Verdict::Merge { message, confirmed: confirm.unwrap_or(false) }).await
}

#[derive(Deserialize, ToSchema)]
struct WorktreeDiscard {
    /// Without this, a worktree that has unmerged work or ignored files is a 409, with the code `worktree_has_work` or
    /// `worktree_has_ignored_files`.
    confirm: Option<bool>,
}

/// Discard a worktree and its branch
#[utoipa::path(
    post, path = "/api/worktrees/{id}/discard", tag = "Git",
    params(("id" = String, Path)), request_body = WorktreeDiscard, responses((status = OK, body = Acknowledged)),
)]
async fn discard_worktree(
    ctx: Context,
    Path(id): Path<WorktreeId>,
    command: Command<WorktreeDiscard>,
) -> Result<Committed<Acknowledged>> {
    decide(&ctx, &command.origin, id, Verdict::Discard { confirmed: command.body.confirm.unwrap_or(false) }).await
}

#[derive(Deserialize, ToSchema)]
struct WorktreeFeedback {
    message: String,
}

/// Ask a worktree's agent for changes
#[utoipa::path(
    post, path = "/api/worktrees/{id}/request-changes", tag = "Git",
    params(("id" = String, Path)), request_body = WorktreeFeedback, responses((status = OK, body = Acknowledged)),
)]
async fn send_worktree_back(
    ctx: Context,
    Path(id): Path<WorktreeId>,
    command: Command<WorktreeFeedback>,
) -> Result<Committed<Acknowledged>> {
    decide(&ctx, &command.origin, id, Verdict::RequestChanges { message: command.body.message }).await
}

/// Hand a worktree's conflicts to its agent
///
/// The base branch is merged into the worktree, and the agent is asked to resolve the conflicts there.
#[utoipa::path(
    post, path = "/api/worktrees/{id}/resolve", tag = "Git",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn hand_over_conflicts(
    ctx: Context,
    Path(id): Path<WorktreeId>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    decide(&ctx, &command.origin, id, Verdict::HandConflictsToAgent).await
}
