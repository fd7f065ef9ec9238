//! Reading a conversation.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::Position;
use studio_projections::Page;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::sessions::{Paging, require, resolve};
use super::{Routes, page_size, paged};
use crate::app::App;
use crate::command::{Path, Query};
use crate::error::Result;
use crate::moment::{At, Moment};
use crate::wire::history::{ActiveRun, Message, messages};
use crate::wire::session::{Session, SessionRef};
use crate::wire::turn::Turn;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_turns)).routes(routes!(get_history)).routes(routes!(get_active_run))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TurnList {
    ok: bool,
    turns: Vec<Turn>,
    next_before: Option<Position>,
}

/// List a session's latest turns, oldest first
///
/// A turn is a prompt with its run, replies, tool calls and approvals.
#[utoipa::path(
    get, path = "/api/sessions/{key}/turns", tag = "Chat",
    params(("key" = String, Path), Paging, At), responses((status = OK, body = TurnList)),
)]
async fn list_turns(
    State(app): State<App>,
    moment: Moment,
    Path(key): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<TurnList>> {
    let reader = moment.reader(&app).await?;
    let session = require(&reader, key).await?;
    let query = |page| reader.turns(&session, page);
    let (turns, next_before) =
        paged(paging.before, page_size(paging.limit, 50), query, |turn| turn.run.position).await?;
    Ok(Json(TurnList { ok: true, turns: turns.into_iter().rev().map(Turn::from).collect(), next_before }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct HistoryLimit {
    /// How many of the last messages: 200 by default, and 0 for all.
    limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct History {
    ok: bool,
    session_key: String,
    session_id: String,
    messages: Vec<Message>,
    /// The latest 50, if no session was named.
    #[serde(skip_serializing_if = "Option::is_none")]
    sessions: Option<Vec<Session>>,
}

/// Get a session's messages, oldest first
///
/// Without a key it is the latest session's.
#[utoipa::path(get, path = "/api/history", tag = "Chat", params(SessionRef, HistoryLimit, At), responses((status = OK, body = History)))]
async fn get_history(
    State(app): State<App>,
    moment: Moment,
    Query(named): Query<SessionRef>,
    Query(HistoryLimit { limit }): Query<HistoryLimit>,
) -> Result<Json<History>> {
    let reader = moment.reader(&app).await?;
    let limit = Some(limit.unwrap_or(200)).filter(|limit| *limit > 0).unwrap_or(u32::MAX);
    let (key, mut turns) = match resolve(&reader, &named).await? {
        // Each turn has a message at least, so this many turns are enough.
        Some(session) => (session.to_string(), reader.turns(&session, Page::last(limit.into())).await?),
        None => ("new".to_owned(), Vec::new()),
    };
    turns.reverse();
    let sessions = match named.key() {
        Some(_) => None,
        None => Some(reader.sessions(Page::last(50)).await?.into_iter().map(Session::from).collect()),
    };
    Ok(Json(History {
        ok: true,
        session_id: key.clone(),
        session_key: key,
        messages: messages(&turns, limit as usize),
        sessions,
    }))
}

#[derive(Serialize, ToSchema)]
struct ActiveRunReply {
    ok: bool,
    #[schema(required)]
    run: Option<ActiveRun>,
}

/// Get a session's current run, if it has one
#[utoipa::path(
    get, path = "/api/sessions/{key}/active-run", tag = "Chat",
    params(("key" = String, Path), At), responses((status = OK, body = ActiveRunReply)),
)]
async fn get_active_run(
    State(app): State<App>,
    moment: Moment,
    Path(key): Path<String>,
) -> Result<Json<ActiveRunReply>> {
    let reader = moment.reader(&app).await?;
    let session = require(&reader, key).await?;
    let turn = match reader.open_runs(Some(&session)).await?.first() {
        Some(current) => reader.turn(&current.id).await?,
        None => None,
    };
    Ok(Json(ActiveRunReply { ok: true, run: turn.map(ActiveRun::from) }))
}
