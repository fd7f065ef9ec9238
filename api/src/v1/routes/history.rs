//! A conversation in 1.20's shapes.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::{SessionKey, problem};
use studio_projections::chat::runs::RunRow;
use studio_projections::{Page, Reader};
use studio_runtime::Context;
use studio_runtime::chat::sessions;
use utoipa::{IntoParams, ToSchema};

use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::route::routes;
use crate::http::sse::position;
use crate::routes::Routes;
use crate::routes::chat::dto::session::{Session, SessionRef};
use crate::routes::chat::sessions::key_in_path;
use crate::v1::dto::history::{ActiveRun, Message, messages};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_history => Read)).routes(routes!(get_active_run => Read))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct HistoryQuery {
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
#[utoipa::path(
    get, path = "/api/history", tag = "Chat",
    params(SessionRef, HistoryQuery, AsOfQuery),
    responses((status = OK, body = History)),
)]
async fn get_history(
    ctx: Context,
    as_of: AsOf,
    Query(named): Query<SessionRef>,
    Query(HistoryQuery { limit, before }): Query<HistoryQuery>,
) -> Result<Json<History>> {
    let reader = as_of.reader(&ctx).await?;
    let limit = match limit.unwrap_or(200) {
        0 => u32::MAX,
        limit => limit,
    };
    let (key, (messages, next_before)) = match sessions::key_or_latest(&reader, named.key()).await? {
        Some(session) => {
            (session.to_string(), last_messages(&reader, &session, before.as_deref(), limit as usize).await?)
        }
        None => ("new".to_owned(), Default::default()),
    };
    let sessions = match named.key() {
        Some(_) => None,
        None => {
            let archived = reader.sessions_where(None, true, Page::last(1000)).await?;
            let rows = reader.sessions(Page::last(50)).await?.into_iter().chain(archived).collect();
            Some(Session::of_all(&ctx, &reader, rows).await?)
        }
    };
    Ok(Json(History { ok: true, session_id: key.clone(), session_key: key, messages, next_before, sessions }))
}

/// The last `limit` messages before the one named, oldest first, and the cursor for the next page. It reads only the
/// turns that those messages are in.
async fn last_messages(
    reader: &Reader<'_>,
    session: &SessionKey,
    before: Option<&str>,
    limit: usize,
) -> Result<(Vec<Message>, Option<String>)> {
    let unknown = || ApiError::invalid(problem::bad_before("one of this session's messages, or a position"));
    let mut page = Page::last((limit / 2).min(200) as i64 + 1);
    let mut skip_through = None;
    match before.map(|before| before.parse().map_err(|_| before)) {
        Some(Ok(number)) => page.before = Some(position(number)),
        Some(Err(id)) => {
            let run = reader.get::<RunRow>(id.split('.').next().unwrap_or(id)).await?.ok_or_else(unknown)?;
            page.before = Some(run.position.next());
            skip_through = Some(id);
        }
        None => {}
    }
    let mut collected = Vec::new();
    while collected.len() <= limit {
        let turns = reader.turns(session, page).await?;
        let mut newest_first = turns.iter().flat_map(|turn| messages(turn).into_iter().rev());
        if let Some(id) = skip_through.take() {
            newest_first.find(|message| message.id == id).ok_or_else(unknown)?;
        }
        collected.extend(newest_first);
        let Some(oldest) = turns.last().filter(|_| turns.len() as i64 == page.limit) else { break };
        page.before = Some(oldest.run.position);
    }
    let next = collected.get(limit).and(collected.get(limit - 1)).map(|oldest| oldest.id.clone());
    collected.truncate(limit);
    collected.reverse();
    for (index, message) in collected.iter_mut().enumerate() {
        message.index = index;
    }
    Ok((collected, next))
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
    params(("key" = String, Path), AsOfQuery), responses((status = OK, body = ActiveRunReply)),
)]
async fn get_active_run(ctx: Context, as_of: AsOf, Path(key): Path<String>) -> Result<Json<ActiveRunReply>> {
    let reader = as_of.reader(&ctx).await?;
    let session = key_in_path(&reader, key).await?;
    let turn = match reader.open_runs(Some(&session)).await?.first() {
        Some(current) => reader.turn(&current.id).await?,
        None => None,
    };
    Ok(Json(ActiveRunReply { ok: true, run: turn.map(ActiveRun::from) }))
}
