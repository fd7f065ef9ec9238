//! A session's turns.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::Position;
use studio_projections::Page;
use studio_runtime::Context;
use utoipa::{IntoParams, ToSchema};

use super::dto::turn::Turn;
use super::sessions::key_in_path;
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::paging::{Paging, page_size, paged};
use crate::http::route::routes;
use crate::http::sse::position;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_turns => Read))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TurnList {
    ok: bool,
    turns: Vec<Turn>,
    next_before: Option<Position>,
    /// If there are later turns, what to pass as `after` for them.
    next_after: Option<Position>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct TurnsAfterQuery {
    /// In place of `before`: the turns that follow this position.
    after: Option<u64>,
}

/// List a session's latest turns, oldest first
///
/// A turn is a prompt with its run, replies, tool calls and approvals.
#[utoipa::path(
    get, path = "/api/sessions/{key}/turns", tag = "Chat",
    params(("key" = String, Path), Paging, TurnsAfterQuery, AsOfQuery), responses((status = OK, body = TurnList)),
)]
async fn list_turns(
    ctx: Context,
    as_of: AsOf,
    Path(key): Path<String>,
    Query(paging): Query<Paging>,
    Query(TurnsAfterQuery { after }): Query<TurnsAfterQuery>,
) -> Result<Json<TurnList>> {
    let reader = as_of.reader(&ctx).await?;
    let session = key_in_path(&reader, key).await?;
    let size = page_size(paging.limit, 50);
    let (turns, next_before, has_later) = match after.map(position) {
        Some(after) => {
            let (turns, has_later) = reader.turns_after(&session, after, size as i64).await?;
            let has_earlier = !reader.turns(&session, Page { before: Some(after.next()), limit: 1 }).await?.is_empty();
            (turns, has_earlier.then(|| after.next()), has_later)
        }
        None => {
            let (turns, next) =
                paged(paging.before, size, |page| reader.turns(&session, page), |turn| turn.run.position).await?;
            (turns, next, paging.before.is_some())
        }
    };
    let next_after = turns.first().filter(|_| has_later).map(|latest| latest.run.position);
    let chat = reader.chat_versions(&session).await?;
    let turns = turns.into_iter().rev().map(|turn| Turn::in_chat(turn, &chat));
    Ok(Json(TurnList { ok: true, turns: turns.collect(), next_before, next_after }))
}
