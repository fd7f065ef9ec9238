//! Some of the log's events, each with what is needed to check its hash without the others.

use serde::{Deserialize, Serialize};
use studio_domain::Position;

use super::chain::{ChainRecord, digest};
use crate::{Filter, Result, Store};

const COLUMNS: &str = "position, aggregate_type, aggregate_id, sequence, event_type, event_version, \
    CAST(payload AS TEXT), CAST(metadata AS TEXT), recorded_at, subject, salt, payload_hash, hash, \
    (SELECT hash FROM events AS earlier WHERE earlier.position = events.position - 1)";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ChainedEvent {
    event: ChainRecord<'static>,
    previous_hash: String,
}

impl ChainedEvent {
    pub fn position(&self) -> Position {
        Position(self.event.position)
    }

    pub fn event_type(&self) -> &str {
        &self.event.event_type
    }

    pub fn metadata(&self) -> &str {
        &self.event.metadata
    }

    pub fn payload(&self) -> &str {
        &self.event.payload
    }

    pub fn has_right_hash(&self) -> bool {
        self.event.hash_after(&self.previous_hash) == self.event.hash
    }

    /// False once the payload has been erased or altered.
    pub fn has_original_payload(&self) -> bool {
        digest([&*self.event.salt, &*self.event.payload]) == self.event.payload_hash
    }
}

impl Store {
    /// The first `limit` events that match, oldest first.
    pub async fn excerpt(&self, filter: &Filter, limit: i64) -> Result<Vec<ChainedEvent>> {
        let sql = filter.select(COLUMNS).push_bound("ORDER BY position LIMIT", Some(limit));
        let chained = |row| {
            let event = serde_json::from_value(serde_json::to_value(ChainRecord::from_row(row)?)?)?;
            Ok(ChainedEvent { event, previous_hash: row.get::<Option<String>>(13)?.unwrap_or_default() })
        };
        self.log.query(&sql).await?.iter().map(chained).collect()
    }
}
