//! A query that is kept for the SQL console.

use serde::{Deserialize, Serialize};

use crate::aggregate::{aggregate, name};
use crate::event::events;
use crate::{QueryId, Refusal, StreamId};

/// In characters.
pub const MAX_SQL: usize = 20_000;

events! {
    pub enum QueryEvent {
        "query.saved" text("name", "sql") => Saved { name: String, sql: String },
        "query.deleted" => Deleted {},
    }
}

#[derive(Debug, Clone)]
pub enum QueryCommand {
    Create { name: String, sql: String },
    Change { name: Option<String>, sql: Option<String> },
    Delete,
}

/// Its name and its text, while it exists.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Query(Option<(String, String)>);

aggregate!(Query, "query", QueryCommand, QueryEvent);

impl Query {
    pub fn stream(id: &QueryId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> Refusal {
        Refusal::NotFound("there is no such saved query".into())
    }

    pub fn saved(&self) -> Option<&(String, String)> {
        self.0.as_ref()
    }

    fn decide(&self, command: QueryCommand) -> Result<Vec<QueryEvent>, Refusal> {
        let (title, sql) = match (command, self.0.clone()) {
            (QueryCommand::Create { name, sql }, _) => (name, sql),
            (_, None) => return Err(Self::not_found()),
            (QueryCommand::Change { name, sql }, Some(old)) => (name.unwrap_or(old.0), sql.unwrap_or(old.1)),
            (QueryCommand::Delete, _) => return Ok(vec![QueryEvent::Deleted {}]),
        };
        let required =
            |field, text, limit| name(field, Some(text), limit)?.ok_or(Refusal::Invalid(format!("{field} required")));
        let (name, sql) = (required("name", title, 200)?, required("sql", sql, MAX_SQL)?);
        let is_same = self.0.as_ref().is_some_and(|old| (&old.0, &old.1) == (&name, &sql));
        Ok(Vec::from_iter((!is_same).then_some(QueryEvent::Saved { name, sql })))
    }

    fn evolve(&mut self, event: QueryEvent) {
        self.0 = match event {
            QueryEvent::Saved { name, sql } => Some((name, sql)),
            QueryEvent::Deleted {} => None,
        };
    }
}
