//! Tables with a row for each event of some kind, for the SQL views. A row holds no free text and never changes.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};
use studio_domain::teams::task::{Task, TaskEvent};
use studio_domain::{Aggregate, Event, Position};
use studio_store::sql::{Engine, Sql, Tx};
use studio_store::{Entry, Store};

use super::table::Table;
use crate::{DecodedEvent, Difference, Result};

pub(crate) struct AppendOnlyTable {
    name: &'static str,
    version: i64,
    /// The only type of stream that the table reads. `None` means all.
    stream: Option<&'static str>,
    /// The columns after `position`, `occurred_at` and `resource`. They are all text.
    columns: &'static [&'static str],
    cells: fn(&DecodedEvent) -> Option<Vec<Value>>,
}

/// A copy of each event's header. On SQLite the log itself is in another file, which outside tools must not open.
pub(crate) const EVENT_HEADERS: AppendOnlyTable = AppendOnlyTable {
    name: "event_headers",
    version: 2,
    stream: None,
    columns: &["type", "actor", "stream_type", "stream_id", "session_key"],
    cells: |DecodedEvent { entry, .. }| {
        let Entry { event_type, metadata, stream_type, stream_id, subject, .. } = entry.as_ref();
        Some(vec![json!(event_type), json!(metadata.actor), json!(stream_type), json!(stream_id), json!(subject)])
    },
};

pub(crate) const TASK_MOVES: AppendOnlyTable = AppendOnlyTable {
    name: "task_moves",
    version: 2,
    stream: Some(Task::TYPE),
    columns: &["task_id", "from_column", "to_column", "actor"],
    cells: |DecodedEvent { entry, event }| {
        let Event::Task(TaskEvent::Moved { from, column, .. }) = event else { return None };
        Some(vec![json!(entry.stream_id), json!(from), json!(column), json!(entry.metadata.actor)])
    },
};

#[async_trait]
impl Table for AppendOnlyTable {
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
        // In SQLite an INTEGER primary key is the rowid, so it needs no separate index.
        let key = if tx.engine() == Engine::Sqlite { "INTEGER" } else { "BIGINT" };
        let name = self.name;
        let columns = self.columns.join(" TEXT, ");
        tx.query(&Sql::new(format!(
            "CREATE TABLE {name} (position {key} PRIMARY KEY, occurred_at BIGINT, resource TEXT, {columns} TEXT)"
        )))
        .await?;
        Ok(())
    }

    async fn update(&self, tx: &mut Tx, events: &[&DecodedEvent]) -> Result<()> {
        let row = |decoded: &&DecodedEvent| {
            Some(
                [
                    vec![
                        json!(decoded.entry.position),
                        json!(decoded.entry.occurred_at()),
                        json!(decoded.entry.resource()),
                    ],
                    (self.cells)(decoded)?,
                ]
                .concat(),
            )
        };
        let rows: Vec<_> = events.iter().filter_map(row).collect();
        if !rows.is_empty() {
            let cells: String = (2..3 + self.columns.len()).map(|number| format!(", value ->> {number}")).collect();
            let insert = format!(
                "INSERT INTO {} SELECT CAST(value ->> 0 AS BIGINT), CAST(value ->> 1 AS BIGINT){cells} FROM {{rows}}",
                self.name
            );
            tx.query(&Sql::with_rows(insert, rows)).await?;
        }
        Ok(())
    }

    async fn repair(&self, _: &Store, _: &mut Tx, _: &[Arc<Entry>], _: Position) -> Result<()> {
        Ok(())
    }

    async fn differences(&self, _: &Store, _: &DecodedEvent) -> Result<Vec<Difference>> {
        Ok(Vec::new())
    }
}
