//! Reading the event log from outside this crate. Nothing here appends.

use std::sync::Arc;

use studio_domain::{BlobHash, Millis, Position, SessionKey};
use studio_domain::{Event, EventType};
use studio_store::Store;
pub use studio_store::readonly_sql::QueryResult;
pub use studio_store::sql::Engine;
pub use studio_store::{
    CommandOrigin, Commit, Entry, Error, ExportSummary, Filter, Idempotency, KeyFile, Location, MIN_KEY_LENGTH, Pages,
    Restored, SecretKey, Tail, Verification, new_id, now,
};

use crate::Result;

/// See [`crate::Context::log`].
#[derive(Clone, Copy)]
pub struct EventLog<'a>(pub(crate) &'a Store);

impl<'a> EventLog<'a> {
    /// The last event of a type, up to a position. It is the whole state of a setting that each change replaces.
    pub(crate) async fn latest_of(self, event_type: EventType<'_>, until: Option<Position>) -> Result<Option<Event>> {
        let latest = Filter { event_types: vec![event_type.into()], until, newest_first: true, ..Filter::default() };
        Ok(self.0.read(&latest, 1).await?.first().map(|entry| entry.event()).transpose()?)
    }

    pub fn location(self) -> &'a Location {
        &self.0.location
    }

    /// A random id that this database was given when it was made.
    pub async fn instance_id(self) -> Result<String> {
        Ok(self.0.instance_id().await?)
    }

    /// The position of the latest event.
    pub async fn head(self) -> Result<Position> {
        Ok(self.0.head().await?)
    }

    pub async fn entry(self, position: Position) -> Result<Option<Arc<Entry>>> {
        Ok(self.0.entry(position).await?)
    }

    pub async fn hash_at(self, position: Position) -> Result<Option<String>> {
        Ok(self.0.hash_at(position).await?)
    }

    /// The position of the last event that was recorded by `time`.
    pub async fn position_at(self, time: Millis) -> Result<Position> {
        Ok(self.0.position_at(time).await?)
    }

    pub async fn read(self, filter: &Filter, limit: usize) -> Result<Vec<Arc<Entry>>> {
        Ok(self.0.read(filter, limit).await?)
    }

    pub fn pages(self, filter: Filter) -> Pages {
        self.0.pages(filter)
    }

    /// Like [`Self::pages`], for a stream whose client may stall while a page is held in memory.
    pub fn small_pages(self, filter: Filter) -> Pages {
        self.0.small_pages(filter)
    }

    /// Every event after a position, including those still to come. With `session`, only that session's.
    pub fn tail(self, after: Position, session: Option<SessionKey>) -> Tail {
        self.0.tail(after, session)
    }

    pub async fn blob(self, hash: &BlobHash) -> Result<Option<Vec<u8>>> {
        Ok(self.0.blob(hash).await?)
    }

    /// Checks the hash chain from the first event to the last.
    pub async fn verify(self, progress: impl Fn(Position)) -> Result<Verification> {
        Ok(self.0.verify(progress).await?)
    }
}
