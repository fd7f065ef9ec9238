//! The fields of the API's replies, as text.

use chrono::{DateTime, Local};
use serde_json::Value;

/// Empty if it is absent.
pub fn text(field: &Value) -> String {
    field.as_str().unwrap_or_default().to_owned()
}

pub fn items(field: &Value) -> &[Value] {
    field.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// Milliseconds or an ISO time, in this machine's zone.
pub fn time(field: &Value) -> String {
    let from_text = || Some(DateTime::parse_from_rfc3339(field.as_str()?).ok()?.to_utc());
    let time = field.as_i64().and_then(DateTime::from_timestamp_millis).or_else(from_text);
    time.map(|time| time.with_timezone(&Local).format("%Y-%m-%d %H:%M").to_string()).unwrap_or_default()
}

pub fn cost(field: &Value) -> String {
    field.as_f64().map_or("unknown".into(), |usd| format!("${usd:.4}"))
}

/// A tool call on one line: its name, and the argument that says most.
pub fn tool_call(name: &str, arguments: &Value) -> String {
    const TELLING: [&str; 7] = ["command", "pattern", "query", "path", "url", "question", "goal"];
    let telling = TELLING.iter().find_map(|key| arguments[key].as_str());
    let argument = telling.map_or_else(|| arguments.to_string(), str::to_owned);
    crate::cli::print::one_line(&format!("{name} {argument}"), 160)
}
