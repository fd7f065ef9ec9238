//! The one way in which stored events change: a redaction replaces their payloads.

use std::sync::Arc;

use serde_json::json;
use studio_domain::Event;
use studio_domain::redaction::{Plan, RedactionEvent, Voucher};

use crate::chain::{digest, new_salt};
use crate::side::reference;
use crate::sql::{Db, Sql};
use crate::{Change, Entry, Result, Store};

impl Change {
    /// Each payload gets a new salt. The old one goes, so its hash can no longer confirm a guess. A blob that a payload
    /// no longer names goes too, unless another event does.
    pub fn replace_payloads(&mut self, plan: Plan) -> Vec<Voucher> {
        const UNLINK: &str = "DELETE FROM blob_references \
            WHERE (hash, position) IN (SELECT value ->> 0, CAST(value ->> 1 AS BIGINT) FROM {rows})";
        const RELEASE: &str = "DELETE FROM blobs WHERE hash IN (SELECT value ->> 0 FROM {rows}) \
            AND NOT EXISTS (SELECT 1 FROM blob_references WHERE blob_references.hash = blobs.hash)";
        let mut vouchers = Vec::new();
        let rows = plan.payloads.into_iter().map(|(position, payload)| {
            let salt = new_salt();
            vouchers.push(Voucher { position, hash: digest([&salt, &payload]) });
            vec![json!(position), json!(salt), payload.into()]
        });
        let update = format!(
            "UPDATE events SET salt = value ->> 1, payload = CAST(value ->> 2 AS {}) FROM {{rows}} \
             WHERE position = CAST(value ->> 0 AS BIGINT)",
            self.store.location.engine().json_type()
        );
        self.side_writes.extend(Sql::batched(&update, rows));
        let detached = || plan.detached.iter().map(|(blob, position)| reference(blob, *position));
        self.side_writes.extend(Sql::batched(UNLINK, detached()).chain(Sql::batched(RELEASE, detached())));
        vouchers
    }
}

impl Store {
    /// The entries that a redaction replaced, as they are now.
    pub async fn replaced_by(&self, redaction: &Entry) -> Result<Vec<Arc<Entry>>> {
        let Event::Redaction(RedactionEvent::Redacted { replacements, .. }) = redaction.event()? else {
            return Ok(Vec::new());
        };
        let select = format!(
            "SELECT {} FROM events WHERE position IN (SELECT CAST(value ->> 0 AS BIGINT) FROM {{rows}})",
            Entry::COLUMNS
        );
        crate::read::entries(
            &self.log,
            &Sql::over(select, replacements.iter().map(|voucher| vec![json!(voucher.position)])),
        )
        .await
    }

    /// Empties SQLite's write-ahead files, which hold old versions of pages. False if a reader kept one in use.
    pub async fn scrub(&self) -> Result<bool> {
        let mut is_clean = true;
        for db in [&self.log_writer, &self.read_models.writer].into_iter().filter(|db| matches!(db, Db::Sqlite(_))) {
            let outcome = db.first(&Sql::new("PRAGMA wal_checkpoint(TRUNCATE)")).await?;
            is_clean &= outcome.map(|row| row.get::<i64>(0)).transpose()? == Some(0);
        }
        Ok(is_clean)
    }
}
