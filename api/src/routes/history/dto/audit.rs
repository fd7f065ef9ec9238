//! An entry of the audit trail, as JSON and as CSV.

use serde::Serialize;
use serde_json::json;
use studio_projections::history::audit::AuditLine;
use utoipa::ToSchema;

use super::event::LogEvent;
use crate::http::csv;

pub const CSV_HEADER: [&str; 9] =
    ["position", "at", "actor", "type", "sessionKey", "session", "sentence", "payload", "hash"];

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditEntry {
    #[serde(flatten)]
    event: LogEvent,
    sentence: String,
    /// The session's title now, if it has one.
    session_title: Option<String>,
    /// The name that the actor has now, if it is a person or their token, and there is more than one person.
    #[serde(skip_serializing_if = "Option::is_none")]
    actor_name: Option<String>,
}

impl From<AuditLine> for AuditEntry {
    fn from(AuditLine { entry, sentence, session, actor_name }: AuditLine) -> Self {
        let session_title = session.and_then(|session| session.title.or(session.derived_title));
        Self { event: entry.as_ref().into(), sentence, session_title, actor_name }
    }
}

impl AuditEntry {
    pub fn json_line(&self) -> String {
        format!("{}\n", json!(self))
    }

    pub fn csv(&self) -> String {
        let fields = json!(self);
        csv::line(CSV_HEADER.map(|name| &fields[if name == "session" { "sessionTitle" } else { name }]))
    }
}
