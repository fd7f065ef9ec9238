//! The hash chain. An event's hash covers its payload only through a salted hash, so that a payload
//! can be erased without breaking the chain.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use rusqlite::{Connection, OpenFlags};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use studio_domain::history::redaction::{RedactionEvent, RedactionEventType};
use studio_domain::{Position, StoredEvent};
use tokio::task::JoinSet;

use crate::sql::{Engine, Row, Sql};
use crate::{Location, Result, Store};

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

/// An event as the text of its columns, which is what is hashed and what is exported.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ChainRecord<'a> {
    pub position: i64,
    pub stream_type: Cow<'a, str>,
    pub stream_id: Cow<'a, str>,
    pub sequence: i64,
    pub event_type: Cow<'a, str>,
    pub event_version: Cow<'a, str>,
    pub payload: Cow<'a, str>,
    pub metadata: Cow<'a, str>,
    pub recorded_at: i64,
    pub subject: Option<Cow<'a, str>>,
    pub salt: Cow<'a, str>,
    pub payload_hash: Cow<'a, str>,
    pub hash: Cow<'a, str>,
}

impl<'a> ChainRecord<'a> {
    const PAGE: &'static str = "SELECT position, aggregate_type, aggregate_id, sequence, event_type, event_version, \
        CAST(payload AS TEXT), CAST(metadata AS TEXT), recorded_at, subject, salt, payload_hash, hash \
        FROM events WHERE position > $1 ORDER BY position LIMIT 1000";

    pub fn page(after: Position) -> Sql {
        Sql::new(Self::PAGE).bind(after.0)
    }

    pub fn from_row(row: &'a Row) -> Result<Self> {
        Self::from_cells(|column| row.get(column), |column| row.get(column))
    }

    fn from_cells(
        number: impl Fn(usize) -> Result<i64>,
        cell: impl Fn(usize) -> Result<Option<&'a str>>,
    ) -> Result<Self> {
        let text = |column| cell(column).map(|text| Cow::from(text.unwrap_or_default()));
        Ok(Self {
            position: number(0)?,
            stream_type: text(1)?,
            stream_id: text(2)?,
            sequence: number(3)?,
            event_type: text(4)?,
            event_version: text(5)?,
            payload: text(6)?,
            metadata: text(7)?,
            recorded_at: number(8)?,
            subject: cell(9)?.map(Cow::from),
            salt: text(10)?,
            payload_hash: text(11)?,
            hash: text(12)?,
        })
    }

    /// A row for [`Self::insert`].
    pub fn cells(&self) -> Vec<Value> {
        vec![
            json!(self.position),
            json!(self.stream_type),
            json!(self.stream_id),
            json!(self.sequence),
            json!(self.event_type),
            json!(self.event_version),
            json!(self.payload),
            json!(self.metadata),
            json!(self.recorded_at),
            json!(self.subject),
            json!(self.salt),
            json!(self.payload_hash),
            json!(self.hash),
        ]
    }

    pub fn insert(engine: Engine) -> String {
        let json = engine.json_type();
        format!(
            "INSERT INTO events (position, aggregate_type, aggregate_id, sequence, event_type, event_version, \
                payload, metadata, recorded_at, subject, salt, payload_hash, hash) \
             SELECT CAST(value ->> 0 AS BIGINT), value ->> 1, value ->> 2, CAST(value ->> 3 AS BIGINT), value ->> 4, \
                value ->> 5, CAST(value ->> 6 AS {json}), CAST(value ->> 7 AS {json}), CAST(value ->> 8 AS BIGINT), \
                value ->> 9, value ->> 10, value ->> 11, value ->> 12 \
             FROM {{rows}}"
        )
    }

