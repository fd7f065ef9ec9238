//! Literal search of prompts and replies, in any script and letter case.

mod grams;
mod index;

use studio_domain::{Position, SessionKey};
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

pub struct Found {
    /// Of the event that holds the whole text.
    pub position: Position,
    pub message: MessageRow,
    /// Of the message's run.
    pub turn: Position,
    pub session: SessionRow,
    pub snippet: String,
}

impl Reader<'_> {
    /// Newest first. Deleted sessions are left out.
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
        let select = format!(
            "SELECT search.position, search.id FROM {from} {find}(folded, $1) > 0 \
             AND (SELECT deleted FROM {} WHERE sessions.id = session_key) = 0",
            SessionRow::NAME
        );
        let sql = (Sql::new(select).bind(words.as_str()))
            .push_bound("AND session_key =", within.map(SessionKey::as_str))
            .push_bound(&format!("AND {order} <"), page.before.map(|before| before.0))
            .push(&format!("ORDER BY {order} DESC LIMIT {}", page.limit));
        let hits = self.query_table(SearchIndex.name(), SearchIndex.version(), &sql).await?;
        let hits =
            hits.iter().map(|row| Ok((Position(row.get(0)?), row.get(1)?))).collect::<Result<Vec<(_, String)>>>()?;

        let ids = hits.iter().map(|(_, id)| id.clone()).collect();
        let mut messages = self.by_id(ids, |row: &MessageRow| message_id(row.run_id.as_str(), row.number)).await?;
        let runs = self
            .by_id(messages.values().map(|row| row.run_id.to_string()).collect(), |row: &RunRow| row.id.to_string())
            .await?;
        let keys = runs.values().map(|run| run.session_key.to_string()).collect();
        let sessions = self.by_id(keys, |row: &SessionRow| row.key.to_string()).await?;
        let found = |(position, id)| {
            let message = messages.remove(&id)?;
            let run = runs.get(message.run_id.as_str())?;
            let (session, snippet) =
                (sessions.get(run.session_key.as_str())?.clone(), grams::snippet(&message.text, &words));
            Some(Found { position, message, turn: run.position, session, snippet })
        };
        Ok(hits.into_iter().filter_map(found).collect())
    }
}
