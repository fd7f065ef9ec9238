//! The audit trail: as sentences, as an export, and in 1.20's shape.

use async_stream::try_stream;
use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use studio_domain::{Millis, Position, SessionKey};
use studio_projections::audit::Language;
use studio_store::Filter;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Routes, page_size};
use crate::app::App;
use crate::command::Query;
use crate::error::{ApiError, Result};
use crate::moment::{At, Moment};
use crate::sse::position;
use crate::wire::audit::{AuditEntry, CSV_HEADER};
use crate::wire::chat_events::ChatEvent;
use crate::wire::{csv, event_types};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_audit_entries)).routes(routes!(export_audit)).routes(routes!(list_audit_events))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct AuditFilter {
    #[serde(alias = "session")]
    session_key: Option<SessionKey>,
    /// Separated by commas: types of the log such as `task.moved`, families such as `task.*`, 1.20's
    /// names such as `tool`, `tool.failed` for the results that are errors, or `*`. The default is all but the pieces of messages and `copies.*`.
    #[serde(alias = "type")]
    types: Option<String>,
    /// One aggregate, as `type/id`.
    stream: Option<String>,
    /// Epoch milliseconds, inclusive.
    #[serde(alias = "from")]
    since: Option<i64>,
    #[serde(alias = "to")]
    until: Option<i64>,
    /// Literal text in an event's payload or type, or in its sentence.
    q: Option<String>,
    lang: Option<Language>,
}

impl AuditFilter {
    async fn resolve(&self, app: &App, head: Position) -> Result<Filter> {
        let store = &app.studio.store;
        let stream = self
            .stream
            .as_deref()
            .map(|stream| stream.split_once('/').ok_or(ApiError::invalid("stream must be type/id")));
        let (stream_type, stream_id) = stream.transpose()?.map(|(kind, id)| (kind.to_owned(), id.to_owned())).unzip();
        let mut filter = Filter {
            until: Some(head),
            subject: self.session_key.clone(),
            contains: self.q.clone(),
            stream_type,
            stream_id,
            ..event_types::select(self.types.as_deref().unwrap_or_default())?
        };
        if let Some(since) = self.since {
            filter.after = store.position_at(Millis(since.saturating_sub(1))).await?;
        }
        if let Some(until) = self.until {
            filter.until = Some(store.position_at(Millis(until)).await?.min(head));
        }
        Ok(filter)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Range {
    /// Only entries before this position.
    before: Option<u64>,
    /// Only entries after this position, and then oldest first.
    after: Option<u64>,
    /// 100 by default, and 1000 at most.
    limit: Option<u64>,
}

#[derive(Serialize, ToSchema)]
struct AuditPage {
    ok: bool,
    entries: Vec<AuditEntry>,
    /// If there is more: the next page's `before`, or with `after` its `after`. With `q`, a page can be short and still have one.
    next: Option<Position>,
}

/// Read the audit trail as sentences, newest first
#[utoipa::path(get, path = "/api/audit/entries", tag = "Audit", params(AuditFilter, Range, At), responses((status = OK, body = AuditPage)))]
async fn list_audit_entries(
    State(app): State<App>,
    moment: Moment,
    Query(asked): Query<AuditFilter>,
    Query(range): Query<Range>,
) -> Result<Json<AuditPage>> {
    let (reader, size) = (moment.reader(&app).await?, page_size(range.limit, 100));
    let last = range.before.map_or(reader.position, |before| position(before).previous().min(reader.position));
    let mut filter = asked.resolve(&app, last).await?;
    filter.after = filter.after.max(range.after.map(position).unwrap_or_default());
    filter.newest_first = range.after.is_none();
    let (told, next) = reader.audit_page(&filter, size, asked.lang.unwrap_or_default()).await?;
    Ok(Json(AuditPage { ok: true, entries: told.into_iter().map(AuditEntry::from).collect(), next }))
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    #[default]
    Jsonl,
    Csv,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Export {
    #[param(inline)]
    format: Option<Format>,
}

/// Download the audit trail, oldest first
#[utoipa::path(
    get, path = "/api/audit/export", tag = "Audit", params(AuditFilter, Export),
    responses((status = OK, content_type = "text/csv", body = String)),
)]
async fn export_audit(
    State(app): State<App>,
    Query(asked): Query<AuditFilter>,
    Query(export): Query<Export>,
) -> Result<impl IntoResponse> {
    let filter = asked.resolve(&app, app.studio.store.head().await?).await?;
    let mut pages = app.studio.store.pages(Filter { contains: None, ..filter.clone() });
    let is_csv = export.format == Some(Format::Csv);
    let lines = try_stream! {
        if is_csv {
            yield csv::header(CSV_HEADER);
        }
        while let Some(entries) = pages.next().await? {
            let told = app.studio.projections.read().await?.tell_matching(entries, &filter, asked.lang.unwrap_or_default()).await?;
            yield told.into_iter().map(AuditEntry::from).map(|entry| if is_csv { entry.csv() } else { entry.json_line() }).collect::<String>();
        }
    };
    let (kind, extension) = if is_csv { ("text/csv; charset=utf-8", "csv") } else { ("application/x-ndjson", "jsonl") };
    let headers =
        [(CONTENT_TYPE, kind.to_owned()), (CONTENT_DISPOSITION, format!("attachment; filename=\"audit.{extension}\""))];
    Ok((headers, Body::from_stream(lines.map_err(|error: ApiError| error))))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Offset {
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
/// Here `types` is `tool,user_message,approval` by default, and `q` is not sought in sentences.
#[utoipa::path(get, path = "/api/audit", tag = "Audit", params(AuditFilter, Offset), responses((status = OK, body = AuditEvents)))]
async fn list_audit_events(
    State(app): State<App>,
    Query(mut asked): Query<AuditFilter>,
    Query(page): Query<Offset>,
) -> Result<Json<AuditEvents>> {
    asked.types.get_or_insert_with(|| "tool,user_message,approval".into());
    let reader = app.studio.projections.read().await?;
    let filter = Filter {
        newest_first: true,
        skip: page.offset.unwrap_or(0).into(),
        ..asked.resolve(&app, reader.position).await?
    };
    let tell = async {
        let entries = app.studio.store.read(&filter, page_size(page.limit, 100).min(500)).await?;
        reader.tell(entries, asked.lang.unwrap_or_default()).await
    };
    let (told, total, sessions) = tokio::try_join!(tell, reader.count(&filter), reader.session_keys())?;
    let mut events = Vec::new();
    for told in told {
        let entry = &told.entry;
        let (event_type, payload) = match ChatEvent::alone(entry) {
            Some(event) => (event.name.to_owned(), event.payload),
            None => (entry.event_type.clone(), entry.json()?),
        };
        events.push(AuditEvent {
            seq: entry.position,
            session_key: entry.subject.as_ref().map_or("all", SessionKey::as_str).to_owned(),
            run_id: entry.run_id().map(str::to_owned),
            ts: entry.recorded_at,
            actor: entry.metadata.actor.clone(),
            sentence: told.sentence,
            event_type,
            payload,
        });
    }
    Ok(Json(AuditEvents { ok: true, total, sessions, events }))
}
