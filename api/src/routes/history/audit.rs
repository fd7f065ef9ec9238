//! The audit trail, as sentences and as an export.

use async_stream::try_stream;
use axum::Json;
use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use studio_domain::{Language, Millis, Position, SessionKey, problem};
use studio_runtime::Context;
use studio_runtime::history::audit::{self, AuditQuery};
use studio_runtime::log::Filter;
use utoipa::{IntoParams, ToSchema};

use super::dto::audit::{AuditEntry, CSV_HEADER};
use crate::http::csv;
use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::query::Query;
use crate::http::paging::page_size;
use crate::http::route::routes;
use crate::http::sse::position;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_audit_entries => Read)).routes(routes!(export_audit => Read))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub(crate) struct AuditFilter {
    #[serde(alias = "session")]
    session_key: Option<SessionKey>,
    /// Separated by commas: event types such as `task.moved`, families such as `task.*`, 1.20's names such as `tool`,
    /// `tool.failed` for the results that are errors, or `*`. The default is everything except the pieces of messages
    /// and `copies.*`.
    #[serde(alias = "type")]
    pub types: Option<String>,
    /// One aggregate, as `type/id`.
    stream: Option<String>,
    /// Epoch milliseconds, inclusive.
    #[serde(alias = "from")]
    since: Option<i64>,
    #[serde(alias = "to")]
    until: Option<i64>,
    /// Literal text in an event's payload or type, or in its sentence.
    q: Option<String>,
    pub lang: Option<Language>,
}

impl AuditFilter {
    pub async fn to_filter(&self, ctx: &Context, last: Position) -> Result<Filter> {
        let stream = match self.stream.as_deref().map(|stream| stream.split_once('/')) {
            Some(Some((stream_type, id))) => Some((stream_type.to_owned(), id.to_owned())),
            Some(None) => return Err(ApiError::invalid(problem::bad_stream())),
            None => None,
        };
        let query = AuditQuery {
            session: self.session_key.clone(),
            types: self.types.clone().unwrap_or_default(),
            stream,
            since: self.since.map(Millis),
            until: self.until.map(Millis),
            text: self.q.clone(),
        };
        Ok(audit::filter(ctx, query, last).await?)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AuditRangeQuery {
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
    /// If there are more entries, the value to pass as `before` for the next page, or as `after` if this request had
    /// `after`. With `q`, even a short page can have a next one.
    next: Option<Position>,
}

/// Read the audit trail as sentences, newest first
#[utoipa::path(
    get, path = "/api/audit/entries", tag = "Audit",
    params(AuditFilter, AuditRangeQuery, AsOfQuery),
    responses((status = OK, body = AuditPage)),
)]
async fn list_audit_entries(
    ctx: Context,
    as_of: AsOf,
    Query(request): Query<AuditFilter>,
    Query(range): Query<AuditRangeQuery>,
) -> Result<Json<AuditPage>> {
    let reader = as_of.reader(&ctx).await?;
    let size = page_size(range.limit, 100);
    let last = range.before.map_or(reader.position, |before| position(before).previous().min(reader.position));
    let mut filter = request.to_filter(&ctx, last).await?;
    filter.after = filter.after.max(range.after.map(position).unwrap_or_default());
    filter.newest_first = range.after.is_none();
    let (described, next) = reader.audit_page(&filter, size, request.lang.unwrap_or_default()).await?;
    Ok(Json(AuditPage { ok: true, entries: described.into_iter().map(AuditEntry::from).collect(), next }))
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
struct AuditExportQuery {
    #[param(inline)]
    format: Option<Format>,
}

/// Download the audit trail, oldest first
#[utoipa::path(
    get, path = "/api/audit/export", tag = "Audit", params(AuditFilter, AuditExportQuery),
    responses((status = OK, content_type = "text/csv", body = String)),
)]
async fn export_audit(
    ctx: Context,
    Query(request): Query<AuditFilter>,
    Query(export): Query<AuditExportQuery>,
) -> Result<impl IntoResponse> {
    let filter = request.to_filter(&ctx, ctx.log().head().await?).await?;
    let mut pages = ctx.log().pages(Filter { contains: None, ..filter.clone() }).await?;
    let is_csv = export.format == Some(Format::Csv);
    let language = request.lang.unwrap_or_default();
    let line = move |entry: AuditEntry| if is_csv { entry.csv() } else { entry.json_line() };
    let lines = try_stream! {
        if is_csv {
            yield csv::header(CSV_HEADER);
        }
        while let Some(entries) = pages.next().await? {
            let described = ctx.read().await?.describe_matching(entries, &filter, language).await?;
            yield described.into_iter().map(AuditEntry::from).map(line).collect::<String>();
        }
    };
    let (content_type, extension) =
        if is_csv { ("text/csv; charset=utf-8", "csv") } else { ("application/x-ndjson", "jsonl") };
    let headers = [
        (CONTENT_TYPE, content_type.to_owned()),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"audit.{extension}\"")),
    ];
    Ok((headers, Body::from_stream(lines.map_err(|error: ApiError| error))))
}
