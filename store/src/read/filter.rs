//! Reading the log in order.

use std::sync::Arc;

use serde_json::json;
use studio_domain::{Millis, Position, SessionKey};

use super::chain;
use crate::sql::{Db, Sql};
use crate::{Entry, Result, Store, now};

/// The events that give a stream its name. A search for that name also finds the stream's other events.
const NAMING_EVENT_TYPES: &str = "'task.created', 'task.edited', 'agent.created', 'agent.edited', \
    'query.saved', 'rule.added', 'grant.given', 'crew.created', 'crew.edited', 'template.created', \
    'dispatch.started', 'job.created', 'job.changed', 'channel.saved'";

const MAX_MERGED_TYPES: usize = 8;

#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub after: Position,
    /// The last position to include.
    pub until: Option<Position>,
    pub subject: Option<SessionKey>,
    pub stream_type: Option<String>,
    pub stream_id: Option<String>,
    /// If empty, every type matches.
    pub event_types: Vec<String>,
    pub correlation_id: Option<String>,
    /// Literal text to find in an event's payload or type, or in the card or command that the event is about. The case
    /// of ASCII letters is ignored.
    pub contains: Option<String>,
    /// Leaves out the results of tool calls that succeeded.
    pub only_failed_tools: bool,
    pub newest_first: bool,
    pub skip: i64,
    /// `None` is every stream.
    pub visible: Option<Arc<VisibleStreams>>,
}

/// The part of the log that one person may see.
#[derive(Debug, Default)]
pub struct VisibleStreams {
    pub sessions: Vec<String>,
    /// Each by its type and its id.
    pub streams: Vec<(String, String)>,
    /// The types whose streams are all visible, unless they are filed under a session.
    pub stream_types: Vec<&'static str>,
    /// Whether they are a large part of the log. It is then read in order, and otherwise through its indexes.
    pub are_many: bool,
}

impl VisibleStreams {
    /// Begins a query for the entries after a position. A session is a row with no type.
    fn select(&self, columns: &str, after: Position) -> Sql {
        let types = self.stream_types.iter().map(|kind| format!("'{kind}'")).chain(["''".into()]);
        let types = types.collect::<Vec<_>>().join(", ");
        let condition = if self.are_many {
            format!(
                "(subject IN (SELECT value ->> 1 FROM {{rows}} WHERE value ->> 0 = '') OR subject IS NULL AND (\
                 aggregate_type IN ({types}) OR \
                 (aggregate_type, aggregate_id) IN (SELECT value ->> 0, value ->> 1 FROM {{rows}})))"
            )
        } else {
            format!(
                "position IN (\
                 SELECT position FROM {{rows}} CROSS JOIN events WHERE value ->> 0 = '' AND subject = value ->> 1 \
                 UNION ALL SELECT position FROM {{rows}} CROSS JOIN events \
                 WHERE aggregate_type = value ->> 0 AND aggregate_id = value ->> 1 AND subject || '' IS NULL \
                 UNION ALL SELECT position FROM events WHERE aggregate_type IN ({types}) AND subject || '' IS NULL)"
            )
        };
        let sessions = self.sessions.iter().map(|key| vec![json!(""), json!(key)]);
        let rows = sessions.chain(self.streams.iter().map(|(kind, id)| vec![json!(kind), json!(id)]));
        Sql::with_rows(format!("SELECT {columns} FROM events WHERE {condition} AND position > $2"), rows).bind(after.0)
    }
}

/// The streams, or the sessions, that some rows were folded from.
pub enum Sources<'a> {
    Streams(&'a [&'static str], Vec<String>),
    Subjects(Vec<String>),
}

impl Filter {
    /// The rest of the entries, when those up to `position` have been read.
    pub fn continued_past(self, position: Position) -> Self {
        if self.newest_first {
            Self { until: Some(position.previous()), ..self }
        } else {
            Self { after: position, ..self }
        }
    }

    /// Selects the first `limit` entries that match.
    pub(crate) fn first(&self, limit: usize) -> Sql {
        let order = if self.newest_first { "ORDER BY position DESC" } else { "ORDER BY position" };
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        let select = if self.is_by_a_few_types_alone() {
            self.select_each_type(order, limit.saturating_add(self.skip))
        } else {
            self.select(Entry::COLUMNS)
        };
        select.push(order).push_bound("LIMIT", Some(limit)).push_bound("OFFSET", (self.skip > 0).then_some(self.skip))
    }

    fn is_by_a_few_types_alone(&self) -> bool {
        let Self {
            after: _,
            until: _,
            newest_first: _,
            skip: _,
            event_types,
            only_failed_tools,
            subject,
            visible,
            stream_type,
            stream_id,
            correlation_id,
            contains,
        } = self;
        (2..=MAX_MERGED_TYPES).contains(&event_types.len())
            && !only_failed_tools
            && subject.is_none()
            && visible.is_none()
            && [stream_type, stream_id, correlation_id, contains].iter().all(|condition| condition.is_none())
    }

