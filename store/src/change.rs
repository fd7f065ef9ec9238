//! One command's effect on any number of streams, collected before it is appended whole.

use cqrs_es::DomainEvent;
use cqrs_es::event_sink::EventSink;
use cqrs_es::persist::PersistedEventRepository;
use postgres_es::PostgresEventRepository;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use sqlite_es::SqliteEventRepository;
use studio_domain::redaction::blobs_in;
use studio_domain::{Actor, BlobHash, Millis, Position, Recordable, Rules, SessionKey, StreamId};

use crate::chain::{digest, new_salt};
use crate::sql::{Db, Sql, as_task};
use crate::{Entry, Result, Store};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct StreamKey {
    pub kind: &'static str,
    pub id: String,
}

/// An event that has no place in the log yet.
pub(crate) struct Draft {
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

/// A change's claim that the log has had few enough events of one type since it looked.
pub(crate) struct Quota {
    pub event_type: &'static str,
    /// Only theirs count, if there are any.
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
    /// It has events, though it may have been deleted since.
    pub fn has_begun(&self) -> bool {
        self.version > 0
    }

    /// How many events it has.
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
    pub(crate) drafts: Vec<Draft>,
    /// Writes to blobs, secrets and login tokens, which commit together with the events.
    pub(crate) side_writes: Vec<Sql>,
    /// When the events that are decided from here on occurred, if not now.
    pub occurred_at: Option<Millis>,
    /// Whose they are, if not the command's sender's.
    pub actor: Option<Actor>,
}

impl Store {
    pub fn change(&self) -> Change {
        Change {
            store: self.clone(),
            expected: Vec::new(),
            quotas: Vec::new(),
            drafts: Vec::new(),
            side_writes: Vec::new(),
            occurred_at: None,
            actor: None,
        }
    }

    pub async fn load<A: Rules>(&self, stream: StreamId<A>) -> Result<Loaded<A>> {
        let id = stream.id.replace('\0', "\u{fffd}");
        let log = self.log.clone();
        let events = as_task(async move {
            Ok(match log {
                Db::Postgres(pool) => PostgresEventRepository::new(pool).get_events::<A>(&id).await?,
                Db::Sqlite(pool) => SqliteEventRepository::new(pool).get_events::<A>(&id).await?,
            })
        });
        let mut loaded = Loaded { stream, state: A::default(), version: 0 };
        for stored in events.await? {
            loaded.state.apply(A::Event::decode(&stored.event_type, &stored.event_version, stored.payload)?);
            loaded.version = stored.sequence as i64;
        }
        Ok(loaded)
    }

    /// Applies what has been appended since it was loaded. postgres-es would prepare a statement for each version.
    pub async fn refresh<A: Rules>(&self, mut loaded: Loaded<A>) -> Result<Loaded<A>> {
        let later = format!(
            "SELECT {} FROM events WHERE aggregate_type = $1 AND aggregate_id = $2 AND sequence > $3 ORDER BY sequence",
            Entry::COLUMNS
        );
        let later = Sql::new(later).bind(A::TYPE).bind(loaded.stream.id.as_str()).bind(loaded.version);
        for entry in crate::read::entries(&self.log, &later).await? {
            loaded.state.apply(A::Event::decode(&entry.event_type, &entry.event_version, &entry.payload)?);
            loaded.version = entry.sequence;
        }
        Ok(loaded)
    }
}

impl Change {
    /// Loads an aggregate. The change then holds only if nobody else writes to it meanwhile.
    pub async fn load<A: Rules>(&mut self, stream: StreamId<A>) -> Result<Loaded<A>> {
        let loaded = self.store.load(stream).await?;
        self.expect(&loaded);
        Ok(loaded)
    }

    /// Starts a stream whose id is new, without the cost of loading it.
    pub fn create<A: Rules>(&mut self, stream: StreamId<A>) -> Loaded<A> {
        self.assume(stream, A::default(), 0)
    }

    /// Takes a projection's word for an aggregate at a version. If that is stale, the change conflicts.
    pub fn assume<A: Rules>(&mut self, stream: StreamId<A>, state: A, version: i64) -> Loaded<A> {
        let loaded = Loaded { stream, state, version };
        self.expect(&loaded);
        loaded
    }

    /// Goes on with a stream whose aggregate has no state, without the cost of loading it.
    pub async fn extend<A: Rules>(&mut self, stream: StreamId<A>) -> Result<Loaded<A>> {
        let last =
            Sql::new("SELECT coalesce(max(sequence), 0) FROM events WHERE aggregate_type = $1 AND aggregate_id = $2");
        let row = self.store.log.first(&last.bind(A::TYPE).bind(stream.id.as_str())).await?;
        Ok(self.assume(stream, A::default(), row.map_or(Ok(0), |row| row.get(0))?))
    }

    pub async fn execute<A: Rules>(&mut self, stream: StreamId<A>, command: A::Command) -> Result<()> {
        let mut aggregate = self.load(stream).await?;
        self.decide(&mut aggregate, command).await
    }

    pub async fn decide<A: Rules>(&mut self, aggregate: &mut Loaded<A>, command: A::Command) -> Result<()> {
        let sink = EventSink::default();
        aggregate.state.handle(command, &(), &sink).await?;
        for event in sink.collect().await {
            let (event_type, event_version, written) = (event.event_type(), event.event_version(), event.payload()?);
            drop(event);
            let blobs = blobs_in(&event_type, &written).collect();
            let (payload, salt) = (to_raw_value(&without_nul(written))?, new_salt());
            aggregate.version += 1;
            self.drafts.push(Draft {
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

    /// Adds all that `part` decides, or none of it if it fails.
    pub async fn attempt<E>(&mut self, part: impl AsyncFnOnce(&mut Self) -> Result<(), E>) -> Result<(), E> {
        let (drafts, side_writes) = (self.drafts.len(), self.side_writes.len());
        let outcome = part(self).await;
        if outcome.is_err() {
            self.drafts.truncate(drafts);
            self.side_writes.truncate(side_writes);
            (self.actor, self.occurred_at) = (None, None);
        }
        outcome
    }

    /// The change holds only if the log has had at most so many events of a type after `since`. This guards a rule that
    /// spans streams, such as a limit on a count, which was checked against a projection at `since`.
    pub fn expect_at_most(&mut self, at_most: i64, event_type: &'static str, since: Position) {
        self.quotas.push(Quota { event_type, sessions: None, since, at_most });
    }

    /// The same, for no such event in these sessions.
    pub fn expect_none_in(&mut self, sessions: Vec<SessionKey>, event_type: &'static str, since: Position) {
        self.quotas.push(Quota { event_type, sessions: Some(sessions), since, at_most: 0 });
    }

    /// The change holds only if nobody has written to this aggregate since it was loaded.
    pub fn expect<A: Rules>(&mut self, aggregate: &Loaded<A>) {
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
