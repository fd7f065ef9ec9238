//! Finding messages and sessions.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::{Millis, Position, RunId, SessionKey};
use studio_projections::archive::{SessionKind, SessionOrder};
use studio_projections::messages::message_id;
use studio_projections::search::Found;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::sessions::Paging;
use super::{Routes, page_size, paged};
use crate::app::App;
use crate::command::Query;
use crate::error::{ApiError, Result};
use crate::wire::session::{Session, title};

const MAX_WORDS: usize = 1000;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(search)).routes(routes!(browse_sessions))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct Sought {
    /// Up to 1,000 characters, taken literally.
    q: Option<String>,
    /// Only what this session shows, which for a fork includes the turns that it inherited.
    session_key: Option<SessionKey>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SearchResults {
    ok: bool,
    results: Vec<SearchResult>,
    next_before: Option<Position>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SearchResult {
    session_key: SessionKey,
    session_title: String,
    message_id: String,
    run_id: RunId,
    /// Of the run's request.
    turn_position: Position,
    /// `user`, `assistant`, or `tool` for a call or its result.
    role: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<String>,
    snippet: String,
    position: Position,
    created_at: Millis,
}

/// Search all prompts, replies and tool calls, newest first
#[utoipa::path(get, path = "/api/search", tag = "Chat", params(Sought, Paging), responses((status = OK, body = SearchResults)))]
async fn search(
    State(app): State<App>,
    Query(sought): Query<Sought>,
    Query(paging): Query<Paging>,
) -> Result<Json<SearchResults>> {
    let words = sought.q.unwrap_or_default();
    if words.chars().count() > MAX_WORDS {
        return Err(ApiError::invalid(format!("q is longer than {MAX_WORDS} characters")));
    }
    if words.trim().is_empty() {
        return Ok(Json(SearchResults { ok: true, results: Vec::new(), next_before: None }));
    }
    let reader = app.studio.projections.read().await?;
    let query = |page| reader.search(&words, sought.session_key.as_ref(), page);
    let (found, next_before) = paged(paging.before, page_size(paging.limit, 50), query, |found| found.position).await?;
    let results = found.into_iter().map(|Found { position, run, number, created_at, turn, session, tool, snippet }| {
        SearchResult {
            session_title: title(&session),
            session_key: session.key,
            message_id: message_id(run.as_str(), number),
            run_id: run,
            turn_position: turn,
            role: match number {
                0 => "user",
                _ if tool.is_some() => "tool",
                _ => "assistant",
            },
            tool,
            snippet,
            position,
            created_at,
        }
    });
    Ok(Json(SearchResults { ok: true, results: results.collect(), next_before }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Browsing {
    /// Part of a title, a model, a backend or a source.
    q: Option<String>,
    #[param(inline)]
    kind: Option<SessionKind>,
    #[param(inline)]
    sort: Option<SessionOrder>,
    offset: Option<usize>,
    /// 100 by default, and 1000 at most.
    limit: Option<u64>,
}

/// The figures are of all that match.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SessionHistory {
    ok: bool,
    sessions: Vec<Session>,
    total: usize,
    /// Prompts and replies.
    messages: u64,
    tokens: u64,
    #[schema(required)]
    cost_usd: Option<f64>,
    /// Turns whose cost is not known, and that the cost here leaves out.
    uncosted_runs: u64,
}

/// Browse all sessions, archived ones too, with totals
#[utoipa::path(get, path = "/api/session-history", tag = "Sessions", params(Browsing), responses((status = OK, body = SessionHistory)))]
async fn browse_sessions(State(app): State<App>, Query(asked): Query<Browsing>) -> Result<Json<SessionHistory>> {
    let reader = app.studio.projections.read().await?;
    let rows = reader.archive(&asked.q.unwrap_or_default(), asked.kind, asked.sort.unwrap_or_default()).await?;
    Ok(Json(SessionHistory {
        ok: true,
        total: rows.len(),
        messages: rows.iter().map(|row| row.chat_message_count).sum(),
        tokens: rows.iter().map(|row| row.usage.total()).fold(0, u64::saturating_add),
        cost_usd: rows.iter().filter_map(|row| row.cost_usd).reduce(|sum, cost| sum + cost),
        uncosted_runs: rows.iter().map(|row| row.uncosted_runs).sum(),
        sessions: rows
            .into_iter()
            .skip(asked.offset.unwrap_or(0))
            .take(page_size(asked.limit, 100))
            .map(Session::from)
            .collect(),
    }))
}