    /// Takes the first entries of each type from the index of types. To look for rare types in order would read the
    /// whole log.
    fn select_each_type(&self, order: &str, limit: i64) -> Sql {
        let of_type = |parameter| {
            format!(
                "SELECT position FROM (SELECT position FROM events \
                 WHERE event_type = ${parameter} AND position > $1 AND position <= $2 {order} LIMIT $3) AS of_type"
            )
        };
        let positions = (4..4 + self.event_types.len()).map(of_type).collect::<Vec<_>>().join(" UNION ALL ");
        let select = Sql::new(format!("SELECT {} FROM events WHERE position IN ({positions})", Entry::COLUMNS));
        let select = select.bind(self.after.0).bind(self.until.map_or(i64::MAX, |until| until.0)).bind(limit);
        self.event_types.iter().map(String::as_str).fold(select, Sql::bind)
    }

    pub(crate) fn select(&self, columns: &str) -> Sql {
        let start = match &self.visible {
            Some(visible) => visible.select(columns, self.after),
            None => Sql::new(format!("SELECT {columns} FROM events WHERE position > $1")).bind(self.after.0),
        };
        let mut sql = start
            .push_bound("AND position <=", self.until.map(|until| until.0))
            .push_bound("AND subject =", self.subject.as_ref().map(SessionKey::as_str))
            .push_bound("AND aggregate_type =", self.stream_type.as_deref())
            .push_bound("AND aggregate_id =", self.stream_id.as_deref())
            .push_bound("AND metadata ->> 'correlationId' =", self.correlation_id.as_deref());
        if let Some((first, rest)) = self.event_types.split_first() {
            // Through the index on the type, several types would all be read and then sorted. The `||` disables that
            // index, so that the log is read in order.
            let is_indexed = rest.is_empty() && self.subject.is_none() && self.stream_id.is_none();
            sql = sql.push_bound(
                if is_indexed { "AND event_type IN (" } else { "AND event_type || '' IN (" },
                Some(first.as_str()),
            );
            sql = rest.iter().fold(sql, |sql, kind| sql.push_bound(",", Some(kind.as_str()))).push(")");
        }
        if let Some(text) = &self.contains {
            sql = push_text_search(sql, text);
        }
        if self.only_failed_tools {
            sql = sql.push("AND (event_type <> 'tool.finished' OR CAST(payload -> 'failed' AS TEXT) = 'true')");
        }
        sql
    }
}

/// Appends the condition for [`Filter::contains`].
fn push_text_search(sql: Sql, text: &str) -> Sql {
    let quoted = serde_json::Value::from(text.to_ascii_lowercase()).to_string();
    let literal = quoted[1..quoted.len() - 1].replace('!', "!!").replace('%', "!%").replace('_', "!_");
    let like = format!("%{literal}%");
    let push_match = |sql: Sql, before: &str| {
        sql.push(before)
            .push_bound("lower(event_type || CAST(payload AS TEXT)) LIKE", Some(like.as_str()))
            .push("ESCAPE '!'")
    };
    let in_stream_name =
        format!("OR aggregate_id IN (SELECT aggregate_id FROM events WHERE event_type IN ({NAMING_EVENT_TYPES}) AND");
    let in_approval_request = ") OR (aggregate_type = 'run' AND payload ->> 'approvalId' IN \
    (SELECT payload ->> 'approvalId' FROM events WHERE event_type = 'approval.requested' AND";
    let sql = push_match(sql, "AND (");
    let sql = push_match(sql, &in_stream_name);
    push_match(sql, in_approval_request).push(")))")
}

impl Store {
    pub async fn head(&self) -> Result<Position> {
        head(&self.log).await
    }

    /// A health check: reads from the read models and from the log, to show that each has a free connection. Returns
    /// the head.
    pub async fn probe(&self) -> Result<Position> {
        self.read_models.reader.query(&Sql::new("SELECT 1")).await?;
        self.head().await
    }

    /// The first `limit` entries that match.
    pub async fn read(&self, filter: &Filter, limit: usize) -> Result<Vec<Arc<Entry>>> {
        entries(&self.log, &filter.first(limit)).await
    }

    pub async fn count(&self, filter: &Filter) -> Result<i64> {
        self.log.first(&filter.select("count(*)")).await?.map_or(Ok(0), |row| row.get(0))
    }

    pub async fn entry(&self, position: Position) -> Result<Option<Arc<Entry>>> {
        Ok(self
            .read(&Filter { after: position.previous(), until: Some(position), ..Filter::default() }, 1)
            .await?
            .pop())
    }

    /// In no order.
    pub async fn entries_at(&self, positions: impl Iterator<Item = Position>) -> Result<Vec<Arc<Entry>>> {
        let select = format!(
            "SELECT {} FROM events WHERE position IN (SELECT CAST(value ->> 0 AS BIGINT) FROM {{rows}})",
            Entry::COLUMNS
        );
        entries(&self.log, &Sql::with_rows(select, positions.map(|position| vec![json!(position)]))).await
    }

