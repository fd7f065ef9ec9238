//! Rewinding a session, and what that would do.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::projects::lasting_effect::LastingEffect;
use studio_domain::projects::undo::UndoConflict;
use studio_domain::{RunId, SessionKey, problem};
use studio_runtime::Context;
use studio_runtime::chat::forks::ForkPoint;
use studio_runtime::projects::rewind::{self, RewindPreview};
use utoipa::{IntoParams, ToSchema};

use super::dto::UndoResult;
use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;
use crate::routes::chat::forks::{Forked, NewFork};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(preview_rewind => Files, rewind_session => Files))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct RedoQuery {
    /// In place of `at`: go back to just before this turn.
    redo_run_id: Option<RunId>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct LastingCall {
    run_id: RunId,
    effect: LastingEffect,
    tool: String,
    /// The start of its command, or its path.
    action: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RewindPlan {
    ok: bool,
    /// How many turns it goes back over.
    turns: usize,
    /// The files that will be restored.
    files: Vec<String>,
    /// The memory and skills that will be restored.
    learned: Vec<String>,
    /// What will be left alone.
    conflicts: Vec<UndoConflict>,
    /// Memory and skills that have changed since, in no turn that Studio could name. They will be left alone too.
    unattributed: Vec<String>,
    /// Up to 200 calls whose effects cannot be taken back. They are found by their words, so a script may do more.
    irreversible: Vec<LastingCall>,
    /// Why some changes were not recorded.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "crate::http::language::optional_error")]
    missed: Option<String>,
}

/// List what a rewind would restore, and what it could not
///
/// 409 while one of the later turns goes on.
#[utoipa::path(
    get, path = "/api/sessions/{key}/rewind", tag = "Changes",
    params(("key" = String, Path), AsOfQuery, RedoQuery), responses((status = OK, body = RewindPlan)),
)]
async fn preview_rewind(
    ctx: Context,
    AsOf(at): AsOf,
    Path(key): Path<SessionKey>,
    Query(redo): Query<RedoQuery>,
) -> Result<Json<RewindPlan>> {
    let point = match (at, redo.redo_run_id) {
        (Some(at), None) => ForkPoint::At(at),
        (None, Some(run)) => ForkPoint::Redo { run, text: None, skills: None, as_version: false },
        (Some(_), Some(_)) => return Err(ApiError::invalid(problem::at_and_redo_run_id())),
        (None, None) => return Err(ApiError::invalid(problem::rewind_without_point())),
    };
    let RewindPreview { turns, files, learned, conflicts, unattributed, lasting_calls, missed } =
        rewind::preview(&ctx, &key, &point).await?;
    let call = |rewind::LastingCall { run, effect, tool, action }| LastingCall { run_id: run, effect, tool, action };
    let irreversible = lasting_calls.into_iter().map(call).collect();
    Ok(Json(RewindPlan { ok: true, turns, files, learned, conflicts, unattributed, irreversible, missed }))
}

#[derive(Serialize, ToSchema)]
struct Rewound {
    #[serde(flatten)]
    fork: Forked,
    #[serde(flatten)]
    result: UndoResult,
}

/// Rewind a session
///
/// It is forked at that point, and what its later turns did to files, memory and skills is undone. With `redoRunId`,
/// that turn is then sent again. 409 while one of the later turns goes on.
#[utoipa::path(
    post, path = "/api/sessions/{key}/rewind", tag = "Changes",
    params(("key" = String, Path)), request_body = NewFork, responses((status = CREATED, body = Rewound)),
)]
async fn rewind_session(
    ctx: Context,
    Path(key): Path<SessionKey>,
    command: Command<NewFork, { 8 << 20 }>,
) -> Result<(StatusCode, Committed<Rewound>)> {
    let (point, target) = command.body.split(&ctx).await?;
    let point = point.ok_or(ApiError::invalid(problem::rewind_without_point()))?;
    let finished = rewind::rewind(&ctx, &command.origin, key, point, target).await?;
    let fork = Forked::of(&finished.commit)?;
    Ok((StatusCode::CREATED, Committed(finished.position, Rewound { fork, result: finished.into() })))
}
