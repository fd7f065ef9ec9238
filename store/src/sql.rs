//! SQL that is written once and runs on both engines.
//!
//! Many rows travel as one JSON parameter, which a statement reads as the table `{rows}` with the
//! cells `value ->> 0`, `value ->> 1` and so on. That keeps one prepared statement for any count.
//!
//! A query on a pool runs as its own task. A stream or a `select!` may stop polling the caller for any length of time,
//! and a connection that waited with it would be unavailable to everyone else.

use std::borrow::Cow;
use std::sync::Arc;

use futures::TryStreamExt;
use futures::future::BoxFuture;
use serde_json::Value;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{PgPool, Postgres, Row as _, Sqlite, SqlitePool, Transaction};
use tokio::task::JoinSet;

use crate::Result;

/// One statement writes about this many bytes of rows.
const STATEMENT_BYTES: usize = 1 << 20;
/// Inside JSON, a text is copied several times on its way to the table. A text longer than this is bound as its own
/// parameter instead.
const LARGE_TEXT_BYTES: usize = 128 << 10;
const CELL_PREFIX: &str = "value ->> ";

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

/// A database's pools for writing and for reading. On SQLite `writer` is a single connection.
#[derive(Clone)]
pub struct DbPools {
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
    Text(Arc<String>),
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
        Self::Text(text.replace('\0', "\u{fffd}").into())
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

    /// A statement that reads `rows` as the table `{rows}`. They are bound as `$1`.
    pub fn with_rows(text: impl Into<String>, rows: impl IntoIterator<Item = Vec<Value>>) -> Self {
        let rows = Value::Array(rows.into_iter().map(Value::Array).collect());
        Self { text: text.into(), args: vec![Arg::Text(rows.to_string().into())] }
    }

    /// Splits a write of `rows` into statements, so that little more than the largest row is held in memory at once.
    pub fn batched(text: &str, rows: impl IntoIterator<Item = Vec<Value>>) -> impl Iterator<Item = Self> {
        let length = |cell: &Value| cell.as_str().map_or(0, str::len);
        let is_large = move |row: &Vec<Value>| row.iter().any(|cell| length(cell) > LARGE_TEXT_BYTES);
        let mut rows = rows.into_iter().peekable();
        std::iter::from_fn(move || {
            if let Some(row) = rows.next_if(is_large) {
                return Some(Self::over_large_row(text, row));
            }
            let mut batch = Vec::new();
            let mut bytes = 0;
            while let Some(row) = rows.next_if(|row| bytes < STATEMENT_BYTES && !is_large(row)) {
                bytes += row.iter().map(length).sum::<usize>();
                batch.push(row);
            }
            (!batch.is_empty()).then(|| Self::with_rows(text, batch))
        })
    }

    /// A statement for one row, with each of its large texts bound as a separate parameter.
    fn over_large_row(text: &str, mut row: Vec<Value>) -> Self {
        let mut pieces = text.split(CELL_PREFIX);
        let mut large = Vec::new();
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            match piece[..piece.len() - rest.len()].parse().ok().and_then(|cell: usize| row.get_mut(cell)) {
                Some(Value::String(cell)) if cell.len() > LARGE_TEXT_BYTES => {
                    large.push(Arg::Text(std::mem::take(cell).into()));
                    text += &format!("${}{rest}", large.len() + 1);
                }
                _ => text.extend([CELL_PREFIX, piece]),
            }
        }
        large.into_iter().fold(Self::with_rows(text, [row]), Self::bind)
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

    fn render(&self, rows: &str) -> Cow<'_, str> {
        if self.text.contains("{rows}") { self.text.replace("{rows}", rows).into() } else { (&self.text).into() }
    }
}