    /// The entry, then the entry that caused it, and so on.
    pub async fn causes(&self, entry: Arc<Entry>) -> Result<Vec<Arc<Entry>>> {
        let cause = |entry: &Entry| {
            let position = Position(entry.metadata.causation_id.as_ref()?.parse().ok()?);
            (position < entry.position).then_some(position)
        };
        let mut chain = vec![entry];
        while let Some(position) = chain.last().and_then(|last| cause(last))
            && let Some(earlier) = self.entry(position).await?
        {
            chain.push(earlier);
        }
        Ok(chain)
    }

    /// The last event that was recorded at or before `time`.
    pub async fn position_at(&self, time: Millis) -> Result<Position> {
        const LATEST_BY_TIME: &str =
            "SELECT position FROM events WHERE recorded_at <= $1 ORDER BY recorded_at DESC, position DESC LIMIT 1";
        const FOLLOWING_IF_EARLIER: &str = "SELECT position FROM events WHERE recorded_at <= $1 AND position = $2 + 1";
        const LAST_BY_POSITION: &str =
            "SELECT position FROM events WHERE recorded_at + 0 <= $1 ORDER BY position DESC LIMIT 1";
        let find = async |sql: Sql| self.log.first(&sql).await?.map_or(Ok(0), |row| row.get::<i64>(0));
        let latest = find(Sql::new(LATEST_BY_TIME).bind(time.0)).await?;
        // An earlier time can follow the latest one only if the clock was set back. Only then is the log scanned.
        let was_set_back = find(Sql::new(FOLLOWING_IF_EARLIER).bind(time.0).bind(latest)).await? > 0;
        Ok(Position(if was_set_back { find(Sql::new(LAST_BY_POSITION).bind(time.0)).await? } else { latest }))
    }

    /// The last position up to which every event is from `time` or before. An event that a slow clock has dated earlier
    /// than those before it does not count as old. One that is dated in the future says nothing.
    pub async fn all_older_through(&self, time: Millis) -> Result<Position> {
        const FIRST_YOUNGER: &str = "SELECT min(position) FROM events WHERE recorded_at > $1 AND recorded_at <= $2";
        let head = self.head().await?;
        let first = self.log.first(&Sql::new(FIRST_YOUNGER).bind(time.0).bind(now().0)).await?;
        let first: Option<i64> = first.map_or(Ok(None), |row| row.get(0))?;
        Ok(first.map_or(head, |first| Position(first).previous()))
    }

    /// Every entry of `sources` up to `until`, in order. A session's entries leave out the deltas of its messages.
    pub async fn read_sources(&self, sources: Sources<'_>, until: Position) -> Result<Vec<Arc<Entry>>> {
        let (join, rows): (_, Vec<_>) = match sources {
            Sources::Streams(kinds, ids) => (
                "aggregate_type = value ->> 0 AND aggregate_id = value ->> 1",
                ids.iter().flat_map(|id| kinds.iter().map(move |kind| vec![json!(kind), json!(id)])).collect(),
            ),
            Sources::Subjects(keys) => (
                "subject = value ->> 0 AND event_type NOT IN ('message.delta', 'message.reasoned')",
                keys.iter().map(|key| vec![json!(key)]).collect(),
            ),
        };
        // CROSS JOIN fixes SQLite's order of tables, and `+ 0` keeps both engines from walking the whole log.
        let select =
            format!("SELECT {} FROM {{rows}} CROSS JOIN events WHERE {join} AND position + 0 <= $2", Entry::COLUMNS);
        let mut found = if rows.is_empty() {
            Vec::new()
        } else {
            entries(&self.log, &Sql::with_rows(select, rows).bind(until.0)).await?
        };
        found.sort_by_key(|entry| entry.position);
        Ok(found)
    }

    /// The hash of the event at `position`, or `None` if the log is shorter than that.
    pub async fn hash_at(&self, position: Position) -> Result<Option<String>> {
        if position == Position::START {
            return Ok(Some(chain::GENESIS.to_owned()));
        }
        let sql = Sql::new("SELECT hash FROM events WHERE position = $1").bind(position.0);
        self.log.first(&sql).await?.map(|row| row.get(0)).transpose()
    }
}

pub(crate) async fn head(log: &Db) -> Result<Position> {
    let row = log.first(&Sql::new("SELECT coalesce(max(position), 0) FROM events")).await?;
    Ok(Position(row.map_or(Ok(0), |row| row.get(0))?))
}

pub(crate) async fn entries(log: &Db, sql: &Sql) -> Result<Vec<Arc<Entry>>> {
    log.query(sql).await?.into_iter().map(|row| Entry::from_row(&row).map(Arc::new)).collect()
}
