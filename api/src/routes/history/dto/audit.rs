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
}

impl From<AuditLine> for AuditEntry {
    fn from(AuditLine { entry, sentence, session }: AuditLine) -> Self {
        let session_title = session.and_then(|session| session.title.or(session.derived_title));
        Self { event: entry.as_ref().into(), sentence, session_title }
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
