//! Reading the part of the event log that a context may see. Nothing here appends.

mod visible_tail;

use std::sync::Arc;

use studio_domain::{Event, EventType};
use studio_domain::{Millis, Position, SessionKey};
pub use studio_store::readonly_sql::QueryResult;
pub use studio_store::sql::Engine;
pub use studio_store::{
    CommandOrigin, Commit, Entry, Error, ExportSummary, Filter, Idempotency, Imported, KeyFile, Location,
    MIN_KEY_LENGTH, Pages, SecretKey, Verification, backup, new_id, now,
};
use tokio::sync::watch;

pub use self::visible_tail::VisibleTail;
use crate::{Context, Result};

/// See [`crate::Context::log`].
#[derive(Clone, Copy)]
pub struct EventLog<'a>(pub(crate) &'a Context);

impl<'a> EventLog<'a> {
    /// The last event of a type, up to a position. It is the whole state of a setting that each change replaces.
    pub(crate) async fn latest_of(self, event_type: EventType<'_>, until: Option<Position>) -> Result<Option<Event>> {
        let latest = Filter { event_types: vec![event_type.into()], until, newest_first: true, ..Filter::default() };
        Ok(self.0.store().read(&latest, 1).await?.first().map(|entry| entry.event()).transpose()?)
    }

    pub fn location(self) -> &'a Location {
        &self.0.store().location
    }

    /// A random id that this database was given when it was made.
    pub async fn instance_id(self) -> Result<String> {
        Ok(self.0.store().instance_id().await?)
    }

    /// The position of the latest event.
    pub async fn head(self) -> Result<Position> {
        Ok(self.0.store().head().await?)
    }

    pub async fn entry(self, position: Position) -> Result<Option<Arc<Entry>>> {
        let entries = Vec::from_iter(self.0.store().entry(position).await?);
        Ok(self.0.read().await?.visible_among(entries).await?.pop())
    }

    async fn narrowed(self, filter: Filter) -> Result<Filter> {
        Ok(if self.0.is_restricted() { self.0.read().await?.narrowed(filter).await? } else { filter })
    }

    /// Changes whenever a login may have ended, or a person's rights may have changed.
    pub fn watch_rights(self) -> watch::Receiver<Position> {
        self.0.store().watch_rights()
    }

    pub async fn hash_at(self, position: Position) -> Result<Option<String>> {
        Ok(self.0.store().hash_at(position).await?)
    }

    /// The position of the last event that was recorded by `time`.
    pub async fn position_at(self, time: Millis) -> Result<Position> {
        Ok(self.0.store().position_at(time).await?)
    }

    pub async fn read(self, filter: &Filter, limit: usize) -> Result<Vec<Arc<Entry>>> {
        if self.0.is_restricted() {
            return Ok(self.0.read().await?.read_log(filter, limit).await?);
        }
        Ok(self.0.store().read(filter, limit).await?)
    }

    pub async fn pages(self, filter: Filter) -> Result<Pages> {
        Ok(self.0.store().pages(self.narrowed(filter).await?))
    }

    /// Like [`Self::pages`], for a stream whose client may stall while a page is held in memory.
    pub async fn small_pages(self, filter: Filter) -> Result<Pages> {
        Ok(self.0.store().small_pages(self.narrowed(filter).await?))
    }

    /// Every event after a position, including those still to come. With `session`, only that session's.
    pub fn tail(self, after: Position, session: Option<SessionKey>) -> VisibleTail {
        VisibleTail::new(self.0, self.0.store().tail(after, session))
    }

    /// Checks the hash chain from the first event to the last.
    pub async fn verify(self, progress: impl Fn(Position)) -> Result<Verification> {
        Ok(self.0.store().verify(progress).await?)
    }
}
