//! An entry of the audit trail, as JSON and as CSV.

use serde::Serialize;
use serde_json::json;
use studio_projections::audit::Told;
use utoipa::ToSchema;

use super::log::LogEvent;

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

impl From<Told> for AuditEntry {
    fn from(Told { entry, sentence, session }: Told) -> Self {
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
        csv_line(CSV_HEADER.map(|name| match &fields[if name == "session" { "sessionTitle" } else { name }] {
            serde_json::Value::Null => String::new(),
            value => value.as_str().map_or_else(|| value.to_string(), str::to_owned),
        }))
    }
}

/// Every cell is quoted. A spreadsheet runs even a quoted cell that begins like a formula, so that gets an apostrophe.
pub fn csv_line(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoted = cells.into_iter().map(|cell| {
        let cell = cell.as_ref();
        let is_formula = cell.starts_with(['\t', '\r'])
            || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("\"{}{}\"", if is_formula { "'" } else { "" }, cell.replace('"', "\"\""))
    });
    quoted.collect::<Vec<_>>().join(",") + "\r\n"
}
