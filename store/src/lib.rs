//! The event log on Postgres and SQLite: append, tail, verify, leases and blobs.

pub mod adhoc;
mod appender;
mod chain;
mod change;
mod commit;
mod damage;
mod entry;
mod error;
mod export;
mod feed;
mod key_file;
mod leases;
mod open;
mod origin;
mod pages;
mod pooler;
mod read;
mod rewrite;
mod secrets;
mod side;
pub mod sql;

use std::ops::Deref;
use std::sync::Arc;

pub use chain::Verification;
pub use change::{Change, Loaded};
pub use commit::{Commit, Writer};
pub use entry::{Entry, Metadata};
pub use error::{Error, Result};
pub use export::{Contents, Restored};
pub use feed::Tail;
pub use key_file::{KeyFile, MIN_KEY_LENGTH};
pub use leases::{LEASE_RENEWAL, Leases};
pub use open::Location;
pub use origin::{Idempotency, Origin};
pub use pages::Pages;
pub use read::{Filter, Sources};
pub use secrets::SecretKey;

use studio_domain::Millis;

/// A handle on the log. Clones share one appender and one tailer.
#[derive(Clone)]
pub struct Store(Arc<Shared>);

pub struct Shared {
    pub location: Location,
    /// On SQLite these connections are read-only.
    log: sql::Db,
    log_writer: sql::Db,
    appender: appender::Appender,
    feed: feed::Feed,
    pub leases: Leases,
    /// Where projections keep their tables.
    pub read_models: sql::Access,
    secret_key: SecretKey,
    /// The number of its last migration.
    schema: i64,
    _single_writer: Vec<std::fs::File>,
}

impl Deref for Store {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

pub fn now() -> Millis {
    Millis(chrono::Utc::now().timestamp_millis())
}

/// A new id that sorts by time, so that indexes grow at one end.
pub fn new_id() -> String {
    uuid::Uuid::now_v7().to_string()
}
