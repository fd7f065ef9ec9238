//! The search table: each whole message, tool call and result with its case folded, and an inverted index of its grams.

use std::borrow::Cow;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;
use studio_domain::chat::output::OutputEvent;
use studio_domain::chat::run::RunEvent;
use studio_domain::{Event, Position};
use studio_store::sql::{Engine, Sql, Tx};
use studio_store::{Entry, Store};

use super::grams::{fold, grams_to_index};
use super::tools::{ARGUMENTS_PREFIX, RESULT_PREFIX, readable_result, texts_in};
use crate::chat::messages::message_id;
use crate::framework::table::Table;
use crate::{DecodedEvent, Difference, Result};

pub(crate) struct SearchIndex;

/// The text that an event adds to the index, after the number of its message and the tool call that it belongs to.
fn searchable_text(event: &Event) -> Option<(u32, Option<String>, Cow<'_, str>)> {
    match event {
        Event::Run(RunEvent::Requested { prompt, .. }) => Some((0, None, prompt.text.as_str().into())),
        Event::Output(OutputEvent::Completed { message, text }) => Some((*message, None, text.into())),
        Event::Output(OutputEvent::ToolStarted { message, call_id, arguments, .. }) => {
            Some((*message, Some(format!("{ARGUMENTS_PREFIX}{call_id}")), texts_in(arguments).into()))
        }
        Event::Output(OutputEvent::ToolFinished { message, call_id, result, .. }) => {
            Some((*message, Some(format!("{RESULT_PREFIX}{call_id}")), readable_result(result)))
        }
        _ => None,
    }
}

/// The grams as text: the inside of an array on Postgres, and words on SQLite.
pub(super) fn gram_list(grams: &[u32], engine: Engine) -> String {
    grams.iter().map(u32::to_string).collect::<Vec<_>>().join(if engine == Engine::Postgres { "," } else { " " })
}

#[async_trait]
impl Table for SearchIndex {
    fn name(&self) -> &'static str {
        "search"
    }

    fn version(&self) -> i64 {
        3
    }

    fn reads(&self, entry: &Entry) -> bool {
        entry.run_id().is_some()
    }

    async fn create(&self, tx: &mut Tx) -> Result<()> {
        let statements: &[&str] = match tx.engine() {
            Engine::Postgres => &[
                "CREATE TABLE search (position BIGINT PRIMARY KEY, id TEXT, session_key TEXT, folded TEXT, \
                 run_id TEXT, call TEXT, grams INTEGER[])",
                "CREATE INDEX search_grams ON search USING gin (grams)",
            ],
            Engine::Sqlite => &[
                "CREATE TABLE search (position INTEGER PRIMARY KEY, id TEXT, session_key TEXT, folded TEXT, \
                 run_id TEXT, call TEXT)",
                "DROP TABLE IF EXISTS search_grams",
                "CREATE VIRTUAL TABLE search_grams \
                 USING fts5(grams, content='', contentless_delete=1, detail=none, tokenize=ascii)",
            ],
        };
        for statement in statements.iter().chain(&["CREATE INDEX search_sessions ON search (session_key, position)"]) {
            tx.query(&Sql::new(*statement)).await?;
        }
        Ok(())
    }

    async fn update(&self, tx: &mut Tx, events: &[&DecodedEvent]) -> Result<()> {
        let engine = tx.engine();
        let mut rows = Vec::new();
        let mut gram_rows = Vec::new();
        for DecodedEvent { entry, event } in events {
            let Some((number, call, text)) = searchable_text(event).filter(|(.., text)| !text.is_empty()) else {
                continue;
            };
            let id = message_id(&entry.stream_id, number);
            let folded = fold(&text);
            let grams = gram_list(&grams_to_index(&folded), engine).into();
            let mut row = vec![
                json!(entry.position),
                id.into(),
                json!(entry.subject),
                folded.into(),
                json!(entry.stream_id),
                json!(call),
            ];
            match engine {
                Engine::Postgres => row.push(grams),
                Engine::Sqlite => gram_rows.push(vec![json!(entry.position), grams]),
            }
            rows.push(row);
        }
        let grams =
            if engine == Engine::Postgres { ", CAST(string_to_array(value ->> 6, ',') AS INTEGER[])" } else { "" };
        let insert = format!(
            "INSERT INTO search SELECT CAST(value ->> 0 AS BIGINT), \
             value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5{grams} FROM {{rows}}"
        );
        tx.write(&insert, rows).await?;
        let insert_grams = "INSERT INTO search_grams (rowid, grams) SELECT value ->> 0, value ->> 1 FROM {rows}";
        Ok(tx.write(insert_grams, gram_rows).await?)
    }

    async fn repair(&self, _: &Store, tx: &mut Tx, changed: &[Arc<Entry>], _: Position) -> Result<()> {
        let mut events = changed.iter().map(DecodedEvent::new).collect::<Result<Vec<_>, _>>()?;
        events.retain(|decoded| searchable_text(&decoded.event).is_some());
        let delete = |from: &str| {
            let positions = events.iter().map(|decoded| vec![json!(decoded.entry.position)]);
            Sql::with_rows(
                format!("DELETE FROM {from} IN (SELECT CAST(value ->> 0 AS BIGINT) FROM {{rows}})"),
                positions,
            )
        };
        tx.query(&delete("search WHERE position")).await?;
        if tx.engine() == Engine::Sqlite && !events.is_empty() {
            tx.query(&delete("search_grams WHERE rowid")).await?;
            // Until its segments are merged, the index only marks deleted text and still contains it.
            tx.query(&Sql::new("INSERT INTO search_grams (search_grams) VALUES ('optimize')")).await?;
        }
        self.update(tx, &events.iter().collect::<Vec<_>>()).await
    }

    async fn differences(&self, _: &Store, _: &DecodedEvent) -> Result<Vec<Difference>> {
        Ok(Vec::new())
    }
}
