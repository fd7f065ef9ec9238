//! Contents that events refer to but must not contain. A blob is written only as part of a change, so it commits
//! together with the event that refers to it.

use std::sync::Arc;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use studio_domain::{BlobHash, EventType, Position};

use crate::blob_patches::{HAS_NO_PATCH, apply_chain, select_chain};
use crate::sql::{Arg, Sql};
use crate::{Change, Result, Store};

/// A row for [`INSERT_REFERENCES`].
pub(crate) fn reference_row(blob: &BlobHash, position: Position) -> Vec<Value> {
    vec![json!(blob), json!(position)]
}

pub(crate) const INSERT_REFERENCES: &str = "INSERT INTO blob_references \
    SELECT value ->> 0, CAST(value ->> 1 AS BIGINT) FROM {rows} WHERE true ON CONFLICT DO NOTHING";

impl Change {
    pub fn put_blob(&mut self, bytes: Arc<[u8]>) -> BlobHash {
        let hash = hex::encode(Sha256::digest(&bytes));
        let insert = Sql::new("INSERT INTO blobs (hash, bytes) VALUES ($1, $2) ON CONFLICT DO NOTHING");
        self.side_writes.push(insert.bind(hash.as_str()).bind(Arg::Bytes(bytes)));
        BlobHash::new(hash)
    }

    /// Has the events of one type, between two positions, let go of their blobs. A blob that no other event names is
    /// deleted. With `stream_id`, it is only that stream's events.
    pub fn release_blobs(
        &mut self,
        event_type: EventType<'_>,
        after: Position,
        through: Position,
        stream_id: Option<&str>,
    ) {
        const IS_RELEASED: &str = "event_type = $1 AND position > $2 AND position <= $3 AND $4 IN ('', aggregate_id)";
        let released = format!("blob_references WHERE position IN (SELECT position FROM events WHERE {IS_RELEASED})");
        let delete_blobs = format!(
            "DELETE FROM blobs WHERE hash IN (SELECT hash FROM {released}) AND {HAS_NO_PATCH} AND NOT EXISTS \
             (SELECT 1 FROM blob_references JOIN events USING (position) \
             WHERE blob_references.hash = blobs.hash AND NOT ({IS_RELEASED}))"
        );
        for statement in [delete_blobs, format!("DELETE FROM {released}")] {
            let between = Sql::new(statement).bind(event_type.0).bind(after.0).bind(through.0);
            self.side_writes.push(between.bind(stream_id.unwrap_or("")));
        }
        self.releases_blobs = true;
    }

    /// Like [`Self::release_blobs`], for one blob of one stream's events.
    pub fn release_blob(&mut self, event_type: EventType<'_>, stream_id: &str, blob: &BlobHash) {
        const RELEASE: &str = "DELETE FROM blob_references WHERE hash = $1 AND EXISTS (SELECT 1 FROM events \
            WHERE events.position = blob_references.position AND event_type = $2 AND aggregate_id = $3)";
        const DELETE: &str =
            "DELETE FROM blobs WHERE hash = $1 AND NOT EXISTS (SELECT 1 FROM blob_references WHERE hash = $1)";
        self.side_writes.push(Sql::new(RELEASE).bind(blob.as_str()).bind(event_type.0).bind(stream_id));
        self.side_writes.push(Sql::new(DELETE).push("AND").push(HAS_NO_PATCH).bind(blob.as_str()));
        self.releases_blobs = true;
    }
}

impl Store {
    pub async fn blob(&self, hash: &BlobHash) -> Result<Option<Vec<u8>>> {
        const READ: &str =
            "SELECT bytes, (SELECT count(*) FROM blob_patches WHERE hash = $1) FROM blobs WHERE hash = $1";
        let hash = hash.as_str();
        match self.log.first(&Sql::new(READ).bind(hash)).await? {
            Some(row) if row.get::<i64>(1)? > 0 => apply_chain(hash, &self.log.query(&select_chain(hash)).await?),
            row => row.map(|row| row.get(0)).transpose(),
        }
    }

    pub async fn has_blob(&self, hash: &BlobHash) -> Result<bool> {
        Ok(self.log.first(&Sql::new("SELECT 1 FROM blobs WHERE hash = $1").bind(hash.as_str())).await?.is_some())
    }

    /// The size of the blobs that the events of one type name, each counted once.
    pub async fn blob_bytes_of(&self, event_type: EventType<'_>) -> Result<u64> {
        const SUM: &str = "SELECT CAST(coalesce(sum(length(bytes)), 0) AS BIGINT) FROM blobs WHERE hash IN \
            (SELECT blob_references.hash FROM events JOIN blob_references USING (position) WHERE event_type = $1)";
        let row = self.log.first(&Sql::new(SUM).bind(event_type.0)).await?;
        Ok(row.map_or(Ok(0), |row| row.get::<i64>(0))?.unsigned_abs())
    }

    /// A random id that all the nodes of one database share.
    pub async fn instance_id(&self) -> Result<String> {
        self.log.first(&Sql::new("SELECT id FROM instance")).await?.ok_or(sqlx::Error::RowNotFound)?.get(0)
    }
}
