//! The room that checkpoints take.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::{Millis, ProjectId};
use studio_runtime::Context;
use studio_runtime::projects::checkpoints::storage::{self, StorageUse};
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_checkpoint_storage => Admin, limit_checkpoints => Admin))
        .routes(routes!(clear_checkpoints => Admin))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CheckpointStorage {
    ok: bool,
    limit_bytes: u64,
    /// The sum of the next two.
    used_bytes: u64,
    /// The changed files, in the database.
    change_bytes: u64,
    /// This node's copies of the folders, which show what a command has overwritten.
    copy_bytes: u64,
    /// The time of the oldest checkpoint that has not been dropped.
    #[schema(required)]
    oldest_at: Option<Millis>,
}

/// How much room checkpoints take, and may take
#[utoipa::path(get, path = "/api/checkpoints", tag = "Changes", responses((status = OK, body = CheckpointStorage)))]
async fn get_checkpoint_storage(ctx: Context) -> Result<Json<CheckpointStorage>> {
    let StorageUse { limit_bytes, change_bytes, mirror_bytes: copy_bytes, oldest: oldest_at } =
        storage::usage(&ctx).await?;
    Ok(Json(CheckpointStorage {
        ok: true,
        limit_bytes,
        used_bytes: change_bytes + copy_bytes,
        change_bytes,
        copy_bytes,
        oldest_at,
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CheckpointLimit {
    /// From 1 MB to 1 TB.
    limit_bytes: u64,
}

/// Change the room that checkpoints may take
///
/// The oldest are dropped at once until the rest fit.
#[utoipa::path(
    patch, path = "/api/checkpoints", tag = "Changes",
    request_body = CheckpointLimit, responses((status = OK, body = Acknowledged)),
)]
async fn limit_checkpoints(ctx: Context, command: Command<CheckpointLimit>) -> Result<Committed<Acknowledged>> {
    Ok(Committed(storage::set_limit(&ctx, &command.origin, command.body.limit_bytes).await?.position, OK))
}

/// Delete the contents of all the checkpoints of a project's folder
///
/// Its turns can then no longer be undone.
#[utoipa::path(
    delete, path = "/api/projects/{id}/checkpoints", tag = "Changes",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn clear_checkpoints(
    ctx: Context,
    Path(id): Path<ProjectId>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(storage::clear_project(&ctx, &command.origin, &id).await?.position, OK))
}