    /// The hash that this record must have when it follows an event with the hash `previous`.
    pub fn hash_after(&self, previous: &str) -> String {
        digest([
            previous,
            &self.position.to_string(),
            &self.stream_type,
            &self.stream_id,
            &self.sequence.to_string(),
            &self.event_type,
            &self.event_version,
            &self.metadata,
            &self.recorded_at.to_string(),
            self.subject.as_deref().unwrap_or_default(),
            &self.payload_hash,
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

/// Recomputes every hash from the stored text.
#[derive(Default)]
pub(crate) struct Verifier {
    head: Position,
    head_hash: String,
    /// The first position at which the chain does not hold.
    pub broken: Option<Position>,
    /// The current hashes of the payloads that differ from what was first hashed. A later redaction must account for
    /// each.
    replaced: BTreeMap<Position, [u8; 16]>,
}

/// Half of a hash, because millions of them may wait for their redactions.
fn shortened(hash: &str) -> [u8; 16] {
    let mut bytes = [0; 16];
    bytes.copy_from_slice(&Sha256::digest(hash)[..16]);
    bytes
}

impl Verifier {
    /// Checks the next record. Reading continues past a break, because a later redaction may account for earlier
    /// payloads.
    pub fn read(&mut self, record: &ChainRecord) {
        if record.position != self.head.next().0 || record.hash_after(&self.head_hash) != record.hash {
            self.broken.get_or_insert(self.head.next());
        }
        self.head = Position(record.position);
        self.head_hash = record.hash.to_string();
        let payload_hash = digest([&*record.salt, &*record.payload]);
        if payload_hash != record.payload_hash {
            self.replaced.insert(self.head, shortened(&payload_hash));
        }
        if record.event_type == RedactionEventType::Redacted.0
            && let Ok(RedactionEvent::Redacted { replacements, .. }) =
                RedactionEvent::decode(&record.event_type, &record.event_version, &record.payload)
        {
            for replacement in replacements.iter().filter(|replacement| replacement.position < self.head) {
                if self.replaced.get(&replacement.position) == Some(&shortened(&replacement.hash)) {
                    self.replaced.remove(&replacement.position);
                }
            }
        }
    }

    pub fn finish(self) -> Verification {
        Verification {
            head: self.head,
            head_hash: self.head_hash,
            first_bad: self.replaced.into_keys().chain(self.broken).min(),
        }
    }
}

impl Store {
    pub async fn verify(&self, progress: impl Fn(Position)) -> Result<Verification> {
        match &self.location {
            Location::Sqlite(path) => verify_file(path, progress).await,
            Location::Postgres(_) => self.verify_remote(progress).await,
        }
    }

    async fn verify_remote(&self, progress: impl Fn(Position)) -> Result<Verification> {
        let mut verifier = Verifier::default();
        let mut next_page = JoinSet::new();
        let fetch = |after| {
            let log = self.log.clone();
            async move { log.query(&ChainRecord::page(after)).await }
        };
        // A page is hashed while the next is read.
        next_page.spawn(fetch(Position::START));
        while let Some(page) = next_page.join_next().await {
            let rows = page.map_err(std::io::Error::from)??;
            if let Some(last) = rows.last() {
                next_page.spawn(fetch(Position(last.get(0)?)));
            }
            for row in &rows {
                verifier.read(&ChainRecord::from_row(row)?);
            }
            progress(verifier.head);
        }
        Ok(verifier.finish())
    }
}

/// Reads SQLite's file through rusqlite. sqlx copies each cell and passes it between threads, which takes longer than
/// hashing it.
async fn verify_file(path: &Path, progress: impl Fn(Position)) -> Result<Verification> {
    let mut connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let mut verifier = Verifier::default();
    loop {
        let before = verifier.head;
        let reading =
            tokio::task::spawn_blocking(move || read_page(&connection, &mut verifier).map(|()| (connection, verifier)));
        (connection, verifier) = reading.await.map_err(std::io::Error::from)??;
        if verifier.head == before {
            return Ok(verifier.finish());
        }
        progress(verifier.head);
    }
}

fn read_page(connection: &Connection, verifier: &mut Verifier) -> Result<()> {
    let mut page = connection.prepare_cached(ChainRecord::PAGE)?;
    let mut rows = page.query([verifier.head.0])?;
    while let Some(row) = rows.next()? {
        let cell = |column| Ok(row.get_ref(column)?.as_str_or_null().map_err(rusqlite::Error::from)?);
        verifier.read(&ChainRecord::from_cells(|column| Ok(row.get(column)?), cell)?);
    }
    Ok(())
}
