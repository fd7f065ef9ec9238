//! The search table: each whole message, tool call and result with its case folded, and an inverted index of its pieces.

use std::borrow::Cow;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;
use studio_domain::output::OutputEvent;
use studio_domain::run::RunEvent;
use studio_domain::{Event, Position};
use studio_store::sql::{Engine, Sql, Tx};
use studio_store::{Entry, Store};

use super::grams::{fold, indexed};
use super::tools::{ARGUMENTS, RESULT, readable, texts_in};
use crate::messages::message_id;
use crate::table::Table;
use crate::{Difference, Fact, Result};

pub(crate) struct SearchIndex;

/// The number of its message, the tool call that it belongs to, and the text.
fn written(event: &Event) -> Option<(u32, Option<String>, Cow<'_, str>)> {
    match event {
        Event::Run(RunEvent::Requested { prompt, .. }) => Some((0, None, prompt.text.as_str().into())),
        Event::Output(OutputEvent::Completed { message, text }) => Some((*message, None, text.into())),
        Event::Output(OutputEvent::ToolStarted { message, call_id, arguments, .. }) => {
            Some((*message, Some(format!("{ARGUMENTS}{call_id}")), texts_in(arguments).into()))
        }
        Event::Output(OutputEvent::ToolFinished { message, call_id, result, .. }) => {
            Some((*message, Some(format!("{RESULT}{call_id}")), readable(result)))
        }
        _ => None,
    }
}

/// As an array's inside on Postgres, and as words on SQLite.
pub(super) fn listed(grams: &[u32], engine: Engine) -> String {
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
                "CREATE TABLE search (position BIGINT PRIMARY KEY, id TEXT, session_key TEXT, folded TEXT, run_id TEXT, call TEXT, grams INTEGER[])",
                "CREATE INDEX search_grams ON search USING gin (grams)",
            ],
            Engine::Sqlite => &[
                "CREATE TABLE search (position INTEGER PRIMARY KEY, id TEXT, session_key TEXT, folded TEXT, run_id TEXT, call TEXT)",
                "DROP TABLE IF EXISTS search_grams",
                "CREATE VIRTUAL TABLE search_grams USING fts5(grams, content='', contentless_delete=1, detail=none, tokenize=ascii)",
            ],
        };
        for statement in statements.iter().chain(&["CREATE INDEX search_sessions ON search (session_key, position)"]) {
            tx.query(&Sql::new(*statement)).await?;
        }
        Ok(())
    }

    async fn update(&self, tx: &mut Tx, facts: &[&Fact]) -> Result<()> {
        let engine = tx.engine();
        let (mut rows, mut pieces) = (Vec::new(), Vec::new());
        for Fact { entry, event } in facts {
            let Some((number, call, text)) = written(event).filter(|(.., text)| !text.is_empty()) else { continue };
            let (id, folded) = (message_id(&entry.stream_id, number), fold(&text));
            let grams = listed(&indexed(&folded), engine).into();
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
                Engine::Sqlite => pieces.push(vec![json!(entry.position), grams]),
            }
            rows.push(row);
        }
        let grams =
            if engine == Engine::Postgres { ", CAST(string_to_array(value ->> 6, ',') AS INTEGER[])" } else { "" };
        let insert = format!(
            "INSERT INTO search SELECT CAST(value ->> 0 AS BIGINT), value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5{grams} FROM {{rows}}"
        );
        tx.write(&insert, rows).await?;
        Ok(tx
            .write("INSERT INTO search_grams (rowid, grams) SELECT value ->> 0, value ->> 1 FROM {rows}", pieces)
            .await?)
    }

    async fn repair(&self, _: &Store, tx: &mut Tx, changed: &[Arc<Entry>], _: Position) -> Result<()> {
        let mut facts = changed.iter().map(Fact::new).collect::<Result<Vec<_>, _>>()?;
        facts.retain(|fact| written(&fact.event).is_some());
        let delete = |from: &str| {
            let positions = facts.iter().map(|fact| vec![json!(fact.entry.position)]);
            Sql::over(format!("DELETE FROM {from} IN (SELECT CAST(value ->> 0 AS BIGINT) FROM {{rows}})"), positions)
        };
        tx.query(&delete("search WHERE position")).await?;
        if tx.engine() == Engine::Sqlite && !facts.is_empty() {
            tx.query(&delete("search_grams WHERE rowid")).await?;
            // Until its parts are merged, the index only marks what was deleted.
            tx.query(&Sql::new("INSERT INTO search_grams (search_grams) VALUES ('optimize')")).await?;
        }
        self.update(tx, &facts.iter().collect::<Vec<_>>()).await
    }

    async fn differences(&self, _: &Store, _: &Fact) -> Result<Vec<Difference>> {
        Ok(Vec::new())
    }
}
