//! Undoing a turn or an undo, and settling what an undo left alone.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::{RunId, UndoId};
use studio_runtime::Context;
use studio_runtime::projects::undo::merge::{self, ProposedMerge};
use studio_runtime::projects::undo::{self, PathChoice, UndoTarget};
use utoipa::ToSchema;

use super::dto::UndoResult;
use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;
use crate::routes::workspace::dto::PathQuery;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(undo_run => Files))
        .routes(routes!(undo_undo => Files))
        .routes(routes!(retry_undo => Files))
        .routes(routes!(propose_merge => Read, save_merge => Files))
}

#[derive(Deserialize, ToSchema)]
struct UndoFields {
    /// Only these files or folders. Naming a file also settles that an `uncertain` change to it is to be taken back.
    paths: Option<Vec<String>>,
    /// With `paths`: restore them even if someone has changed them since.
    force: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct Undone {
    ok: bool,
    #[serde(flatten)]
    result: UndoResult,
}

async fn carry_out(ctx: &Context, target: UndoTarget, command: Command<UndoFields>) -> Result<Committed<Undone>> {
    let choice = PathChoice { paths: command.body.paths, force: command.body.force.unwrap_or(false) };
    let finished = undo::undo(ctx, &command.origin, target, choice).await?;
    Ok(Committed(finished.position, Undone { ok: true, result: finished.into() }))
}

/// Undo what a turn did to files
///
/// A file that someone has changed since is left alone, and listed. 409 while the turn goes on.
#[utoipa::path(
    post, path = "/api/runs/{id}/undo", tag = "Changes",
    params(("id" = String, Path)), request_body = UndoFields, responses((status = OK, body = Undone)),
)]
async fn undo_run(ctx: Context, Path(id): Path<RunId>, command: Command<UndoFields>) -> Result<Committed<Undone>> {
    carry_out(&ctx, UndoTarget::Turn(id), command).await
}

/// Undo an undo or a rewind
#[utoipa::path(
    post, path = "/api/undos/{id}/undo", tag = "Changes",
    params(("id" = String, Path)), request_body = UndoFields, responses((status = OK, body = Undone)),
)]
async fn undo_undo(ctx: Context, Path(id): Path<UndoId>, command: Command<UndoFields>) -> Result<Committed<Undone>> {
    carry_out(&ctx, UndoTarget::Undo(id), command).await
}

/// Take back files that an undo or a rewind left alone
///
/// It is a new undo of the same changes.
#[utoipa::path(
    post, path = "/api/undos/{id}/retry", tag = "Changes",
    params(("id" = String, Path)), request_body = UndoFields, responses((status = OK, body = Undone)),
)]
async fn retry_undo(ctx: Context, Path(id): Path<UndoId>, command: Command<UndoFields>) -> Result<Committed<Undone>> {
    carry_out(&ctx, UndoTarget::LeftBy(id), command).await
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MergeProposal {
    ok: bool,
    /// The file as it is now.
    current: String,
    version: String,
    /// The file without the change that the undo was about, and with the later ones.
    merged: String,
    /// `merged` has conflict markers.
    has_conflicts: bool,
}

/// Propose a merge for a text file that an undo left alone
#[utoipa::path(
    get, path = "/api/undos/{id}/merge", tag = "Changes",
    params(("id" = String, Path), PathQuery), responses((status = OK, body = MergeProposal)),
)]
async fn propose_merge(
    ctx: Context,
    Path(id): Path<UndoId>,
    Query(query): Query<PathQuery>,
) -> Result<Json<MergeProposal>> {
    let ProposedMerge { current, merged, has_conflicts } = merge::propose(&ctx, &id, &query.path).await?;
    Ok(Json(MergeProposal { ok: true, current: current.content, version: current.version, merged, has_conflicts }))
}

#[derive(Deserialize, ToSchema)]
struct MergedFile {
    path: String,
    content: String,
    /// The proposal's. If the file has changed since, the reply is 409.
    version: String,
}

/// Save a merge
///
/// The text that it replaces goes to the trash.
#[utoipa::path(
    post, path = "/api/undos/{id}/merge", tag = "Changes",
    params(("id" = String, Path)), request_body = MergedFile, responses((status = OK, body = Acknowledged)),
)]
async fn save_merge(
    ctx: Context,
    Path(id): Path<UndoId>,
    command: Command<MergedFile, { 16 << 20 }>,
) -> Result<Committed<Acknowledged>> {
    let MergedFile { path, content, version } = command.body;
    Ok(Committed(merge::save(&ctx, &command.origin, &id, path, content, version).await?.position, OK))
}
