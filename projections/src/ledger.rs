//! Tables with a row for each event of some kind, for the SQL views. A row holds no free text and never changes.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};
use studio_domain::task::TaskEvent;
use studio_domain::{Event, Position};
use studio_store::sql::{Engine, Sql, Tx};
use studio_store::{Entry, Store};

use crate::table::Table;
use crate::{Difference, Fact, Result};

pub(crate) struct Ledger {
    name: &'static str,
    version: i64,
    /// The one type of stream that it reads, if not all.
    stream: Option<&'static str>,
    /// All text. They follow `position` and `occurred_at`.
    columns: &'static [&'static str],
    cells: fn(&Fact) -> Option<Vec<Value>>,
}

/// On SQLite the log is in another file, which outside tools must not open.
pub(crate) const EVENT_HEADERS: Ledger = Ledger {
    name: "event_headers",
    version: 1,
    stream: None,
    columns: &["type", "actor", "stream_type", "stream_id", "session_key"],
    cells: |Fact { entry, .. }| {
        let Entry { event_type, metadata, stream_type, stream_id, subject, .. } = entry.as_ref();
        Some(vec![json!(event_type), json!(metadata.actor), json!(stream_type), json!(stream_id), json!(subject)])
    },
};

pub(crate) const TASK_MOVES: Ledger = Ledger {
    name: "task_moves",
    version: 1,
    stream: Some("task"),
    columns: &["task_id", "from_column", "to_column", "actor"],
    cells: |Fact { entry, event }| {
        let Event::Task(TaskEvent::Moved { from, column, .. }) = event else { return None };
        Some(vec![json!(entry.stream_id), json!(from), json!(column), json!(entry.metadata.actor)])
    },
};

#[async_trait]
impl Table for Ledger {
    fn name(&self) -> &'static str {
        self.name
    }

    fn version(&self) -> i64 {
        self.version
    }

    fn reads(&self, entry: &Entry) -> bool {
        self.stream.is_none_or(|stream| stream == entry.stream_type)
    }

    async fn create(&self, tx: &mut Tx) -> Result<()> {
        // By that name, SQLite needs no index beside the table.
        let key = if tx.engine() == Engine::Sqlite { "INTEGER" } else { "BIGINT" };
        let (name, columns) = (self.name, self.columns.join(" TEXT, "));
        tx.query(&Sql::new(format!(
            "CREATE TABLE {name} (position {key} PRIMARY KEY, occurred_at BIGINT, {columns} TEXT)"
        )))
        .await?;
        Ok(())
    }

    async fn update(&self, tx: &mut Tx, facts: &[&Fact]) -> Result<()> {
        let row = |fact: &&Fact| {
            Some([vec![json!(fact.entry.position), json!(fact.entry.occurred_at())], (self.cells)(fact)?].concat())
        };
        let rows: Vec<_> = facts.iter().filter_map(row).collect();
        if !rows.is_empty() {
            let cells: String = (2..2 + self.columns.len()).map(|number| format!(", value ->> {number}")).collect();
            let insert = format!(
                "INSERT INTO {} SELECT CAST(value ->> 0 AS BIGINT), CAST(value ->> 1 AS BIGINT){cells} FROM {{rows}}",
                self.name
            );
            tx.query(&Sql::over(insert, rows)).await?;
        }
        Ok(())
    }

    async fn repair(&self, _: &Store, _: &mut Tx, _: &[Arc<Entry>], _: Position) -> Result<()> {
        Ok(())
    }

    async fn differences(&self, _: &Store, _: &Fact) -> Result<Vec<Difference>> {
        Ok(Vec::new())
    }
}
