//! The shapes that the API sends and takes. Those from Hermes Studio 1.20, with their aliases, end here.

pub mod attachment;
pub mod audit;
pub mod chat_events;
pub mod crew;
pub mod csv;
pub mod disk;
pub mod dispatch;
pub mod event_types;
pub mod history;
pub mod job;
pub mod log;
pub mod looks;
pub mod markdown;
pub mod mcp;
pub mod run_events;
pub mod session;
pub mod skill;
pub mod turn;

use chrono::{DateTime, SecondsFormat};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use studio_domain::Millis;

pub fn iso(time: Millis) -> String {
    DateTime::from_timestamp_millis(time.0).unwrap_or_default().to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// A `Content-Disposition` for any name.
pub fn download_as(name: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    format!("attachment; filename*=UTF-8''{}", utf8_percent_encode(name, ESCAPED))
}

/// For a field that null clears, while one that is left out stays as it is.
pub fn null_as_empty<'de, D: serde::Deserializer<'de>>(field: D) -> Result<Option<String>, D::Error> {
    let written: Option<String> = serde::Deserialize::deserialize(field)?;
    Ok(Some(written.unwrap_or_default()))
}

/// The same for a field of any type, as an option within an option.
pub fn present<'de, D: serde::Deserializer<'de>, T: serde::Deserialize<'de>>(field: D) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

/// Trimmed, unless nothing is left.
pub fn filled(text: Option<String>) -> Option<String> {
    Some(text?.trim().to_owned()).filter(|text| !text.is_empty())
}
