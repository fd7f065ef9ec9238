//! A query that is kept for the SQL console.

use serde::{Deserialize, Serialize};

use crate::aggregate::{aggregate, trimmed_name};
use crate::event::events;
use crate::{CommandError, QueryId, StreamId, problem};

/// In characters.
pub const MAX_SQL: usize = 20_000;

events! {
    pub enum SavedQueryEvent, SavedQueryEventType {
        "query.saved" text("name", "sql") => Saved { name: String, sql: String },
        "query.deleted" => Deleted {},
    }
}

#[derive(Debug, Clone)]
pub enum SavedQueryCommand {
    Create { name: String, sql: String },
    Change { name: Option<String>, sql: Option<String> },
    Delete,
}

/// A saved query's name and SQL, or `None` if it does not exist.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct SavedQuery(Option<(String, String)>);

aggregate!(SavedQuery, "query", SavedQueryCommand, SavedQueryEvent);

impl SavedQuery {
    pub fn stream(id: &QueryId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("saved query"))
    }

    pub fn saved(&self) -> Option<&(String, String)> {
        self.0.as_ref()
    }

    fn decide(&self, command: SavedQueryCommand) -> Result<Vec<SavedQueryEvent>, CommandError> {
        let (name, sql) = match (command, self.0.clone()) {
            (SavedQueryCommand::Create { name, sql }, _) => (name, sql),
            (_, None) => return Err(Self::not_found()),
            (SavedQueryCommand::Change { name, sql }, Some(old)) => (name.unwrap_or(old.0), sql.unwrap_or(old.1)),
            (SavedQueryCommand::Delete, _) => return Ok(vec![SavedQueryEvent::Deleted {}]),
        };
        let required = |field, text, limit| {
            trimmed_name(field, Some(text), limit)?.ok_or(CommandError::Invalid(problem::required(field)))
        };
        let name = required("name", name, 200)?;
        let sql = required("sql", sql, MAX_SQL)?;
        let is_same = self.0.as_ref().is_some_and(|old| (&old.0, &old.1) == (&name, &sql));
        Ok(if is_same { vec![] } else { vec![SavedQueryEvent::Saved { name, sql }] })
    }

    fn evolve(&mut self, event: SavedQueryEvent) {
        self.0 = match event {
            SavedQueryEvent::Saved { name, sql } => Some((name, sql)),
            SavedQueryEvent::Deleted {} => None,
        };
    }
}
