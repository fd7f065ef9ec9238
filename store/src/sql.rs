//! SQL that is written once and runs on both engines.
//!
//! Many rows travel as one JSON parameter, which a statement reads as the table `{rows}` with the
//! cells `value ->> 0`, `value ->> 1` and so on. That keeps one prepared statement for any count.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{PgPool, Postgres, Row as _, Sqlite, SqlitePool, Transaction};

use crate::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    Postgres,
    Sqlite,
}

impl Engine {
    pub(crate) fn json_type(self) -> &'static str {
        if self == Self::Postgres { "JSON" } else { "TEXT" }
    }
}

#[derive(Clone)]
pub enum Db {
    Postgres(PgPool),
    Sqlite(SqlitePool),
}

/// The two ways into one database. On SQLite `writer` is a single connection.
#[derive(Clone)]
pub struct Access {
    pub writer: Db,
    pub reader: Db,
}

pub enum Tx {
    Postgres(Transaction<'static, Postgres>),
    Sqlite(Transaction<'static, Sqlite>),
}

pub enum Row {
    Postgres(PgRow),
    Sqlite(SqliteRow),
}

#[derive(Debug, Clone)]
pub enum Arg {
    Int(i64),
    Text(String),
    Bytes(Arc<[u8]>),
}

impl From<i64> for Arg {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<&str> for Arg {
    fn from(text: &str) -> Self {
        // Postgres refuses NUL, and nothing stored contains one.
        Self::Text(text.replace('\0', "\u{fffd}"))
    }
}

/// A statement with its arguments.
#[derive(Debug, Clone)]
pub struct Sql {
    text: String,
    args: Vec<Arg>,
}

impl Sql {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), args: Vec::new() }
    }

    /// A statement that reads `rows` as `{rows}`. They take the place of `$1`.
    pub fn over(text: impl Into<String>, rows: impl IntoIterator<Item = Vec<Value>>) -> Self {
        let rows = Value::Array(rows.into_iter().map(Value::Array).collect());
        Self { text: text.into(), args: vec![Arg::Text(rows.to_string())] }
    }

    pub fn bind(mut self, arg: impl Into<Arg>) -> Self {
        self.args.push(arg.into());
        self
    }

    pub fn push(mut self, text: &str) -> Self {
        self.text.push(' ');
        self.text.push_str(text);
        self
    }

    /// Appends `text` and then a parameter, unless there is no value for it.
    pub fn push_bound(self, text: &str, arg: Option<impl Into<Arg>>) -> Self {
        let number = self.args.len() + 1;
        match arg {
            Some(arg) => self.push(&format!("{text} ${number}")).bind(arg),
            None => self,
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        let size = |arg: &Arg| match arg {
            Arg::Int(number) => size_of_val(number),
            Arg::Text(text) => text.len(),
            Arg::Bytes(bytes) => bytes.len(),
        };
        self.args.iter().map(size).sum()
    }

    fn text(&self, rows: &str) -> Cow<'_, str> {
        if self.text.contains("{rows}") { self.text.replace("{rows}", rows).into() } else { (&self.text).into() }
    }
}

/// Runs `$sql` on whichever engine `$on` holds.
macro_rules! run {
    ($on:expr, $kind:ident, |$handle:ident| $executor:expr, $sql:expr) => {
        match $on {
            $kind::Postgres($handle) => {
                run!($executor, $sql, Postgres, "jsonb_array_elements($1::jsonb) AS list(value)")
            }
            // The OFFSET keeps the subquery whole, so a row is parsed once, and not once for each cell.
            $kind::Sqlite($handle) => run!(
                $executor,
                $sql,
                Sqlite,
                "(SELECT jsonb(value) AS value FROM json_each($1) LIMIT -1 OFFSET 0) AS list"
            ),
        }
    };
    ($executor:expr, $sql:expr, $engine:ident, $rows:literal) => {{
        let text = $sql.text($rows);
        let query = $sql.args.iter().fold(sqlx::query::<$engine>(&text), |query, arg| match arg {
            Arg::Int(number) => query.bind(*number),
            Arg::Text(text) => query.bind(text.as_str()),
            Arg::Bytes(bytes) => query.bind(&bytes[..]),
        });
        Ok(query.fetch_all($executor).await?.into_iter().map(Row::$engine).collect())
    }};
}

impl Db {
    pub async fn query(&self, sql: &Sql) -> Result<Vec<Row>> {
        run!(self, Db, |pool| pool, sql)
    }

    pub async fn first(&self, sql: &Sql) -> Result<Option<Row>> {
        Ok(self.query(sql).await?.into_iter().next())
    }

    /// Begins a write. On Postgres `preamble` runs in the same round trip, to take locks.
    pub async fn begin(&self, preamble: &str) -> Result<Tx> {
        Ok(match self {
            Self::Postgres(pool) => {
                // The timeout keeps a frozen node from holding a lock for ever.
                let begin =
                    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10s'";
                Tx::Postgres(pool.begin_with(format!("{begin}; {preamble}")).await?)
            }
            Self::Sqlite(pool) => Tx::Sqlite(pool.begin_with("BEGIN IMMEDIATE").await?),
        })
    }

    /// Begins a read that sees one moment throughout.
    pub(crate) async fn snapshot(&self) -> Result<Tx> {
        Ok(match self {
            Self::Postgres(pool) => Tx::Postgres(pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ").await?),
            Self::Sqlite(pool) => Tx::Sqlite(pool.begin().await?),
        })
    }

    /// The clause that locks selected rows and passes over those that another node holds.
    pub fn skip_locked(&self) -> &'static str {
        match self {
            Self::Postgres(_) => "FOR UPDATE SKIP LOCKED",
            Self::Sqlite(_) => "",
        }
    }
}

impl Tx {
    pub fn engine(&self) -> Engine {
        if matches!(self, Self::Postgres(_)) { Engine::Postgres } else { Engine::Sqlite }
    }

    pub async fn query(&mut self, sql: &Sql) -> Result<Vec<Row>> {
        run!(self, Tx, |tx| &mut **tx, sql)
    }

    pub async fn commit(self) -> Result<()> {
        match self {
            Self::Postgres(tx) => tx.commit().await?,
            Self::Sqlite(tx) => tx.commit().await?,
        }
        Ok(())
    }
}

impl Row {
    pub fn get<'r, T>(&'r self, column: usize) -> Result<T>
    where
        T: sqlx::Decode<'r, Postgres> + sqlx::Type<Postgres> + sqlx::Decode<'r, Sqlite> + sqlx::Type<Sqlite>,
    {
        Ok(match self {
            Self::Postgres(row) => row.try_get(column)?,
            Self::Sqlite(row) => row.try_get(column)?,
        })
    }
}
