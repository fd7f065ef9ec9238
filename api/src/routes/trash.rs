//! The files that were deleted or replaced.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::TrashId;
use studio_domain::trash::{Item, KEPT_DAYS, MAX_BYTES, MAX_ITEMS};
use studio_projections::trash::TrashRow;
use studio_store::Commit;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::files::InWorkspace;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path, Query};
use crate::error::Result;
use crate::guard::Nearby;
use crate::moment::{At, Moment};
use crate::wire::iso;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_trash, empty_trash)).routes(routes!(purge_item)).routes(routes!(restore_item))
}

/// The items that a command has put in the trash.
pub(super) fn added_in(commit: &Commit) -> Vec<TrashId> {
    let added = commit.entries.iter().filter(|entry| entry.event_type == "trash.added");
    added.map(|entry| TrashId::new(&entry.stream_id)).collect()
}

#[derive(Serialize, ToSchema)]
struct TrashItem {
    id: TrashId,
    #[serde(flatten)]
    item: Item,
    at: String,
}

/// Past `bytes` or `items` the oldest go early, but none on its first day.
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
#[utoipa::path(get, path = "/api/trash", tag = "Files", params(InWorkspace, At), responses((status = OK, body = TrashList)))]
async fn list_trash(
    State(app): State<App>,
    moment: Moment,
    Query(place): Query<InWorkspace>,
) -> Result<Json<TrashList>> {
    let folder = app.studio.workspace(place.profile.as_deref()).await?;
    let rows = moment.reader(&app).await?.trash(&folder.lineage).await?;
    let item = |TrashRow { id, item, added_at, .. }: TrashRow| TrashItem { id, item, at: iso(added_at) };
    let limits = TrashLimits { days: KEPT_DAYS, bytes: MAX_BYTES, items: MAX_ITEMS };
    Ok(Json(TrashList { ok: true, items: rows.into_iter().map(item).collect(), limits }))
}

#[derive(Deserialize, ToSchema)]
struct TrashRestore {
    /// What is at its path now goes to the trash. Otherwise that is a 409.
    replace: Option<bool>,
}

/// Put an item back where it was
#[utoipa::path(
    post, path = "/api/trash/{id}/restore", tag = "Files",
    params(("id" = String, Path), InWorkspace), request_body = TrashRestore, responses((status = OK, body = Acknowledged)),
)]
async fn restore_item(
    State(app): State<App>,
    Path(id): Path<TrashId>,
    Query(place): Query<InWorkspace>,
    command: Command<TrashRestore>,
) -> Result<Done<Acknowledged>> {
    let (folder, replace) = (app.studio.workspace(place.profile.as_deref()).await?, command.body.replace == Some(true));
    Ok(Done(app.studio.restore_from_trash(&command.origin, &folder, &id, replace).await?.position, OK))
}

/// Delete an item for good
#[utoipa::path(
    delete, path = "/api/trash/{id}", tag = "Files",
    params(("id" = String, Path), InWorkspace), responses((status = OK, body = Acknowledged)),
)]
async fn purge_item(
    State(app): State<App>,
    _: Nearby,
    Path(id): Path<TrashId>,
    Query(place): Query<InWorkspace>,
    command: Command,
) -> Result<Done<Acknowledged>> {
    let folder = app.studio.workspace(place.profile.as_deref()).await?;
    Ok(Done(app.studio.purge_trash(&command.origin, &folder, Some(id)).await?.position, OK))
}

/// Delete all that is in a profile's trash for good
#[utoipa::path(delete, path = "/api/trash", tag = "Files", params(InWorkspace), responses((status = OK, body = Acknowledged)))]
async fn empty_trash(
    State(app): State<App>,
    _: Nearby,
    Query(place): Query<InWorkspace>,
    command: Command,
) -> Result<Done<Acknowledged>> {
    let folder = app.studio.workspace(place.profile.as_deref()).await?;
    Ok(Done(app.studio.purge_trash(&command.origin, &folder, None).await?.position, OK))
}
