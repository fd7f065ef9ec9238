//! Runs a query that a person wrote, read-only and within limits. Each query opens its own connection, so it neither
//! takes one from a pool nor leaves state behind in one.

use std::path::Path;
use std::time::{Duration, Instant};

use futures::TryStreamExt;
use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{ErrorCode, OpenFlags};
use serde_json::{Value, json};
use sqlx::postgres::PgConnectOptions;
use sqlx::{Column, ConnectOptions, Connection, Executor, PgConnection, Row, Statement};
use studio_domain::{CommandError, Problem, problem};
use tokio::sync::Semaphore;

use crate::open::{file_error, read_models_file};
use crate::{Error, Location, Result};

const TIME_LIMIT: Duration = Duration::from_secs(5);
const MAX_ROWS: usize = 10_000;
const MAX_BYTES: usize = 32 << 20;
/// Only two queries run at once, which leaves cores free for chat.
static QUERY_SLOTS: Semaphore = Semaphore::const_new(2);

#[derive(Debug, Default)]
pub struct QueryResult {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    /// There are more rows than these.
    pub truncated: bool,
    bytes: usize,
}

fn cell_size(cell: &Value) -> usize {
    match cell {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(|item| size_of::<Value>() + cell_size(item)).sum(),
        Value::Object(fields) => {
            fields.iter().map(|(name, field)| name.len() + size_of::<Value>() + cell_size(field)).sum()
        }
        _ => size_of::<Value>(),
    }
}

impl QueryResult {
    /// Adds the row, or returns false if it would pass a limit.
    fn try_push(&mut self, row: Vec<Value>) -> bool {
        self.bytes += row.iter().map(cell_size).sum::<usize>();
        self.truncated = self.rows.len() == MAX_ROWS || self.bytes > MAX_BYTES;
        if !self.truncated {
            self.rows.push(row);
        }
        !self.truncated
    }
}

impl Location {
    /// Runs `query`. On Postgres its plan may read only `tables`. SQLite needs no such check, because the read models'
    /// file has no table with secrets.
    pub async fn run_readonly(&self, query: &str, tables: &[&str]) -> Result<QueryResult> {
        let permit = tokio::time::timeout(2 * TIME_LIMIT, QUERY_SLOTS.acquire()).await;
        let busy = || CommandError::Conflict(problem::query_busy());
        let permit = permit.map_err(|_| busy())?.map_err(|_| Error::Closed)?;
        match self {
            Self::Postgres(options) => query_postgres(options, query, tables).await,
            Self::Sqlite(log) => {
                let path = read_models_file(log);
                let query = query.to_owned();
                path.metadata().map_err(file_error(&path))?;
                // The thread holds the permit, because it keeps running even if the caller is dropped.
                let running = tokio::task::spawn_blocking(move || {
                    let _permit = permit;
                    query_sqlite(&path, &query)
                });
                running.await.map_err(|_| Error::Closed)?.map_err(|error| match error {
                    _ if error.sqlite_error_code() == Some(ErrorCode::OperationInterrupted) => too_slow(),
                    _ if error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt) => error.into(),
                    rusqlite::Error::SqlInputError { msg, .. } => CommandError::Invalid(Problem::from_text(msg)).into(),
                    _ => CommandError::Invalid(Problem::from_text(error.to_string())).into(),
                })
            }
        }
    }
}

fn too_slow() -> Error {
    CommandError::Invalid(problem::query_too_slow(TIME_LIMIT.as_secs())).into()
}

/// Uses rusqlite directly, because sqlx cannot limit the size of a value.
fn query_sqlite(path: &Path, query: &str) -> rusqlite::Result<QueryResult> {
    let connection = rusqlite::Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_BYTES as i32);
    connection.set_limit(Limit::SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 1000);
    // Otherwise a misspelt "column" in double quotes would silently be read as a string.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    let deadline = Instant::now() + TIME_LIMIT;
    connection.progress_handler(1000, Some(move || Instant::now() > deadline));

    let mut statement = connection.prepare(query)?;
    let mut result = QueryResult {
        columns: statement.column_names().into_iter().map(Into::into).collect(),
        ..QueryResult::default()
    };
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let cells = (0..result.columns.len()).map(|column| row.get_ref(column).map(sqlite_cell));
        if !result.try_push(cells.collect::<Result<_, _>>()?) {
            break;
        }
    }
    Ok(result)
}

fn sqlite_cell(value: ValueRef) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => json!(number),
        ValueRef::Real(number) => json!(number),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => json!(String::from_utf8_lossy(bytes)),
    }
}

async fn query_postgres(options: &PgConnectOptions, query: &str, tables: &[&str]) -> Result<QueryResult> {
    let mut connection = options.clone().disable_statement_logging().connect().await?;
    let settings = format!(
        "BEGIN READ ONLY; SET LOCAL statement_timeout = {}; SET LOCAL timezone = 'UTC'; \
         SET LOCAL standard_conforming_strings = on; SET LOCAL jit = off",
        TIME_LIMIT.as_millis()
    );
    connection.execute(settings.as_str()).await?;
    let result = tokio::time::timeout(TIME_LIMIT, read_postgres_rows(&mut connection, query, tables)).await;
    // A normal close would first read all the remaining rows.
    connection.close_hard().await.unwrap_or_default();
    result.map_err(|_| too_slow())?.map_err(|error| match &error {
        Error::Database(cause) if let Some(rejection) = cause.as_database_error() => {
            match rejection.code().as_deref() {
                Some("57014") => too_slow(),
                _ => CommandError::Invalid(Problem::from_text(rejection.message())).into(),
            }
        }
        _ => error,
    })
}

async fn read_postgres_rows(connection: &mut PgConnection, query: &str, tables: &[&str]) -> Result<QueryResult> {
    let columns: Vec<String> =
        connection.prepare(query).await?.columns().iter().map(|column| column.name().into()).collect();
    if columns.is_empty() {
        return Err(CommandError::Invalid(problem::query_has_no_column()).into());
    }
    // Our parser and Postgres's could read a query differently. The plan shows what Postgres made of it.
    let plan = sqlx::query(&format!("EXPLAIN (FORMAT JSON) {query}")).fetch_one(&mut *connection).await?;
    let mut scanned = plan
        .try_get_unchecked::<&str, _>(0)?
        .lines()
        .filter_map(|line| line.trim().strip_prefix("\"Relation Name\": "));
    if let Some(table) = scanned.find(|table| !tables.contains(&table.trim_matches(['"', ',']))) {
        return Err(CommandError::Invalid(problem::not_a_view(table.trim_matches(['"', ',']))).into());
    }

    let names: Vec<_> = (0..columns.len()).map(|number| format!("c{number}")).collect();
    let cells: Vec<_> = names.iter().map(|name| format!("left(CAST(to_json({name}) AS TEXT), {MAX_BYTES})")).collect();
    let as_json =
        format!("SELECT {} FROM ({query}) AS answer({}) LIMIT {}", cells.join(", "), names.join(", "), MAX_ROWS + 1);
    let cell = |json: Option<&str>| match serde_json::from_str(json.unwrap_or("null")) {
        Ok(value) => Ok(value),
        Err(_) => Err(CommandError::Invalid(problem::query_value_too_large()).into()),
    };
    let mut result = QueryResult { columns, ..QueryResult::default() };
    let mut rows = sqlx::query(&as_json).fetch(connection);
    while let Some(row) = rows.try_next().await? {
        if !result.try_push((0..names.len()).map(|column| cell(row.try_get(column)?)).collect::<Result<_>>()?) {
            break;
        }
    }
    Ok(result)
}
