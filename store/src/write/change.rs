//! One command's effect on any number of streams, collected before it is appended whole.

use std::sync::Arc;

use cqrs_es::DomainEvent;
use cqrs_es::event_sink::EventSink;
use cqrs_es::persist::PersistedEventRepository;
use futures::future::BoxFuture;
use postgres_es::PostgresEventRepository;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use studio_domain::access::visibility::Resource;
use studio_domain::history::redaction::blobs_in;
use studio_domain::{Actor, BlobHash, EventType, Millis, Position, SessionKey, StoredAggregate, StoredEvent, StreamId};

use crate::read::chain::{digest, new_salt};
use crate::read::filter;
use crate::sql::{Db, Sql, as_task};
use crate::{Entry, Result, Store};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct StreamKey {
    pub kind: &'static str,
    pub id: String,
}

/// An event that has been decided but not yet appended.
pub(crate) struct PendingEvent {
    pub stream: StreamKey,
    pub subject: Option<SessionKey>,
    pub event_type: String,
    pub event_version: String,
    pub payload: Box<RawValue>,
    pub salt: String,
    pub payload_hash: String,
    pub blobs: Vec<BlobHash>,
    pub occurred_at: Option<Millis>,
    pub actor: Option<Actor>,
}

/// A condition on a change: the log has had at most `at_most` events of one type after `since`.
pub(crate) struct Quota {
    pub event_type: EventType<'static>,
    /// If set, only the events of these sessions count.
    pub sessions: Option<Vec<SessionKey>>,
    pub since: Position,
    pub at_most: i64,
}

/// An aggregate as a change sees it: what was stored, and what the change has added.
#[derive(Clone)]
pub struct Loaded<A> {
    pub(crate) stream: StreamId<A>,
    pub(crate) state: A,
    pub(crate) version: i64,
}

impl<A> Loaded<A> {
    /// Whether the stream has any events. The aggregate may have been deleted since.
    pub fn has_begun(&self) -> bool {
        self.version > 0
    }

    /// The number of events in the stream.
    pub fn version(&self) -> i64 {
        self.version
    }
}

impl<A> std::ops::Deref for Loaded<A> {
    type Target = A;

    fn deref(&self) -> &A {
        &self.state
    }
}

pub struct Change {
    pub(crate) store: Store,
    /// The version at which each stream was read. If any has moved on, nothing is appended.
    pub(crate) expected: Vec<(StreamKey, i64)>,
    pub(crate) quotas: Vec<Quota>,
    pub(crate) events: Vec<PendingEvent>,
    /// Writes to blobs, secrets and login tokens, which commit together with the events.
    pub(crate) side_writes: Vec<Sql>,
    /// Whether those may take away the last reference to a blob.
    pub(crate) releases_blobs: bool,
    /// The time given to the events that are decided from here on. `None` means now.
    pub occurred_at: Option<Millis>,
    /// The actor of those events. `None` means the command's sender.
    pub actor: Option<Actor>,
}

impl Store {
    pub fn change(&self) -> Change {
        Change {
            store: self.clone(),
            expected: Vec::new(),
            quotas: Vec::new(),
            events: Vec::new(),
            side_writes: Vec::new(),
            releases_blobs: false,
            occurred_at: None,
            actor: None,
        }
    }

    pub fn load<A: StoredAggregate>(&self, stream: StreamId<A>) -> BoxFuture<'_, Result<Loaded<A>>> {
        Box::pin(async move {
            let mut loaded = Loaded { stream, state: A::default(), version: 0 };
            if !self
                .may_load(|| Resource::of_stream(A::TYPE, &loaded.stream.id, loaded.stream.subject.as_ref()))
                .await?
            {
                return Ok(loaded);
            }
            let Db::Postgres(pool) = self.log.clone() else {
                return self.refresh(loaded).await;
            };
            let id = loaded.stream.id.replace('\0', "\u{fffd}");
            let events = as_task(async move { Ok(PostgresEventRepository::new(pool).get_events::<A>(&id).await?) });
            for stored in events.await? {
                loaded.state.apply(A::Event::decode(&stored.event_type, &stored.event_version, stored.payload)?);
                loaded.version = stored.sequence as i64;
            }
            Ok(loaded)
        })
    }

    /// Applies the events appended since the aggregate was loaded. This bypasses postgres-es, which would prepare a new
    /// statement for each version.
    pub async fn refresh<A: StoredAggregate>(&self, mut loaded: Loaded<A>) -> Result<Loaded<A>> {
        self.catch_up(&mut loaded).await.map(|()| loaded)
    }

    /// Like [`Self::refresh`], in place.
    pub async fn catch_up<A: StoredAggregate>(&self, loaded: &mut Loaded<A>) -> Result<()> {
        for entry in self.entries_after(A::TYPE, &loaded.stream.id, loaded.version).await? {
            loaded.state.apply(A::Event::decode(&entry.event_type, &entry.event_version, &entry.payload)?);
            loaded.version = entry.sequence;
        }
        Ok(())
    }

    async fn entries_after(&self, aggregate_type: &str, id: &str, sequence: i64) -> Result<Vec<Arc<Entry>>> {
        let query = format!(
            "SELECT {} FROM events WHERE aggregate_type = $1 AND aggregate_id = $2 AND sequence > $3 ORDER BY sequence",
            Entry::COLUMNS
        );
        filter::entries(&self.log, &Sql::new(query).bind(aggregate_type).bind(id).bind(sequence)).await
    }
}

