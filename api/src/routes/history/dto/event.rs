//! An entry of the log.

use serde::Serialize;
use serde_json::value::RawValue;
use studio_domain::{Actor, Position, SessionKey};
use studio_runtime::log::Entry;
use utoipa::ToSchema;

use crate::http::format;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct LogEvent {
    position: Position,
    #[serde(rename = "type")]
    event_type: String,
    version: u32,
    /// The aggregate, as `type/id`.
    stream: String,
    /// The event's place in its stream, from 1.
    sequence: i64,
    at: String,
    actor: Actor,
    correlation_id: String,
    /// The position of the event that led to this one.
    #[schema(required)]
    causation_id: Option<String>,
    #[schema(required)]
    session_key: Option<SessionKey>,
    /// As it was stored, in the shape of its `version`.
    #[schema(value_type = HashMap<String, Value>)]
    payload: Box<RawValue>,
    hash: String,
}

impl From<&Entry> for LogEvent {
    fn from(entry: &Entry) -> Self {
        Self {
            position: entry.position,
            event_type: entry.event_type.clone(),
            version: entry.event_version.parse().unwrap_or_default(),
            stream: format!("{}/{}", entry.stream_type, entry.stream_id),
            sequence: entry.sequence,
            at: format::iso(entry.recorded_at),
            actor: entry.metadata.actor.clone(),
            correlation_id: entry.metadata.correlation_id.clone(),
            causation_id: entry.metadata.causation_id.clone(),
            session_key: entry.subject.clone(),
            payload: entry.payload.clone(),
            hash: entry.hash.clone(),
        }
    }
}
