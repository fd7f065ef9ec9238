//! The one way in which stored events change: a redaction replaces their payloads.

use std::sync::Arc;

use serde_json::json;
use studio_domain::Event;
use studio_domain::history::redaction::{RedactedPayloadHash, RedactionEvent, RedactionPlan};

use crate::blob_patches::HAS_NO_PATCH;
use crate::blobs::reference_row;
use crate::read::chain::{digest, new_salt};
use crate::sql::{Db, Sql};
use crate::{Change, Entry, Result, Store};

impl Change {
    /// Replaces the planned payloads, and returns their new hashes. Each payload gets a new salt, so that its old hash
    /// can no longer confirm a guess. A blob that a payload no longer refers to is deleted, unless another event refers
    /// to it.
    pub fn replace_payloads(&mut self, plan: RedactionPlan) -> Vec<RedactedPayloadHash> {
        const DELETE_REFERENCES: &str = "DELETE FROM blob_references \
            WHERE (hash, position) IN (SELECT value ->> 0, CAST(value ->> 1 AS BIGINT) FROM {rows})";
        const DELETE_UNREFERENCED_BLOBS: &str = "DELETE FROM blobs WHERE hash IN (SELECT value ->> 0 FROM {rows}) \
            AND NOT EXISTS (SELECT 1 FROM blob_references WHERE blob_references.hash = blobs.hash)";
        let mut hashes = Vec::new();
        let rows = plan.payloads.into_iter().map(|(position, payload)| {
            let salt = new_salt();
            hashes.push(RedactedPayloadHash { position, hash: digest([&salt, &payload]) });
            vec![json!(position), json!(salt), payload.into()]
        });
        let update = format!(
            "UPDATE events SET salt = value ->> 1, payload = CAST(value ->> 2 AS {}) FROM {{rows}} \
             WHERE position = CAST(value ->> 0 AS BIGINT)",
            self.store.location.engine().json_type()
        );
        self.side_writes.extend(Sql::batched(&update, rows));
        let detached = || plan.detached.iter().map(|(blob, position)| reference_row(blob, *position));
        let delete_blobs = format!("{DELETE_UNREFERENCED_BLOBS} AND {HAS_NO_PATCH}");
        self.side_writes
            .extend(Sql::batched(DELETE_REFERENCES, detached()).chain(Sql::batched(&delete_blobs, detached())));
        self.releases_blobs |= !plan.detached.is_empty();
        hashes
    }
}

impl Store {
    /// The entries that a redaction replaced, as they are now.
    pub async fn replaced_by(&self, redaction: &Entry) -> Result<Vec<Arc<Entry>>> {
        let Event::Redaction(RedactionEvent::Redacted { replacements, .. }) = redaction.event()? else {
            return Ok(Vec::new());
        };
        self.entries_at(replacements.iter().map(|replacement| replacement.position)).await
    }

    /// Empties SQLite's write-ahead files, which hold old versions of pages. Returns false if a reader kept one in use.
    pub async fn truncate_wal(&self) -> Result<bool> {
        let mut is_clean = true;
        for db in [&self.log_writer, &self.read_models.writer].into_iter().filter(|db| matches!(db, Db::Sqlite(_))) {
            is_clean &= truncate_wal_of(db).await?;
        }
        Ok(is_clean)
    }
}

/// A try holds up all writes while it waits for the readers, and a backup reads for minutes. So each try is short.
async fn truncate_wal_of(writer: &Db) -> Result<bool> {
    const TRY: &str = "PRAGMA busy_timeout = 100; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = 5000";
    for _ in 0..12 {
        if writer.query(&Sql::new(TRY)).await?.get(1).map(|row| row.get::<i64>(0)).transpose()? == Some(0) {
            return Ok(true);
        }
        tokio::time::sleep(std::time::Duration::from_millis(300)).await;
    }
    Ok(false)
}
