//! Hermes's conversations straight from its `state.db`, which also keeps the messages that compaction removed.

use std::collections::HashMap;
use std::path::Path;

use parking_lot::Mutex;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Params};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::transcript::StoredMessage;
use crate::{Conversation, ListedSession, lenient_json};

/// Hermes puts this prefix on content that is not plain text.
const JSON_CONTENT_PREFIX: &str = "\0json:";
/// Why a session ends when a bot's chat begins a new conversation.
const RESET_REASONS: [&str; 6] =
    ["session_reset", "session_switch", "idle", "daily", "suspended", "resume_pending_expired"];
const SELECT_SESSIONS: &str = "SELECT *, \
    (SELECT max(timestamp) FROM messages WHERE session_id = sessions.id) AS last_active \
    FROM sessions ORDER BY started_at";
/// The messages of a session and of its ancestors, back to the first session of its conversation.
const SELECT_MESSAGES: &str = "WITH RECURSIVE chain(id) AS (
        SELECT ?1 UNION SELECT parent_session_id FROM sessions JOIN chain USING (id) WHERE id <> ?2
    ) SELECT * FROM messages WHERE session_id IN chain ORDER BY id";

pub struct StateFile(Mutex<Connection>);

#[derive(PartialEq)]
enum SessionKind {
    /// Includes a branch, and the session that follows a reset.
    NewConversation,
    /// Compaction moved its parent's conversation here.
    Continuation,
    Subagent,
}

fn kind_of(session: &Value, parent: Option<&Value>) -> SessionKind {
    let config: Value =
        session["model_config"].as_str().and_then(|text| lenient_json::parse(text).ok()).unwrap_or_default();
    let Some(parent) = parent else {
        return if config["_delegate_from"].is_null() { SessionKind::NewConversation } else { SessionKind::Subagent };
    };
    // A continuation inherits its parent's markers, so only a marker that names the parent counts.
    let names_parent = |marker: &str| config[marker] == parent["id"];
    let is_same_chat =
        session["session_key"].as_str().is_some_and(|key| !key.is_empty() && parent["session_key"] == key);
    match parent["end_reason"].as_str().unwrap_or_default() {
        _ if names_parent("_delegate_from") => SessionKind::Subagent,
        _ if names_parent("_branched_from") || names_parent("_reset_from") => SessionKind::NewConversation,
        "compression" if session["source"] != "tool" => SessionKind::Continuation,
        "branched" if session["started_at"].as_f64() >= parent["ended_at"].as_f64() => SessionKind::NewConversation,
        reason if RESET_REASONS.contains(&reason) && is_same_chat => SessionKind::NewConversation,
        _ => SessionKind::Subagent,
    }
}

fn unreadable(error: impl std::fmt::Display) -> String {
    format!("it is not a sound state.db of Hermes: {error}")
}

impl StateFile {
    /// Opens the file. All reads see one snapshot, even while Hermes is writing.
    pub fn open(path: &Path) -> Result<Self, String> {
        Ok(Self(Mutex::new(open_read_only(path).map_err(unreadable)?)))
    }

    /// Checks the file for damage, which reads all of it.
    pub fn check(&self) -> Result<(), String> {
        let verdict = self.0.lock().query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0));
        match verdict.map_err(unreadable)? {
            verdict if verdict == "ok" => Ok(()),
            verdict => Err(unreadable(verdict)),
        }
    }

    /// Runs a query, and returns each row as an object by column name, because releases of Hermes differ in their
    /// columns.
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

    /// The conversations, each under the last id that compaction gave it, with the least recently used first.
    /// Subagents' sessions are left out.
    pub fn conversations(&self) -> Result<Vec<ListedSession>, String> {
        let rows = self.rows(SELECT_SESSIONS, [])?;
        let by_id: HashMap<_, _> = rows.iter().map(|row| (&row["id"], row)).collect();
        let kind = |row: &Value| kind_of(row, by_id.get(&row["parent_session_id"]).copied());
        let continuations = rows.iter().filter(|row| kind(row) == SessionKind::Continuation);
        let mut next: HashMap<_, _> = continuations.map(|row| (&row["parent_session_id"], row)).collect();
        let mut conversations = Vec::new();
        for first in rows.iter().filter(|row| kind(row) == SessionKind::NewConversation) {
            let chain = std::iter::successors(Some(first), |row| next.remove(&row["id"]));
            let mut last = chain.last().unwrap_or(first).clone();
            last["_lineage_root_id"] = first["id"].clone();
            last["started_at"] = first["started_at"].clone();
            conversations.push(
                ListedSession::deserialize(&last)
                    .map_err(|error| unreadable(format!("session {}: {error}", last["id"])))?,
            );
        }
        conversations.sort_by_key(ListedSession::active_at);
        Ok(conversations)
    }

    pub fn conversation(&self, listed: &ListedSession, after: i64) -> Result<Conversation, String> {
        let mut rows = self.rows(SELECT_MESSAGES, [&listed.id, listed.root()])?;
        // A message that is inactive for any reason other than compaction was undone.
        rows.retain(|row| row["active"] != 0 || row["compacted"] == 1);
        let message = |mut row: Value| {
            let parts = row["content"]
                .as_str()
                .and_then(|text| lenient_json::parse(text.strip_prefix(JSON_CONTENT_PREFIX)?).ok());
            row["content"] = parts.unwrap_or_else(|| row["content"].take());
            row["tool_calls"] =
                row["tool_calls"].as_str().and_then(|calls| lenient_json::parse(calls).ok()).unwrap_or_default();
            StoredMessage::deserialize(&row).map_err(|error| unreadable(format!("message {}: {error}", row["id"])))
        };
        Ok(Conversation::of(rows.into_iter().map(message).collect::<Result<_, _>>()?, after, listed.usage()))
    }
}

/// Opens another program's database, inside a read transaction that has already taken its snapshot.
pub fn open_read_only(path: &Path) -> rusqlite::Result<Connection> {
    let open = |path: &Path, flags| {
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY | flags)?;
        connection.execute_batch("BEGIN")?;
        connection.query_row("SELECT count(*) FROM sqlite_master", [], |_| Ok(()))?;
        Ok(connection)
    };
    // If that fails, the folder may be read-only. No write-ahead file can appear there, so the file is opened as
    // immutable.
    open(path, OpenFlags::empty()).or_else(|error| match url::Url::from_file_path(path) {
        Ok(url) => open(Path::new(&format!("{url}?immutable=1")), OpenFlags::SQLITE_OPEN_URI),
        Err(()) => Err(error),
    })
}
