//! The event log on Postgres and SQLite: append, tail, verify, leases and blobs.

pub mod backup;
mod blob_patches;
mod blobs;
mod damage;
mod disk;
mod error;
mod export;
mod key_file;
mod leases;
mod migrations;
mod open;
pub mod patch;
mod pooler;
mod read;
pub mod readonly_sql;
mod secrets;
pub mod sql;
mod tokens;
mod write;

use std::ops::Deref;
use std::sync::Arc;

use studio_domain::Millis;

pub use crate::disk::DatabaseSize;
pub use crate::error::{Error, Result};
pub use crate::export::{ExportSummary, Imported};
pub use crate::key_file::{KeyFile, MIN_KEY_LENGTH};
pub use crate::leases::{LEASE_RENEWAL, Leases};
pub use crate::open::Location;
pub use crate::read::chain::Verification;
pub use crate::read::entry::{Entry, Metadata};
pub use crate::read::excerpt::ChainedEvent;
pub use crate::read::filter::{Filter, Sources, VisibleStreams};
pub use crate::read::pages::Pages;
use crate::read::tail::Feed;
pub use crate::read::tail::Tail;
pub use crate::secrets::SecretKey;
pub use crate::tokens::{StoredToken, TokenPurpose};
use crate::write::appender::Appender;
pub use crate::write::change::{Change, Loaded};
pub use crate::write::commit::Commit;
pub use crate::write::guard::StreamGuard;
pub use crate::write::origin::{CommandOrigin, Idempotency};

/// A handle on the log. Clones share one appender and one tailer.
#[derive(Clone)]
pub struct Store {
    state: Arc<StoreState>,
    guard: Option<Arc<dyn StreamGuard>>,
}

pub struct StoreState {
    pub location: Location,
    /// On SQLite these connections are read-only.
    log: sql::Db,
    log_writer: sql::Db,
    appender: Appender,
    feed: Feed,
    pub leases: Leases,
    /// Where projections keep their tables.
    pub read_models: sql::DbPools,
    secret_key: SecretKey,
    /// The version of the last migration that was applied.
    schema_version: i64,
    /// On SQLite, the locked files that keep a second process from writing.
    _lock_files: Vec<std::fs::File>,
}

impl Deref for Store {
    type Target = StoreState;

    fn deref(&self) -> &StoreState {
        &self.state
    }
}

pub fn now() -> Millis {
    Millis(chrono::Utc::now().timestamp_millis())
}

/// A new id that sorts by time, so that indexes grow at one end.
pub fn new_id() -> String {
    uuid::Uuid::now_v7().to_string()
}
