//! The hash chain. An event's hash covers its payload only through a salted hash, so that a payload
//! can be erased without breaking the chain.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};
use studio_domain::Position;
use studio_domain::Recordable;
use studio_domain::redaction::RedactionEvent;

use crate::sql::Sql;
use crate::{Result, Store};

/// What the first event chains to.
pub(crate) const GENESIS: &str = "";

/// SHA-256 in hex, over fields that are each preceded by their length as eight big-endian bytes.
pub(crate) fn digest<F: AsRef<[u8]>>(fields: impl IntoIterator<Item = F>) -> String {
    let mut hasher = Sha256::new();
    for field in fields {
        hasher.update((field.as_ref().len() as u64).to_be_bytes());
        hasher.update(field);
    }
    hex::encode(hasher.finalize())
}

pub(crate) fn new_salt() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}

/// The columns that an event's hash covers, as text.
pub(crate) struct Header<'a> {
    pub position: i64,
    pub stream_type: &'a str,
    pub stream_id: &'a str,
    pub sequence: i64,
    pub event_type: &'a str,
    pub event_version: &'a str,
    pub metadata: &'a str,
    pub recorded_at: i64,
    pub subject: Option<&'a str>,
    pub payload_hash: &'a str,
}

impl Header<'_> {
    pub fn hash(&self, previous: &str) -> String {
        digest([
            previous,
            &self.position.to_string(),
            self.stream_type,
            self.stream_id,
            &self.sequence.to_string(),
            self.event_type,
            self.event_version,
            self.metadata,
            &self.recorded_at.to_string(),
            self.subject.unwrap_or_default(),
            self.payload_hash,
        ])
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Verification {
    pub head: Position,
    pub head_hash: String,
    /// The first event that is altered, missing or out of place.
    pub first_bad: Option<Position>,
}

impl Store {
    /// Recomputes every hash from the stored text.
    pub async fn verify(&self, progress: impl Fn(Position)) -> Result<Verification> {
        const PAGE: &str = "SELECT position, aggregate_type, aggregate_id, sequence, event_type, event_version, \
            CAST(metadata AS TEXT), recorded_at, subject, payload_hash, salt, CAST(payload AS TEXT), hash \
            FROM events WHERE position > $1 ORDER BY position LIMIT 1000";
        let (mut head, mut head_hash, mut broken) = (Position::START, GENESIS.to_owned(), None);
        // Payloads that are not the ones first hashed. Each needs a later redaction to vouch for it.
        let mut replaced = BTreeMap::new();
        loop {
            let rows = self.log.query(&Sql::new(PAGE).bind(head.0)).await?;
            progress(head);
            if rows.is_empty() {
                break;
            }
            for row in &rows {
                let header = Header {
                    position: row.get(0)?,
                    stream_type: row.get(1)?,
                    stream_id: row.get(2)?,
                    sequence: row.get(3)?,
                    event_type: row.get(4)?,
                    event_version: row.get(5)?,
                    metadata: row.get(6)?,
                    recorded_at: row.get(7)?,
                    subject: row.get(8)?,
                    payload_hash: row.get(9)?,
                };
                let (payload, hash) = (row.get(11)?, row.get::<String>(12)?);
                // Reading goes on past a break, or redacted events before it would be blamed.
                if header.position != head.next().0 || header.hash(&head_hash) != hash {
                    broken.get_or_insert(head.next());
                }
                (head, head_hash) = (Position(header.position), hash);
                let payload_hash = digest([row.get::<&str>(10)?, payload]);
                if payload_hash != header.payload_hash {
                    replaced.insert(head, payload_hash);
                }
                if header.event_type == "log.redacted"
                    && let Ok(payload) = serde_json::from_str(payload)
                    && let Ok(RedactionEvent::Redacted { replacements, .. }) =
                        RedactionEvent::decode(header.event_type, header.event_version, payload)
                {
                    for voucher in replacements.iter().filter(|voucher| voucher.position < head) {
                        if replaced.get(&voucher.position) == Some(&voucher.hash) {
                            replaced.remove(&voucher.position);
                        }
                    }
                }
            }
        }
        Ok(Verification { head, head_hash, first_bad: replaced.into_keys().chain(broken).min() })
    }
}
