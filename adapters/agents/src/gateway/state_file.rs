//! Hermes's conversations straight from its `state.db`, which also has what compaction took out of them.

use std::collections::HashMap;
use std::path::Path;

use parking_lot::Mutex;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Params};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::transcript::StoredMessage;
use super::{Conversation, Listed};
use crate::lenient;

/// Hermes marks content that is not a plain text with this.
const STRUCTURED: &str = "\0json:";
/// Why a session ends when a bot's chat begins a new conversation.
const RESETS: [&str; 6] = ["session_reset", "session_switch", "idle", "daily", "suspended", "resume_pending_expired"];
const SESSIONS: &str = "SELECT *, (SELECT max(timestamp) FROM messages WHERE session_id = sessions.id) AS last_active \
    FROM sessions ORDER BY started_at";
/// The session, and those before it as far back as the first of its conversation.
const MESSAGES: &str = "WITH RECURSIVE chain(id) AS (
        SELECT ?1 UNION SELECT parent_session_id FROM sessions JOIN chain USING (id) WHERE id <> ?2
    ) SELECT * FROM messages WHERE session_id IN chain ORDER BY id";

pub struct StateFile(Mutex<Connection>);

#[derive(PartialEq)]
enum SessionKind {
    /// Also a branch, and what follows a reset.
    NewConversation,
    /// Compaction moved its parent's conversation here.
    Continuation,
    Subagent,
}

fn kind_of(own: &Value, parent: Option<&Value>) -> SessionKind {
    let config: Value = own["model_config"].as_str().and_then(|text| lenient::parse(text).ok()).unwrap_or_default();
    let Some(parent) = parent else {
        return if config["_delegate_from"].is_null() { SessionKind::NewConversation } else { SessionKind::Subagent };
    };
    // A continuation inherits its parent's marks, so only one that names the parent counts.
    let is_marked = |mark: &str| config[mark] == parent["id"];
    let is_same_chat = own["session_key"].as_str().is_some_and(|key| !key.is_empty() && parent["session_key"] == key);
    match parent["end_reason"].as_str().unwrap_or_default() {
        _ if is_marked("_delegate_from") => SessionKind::Subagent,
        _ if is_marked("_branched_from") || is_marked("_reset_from") => SessionKind::NewConversation,
        "compression" if own["source"] != "tool" => SessionKind::Continuation,
        "branched" if own["started_at"].as_f64() >= parent["ended_at"].as_f64() => SessionKind::NewConversation,
        reason if RESETS.contains(&reason) && is_same_chat => SessionKind::NewConversation,
        _ => SessionKind::Subagent,
    }
}

fn unreadable(error: impl std::fmt::Display) -> String {
    format!("it is not a sound state.db of Hermes: {error}")
}

impl StateFile {
    /// All that is read is of one moment, though Hermes may be writing.
    pub fn open(path: &Path) -> Result<Self, String> {
        Ok(Self(Mutex::new(open_read_only(path).map_err(unreadable)?)))
    }

    /// Reads the whole file.
    pub fn check(&self) -> Result<(), String> {
        let verdict = self.0.lock().query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0));
        match verdict.map_err(unreadable)? {
            verdict if verdict == "ok" => Ok(()),
            verdict => Err(unreadable(verdict)),
        }
    }

    /// By name, as releases of Hermes differ in their columns.
    fn rows(&self, sql: &str, parameters: impl Params) -> Result<Vec<Value>, String> {
        let connection = self.0.lock();
        let mut statement = connection.prepare_cached(sql).map_err(unreadable)?;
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

    /// Each under the last id that compaction gave it, the least recently used first. Subagents' are left out.
    pub fn conversations(&self) -> Result<Vec<Listed>, String> {
        let rows = self.rows(SESSIONS, [])?;
        let by_id: HashMap<_, _> = rows.iter().map(|row| (&row["id"], row)).collect();
        let kind = |row: &Value| kind_of(row, by_id.get(&row["parent_session_id"]).copied());
        let continuations = rows.iter().filter(|row| kind(row) == SessionKind::Continuation);
        let mut next: HashMap<_, _> = continuations.map(|row| (&row["parent_session_id"], row)).collect();
        let mut all = Vec::new();
        for first in rows.iter().filter(|row| kind(row) == SessionKind::NewConversation) {
            let chain = std::iter::successors(Some(first), |row| next.remove(&row["id"]));
            let mut last = chain.last().unwrap_or(first).clone();
            last["_lineage_root_id"] = first["id"].clone();
            last["started_at"] = first["started_at"].clone();
            all.push(
                Listed::deserialize(&last).map_err(|error| unreadable(format!("session {}: {error}", last["id"])))?,
            );
        }
        all.sort_by_key(Listed::active_at);
        Ok(all)
    }

    pub fn conversation(&self, listed: &Listed, after: i64) -> Result<Conversation, String> {
        let mut rows = self.rows(MESSAGES, [&listed.id, listed.root()])?;
        // One that is inactive for any other reason was taken back.
        rows.retain(|row| row["active"] != 0 || row["compacted"] == 1);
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

/// Another program's database, in a transaction that has begun to read.
pub fn open_read_only(path: &Path) -> rusqlite::Result<Connection> {
    let open = |path: &Path, flags| {
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY | flags)?;
        connection.execute_batch("BEGIN")?;
        connection.query_row("SELECT count(*) FROM sqlite_master", [], |_| Ok(()))?;
        Ok(connection)
    };
    // In a folder that cannot be written, there can be no write-ahead file to wait for.
    open(path, OpenFlags::empty()).or_else(|error| match url::Url::from_file_path(path) {
        Ok(url) => open(Path::new(&format!("{url}?immutable=1")), OpenFlags::SQLITE_OPEN_URI),
        Err(()) => Err(error),
    })
}
