//! Reading a conversation.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::{Position, SessionKey};
use studio_projections::runs::RunRow;
use studio_projections::{Page, Reader};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::sessions::{Paging, require, resolve};
use super::{Routes, page_size, paged};
use crate::app::App;
use crate::command::{Path, Query};
use crate::error::{ApiError, Result};
use crate::moment::{At, Moment};
use crate::sse::position;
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
    /// If there are later turns, what to pass as `after` for them.
    next_after: Option<Position>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Forwards {
    /// In place of `before`: the turns that follow this position.
    after: Option<u64>,
}

/// List a session's latest turns, oldest first
///
/// A turn is a prompt with its run, replies, tool calls and approvals.
#[utoipa::path(
    get, path = "/api/sessions/{key}/turns", tag = "Chat",
    params(("key" = String, Path), Paging, Forwards, At), responses((status = OK, body = TurnList)),
)]
async fn list_turns(
    State(app): State<App>,
    moment: Moment,
    Path(key): Path<String>,
    Query(paging): Query<Paging>,
    Query(Forwards { after }): Query<Forwards>,
) -> Result<Json<TurnList>> {
    let reader = moment.reader(&app).await?;
    let session = require(&reader, key).await?;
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
    Ok(Json(TurnList { ok: true, turns: turns.into_iter().rev().map(Turn::from).collect(), next_before, next_after }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct HistoryLimit {
    /// How many of the last messages: 200 by default, and 0 for all.
    limit: Option<u32>,
    /// Only messages before the one with this id, as `nextBefore` gives it. A position means the turns before it.
    before: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct History {
    ok: bool,
    session_key: String,
    session_id: String,
    messages: Vec<Message>,
    next_before: Option<String>,
    /// If no session was named: the latest 50, and then the latest 1,000 that are archived.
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
    Query(HistoryLimit { limit, before }): Query<HistoryLimit>,
) -> Result<Json<History>> {
    let reader = moment.reader(&app).await?;
    let limit = Some(limit.unwrap_or(200)).filter(|limit| *limit > 0).unwrap_or(u32::MAX);
    let (key, (messages, next_before)) = match resolve(&reader, &named).await? {
        Some(session) => {
            (session.to_string(), last_messages(&reader, &session, before.as_deref(), limit as usize).await?)
        }
        None => ("new".to_owned(), Default::default()),
    };
    let sessions = match named.key() {
        Some(_) => None,
        None => {
            let archived = reader.sessions_where(None, true, Page::last(1000)).await?;
            Some(reader.sessions(Page::last(50)).await?.into_iter().chain(archived).map(Session::from).collect())
        }
    };
    Ok(Json(History { ok: true, session_id: key.clone(), session_key: key, messages, next_before, sessions }))
}

/// The last `limit` messages before one, oldest first, and what to ask for next. It reads only the turns that they are in.
async fn last_messages(
    reader: &Reader<'_>,
    session: &SessionKey,
    before: Option<&str>,
    limit: usize,
) -> Result<(Vec<Message>, Option<String>)> {
    let unknown = || ApiError::invalid("before must be the id of one of this session's messages, or a position");
    let (mut page, mut passing) = (Page::last((limit / 2).min(200) as i64 + 1), None);
    match before.map(|before| before.parse().map_err(|_| before)) {
        Some(Ok(number)) => page.before = Some(position(number)),
        Some(Err(id)) => {
            let run = reader.get::<RunRow>(id.split('.').next().unwrap_or(id)).await?.ok_or_else(unknown)?;
            (page.before, passing) = (Some(run.position.next()), Some(id));
        }
        None => {}
    }
    let mut found = Vec::new();
    while found.len() <= limit {
        let turns = reader.turns(session, page).await?;
        let mut newest_first = turns.iter().flat_map(|turn| messages(turn).into_iter().rev());
        if let Some(id) = passing.take() {
            newest_first.find(|message| message.id == id).ok_or_else(unknown)?;
        }
        found.extend(newest_first);
        let Some(oldest) = turns.last().filter(|_| turns.len() as i64 == page.limit) else { break };
        page.before = Some(oldest.run.position);
    }
    let next = found.get(limit).and(found.get(limit - 1)).map(|oldest| oldest.id.clone());
    found.truncate(limit);
    found.reverse();
    (0..).zip(&mut found).for_each(|(index, message)| message.index = index);
    Ok((found, next))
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
