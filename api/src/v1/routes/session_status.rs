//! A session's usage, in 1.20's shape.

use axum::Json;
use serde::Serialize;
use studio_domain::{Millis, SessionKey};
use studio_projections::Page;
use studio_projections::chat::sessions::SessionRow;
use studio_runtime::Context;
use studio_runtime::backends::connection::monitor;
use studio_runtime::chat::sessions;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::query::Query;
use crate::http::route::routes;
use crate::routes::Routes;
use crate::routes::chat::dto::session::{AgentState, SessionRef, title};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_session_usage => Read))
}

#[derive(Serialize, ToSchema)]
struct UsageReply {
    ok: bool,
    payload: UsageSummary,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct UsageSummary {
    status: AgentState,
    session_key: String,
    session_label: String,
    model: String,
    model_provider: String,
    input_tokens: u64,
    output_tokens: u64,
    total_tokens: u64,
    /// The named session, or the latest 50 if none is named.
    sessions: Vec<UsageOfSession>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct UsageOfSession {
    key: SessionKey,
    agent_id: &'static str,
    label: String,
    model: String,
    model_provider: String,
    updated_at: Millis,
    usage: InputAndOutput,
}

#[derive(Serialize, ToSchema)]
struct InputAndOutput {
    input: u64,
    output: u64,
}

/// Get a session's model and token counts
#[utoipa::path(
    get, path = "/api/session-status", tag = "Sessions",
    params(SessionRef), responses((status = OK, body = UsageReply)),
)]
async fn get_session_usage(ctx: Context, Query(named): Query<SessionRef>) -> Result<Json<UsageReply>> {
    let reader = ctx.read().await?;
    let connection = monitor::default_connection(&ctx).await;
    let rows = match named.key() {
        Some(keys) => {
            let keys: Vec<_> = keys.as_str().split(',').map(|key| SessionKey::new(key.trim())).take(50).collect();
            futures::future::try_join_all(keys.iter().map(|key| sessions::find(&reader, key))).await?
        }
        None => reader.sessions(Page::last(50)).await?,
    };
    let provider = connection.provider(None).unwrap_or_default();
    let model = |row: &SessionRow| row.model.clone().or_else(|| connection.default_model.clone()).unwrap_or_default();
    let sessions = rows.iter().map(|row| UsageOfSession {
        key: row.key.clone(),
        agent_id: "hermes",
        label: title(row),
        model: model(row),
        model_provider: provider.clone(),
        updated_at: row.updated_at,
        usage: InputAndOutput { input: row.usage.prompt_tokens(), output: row.usage.output_tokens },
    });
    let first = rows.first();
    let usage = rows.first().map(|row| row.usage).unwrap_or_default();
    let payload = UsageSummary {
        status: first.map_or(AgentState::Idle, AgentState::from),
        session_key: first.map_or("new", |row| row.key.as_str()).to_owned(),
        session_label: first.map(title).unwrap_or_default(),
        model: first.map(model).unwrap_or_default(),
        sessions: sessions.collect(),
        model_provider: provider,
        input_tokens: usage.prompt_tokens(),
        output_tokens: usage.output_tokens,
        total_tokens: usage.total(),
    };
    Ok(Json(UsageReply { ok: true, payload }))
}
