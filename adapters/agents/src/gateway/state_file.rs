//! Hermes's conversations straight from its `state.db`, as its gateway would list them.

use std::path::Path;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Params};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::transcript::StoredMessage;
use super::{Conversation, Listed};
use crate::lenient;

/// Hermes marks content that is not a plain text with this.
const STRUCTURED: &str = "\0json:";
/// Each conversation under the last id that compaction gave it. Subagents' are left out, and branches are not.
const CONVERSATIONS: &str = "\
    WITH RECURSIVE chain(root, began, id, depth) AS (
        SELECT own.id, own.started_at, own.id, 0 FROM sessions own LEFT JOIN sessions parent ON parent.id = own.parent_session_id
        WHERE instr(coalesce(own.model_config, ''), '_delegate_from') = 0
            AND (parent.id IS NULL OR parent.end_reason = 'branched' OR instr(own.model_config, '_branched_from'))
        UNION ALL
        SELECT root, began, child.id, depth + 1 FROM chain
        JOIN sessions parent ON parent.id = chain.id AND parent.end_reason = 'compression'
        JOIN sessions child ON child.parent_session_id = parent.id AND child.source <> 'tool'
        WHERE depth < 100 AND instr(coalesce(child.model_config, ''), '_from\"') = 0
    )
    SELECT sessions.*, root AS _lineage_root_id, began AS started_at, max(depth),
        (SELECT max(timestamp) FROM messages WHERE session_id = sessions.id) AS last_active
    FROM chain JOIN sessions USING (id) GROUP BY root ORDER BY last_active";

pub struct StateFile(Connection);

fn unreadable(error: impl std::fmt::Display) -> String {
    format!("it is not a sound state.db of Hermes: {error}")
}

impl StateFile {
    /// All that is read is of one moment, though Hermes may be writing.
    pub fn open(path: &Path) -> Result<Self, String> {
        let open = |path: &Path, flags| {
            let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY | flags)?;
            connection.execute_batch("BEGIN")?;
            let verdict: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
            Ok::<_, rusqlite::Error>((connection, verdict))
        };
        // In a folder that cannot be written, there can be no write-ahead file to wait for.
        let frozen = |error| match url::Url::from_file_path(path) {
            Ok(url) => open(Path::new(&format!("{url}?immutable=1")), OpenFlags::SQLITE_OPEN_URI),
            Err(()) => Err(error),
        };
        match open(path, OpenFlags::empty()).or_else(frozen).map_err(unreadable)? {
            (connection, verdict) if verdict == "ok" => Ok(Self(connection)),
            (_, verdict) => Err(unreadable(verdict)),
        }
    }

    /// By name, as releases of Hermes differ in their columns.
    fn rows(&self, sql: &str, parameters: impl Params) -> Result<Vec<Value>, String> {
        let mut statement = self.0.prepare_cached(sql).map_err(unreadable)?;
        let names: Vec<_> = statement.column_names().into_iter().map(str::to_owned).collect();
        let object = |row: &rusqlite::Row| {
            let mut fields = Map::new();
            for (number, name) in names.iter().enumerate().filter(|(_, name)| *name != "system_prompt") {
                let value = match row.get_ref(number)? {
                    ValueRef::Integer(number) => json!(number),
                    ValueRef::Real(number) => json!(number),
                    ValueRef::Text(text) | ValueRef::Blob(text) => json!(String::from_utf8_lossy(text)),
                    ValueRef::Null => Value::Null,
                };
                fields.insert(name.clone(), value);
            }
            Ok(Value::Object(fields))
        };
        statement.query_map(parameters, object).and_then(Iterator::collect).map_err(unreadable)
    }

    /// The least recently used first.
    pub fn conversations(&self) -> Result<Vec<Listed>, String> {
        let listed = |row: &Value| {
            Listed::deserialize(row).map_err(|error| unreadable(format!("session {}: {error}", row["id"])))
        };
        self.rows(CONVERSATIONS, [])?.iter().map(listed).collect()
    }

    pub fn conversation(&self, listed: &Listed, after: i64) -> Result<Conversation, String> {
        let mut rows = self.rows("SELECT * FROM messages WHERE session_id = ?1 ORDER BY id", [&listed.id])?;
        rows.retain(|row| row["active"] != 0);
        let message = |mut row: Value| {
            let parts = row["content"].as_str().and_then(|text| lenient::parse(text.strip_prefix(STRUCTURED)?).ok());
            row["content"] = parts.unwrap_or_else(|| row["content"].take());
            row["tool_calls"] =
                row["tool_calls"].as_str().and_then(|calls| lenient::parse(calls).ok()).unwrap_or_default();
            StoredMessage::deserialize(&row).map_err(|error| unreadable(format!("message {}: {error}", row["id"])))
        };
        Ok(Conversation::of(rows.into_iter().map(message).collect::<Result<_, _>>()?, after, listed.usage()))
    }
}
