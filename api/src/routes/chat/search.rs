//! Finding messages and sessions.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::{Millis, Position, ProjectId, RunId, SessionKey};
use studio_projections::chat::messages::message_id;
use studio_projections::chat::search::SearchHit;
use studio_projections::chat::session_browser::{SessionKind, SessionOrder};
use studio_runtime::chat::search::SessionSearch;
use studio_runtime::{Context, chat};
use utoipa::{IntoParams, ToSchema};

use super::dto::session::{Session, title};
use crate::http::error::Result;
use crate::http::extract::query::Query;
use crate::http::paging::{Paging, page_size, paged};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(search => Read)).routes(routes!(browse_sessions => Read))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct SearchQuery {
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
    /// The position of the run's request in the log.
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
#[utoipa::path(
    get, path = "/api/search", tag = "Chat",
    params(SearchQuery, Paging),
    responses((status = OK, body = SearchResults)),
)]
async fn search(
    ctx: Context,
    Query(request): Query<SearchQuery>,
    Query(paging): Query<Paging>,
) -> Result<Json<SearchResults>> {
    let text = request.q.unwrap_or_default();
    let query = |page| chat::search::messages(&ctx, &text, request.session_key.as_ref(), page);
    let (hits, next_before) = paged(paging.before, page_size(paging.limit, 50), query, |hit| hit.position).await?;
    let results =
        hits.into_iter().map(|SearchHit { position, run, number, created_at, turn, session, tool, snippet }| {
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
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct SessionBrowserQuery {
    /// Part of a title, a model, a backend, a source or a tag.
    q: Option<String>,
    #[param(inline)]
    kind: Option<SessionKind>,
    #[param(inline)]
    sort: Option<SessionOrder>,
    tag: Option<String>,
    project_id: Option<ProjectId>,
    offset: Option<usize>,
    /// 100 by default, and 1000 at most.
    limit: Option<u64>,
}

/// The totals cover all the sessions that match, not only this page.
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
    /// How many turns have an unknown cost. The cost here leaves them out.
    uncosted_runs: u64,
}

/// Browse all sessions, archived ones too, with totals
#[utoipa::path(
    get, path = "/api/session-history", tag = "Sessions",
    params(SessionBrowserQuery),
    responses((status = OK, body = SessionHistory)),
)]
async fn browse_sessions(ctx: Context, Query(request): Query<SessionBrowserQuery>) -> Result<Json<SessionHistory>> {
    let search = SessionSearch {
        text: request.q.unwrap_or_default(),
        kind: request.kind,
        tag: request.tag,
        project: request.project_id,

        order: request.sort.unwrap_or_default(),
        offset: request.offset.unwrap_or(0),
        limit: page_size(request.limit, 100),
    };
    let matches = chat::search::sessions(&ctx, search).await?;
    Ok(Json(SessionHistory {
        ok: true,
        sessions: Session::of_all(&ctx, &ctx.read().await?, matches.page).await?,
        total: matches.total,
        messages: matches.messages,
        tokens: matches.tokens,
        cost_usd: matches.cost_usd,
        uncosted_runs: matches.uncosted_runs,
    }))
}
