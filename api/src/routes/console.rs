//! The SQL console, with its schema and saved queries.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use studio_domain::QueryId;
use studio_domain::query::{self, QueryCommand};
use studio_projections::console::{Field, Kind, VIEWS};
use studio_projections::queries::QueryRow;
use studio_runtime::version_of;
use studio_store::adhoc::Answer;
use studio_store::sql::Engine;
use studio_store::{Commit, new_id};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path};
use crate::error::Result;
use crate::moment::{At, Moment};
use crate::wire::csv;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(run_sql))
        .routes(routes!(get_schema))
        .routes(routes!(list_queries, save_query))
        .routes(routes!(change_query, delete_query))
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
    /// Whose days the `day` columns have, such as `Asia/Kathmandu`. UTC by default.
    timezone: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SqlAnswer {
    ok: bool,
    columns: Vec<String>,
    rows: Vec<Vec<Value>>,
    /// There are more than these 10,000 rows or 32 MB.
    truncated: bool,
}

/// Run one read-only query over the analytics views
///
/// Anything else is a 400, as is a query that takes more than 5 seconds.
#[utoipa::path(post, path = "/api/analytics/sql", tag = "Analytics", request_body = SqlRequest, responses((status = OK, body = SqlAnswer)))]
async fn run_sql(State(app): State<App>, Command { body, .. }: Command<SqlRequest>) -> Result<Response> {
    let zone = body.timezone.as_deref().map(studio_domain::job::zone).transpose()?;
    let answer = app.studio.projections.read().await?.sql(&body.sql, zone).await?;
    if matches!(body.format, Some(SqlFormat::Csv)) {
        return Ok(([(CONTENT_TYPE, "text/csv; charset=utf-8")], csv::table(&answer)).into_response());
    }
    let Answer { columns, rows, truncated, .. } = answer;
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
    kind: Kind,
    description: &'static str,
}

/// List the analytics views and their columns
#[utoipa::path(get, path = "/api/analytics/schema", tag = "Analytics", responses((status = OK, body = SqlSchema)))]
async fn get_schema(State(app): State<App>) -> Json<SqlSchema> {
    let column = |field: &Field| SqlColumn { name: field.0, kind: field.1, description: field.3 };
    let views = VIEWS.iter().map(|view| SqlView {
        name: view.name,
        description: view.about,
        columns: view.fields.iter().map(column).collect(),
    });
    let engine = if app.studio.store.location.engine() == Engine::Postgres { "Postgres" } else { "SQLite" };
    Json(SqlSchema { ok: true, engine, views: views.collect() })
}

#[derive(Serialize, ToSchema)]
struct SavedQuery {
    id: QueryId,
    /// To send with a change.
    version: String,
    name: String,
    sql: String,
}

impl From<QueryRow> for SavedQuery {
    fn from(QueryRow { id, name, sql, .. }: QueryRow) -> Self {
        Self { id, version: version_of(&(&name, &sql)), name, sql }
    }
}

#[derive(Serialize, ToSchema)]
struct QueryList {
    ok: bool,
    queries: Vec<SavedQuery>,
}

/// List the saved queries, the latest saved first
#[utoipa::path(get, path = "/api/analytics/queries", tag = "Analytics", params(At), responses((status = OK, body = QueryList)))]
async fn list_queries(State(app): State<App>, moment: Moment) -> Result<Json<QueryList>> {
    let rows = moment.reader(&app).await?.queries().await?;
    Ok(Json(QueryList { ok: true, queries: rows.into_iter().map(Into::into).collect() }))
}

#[derive(Deserialize, ToSchema)]
struct QueryFields {
    name: Option<String>,
    sql: Option<String>,
    /// As it was read. If there has been a change since, the reply is 409.
    version: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct OneQuery {
    ok: bool,
    query: SavedQuery,
}

async fn reply(app: &App, id: &str, commit: &Commit) -> Result<Done<OneQuery>> {
    let row: Option<QueryRow> = app.studio.projections.row_at(id, commit.position).await?;
    Ok(Done(commit.position, OneQuery { ok: true, query: row.ok_or_else(query::Query::not_found)?.into() }))
}

/// Save a query
#[utoipa::path(post, path = "/api/analytics/queries", tag = "Analytics", request_body = QueryFields, responses((status = CREATED, body = OneQuery)))]
async fn save_query(State(app): State<App>, command: Command<QueryFields>) -> Result<(StatusCode, Done<OneQuery>)> {
    let create =
        QueryCommand::Create { name: command.body.name.unwrap_or_default(), sql: command.body.sql.unwrap_or_default() };
    let commit = app.studio.change_query(&command.origin, &QueryId::new(new_id()), create, None).await?;
    let saved = commit.find("query.saved").ok_or_else(query::Query::not_found)?;
    Ok((StatusCode::CREATED, reply(&app, &saved.stream_id, &commit).await?))
}

/// Rename or rewrite a saved query
#[utoipa::path(
    patch, path = "/api/analytics/queries/{id}", tag = "Analytics",
    params(("id" = String, Path)), request_body = QueryFields, responses((status = OK, body = OneQuery)),
)]
async fn change_query(
    State(app): State<App>,
    Path(id): Path<QueryId>,
    command: Command<QueryFields>,
) -> Result<Done<OneQuery>> {
    let QueryFields { name, sql, version } = command.body;
    let commit =
        app.studio.change_query(&command.origin, &id, QueryCommand::Change { name, sql }, version.as_deref()).await?;
    reply(&app, id.as_str(), &commit).await
}

/// Delete a saved query
#[utoipa::path(
    delete, path = "/api/analytics/queries/{id}", tag = "Analytics",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn delete_query(State(app): State<App>, Path(id): Path<QueryId>, command: Command) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.change_query(&command.origin, &id, QueryCommand::Delete, None).await?.position, OK))
}
