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
use self::inherited::InheritedSpan;
use super::messages::{MessageRow, message_id};
use super::runs::RunRow;
use super::sessions::SessionRow;
use crate::access::sight::Sight;
use crate::framework::table::Table;
use crate::{Page, Projection, Reader, Result};

/// More grams would not narrow a search any further.
const MAX_GRAMS: usize = 16;

const IS_INHERITED: &str = "OR EXISTS (SELECT 1 FROM {rows} WHERE value ->> 0 = search.session_key \
    AND search.position <= CAST(value ->> 1 AS BIGINT) \
    AND (SELECT runs.position FROM runs WHERE runs.id = search.run_id) <= CAST(value ->> 2 AS BIGINT))";

pub struct SearchHit {
    /// The position of the event that holds the whole text.
    pub position: Position,
    pub run: RunId,
    /// The number of the message in its run.
    pub number: u32,
    pub created_at: Millis,
    /// The position of the request that began the message's run.
    pub turn: Position,
    pub session: SessionRow,
    /// The tool's name, if the match is in a tool call or its result.
    pub tool: Option<String>,
    pub snippet: String,
}

/// A row of the search table that contains the words.
struct IndexMatch {
    position: Position,
    message_id: String,
    /// Names the tool call's arguments or result, if the match is in one of those.
    call: Option<String>,
}

impl Reader<'_> {
    /// Newest first. A deleted session's turns are left out, unless a fork still shows them.
    pub async fn search(&self, words: &str, within: Option<&SessionKey>, page: Page) -> Result<Vec<SearchHit>> {
        let words = grams::fold(&words.replace('\0', "\u{fffd}"));
        self.wait_for_projection(SessionRow::NAME, SessionRow::VERSION).await?;
        let inherited = self.inherited_spans(within).await?;
        self.wait_for_projection(RunRow::NAME, RunRow::VERSION).await?;
        let sight = match (within, self.sight) {
            (Some(key), Some(_)) if self.get::<SessionRow>(key.as_str()).await?.is_none() => return Ok(Vec::new()),
            (None, Some(sight)) => self.wait_for_shares().await.map(|()| Some(sight))?,
            _ => None,
        };
        let sql = search_query(self.projections.store.location.engine(), &words, within, sight, &inherited, page);
        let rows = self.query_table(SearchIndex.name(), SearchIndex.version(), &sql).await?;
        let matches = rows
            .iter()
            .map(|row| Ok(IndexMatch { position: Position(row.get(0)?), message_id: row.get(1)?, call: row.get(2)? }))
            .collect::<Result<Vec<_>>>()?;

        let ids = matches.iter().map(|found| found.message_id.clone()).collect();
        let messages =
            self.unrestricted().by_id(ids, |row: &MessageRow| message_id(row.run_id.as_str(), row.number)).await?;
        let runs = self
            .unrestricted()
            .by_id(messages.values().map(|row| row.run_id.to_string()).collect(), |row: &RunRow| row.id.to_string())
            .await?;
        let keys = runs.values().map(|run| &run.session_key).chain(inherited.iter().map(|span| &span.fork));
        let keys = keys.map(ToString::to_string).collect();
        let sessions = self.chats_by_key(keys).await?;
        let to_hit = |IndexMatch { position, message_id, call }| {
            let message = messages.get(&message_id)?;
            let run = runs.get(message.run_id.as_str())?;
            let original = sessions
                .get(run.session_key.as_str())
                .filter(|session| !session.deleted && within.is_none_or(|key| *key == session.key));
            let span = inherited
                .iter()
                .find(|span| span.from == run.session_key && position <= span.until && run.position <= span.last_turn);
            let session = original.or_else(|| sessions.get(span?.fork.as_str()))?.clone();
            let (tool, text) = call.and_then(|call| tools::text_of(message, &call)).unzip();
            Some(SearchHit {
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
        Ok(matches.into_iter().filter_map(to_hit).collect())
    }
}

/// The query for the rows of the search table that contain the folded `words` and are visible.
fn search_query(
    engine: Engine,
    words: &str,
    within: Option<&SessionKey>,
    sight: Option<&Sight>,
    inherited: &[InheritedSpan],
    page: Page,
) -> Sql {
    let grams: Vec<_> = grams::grams(words).into_iter().take(MAX_GRAMS).collect();
    // The grams are numbers, so they are safe to write into the query. That lets Postgres choose between its index
    // and the newest rows.
    let list = index::gram_list(&grams, engine);
    let (from, order) = match engine {
        _ if grams.is_empty() || within.is_some() => ("search WHERE".into(), "search.position"),
        Engine::Postgres => {
            (format!("search WHERE (grams @> '{{{list}}}' OR grams @> '{{{UNINDEXED}}}') AND"), "search.position")
        }
        Engine::Sqlite => (
            format!(
                "search_grams('({list}) OR {UNINDEXED}') CROSS JOIN search \
                 WHERE search.position = search_grams.rowid AND"
            ),
            "search_grams.rowid",
        ),
    };
    let find = if engine == Engine::Postgres { "strpos" } else { "instr" };
    let spans = inherited.iter().map(|span| vec![json!(span.from), json!(span.until), json!(span.last_turn)]);
    let select = format!("SELECT search.position, search.id, search.call FROM {from} {find}(folded, $2) > 0");
    let mut sql = Sql::with_rows(select, spans).bind(words);
    if let Some(key) = within {
        sql = sql
            .push_bound("AND session_key IN (SELECT value ->> 0 FROM {rows} UNION SELECT", Some(key.as_str()))
            .push(")");
    }
    sql = sql.push("AND ((SELECT deleted + for_testing FROM sessions WHERE sessions.id = session_key) = 0");
    if let Some(sight) = sight {
        sql = sight.push_check(sql.push("AND"), "'session:' || search.session_key");
    }
    sql.push_bound("AND session_key =", within.map(SessionKey::as_str))
        .push(IS_INHERITED)
        .push(")")
        .push_bound(&format!("AND {order} <"), page.before.map(|before| before.0))
        .push(&format!("ORDER BY {order} DESC LIMIT {}", page.limit))
}
