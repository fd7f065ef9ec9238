//! The hash chain. An event's hash covers its payload only through a salted hash, so that a payload
//! can be erased without breaking the chain.

use sha2::{Digest, Sha256};
use studio_domain::Position;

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
    /// The last event up to which the chain holds.
    pub head: Position,
    pub head_hash: String,
    /// The first event that is altered, missing or out of place.
    pub first_bad: Option<Position>,
}

impl Store {
    /// Recomputes every hash from the stored text.
    pub async fn verify(&self) -> Result<Verification> {
        const PAGE: &str = "SELECT position, aggregate_type, aggregate_id, sequence, event_type, event_version, \
            CAST(metadata AS TEXT), recorded_at, subject, payload_hash, salt, CAST(payload AS TEXT), hash \
            FROM events WHERE position > $1 ORDER BY position LIMIT 1000";
        let mut so_far = Verification { head: Position::START, head_hash: GENESIS.to_owned(), first_bad: None };
        loop {
            let rows = self.log.query(&Sql::new(PAGE).bind(so_far.head.0)).await?;
            if rows.is_empty() {
                return Ok(so_far);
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
                let (salt, payload) = (row.get::<Option<&str>>(10)?.unwrap_or_default(), row.get(11)?);
                let (expected, hash) = (so_far.head.next(), header.hash(&so_far.head_hash));
                if header.position != expected.0
                    || header.payload_hash != digest([salt, payload])
                    || hash != row.get::<&str>(12)?
                {
                    return Ok(Verification { first_bad: Some(expected), ..so_far });
                }
                (so_far.head, so_far.head_hash) = (expected, hash);
            }
        }
    }
}
