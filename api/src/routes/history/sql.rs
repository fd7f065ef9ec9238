//! The SQL console, with its schema and saved queries.

use axum::Json;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use studio_domain::QueryId;
use studio_domain::history::saved_query::{self, SavedQueryEventType};
use studio_domain::jobs::job;
use studio_projections::history::saved_queries::SavedQueryRow;
use studio_projections::history::sql::{Field, FieldType, VIEWS};
use studio_runtime::Context;
use studio_runtime::history::saved_queries;
use studio_runtime::log::{Commit, Engine, QueryResult};
use studio_runtime::version::version_of;
use utoipa::ToSchema;

use crate::http::csv;
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(run_sql => Read))
        .routes(routes!(get_schema => Read))
        .routes(routes!(list_queries => Read, save_query => Chat))
        .routes(routes!(change_query => Chat, delete_query => Chat))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum SqlFormat {
    Json,
    Csv,
}

#[derive(Deserialize, ToSchema)]
struct SqlRequest {
    sql: String,
    format: Option<SqlFormat>,
    /// The time zone of the `day` columns, such as `Asia/Kathmandu`. UTC by default.
    timezone: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SqlAnswer {
    ok: bool,
    columns: Vec<String>,
    rows: Vec<Vec<Value>>,
    /// The result was cut at 10,000 rows or 32 MB.
    truncated: bool,
}

/// Run one read-only query over the analytics views
///
/// Anything else is a 400, as is a query that takes more than 5 seconds.
#[utoipa::path(
    post, path = "/api/analytics/sql", tag = "Analytics",
    request_body = SqlRequest,
    responses((status = OK, body = SqlAnswer)),
)]
async fn run_sql(ctx: Context, Command { body, .. }: Command<SqlRequest>) -> Result<Response> {
    let zone = body.timezone.as_deref().map(job::parse_timezone).transpose()?;
    let result = ctx.read().await?.sql(&body.sql, zone).await?;
    if matches!(body.format, Some(SqlFormat::Csv)) {
        return Ok(([(CONTENT_TYPE, "text/csv; charset=utf-8")], csv::table(&result)).into_response());
    }
    let QueryResult { columns, rows, truncated, .. } = result;
    Ok(Json(SqlAnswer { ok: true, columns, rows, truncated }).into_response())
}

#[derive(Serialize, ToSchema)]
struct SqlSchema {
    ok: bool,
    /// `SQLite` or `Postgres`, whose dialect queries are in.
    engine: &'static str,
    views: Vec<SqlView>,
}

#[derive(Serialize, ToSchema)]
struct SqlView {
    name: &'static str,
    description: &'static str,
    columns: Vec<SqlColumn>,
}

#[derive(Serialize, ToSchema)]
struct SqlColumn {
    name: &'static str,
    #[serde(rename = "type")]
    kind: FieldType,
    description: &'static str,
}

/// List the analytics views and their columns
#[utoipa::path(get, path = "/api/analytics/schema", tag = "Analytics", responses((status = OK, body = SqlSchema)))]
async fn get_schema(ctx: Context) -> Json<SqlSchema> {
    let column = |field: &Field| SqlColumn { name: field.0, kind: field.1, description: field.3 };
    let views = VIEWS.iter().map(|view| SqlView {
        name: view.name,
        description: view.about,
        columns: view.fields.iter().map(column).collect(),
    });
    let engine = if ctx.log().location().engine() == Engine::Postgres { "Postgres" } else { "SQLite" };
    Json(SqlSchema { ok: true, engine, views: views.collect() })
}

#[derive(Serialize, ToSchema)]
struct SavedQuery {
    id: QueryId,
    /// Send this back with a change, so that the change cannot overwrite a newer one.
    version: String,
    name: String,
    sql: String,
}

impl From<SavedQueryRow> for SavedQuery {
    fn from(SavedQueryRow { id, name, sql, .. }: SavedQueryRow) -> Self {
        Self { id, version: version_of(&(&name, &sql)), name, sql }
    }
}

#[derive(Serialize, ToSchema)]
struct QueryList {
    ok: bool,
    queries: Vec<SavedQuery>,
}

/// List the saved queries, the latest saved first
#[utoipa::path(
    get, path = "/api/analytics/queries", tag = "Analytics",
    params(AsOfQuery),
    responses((status = OK, body = QueryList)),
)]
async fn list_queries(ctx: Context, as_of: AsOf) -> Result<Json<QueryList>> {
    let rows = as_of.reader(&ctx).await?.saved_queries().await?;
    Ok(Json(QueryList { ok: true, queries: rows.into_iter().map(Into::into).collect() }))
}

#[derive(Deserialize, ToSchema)]
struct QueryFields {
    name: Option<String>,
    sql: Option<String>,
    /// The `version` that was last read. If it has changed since, the reply is 409.
    version: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct OneQuery {
    ok: bool,
    query: SavedQuery,
}

async fn saved_reply(ctx: &Context, id: &str, commit: &Commit) -> Result<Committed<OneQuery>> {
    let row: Option<SavedQueryRow> = ctx.row_at(id, commit.position).await?;
    Ok(Committed(
        commit.position,
        OneQuery { ok: true, query: row.ok_or_else(saved_query::SavedQuery::not_found)?.into() },
    ))
}

/// Save a query
#[utoipa::path(
    post, path = "/api/analytics/queries", tag = "Analytics",
    request_body = QueryFields,
    responses((status = CREATED, body = OneQuery)),
)]
async fn save_query(ctx: Context, command: Command<QueryFields>) -> Result<(StatusCode, Committed<OneQuery>)> {
    let QueryFields { name, sql, .. } = command.body;
    let commit =
        saved_queries::create(&ctx, &command.origin, name.unwrap_or_default(), sql.unwrap_or_default()).await?;
    let saved = commit.find(SavedQueryEventType::Saved).ok_or_else(saved_query::SavedQuery::not_found)?;
    Ok((StatusCode::CREATED, saved_reply(&ctx, &saved.stream_id, &commit).await?))
}

/// Rename or rewrite a saved query
#[utoipa::path(
    patch, path = "/api/analytics/queries/{id}", tag = "Analytics",
    params(("id" = String, Path)), request_body = QueryFields, responses((status = OK, body = OneQuery)),
)]
async fn change_query(
    ctx: Context,
    Path(id): Path<QueryId>,
    command: Command<QueryFields>,
) -> Result<Committed<OneQuery>> {
    let QueryFields { name, sql, version } = command.body;
    let commit = saved_queries::change(&ctx, &command.origin, &id, name, sql, version.as_deref()).await?;
    saved_reply(&ctx, id.as_str(), &commit).await
}

/// Delete a saved query
#[utoipa::path(
    delete, path = "/api/analytics/queries/{id}", tag = "Analytics",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn delete_query(ctx: Context, Path(id): Path<QueryId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(saved_queries::delete(&ctx, &command.origin, &id).await?.position, OK))
}