impl Change {
    /// Loads an aggregate. The change then conflicts if anyone else writes to it before the commit.
    pub async fn load<A: StoredAggregate>(&mut self, stream: StreamId<A>) -> Result<Loaded<A>> {
        let loaded = self.store.load(stream).await?;
        self.expect(&loaded);
        Ok(loaded)
    }

    /// Starts a stream whose id is new, without the cost of loading it.
    pub fn create<A: StoredAggregate>(&mut self, stream: StreamId<A>) -> Loaded<A> {
        self.assume(stream, A::default(), 0)
    }

    /// Uses a projection's copy of an aggregate at `version` instead of loading it. If the copy is stale, the change
    /// conflicts.
    pub fn assume<A: StoredAggregate>(&mut self, stream: StreamId<A>, state: A, version: i64) -> Loaded<A> {
        let loaded = Loaded { stream, state, version };
        self.expect(&loaded);
        loaded
    }

    /// Continues a stream whose aggregate has no state, without the cost of loading it.
    pub async fn extend<A: StoredAggregate>(&mut self, stream: StreamId<A>) -> Result<Loaded<A>> {
        let last =
            Sql::new("SELECT coalesce(max(sequence), 0) FROM events WHERE aggregate_type = $1 AND aggregate_id = $2");
        let row = self.store.log.first(&last.bind(A::TYPE).bind(stream.id.as_str())).await?;
        Ok(self.assume(stream, A::default(), row.map_or(Ok(0), |row| row.get(0))?))
    }

    pub async fn execute<A: StoredAggregate>(&mut self, stream: StreamId<A>, command: A::Command) -> Result<()> {
        let mut aggregate = self.load(stream).await?;
        self.decide(&mut aggregate, command).await
    }

    /// Runs a command on an aggregate, and adds the resulting events to this change.
    pub async fn decide<A: StoredAggregate>(&mut self, aggregate: &mut Loaded<A>, command: A::Command) -> Result<()> {
        let sink = EventSink::default();
        aggregate.state.handle(command, &(), &sink).await?;
        for event in sink.collect().await {
            let event_type = event.event_type();
            let event_version = event.event_version();
            let json = event.payload()?;
            drop(event);
            let blobs = blobs_in(&event_type, &json).collect();
            let payload = to_raw_value(&without_nul(json))?;
            let salt = new_salt();
            aggregate.version += 1;
            self.events.push(PendingEvent {
                stream: StreamKey { kind: A::TYPE, id: aggregate.stream.id.clone() },
                subject: aggregate.stream.subject.clone(),
                event_type,
                event_version,
                blobs,
                payload_hash: digest([&salt, payload.get()]),
                payload,
                salt,
                occurred_at: self.occurred_at,
                actor: self.actor.clone(),
            });
        }
        Ok(())
    }

    /// Adds everything that `part` decides, or nothing if it fails.
    pub async fn attempt<E>(&mut self, part: impl AsyncFnOnce(&mut Self) -> Result<(), E>) -> Result<(), E> {
        let event_count = self.events.len();
        let side_write_count = self.side_writes.len();
        let outcome = part(self).await;
        if outcome.is_err() {
            self.events.truncate(event_count);
            self.side_writes.truncate(side_write_count);
            self.actor = None;
            self.occurred_at = None;
        }
        outcome
    }

    /// Makes the change conflict if the log has had more than `at_most` events of a type after `since`. This guards a
    /// rule that spans streams, such as a limit on a count, which was checked against a projection at `since`.
    pub fn expect_at_most(&mut self, at_most: i64, event_type: EventType<'static>, since: Position) {
        self.quotas.push(Quota { event_type, sessions: None, since, at_most });
    }

    /// Makes the change conflict if any of these sessions has had such an event after `since`.
    pub fn expect_none_in(&mut self, sessions: Vec<SessionKey>, event_type: EventType<'static>, since: Position) {
        self.quotas.push(Quota { event_type, sessions: Some(sessions), since, at_most: 0 });
    }

    /// Like [`Self::expect`], for an aggregate that this change may have added to already.
    pub fn expect_once<A: StoredAggregate>(&mut self, aggregate: &Loaded<A>) {
        if !self.expected.iter().any(|(stream, _)| stream.kind == A::TYPE && stream.id == aggregate.stream.id) {
            self.expect(aggregate);
        }
    }

    /// Makes the change conflict if anyone has written to this aggregate since it was loaded.
    pub fn expect<A: StoredAggregate>(&mut self, aggregate: &Loaded<A>) {
        self.expected.push((StreamKey { kind: A::TYPE, id: aggregate.stream.id.clone() }, aggregate.version));
    }
}

/// Postgres can store an escaped NUL in `json`, but then fails every query that looks inside.
fn without_nul(value: Value) -> Value {
    let clean = |text: String| if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text };
    match value {
        Value::String(text) => Value::String(clean(text)),
        Value::Array(items) => items.into_iter().map(without_nul).collect(),
        Value::Object(fields) => fields.into_iter().map(|(name, value)| (clean(name), without_nul(value))).collect(),
        other => other,
    }
}
