//! Formats that many requests and replies share.

use std::time::{SystemTime, UNIX_EPOCH};

use axum::http::HeaderName;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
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

/// The headers for a file that a user or an agent has made. Only an image is served with its own type. A script that was
/// served that way would run as part of this site.
pub fn picture_or_download(path: &str) -> [(HeaderName, String); 3] {
    let picture = mime_guess::from_path(path).first_raw().filter(|kind| kind.starts_with("image/"));
    [
        (CONTENT_TYPE, picture.unwrap_or("application/octet-stream").to_owned()),
        (CONTENT_DISPOSITION, download_as(path.rsplit('/').next().unwrap_or_default())),
        (CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'; style-src 'unsafe-inline'".to_owned()),
    ]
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
