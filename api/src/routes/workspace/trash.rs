//! The files that were deleted or replaced.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::TrashId;
use studio_domain::workspace::trash::{KEPT_DAYS, MAX_BYTES, MAX_ITEMS, TrashedFile};
use studio_projections::workspace::trash::TrashRow;
use studio_runtime::Context;
use studio_runtime::workspace::trash;
use utoipa::ToSchema;

use super::files::WorkspaceQuery;
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::format::iso;
use crate::http::middleware::PrivateNetworkOnly;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_trash => Read, empty_trash => Files))
        .routes(routes!(purge_item => Files))
        .routes(routes!(restore_item => Files))
}

#[derive(Serialize, ToSchema)]
struct TrashItem {
    id: TrashId,
    #[serde(flatten)]
    item: TrashedFile,
    at: String,
}

/// Beyond `bytes` or `items`, the oldest items are deleted early, but never on their first day.
#[derive(Serialize, ToSchema)]
struct TrashLimits {
    days: u32,
    bytes: u64,
    items: usize,
}

#[derive(Serialize, ToSchema)]
struct TrashList {
    ok: bool,
    items: Vec<TrashItem>,
    limits: TrashLimits,
}

/// List a profile's trash, newest first
#[utoipa::path(
    get, path = "/api/trash", tag = "Files",
    params(WorkspaceQuery, AsOfQuery),
    responses((status = OK, body = TrashList)),
)]
async fn list_trash(ctx: Context, as_of: AsOf, Query(workspace): Query<WorkspaceQuery>) -> Result<Json<TrashList>> {
    let folder = workspace.folder(&ctx).await?;
    let rows = as_of.reader(&ctx).await?.trash(&folder.lineage).await?;
    let item = |TrashRow { id, item, added_at, .. }: TrashRow| TrashItem { id, item, at: iso(added_at) };
    let limits = TrashLimits { days: KEPT_DAYS, bytes: MAX_BYTES, items: MAX_ITEMS };
    Ok(Json(TrashList { ok: true, items: rows.into_iter().map(item).collect(), limits }))
}

#[derive(Deserialize, ToSchema)]
struct TrashRestore {
    /// Move what is now at its path to the trash. Without this, such a clash is a 409.
    replace: Option<bool>,
}

/// Put an item back where it was
#[utoipa::path(
    post, path = "/api/trash/{id}/restore", tag = "Files",
    params(("id" = String, Path), WorkspaceQuery),
    request_body = TrashRestore,
    responses((status = OK, body = Acknowledged)),
)]
async fn restore_item(
    ctx: Context,
    Path(id): Path<TrashId>,
    Query(workspace): Query<WorkspaceQuery>,
    command: Command<TrashRestore>,
) -> Result<Committed<Acknowledged>> {
    let folder = workspace.folder(&ctx).await?;
    let replace = command.body.replace == Some(true);
    Ok(Committed(trash::restore(&ctx, &command.origin, &folder, &id, replace).await?.position, OK))
}

/// Delete an item for good
#[utoipa::path(
    delete, path = "/api/trash/{id}", tag = "Files",
    params(("id" = String, Path), WorkspaceQuery), responses((status = OK, body = Acknowledged)),
)]
async fn purge_item(
    ctx: Context,
    _: PrivateNetworkOnly,
    Path(id): Path<TrashId>,
    Query(workspace): Query<WorkspaceQuery>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    let folder = workspace.folder(&ctx).await?;
    Ok(Committed(trash::purge(&ctx, &command.origin, &folder, Some(id)).await?.position, OK))
}

/// Delete all that is in a profile's trash for good
#[utoipa::path(
    delete, path = "/api/trash", tag = "Files",
    params(WorkspaceQuery),
    responses((status = OK, body = Acknowledged)),
)]
async fn empty_trash(
    ctx: Context,
    _: PrivateNetworkOnly,
    Query(workspace): Query<WorkspaceQuery>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    let folder = workspace.folder(&ctx).await?;
    Ok(Committed(trash::purge(&ctx, &command.origin, &folder, None).await?.position, OK))
}
