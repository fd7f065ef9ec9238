//! What turns have changed.

use axum::Json;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use studio_domain::{Millis, Position, ProjectId, RunId, SessionKey};
use studio_projections::chat::sessions::SessionRow;
use studio_runtime::Context;
use studio_runtime::projects::{changes, commands};
use utoipa::{IntoParams, ToSchema};

use super::dto::{ChangeList, OneFileQuery, TurnChanges};
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::format::picture_or_download;
use crate::http::paging::{Paging, page_size, paged};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_run_changes => Read))
        .routes(routes!(get_session_changes => Read))
        .routes(routes!(list_project_changes => Read))
        .routes(routes!(get_checkpoint_file => Read))
}

/// List the files that a turn changed, with their diffs
#[utoipa::path(
    get, path = "/api/runs/{id}/changes", tag = "Changes",
    params(("id" = String, Path), OneFileQuery, AsOfQuery), responses((status = OK, body = ChangeList)),
)]
async fn get_run_changes(
    ctx: Context,
    as_of: AsOf,
    Path(id): Path<RunId>,
    Query(only): Query<OneFileQuery>,
) -> Result<Json<ChangeList>> {
    Ok(Json(changes::of_run(&ctx, &as_of.reader(&ctx).await?, &id, only.path.as_deref()).await?.into()))
}

/// List what a session's turns have changed together
///
/// What has been undone is left out.
#[utoipa::path(
    get, path = "/api/sessions/{key}/changes", tag = "Changes",
    params(("key" = String, Path), OneFileQuery, AsOfQuery), responses((status = OK, body = ChangeList)),
)]
async fn get_session_changes(
    ctx: Context,
    as_of: AsOf,
    Path(key): Path<SessionKey>,
    Query(only): Query<OneFileQuery>,
) -> Result<Json<ChangeList>> {
    Ok(Json(changes::of_session(&ctx, &as_of.reader(&ctx).await?, &key, only.path.as_deref()).await?.into()))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ChangingTurn {
    run_id: RunId,
    session_key: SessionKey,
    /// The session's title.
    title: String,
    at: Millis,
    changes: TurnChanges,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ChangingTurns {
    ok: bool,
    turns: Vec<ChangingTurn>,
    next_before: Option<Position>,
}

/// List the turns that changed a project's files, newest first
#[utoipa::path(
    get, path = "/api/projects/{id}/changes", tag = "Changes",
    params(("id" = String, Path), Paging, AsOfQuery), responses((status = OK, body = ChangingTurns)),
)]
async fn list_project_changes(
    ctx: Context,
    as_of: AsOf,
    Path(id): Path<ProjectId>,
    Query(paging): Query<Paging>,
) -> Result<Json<ChangingTurns>> {
    let reader = as_of.reader(&ctx).await?;
    commands::find(&reader, &id).await?;
    let list = async |page| reader.turns_that_changed(&id, page).await;
    let (rows, next_before) = paged(paging.before, page_size(paging.limit, 50), list, |row| row.position).await?;
    let mut turns = Vec::new();
    for row in rows {
        let Some(session) = reader.get::<SessionRow>(row.session_key.as_str()).await?.filter(|it| !it.erased) else {
            continue;
        };
        let (run_id, at, title) = (row.run_id.clone(), row.at, session.name().to_owned());
        turns.extend(TurnChanges::of(row).map(|changes| ChangingTurn {
            run_id,
            session_key: session.key,
            title,
            at,
            changes,
        }));
    }
    Ok(Json(ChangingTurns { ok: true, turns, next_before }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum CheckpointSide {
    Before,
    After,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct CheckpointFileQuery {
    path: String,
    #[param(inline)]
    side: CheckpointSide,
}

/// Download a changed file as it was before a checkpoint, or as the checkpoint found it
#[utoipa::path(
    get, path = "/api/checkpoints/{position}/file", tag = "Changes", params(("position" = i64, Path), CheckpointFileQuery),
    responses((status = OK, content_type = "application/octet-stream", body = String)),
)]
async fn get_checkpoint_file(
    ctx: Context,
    Path(position): Path<Position>,
    Query(CheckpointFileQuery { path, side }): Query<CheckpointFileQuery>,
) -> Result<impl IntoResponse> {
    let bytes = changes::content_at(&ctx, position, &path, matches!(side, CheckpointSide::Before)).await?;
    Ok((picture_or_download(&path), bytes))
}
