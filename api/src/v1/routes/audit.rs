//! The audit trail in 1.20's shape.

use axum::Json;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use studio_domain::{Millis, Position, SessionKey};
use studio_runtime::Context;
use studio_runtime::log::Filter;
use utoipa::{IntoParams, ToSchema};

use crate::http::error::Result;
use crate::http::extract::query::Query;
use crate::http::paging::page_size;
use crate::http::route::routes;
use crate::routes::Routes;
use crate::routes::history::audit::AuditFilter;
use crate::v1::dto::chat_events::ChatEvent;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_audit_events => Read))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AuditOffsetQuery {
    /// 100 by default, and 500 at most.
    limit: Option<u64>,
    offset: Option<u32>,
}

#[derive(Serialize, ToSchema)]
struct AuditEvents {
    ok: bool,
    total: i64,
    sessions: Vec<String>,
    events: Vec<AuditEvent>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AuditEvent {
    seq: Position,
    /// `all` for an event outside any session.
    session_key: String,
    run_id: Option<String>,
    event_type: String,
    payload: Value,
    ts: Millis,
    actor: studio_domain::Actor,
    sentence: String,
}

/// Read the audit trail in 1.20's shape, newest first
///
/// Here `types` is `tool,user_message,approval` by default, and `q` does not search the sentences.
#[utoipa::path(
    get, path = "/api/audit", tag = "Audit",
    params(AuditFilter, AuditOffsetQuery),
    responses((status = OK, body = AuditEvents)),
)]
async fn list_audit_events(
    ctx: Context,
    Query(mut request): Query<AuditFilter>,
    Query(page): Query<AuditOffsetQuery>,
) -> Result<Json<AuditEvents>> {
    request.types.get_or_insert_with(|| "tool,user_message,approval".into());
    let reader = ctx.read().await?;
    let filter = Filter {
        newest_first: true,
        skip: page.offset.unwrap_or(0).into(),
        ..request.to_filter(&ctx, reader.position).await?
    };
    let entries = ctx.log().read(&filter, page_size(page.limit, 100).min(500)).await?;
    let describe = reader.describe(entries, request.lang.unwrap_or_default());
    let (described, total, sessions) = tokio::try_join!(describe, reader.count_events(&filter), reader.session_keys())?;
    let mut events = Vec::new();
    for described in described {
        let entry = &described.entry;
        let (event_type, payload) = match ChatEvent::from_entry_alone(entry) {
            Some(event) => (event.name.to_owned(), event.payload),
            None => (entry.event_type.clone(), entry.json()?),
        };
        events.push(AuditEvent {
            seq: entry.position,
            session_key: entry.subject.as_ref().map_or("all", SessionKey::as_str).to_owned(),
            run_id: entry.run_id().map(str::to_owned),
            ts: entry.recorded_at,
            actor: entry.metadata.actor.clone(),
            sentence: described.sentence,
            event_type,
            payload,
        });
    }
    Ok(Json(AuditEvents { ok: true, total, sessions, events }))
}
