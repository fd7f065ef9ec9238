//! Literal search of prompts, replies and tool calls, in any script and letter case.

mod grams;
mod index;
mod inherited;
mod tools;

use serde_json::json;
use studio_domain::{Millis, Position, RunId, SessionKey};
use studio_store::sql::{Engine, Sql};

use self::grams::UNINDEXED;
pub(crate) use self::index::SearchIndex;
use crate::messages::{MessageRow, message_id};
use crate::runs::RunRow;
use crate::sessions::SessionRow;
use crate::table::Table;
use crate::{Page, Projection, Reader, Result};

/// More would narrow a search no further.
const MAX_GRAMS: usize = 16;

const IS_INHERITED: &str = "OR EXISTS (SELECT 1 FROM {rows} WHERE value ->> 0 = search.session_key \
    AND search.position <= CAST(value ->> 1 AS BIGINT) \
    AND (SELECT runs.position FROM runs WHERE runs.id = search.run_id) <= CAST(value ->> 2 AS BIGINT))";

pub struct Found {
    /// Of the event that holds the whole text.
    pub position: Position,
    pub run: RunId,
    /// Of the message in its run.
    pub number: u32,
    pub created_at: Millis,
    /// Of the message's run.
    pub turn: Position,
    pub session: SessionRow,
    /// If it is in a call of this tool, or in its result.
    pub tool: Option<String>,
    pub snippet: String,
}

impl Reader<'_> {
    /// Newest first. Deleted sessions are left out, but for what their forks show of them.
    pub async fn search(&self, words: &str, within: Option<&SessionKey>, page: Page) -> Result<Vec<Found>> {
        let (words, store) = (grams::fold(&words.replace('\0', "\u{fffd}")), &self.projections.store);
        self.caught_up(SessionRow::NAME, SessionRow::VERSION).await?;
        let grams: Vec<_> = grams::grams(&words).into_iter().take(MAX_GRAMS).collect();
        let engine = store.location.engine();
        // These are numbers. Written out, they let Postgres choose between its index and the newest rows.
        let listed = index::listed(&grams, engine);
        let (from, order) = match engine {
            _ if grams.is_empty() || within.is_some() => ("search WHERE".into(), "search.position"),
            Engine::Postgres => {
                (format!("search WHERE (grams @> '{{{listed}}}' OR grams @> '{{{UNINDEXED}}}') AND"), "search.position")
            }
            Engine::Sqlite => (
                format!(
                    "search_grams('({listed}) OR {UNINDEXED}') CROSS JOIN search WHERE search.position = search_grams.rowid AND"
                ),
                "search_grams.rowid",
            ),
        };
        let find = if engine == Engine::Postgres { "strpos" } else { "instr" };
        let inherited = self.inherited(within).await?;
        let spans = inherited.iter().map(|span| vec![json!(span.from), json!(span.until), json!(span.last_turn)]);
        self.caught_up(RunRow::NAME, RunRow::VERSION).await?;
        let select = format!("SELECT search.position, search.id, search.call FROM {from} {find}(folded, $2) > 0");
        let mut sql = Sql::over(select, spans).bind(words.as_str());
        if let Some(key) = within {
            sql = sql
                .push_bound("AND session_key IN (SELECT value ->> 0 FROM {rows} UNION SELECT", Some(key.as_str()))
                .push(")");
        }
        let sql = (sql.push("AND ((SELECT deleted FROM sessions WHERE sessions.id = session_key) = 0"))
            .push_bound("AND session_key =", within.map(SessionKey::as_str))
            .push(IS_INHERITED)
            .push(")")
            .push_bound(&format!("AND {order} <"), page.before.map(|before| before.0))
            .push(&format!("ORDER BY {order} DESC LIMIT {}", page.limit));
        let hits = self.query_table(SearchIndex.name(), SearchIndex.version(), &sql).await?;
        let hits = hits
            .iter()
            .map(|row| Ok((Position(row.get(0)?), row.get(1)?, row.get(2)?)))
            .collect::<Result<Vec<(_, String, Option<String>)>>>()?;

        let ids = hits.iter().map(|(_, id, _)| id.clone()).collect();
        let messages = self.by_id(ids, |row: &MessageRow| message_id(row.run_id.as_str(), row.number)).await?;
        let runs = self
            .by_id(messages.values().map(|row| row.run_id.to_string()).collect(), |row: &RunRow| row.id.to_string())
            .await?;
        let keys = runs.values().map(|run| &run.session_key).chain(inherited.iter().map(|span| &span.fork));
        let keys = keys.map(ToString::to_string).collect();
        let sessions = self.by_id(keys, |row: &SessionRow| row.key.to_string()).await?;
        let found = |(position, id, call): (Position, String, Option<String>)| {
            let message = messages.get(&id)?;
            let run = runs.get(message.run_id.as_str())?;
            let own = sessions
                .get(run.session_key.as_str())
                .filter(|own| !own.deleted && within.is_none_or(|key| *key == own.key));
            let heir = inherited
                .iter()
                .find(|span| span.from == run.session_key && position <= span.until && run.position <= span.last_turn);
            let session = own.or_else(|| sessions.get(heir?.fork.as_str()))?.clone();
            let (tool, text) = call.and_then(|call| tools::text_of(message, &call)).unzip();
            Some(Found {
                position,
                run: run.id.clone(),
                number: message.number,
                created_at: message.created_at,
                turn: run.position,
                session,
                tool: tool.map(str::to_owned),
                snippet: grams::snippet(text.as_deref().unwrap_or(&message.text), &words),
            })
        };
        Ok(hits.into_iter().filter_map(found).collect())
    }
}
