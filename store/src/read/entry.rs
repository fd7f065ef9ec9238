//! An event as the log holds it.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use studio_domain::UserId;
use studio_domain::access::visibility::Resource;
use studio_domain::chat::output::Output;
use studio_domain::chat::run::Run;
use studio_domain::{Actor, Aggregate, Event, EventType, Millis, Position, SessionKey};

use crate::Result;
use crate::sql::Row;

/// Who caused an event, and why. Every value must be a string, or cqrs-es could not load the stream. No value is free
/// text: a bot's user is named by id and handle.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    pub actor: Actor,
    /// Shared by a command and everything that follows from it.
    pub correlation_id: String,
    /// The position of the event that led to this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub causation_id: Option<String>,
    pub command_id: String,
    /// Distinguishes a repeat from a different request that reuses the same idempotency key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_hash: Option<String>,
    /// In milliseconds. Set only for an event that is recorded some time after it occurred.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub occurred_at: Option<String>,
    /// The person whose work it is. It is left out for the first owner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<UserId>,
}

#[derive(Debug)]
pub struct Entry {
    pub position: Position,
    pub stream_type: String,
    pub stream_id: String,
    pub sequence: i64,
    pub event_type: String,
    pub event_version: String,
    pub payload: Box<RawValue>,
    pub metadata: Metadata,
    pub recorded_at: Millis,
    pub subject: Option<SessionKey>,
    pub hash: String,
    /// Lets all the readers of a live entry share one serialisation of it.
    pub rendered: OnceLock<String>,
}

impl Entry {
    pub(crate) const COLUMNS: &str = "position, aggregate_type, aggregate_id, sequence, event_type, event_version, \
        CAST(payload AS TEXT), CAST(metadata AS TEXT), recorded_at, subject, hash";

    pub(crate) fn payload_of(row: &Row) -> Result<&str> {
        row.get(6)
    }

    pub(crate) fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            position: Position(row.get(0)?),
            stream_type: row.get(1)?,
            stream_id: row.get(2)?,
            sequence: row.get(3)?,
            event_type: row.get(4)?,
            event_version: row.get(5)?,
            payload: RawValue::from_string(Self::payload_of(row)?.to_owned())?,
            metadata: serde_json::from_str(row.get(7)?)?,
            recorded_at: Millis(row.get(8)?),
            subject: row.get::<Option<String>>(9)?.map(SessionKey::new),
            hash: row.get(10)?,
            rendered: OnceLock::new(),
        })
    }

    /// The time that people are shown. For an imported event it is earlier than `recorded_at`.
    pub fn occurred_at(&self) -> Millis {
        self.metadata.occurred_at.as_ref().and_then(|at| at.parse().ok()).map_or(self.recorded_at, Millis)
    }

    /// The person who did it, or for whom an agent or Studio did it.
    pub fn user(&self) -> UserId {
        self.metadata.user.clone().unwrap_or_else(UserId::first_owner)
    }

    pub fn resource(&self) -> Resource {
        Resource::of_stream(&self.stream_type, &self.stream_id, self.subject.as_ref())
    }

    pub fn event_type(&self) -> EventType<'_> {
        EventType(&self.event_type)
    }

    pub fn run_id(&self) -> Option<&str> {
        matches!(self.stream_type.as_str(), Run::TYPE | Output::TYPE).then_some(&self.stream_id)
    }

    pub fn json(&self) -> Result<serde_json::Value> {
        Ok(serde_json::from_str(self.payload.get())?)
    }

    pub fn event(&self) -> Result<Event> {
        Ok(Event::decode(&self.stream_type, &self.event_type, &self.event_version, self.payload.get())?)
    }
}
