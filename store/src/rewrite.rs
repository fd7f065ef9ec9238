//! The one way in which stored events change: a redaction replaces their payloads.

use std::sync::Arc;

use serde_json::{Value, json};
use studio_domain::redaction::{BLOB_HOLDERS, RedactionEvent, Voucher};
use studio_domain::{BlobHash, Event, Position};

use crate::chain::{digest, new_salt};
use crate::sql::{Db, Sql};
use crate::{Change, Entry, Result, Store};

impl Change {
    /// Each payload gets a new salt. The old one goes, so its hash can no longer confirm a guess.
    pub fn replace_payloads(&mut self, payloads: impl Iterator<Item = (Position, Value)>) -> Vec<Voucher> {
        let (mut vouchers, mut rows) = (Vec::new(), Vec::new());
        for (position, payload) in payloads {
            let (salt, payload) = (new_salt(), payload.to_string());
            vouchers.push(Voucher { position, hash: digest([&salt, &payload]) });
            rows.push(vec![json!(position), json!(salt), json!(payload)]);
        }
        let update = format!(
            "UPDATE events SET salt = value ->> 1, payload = CAST(value ->> 2 AS {}) FROM {{rows}} \
             WHERE position = CAST(value ->> 0 AS BIGINT)",
            self.store.location.engine().json_type()
        );
        self.side_writes.push(Sql::over(update, rows));
        vouchers
    }

    /// Removes a blob, unless some other event still refers to it. Call it after [`Self::replace_payloads`].
    pub fn release_blob(&mut self, hash: &BlobHash) {
        let holders = BLOB_HOLDERS.map(|(event_type, _)| event_type).join("', '");
        let release = format!(
            "DELETE FROM blobs WHERE hash = $1 AND NOT EXISTS \
             (SELECT 1 FROM events WHERE event_type IN ('{holders}') AND CAST(payload AS TEXT) LIKE $2)"
        );
        self.side_writes.push(Sql::new(release).bind(hash.as_str()).bind(format!("%\"blob\":\"{hash}\"%").as_str()));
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
