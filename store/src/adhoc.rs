//! Runs a query that a person wrote: read-only, within limits, and on a connection of its own, so that
//! it neither takes one from a pool nor leaves anything behind in it.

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
use studio_domain::Refusal;
use tokio::sync::Semaphore;

use crate::open::{file_error, views_file};
use crate::{Error, Location, Result};

const TIME_LIMIT: Duration = Duration::from_secs(5);
const MAX_ROWS: usize = 10_000;
const MAX_BYTES: usize = 32 << 20;
/// The rest wait, which leaves cores for chat.
static RUNNING: Semaphore = Semaphore::const_new(2);

#[derive(Debug, Default)]
pub struct Answer {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    /// There are more rows than these.
    pub truncated: bool,
    bytes: usize,
}

fn size(cell: &Value) -> usize {
    match cell {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(|item| size_of::<Value>() + size(item)).sum(),
        Value::Object(fields) => fields.iter().map(|(name, field)| name.len() + size_of::<Value>() + size(field)).sum(),
        _ => size_of::<Value>(),
    }
}

impl Answer {
    /// False if there is no room for the row.
    fn take(&mut self, row: Vec<Value>) -> bool {
        self.bytes += row.iter().map(size).sum::<usize>();
        self.truncated = self.rows.len() == MAX_ROWS || self.bytes > MAX_BYTES;
        self.rows.extend((!self.truncated).then_some(row));
        !self.truncated
    }
}

impl Location {
    /// `tables` are the only ones that Postgres may plan to read. On SQLite the file has none with secrets.
    pub async fn ask(&self, query: &str, tables: &[&str]) -> Result<Answer> {
        let turn = tokio::time::timeout(2 * TIME_LIMIT, RUNNING.acquire()).await;
        let busy = || Refusal::Conflict("other queries are still running; try again shortly".into());
        let turn = turn.map_err(|_| busy())?.map_err(|_| Error::Closed)?;
        match self {
            Self::Postgres(options) => postgres(options, query, tables).await,
            Self::Sqlite(log) => {
                let (path, query) = (views_file(log), query.to_owned());
                path.metadata().map_err(file_error(&path))?;
                // The thread keeps the turn, as it goes on even if the caller has left.
                let running = tokio::task::spawn_blocking(move || (sqlite(&path, &query), turn).0);
                running.await.map_err(|_| Error::Closed)?.map_err(|error| match error {
                    _ if error.sqlite_error_code() == Some(ErrorCode::OperationInterrupted) => too_slow(),
                    _ if error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt) => error.into(),
                    rusqlite::Error::SqlInputError { msg, .. } => Refusal::Invalid(msg).into(),
                    _ => Refusal::Invalid(error.to_string()).into(),
                })
            }
        }
    }
}

fn too_slow() -> Error {
    Refusal::Invalid(format!("the query was stopped at the time limit of {} seconds", TIME_LIMIT.as_secs())).into()
}

/// This goes past sqlx, which cannot limit the size of a value.
fn sqlite(path: &Path, query: &str) -> rusqlite::Result<Answer> {
    let connection = rusqlite::Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_BYTES as i32);
    connection.set_limit(Limit::SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 1000);
    // Otherwise a misspelt "column" would silently be a text.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    let deadline = Instant::now() + TIME_LIMIT;
    connection.progress_handler(1000, Some(move || Instant::now() > deadline));

    let mut statement = connection.prepare(query)?;
    let mut answer =
        Answer { columns: statement.column_names().into_iter().map(Into::into).collect(), ..Answer::default() };
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let cells = (0..answer.columns.len()).map(|column| row.get_ref(column).map(sqlite_cell));
        if !answer.take(cells.collect::<Result<_, _>>()?) {
            break;
        }
    }
    Ok(answer)
}

fn sqlite_cell(value: ValueRef) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => json!(number),
        ValueRef::Real(number) => json!(number),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => json!(String::from_utf8_lossy(bytes)),
    }
}

async fn postgres(options: &PgConnectOptions, query: &str, tables: &[&str]) -> Result<Answer> {
    let mut connection = options.clone().disable_statement_logging().connect().await?;
    let settings = format!(
        "BEGIN READ ONLY; SET LOCAL statement_timeout = {}; SET LOCAL timezone = 'UTC'; \
         SET LOCAL standard_conforming_strings = on; SET LOCAL jit = off",
        TIME_LIMIT.as_millis()
    );
    connection.execute(settings.as_str()).await?;
    let answer = tokio::time::timeout(TIME_LIMIT, read(&mut connection, query, tables)).await;
    // A polite close would first read all the rows that were not wanted.
    connection.close_hard().await.unwrap_or_default();
    answer.map_err(|_| too_slow())?.map_err(|error| match &error {
        Error::Database(cause) if let Some(refusal) = cause.as_database_error() => match refusal.code().as_deref() {
            Some("57014") => too_slow(),
            _ => Refusal::Invalid(refusal.message().to_owned()).into(),
        },
        _ => error,
    })
}

async fn read(connection: &mut PgConnection, query: &str, tables: &[&str]) -> Result<Answer> {
    let columns: Vec<String> =
        connection.prepare(query).await?.columns().iter().map(|column| column.name().into()).collect();
    if columns.is_empty() {
        return Err(Refusal::Invalid("the query selects no column".into()).into());
    }
    // Our parser and Postgres's could read a query differently. The plan shows what Postgres made of it.
    let plan = sqlx::query(&format!("EXPLAIN (FORMAT JSON) {query}")).fetch_one(&mut *connection).await?;
    let mut scanned = plan
        .try_get_unchecked::<&str, _>(0)?
        .lines()
        .filter_map(|line| line.trim().strip_prefix("\"Relation Name\": "));
    if let Some(table) = scanned.find(|table| !tables.contains(&table.trim_matches(['"', ',']))) {
        return Err(
            Refusal::Invalid(format!("{} is not one of the analytics views", table.trim_matches(['"', ',']))).into()
        );
    }

    let names: Vec<_> = (0..columns.len()).map(|number| format!("c{number}")).collect();
    let cells: Vec<_> = names.iter().map(|name| format!("left(CAST(to_json({name}) AS TEXT), {MAX_BYTES})")).collect();
    let as_json =
        format!("SELECT {} FROM ({query}) AS answer({}) LIMIT {}", cells.join(", "), names.join(", "), MAX_ROWS + 1);
    let cell = |json: Option<&str>| match serde_json::from_str(json.unwrap_or("null")) {
        Ok(value) => Ok(value),
        Err(_) => Err(Refusal::Invalid("a value in the result is too large".into()).into()),
    };
    let (mut answer, mut rows) = (Answer { columns, ..Answer::default() }, sqlx::query(&as_json).fetch(connection));
    while let Some(row) = rows.try_next().await? {
        if !answer.take((0..names.len()).map(|column| cell(row.try_get(column)?)).collect::<Result<_>>()?) {
            break;
        }
    }
    Ok(answer)
}