/// Runs `$sql` on whichever engine `$on` holds, and reads rows until `$wants_more` returns false for one.
macro_rules! run {
    ($on:expr, $kind:ident, |$handle:ident| $executor:expr, $sql:expr, $wants_more:expr) => {
        match $on {
            $kind::Postgres($handle) => {
                run!($executor, $sql, $wants_more, Postgres, "jsonb_array_elements($1::jsonb) AS list(value)")
            }
            // The OFFSET stops SQLite from flattening the subquery, so that a row is parsed once and not once for each
            // cell.
            $kind::Sqlite($handle) => run!(
                $executor,
                $sql,
                $wants_more,
                Sqlite,
                "(SELECT jsonb(value) AS value FROM json_each($1) LIMIT -1 OFFSET 0) AS list"
            ),
        }
    };
    ($executor:expr, $sql:expr, $wants_more:expr, $engine:ident, $rows:literal) => {{
        let text = $sql.render($rows);
        let query = $sql.args.iter().fold(sqlx::query::<$engine>(&text), |query, arg| match arg {
            Arg::Int(number) => query.bind(*number),
            Arg::Text(text) => query.bind(text.as_str()),
            Arg::Bytes(bytes) => query.bind(&bytes[..]),
        });
        let mut found = query.fetch($executor);
        let mut rows = Vec::new();
        while rows.last().is_none_or(&mut $wants_more)
            && let Some(row) = found.try_next().await?
        {
            rows.push(Row::$engine(row));
        }
        Ok(rows)
    }};
}

/// Runs `work` as a task, so that it makes progress even while the caller is not polled. Dropping the caller aborts it.
pub(crate) async fn as_task<T: Send + 'static>(work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
    let mut task = JoinSet::new();
    task.spawn(work);
    task.join_next().await.ok_or(crate::Error::Closed)?.map_err(std::io::Error::from)?
}

impl Db {
    pub fn query<'a>(&'a self, sql: &'a Sql) -> BoxFuture<'a, Result<Vec<Row>>> {
        Box::pin(async move { self.query_while(sql, |_| true).await })
    }

    /// The rows up to and including the first for which `wants_more` is false.
    pub(crate) async fn query_while(
        &self,
        sql: &Sql,
        mut wants_more: impl FnMut(&Row) -> bool + Send + 'static,
    ) -> Result<Vec<Row>> {
        let db = self.clone();
        let sql = sql.clone();
        as_task(async move { run!(&db, Db, |pool| pool, sql, wants_more) }).await
    }

    pub async fn first(&self, sql: &Sql) -> Result<Option<Row>> {
        Ok(self.query(sql).await?.into_iter().next())
    }

    /// Begins a write. On Postgres `preamble` runs in the same round trip, to take locks.
    pub fn begin<'a>(&'a self, preamble: &'a str) -> BoxFuture<'a, Result<Tx>> {
        Box::pin(async move {
            Ok(match self {
                Self::Postgres(pool) => {
                    // The timeout keeps a frozen node from holding a lock for ever.
                    let begin =
                        "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10s'";
                    Tx::Postgres(pool.begin_with(format!("{begin}; {preamble}")).await?)
                }
                Self::Sqlite(pool) => Tx::Sqlite(pool.begin_with("BEGIN IMMEDIATE").await?),
            })
        })
    }

    /// Begins a read transaction that sees one consistent snapshot.
    pub(crate) async fn snapshot(&self) -> Result<Tx> {
        Ok(match self {
            Self::Postgres(pool) => Tx::Postgres(pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ").await?),
            Self::Sqlite(pool) => Tx::Sqlite(pool.begin().await?),
        })
    }

    /// The clause that locks the selected rows, and skips those that another node has locked.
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
        run!(self, Tx, |tx| &mut **tx, sql, |_| true)
    }

    /// Runs a statement over `rows`, in [batches](Sql::batched).
    pub async fn write(
        &mut self,
        text: &str,
        rows: impl IntoIterator<Item = Vec<Value>, IntoIter: Send>,
    ) -> Result<()> {
        for statement in Sql::batched(text, rows) {
            self.query(&statement).await?;
        }
        Ok(())
    }

    /// Supabase grants the roles of its public key access to every new table and view in `public`. This revokes those
    /// grants.
    pub async fn withhold_from_public_roles(&mut self, relations: &[&str]) -> Result<()> {
        const GRANTED: &str = "SELECT DISTINCT format('REVOKE ALL ON %s FROM %I', pg_class.oid::regclass, rolname) \
            FROM {rows}, pg_class, aclexplode(relacl) AS granted, pg_roles \
            WHERE pg_class.oid = to_regclass(value ->> 0) AND pg_roles.oid = granted.grantee \
            AND granted.grantee <> relowner AND rolname IN ('anon', 'authenticated')";
        if self.engine() == Engine::Postgres {
            for row in self.query(&Sql::with_rows(GRANTED, relations.iter().map(|name| vec![(*name).into()]))).await? {
                self.query(&Sql::new(row.get::<&str>(0)?)).await?;
            }
        }
        Ok(())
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
