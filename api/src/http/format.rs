//! Formats that many requests and replies share.

use std::time::{SystemTime, UNIX_EPOCH};

use chrono::{DateTime, SecondsFormat};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Deserializer};
use studio_domain::Millis;

pub fn iso(time: Millis) -> String {
    DateTime::from_timestamp_millis(time.0).unwrap_or_default().to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// A `Content-Disposition` for any name.
pub fn download_as(name: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    format!("attachment; filename*=UTF-8''{}", utf8_percent_encode(name, ESCAPED))
}

/// Reads null as an empty text, for a field that null clears and that stays as it is when left out.
pub fn null_as_empty<'de, D: Deserializer<'de>>(field: D) -> Result<Option<String>, D::Error> {
    let written: Option<String> = Deserialize::deserialize(field)?;
    Ok(Some(written.unwrap_or_default()))
}

/// Tells null from a missing field: for an `Option<Option<T>>`, null is `Some(None)` and a missing field is `None`.
pub fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(field: D) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

/// The text trimmed, or `None` if it is blank.
pub fn non_blank(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

pub fn iso_system_time(time: SystemTime) -> String {
    iso(Millis(time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64))
}
