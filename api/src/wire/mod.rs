//! The shapes that the API sends and takes. Those from Hermes Studio 1.20, with their aliases, end here.

pub mod attachment;
pub mod audit;
pub mod chat_events;
pub mod csv;
pub mod event_types;
pub mod history;
pub mod log;
pub mod session;
pub mod turn;

use chrono::{DateTime, SecondsFormat};
use studio_domain::Millis;

pub fn iso(time: Millis) -> String {
    DateTime::from_timestamp_millis(time.0).unwrap_or_default().to_rfc3339_opts(SecondsFormat::Millis, true)
}
