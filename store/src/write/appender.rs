//! Group commit. One task per node takes every queued command, and under one lock gives their events gapless positions
//! and hashes. A database sequence would not do: its numbers commit out of order, and a reader that has seen 8 never
//! comes back for 7.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde_json::{Value, json};
use studio_domain::{Millis, Position};
use tokio::sync::{Notify, mpsc, oneshot};

use super::change::{PendingEvent, Quota, StreamKey};
use crate::blobs::{INSERT_REFERENCES, reference_row};
use crate::read::chain::{ChainRecord, GENESIS};
use crate::sql::{Db, Sql, Tx};
use crate::{Change, Entry, Error, Metadata, Result, blob_patches, now};

const BATCH_COMMANDS: usize = 256;
const BATCH_BYTES: usize = 4 << 20;
/// Nodes' clocks differ a little. Within this difference, the log's time is kept from going backwards. A larger step
/// back means that a clock has been corrected, and is accepted.
const CLOCK_SKEW: Duration = Duration::from_secs(5);

/// The preamble of every transaction that appends. The lock is keyed by the table, so that instances in different
/// schemas do not share it.
pub(crate) const APPEND_LOCK: &str = "SELECT set_config('synchronous_commit', 'on', true) \
    WHERE current_setting('synchronous_commit') = 'off'; \
    SELECT pg_advisory_xact_lock('events'::regclass::oid::bigint); \
    NOTIFY studio_events";

pub(crate) struct Append {
    pub metadata: Metadata,
    expected: Vec<(StreamKey, i64)>,
    quotas: Vec<Quota>,
    events: Vec<PendingEvent>,
    side_writes: Vec<Sql>,
    releases_blobs: bool,
}

impl Append {
    pub fn new(
        Change { expected, quotas, events, side_writes, releases_blobs, .. }: Change,
        metadata: Metadata,
    ) -> Self {
        Self { metadata, expected, quotas, events, side_writes, releases_blobs }
    }

    fn bytes(&self) -> usize {
        let payloads = self.events.iter().map(|event| event.payload.get().len());
        payloads.chain(self.side_writes.iter().map(Sql::bytes)).sum()
    }
}

pub(crate) enum Appended {
    Written(Vec<Arc<Entry>>),
    /// The log already holds a command with this id.
    Duplicate,
    Conflict,
}

type Request = (Arc<Append>, oneshot::Sender<Result<Appended>>);

pub(crate) struct Appender(mpsc::Sender<Request>);

impl Appender {
    pub fn start(db: Db, waker: Arc<Notify>) -> Self {
        let (requests, queue) = mpsc::channel(4 * BATCH_COMMANDS);
        tokio::spawn(append_batches(db, queue, waker));
        Self(requests)
    }

    pub async fn append(&self, append: Arc<Append>) -> Result<Appended> {
        let (reply, outcome) = oneshot::channel();
        self.0.send((append, reply)).await.map_err(|_| Error::Closed)?;
        outcome.await.map_err(|_| Error::Closed)?
    }
}

async fn append_batches(db: Db, mut queue: mpsc::Receiver<Request>, waker: Arc<Notify>) {
    while let Some(first) = queue.recv().await {
        let mut bytes = first.0.bytes();
        let mut batch = vec![first];
        while batch.len() < BATCH_COMMANDS
            && bytes < BATCH_BYTES
            && let Ok(next) = queue.try_recv()
        {
            bytes += next.0.bytes();
            batch.push(next);
        }
        let (appends, replies): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
        let began = std::time::Instant::now();
        let written = write_batch(&db, &appends).await;
        metrics::histogram!("studio_append_seconds").record(began.elapsed());
        let outcomes: Vec<_> = match written {
            Ok(outcomes) => outcomes.into_iter().map(Ok).collect(),
            Err(error) => {
                tracing::error!("{} commands could not be appended: {error}", appends.len());
                let error = match error {
                    Error::Database(error) => error,
                    other => Arc::new(sqlx::Error::Decode(other.into())),
                };
                appends.iter().map(|_| Err(Error::Database(error.clone()))).collect()
            }
        };
        waker.notify_one();
        for (reply, outcome) in replies.into_iter().zip(outcomes) {
            // The caller may have been dropped. Its command is committed all the same.
            drop(reply.send(outcome));
        }
    }
}

async fn write_batch(db: &Db, appends: &[Arc<Append>]) -> Result<Vec<Appended>> {
    let mut tx = db.begin(APPEND_LOCK).await?;
    let (mut batch, mut versions, mut commands) = read_head_and_versions(&mut tx, appends).await?;

    let mut outcomes = Vec::with_capacity(appends.len());
    for append in appends {
        outcomes.push(if commands.contains(&append.metadata.command_id) {
            Appended::Duplicate
        } else if append.expected.iter().any(|(stream, version)| versions.get(stream) != Some(version))
            || exceeds_quota(&mut tx, append, &batch, &outcomes).await?
        {
            Appended::Conflict
        } else {
            commands.insert(append.metadata.command_id.clone());
            for write in &append.side_writes {
                tx.query(write).await?;
            }
            let add = |event| batch.add(append, event, &mut versions);
            let entries: Vec<_> = append.events.iter().map(add).collect::<Result<_>>()?;
            let mut references = Vec::new();
            for (event, entry) in append.events.iter().zip(&entries) {
                references.extend(event.blobs.iter().map(|blob| reference_row(blob, entry.position)));
            }
            tx.write(INSERT_REFERENCES, references).await?;
            if append.releases_blobs {
                blob_patches::delete_unreferenced(&mut tx).await?;
            }
            Appended::Written(entries)
        });
    }
    tx.write(&ChainRecord::insert(tx.engine()), batch.rows).await?;
    tx.commit().await?;
    Ok(outcomes)
}

/// Whether one of the append's quotas is exceeded. `earlier` holds the outcomes of this batch so far, whose events are
/// not in the table yet.
async fn exceeds_quota(tx: &mut Tx, append: &Append, batch: &Batch, earlier: &[Appended]) -> Result<bool> {
    // A quota needs no count if the log has grown by fewer events, of all types, than it allows.
    for quota in append.quotas.iter().filter(|quota| batch.position.0 - quota.since.0 > quota.at_most) {
        let count = match &quota.sessions {
            Some(sessions) => Sql::with_rows(
                "SELECT count(*) FROM events WHERE subject IN (SELECT value ->> 0 FROM {rows}) AND",
                sessions.iter().map(|key| vec![json!(key)]),
            ),
            None => Sql::new("SELECT count(*) FROM events WHERE"),
        };
        let count = count
            .push_bound("event_type =", Some(quota.event_type.0))
            .push_bound("AND position >", Some(quota.since.0));
        let stored: i64 = tx.query(&count).await?.first().map_or(Ok(0), |row| row.get(0))?;
        let is_counted = |entry: &&Arc<Entry>| {
            let is_among = |sessions: &Vec<_>| entry.subject.as_ref().is_some_and(|key| sessions.contains(key));
            entry.event_type == quota.event_type && quota.sessions.as_ref().is_none_or(is_among)
        };
        let in_batch = earlier
            .iter()
            .filter_map(|outcome| if let Appended::Written(entries) = outcome { Some(entries) } else { None });
        if stored + in_batch.flatten().filter(is_counted).count() as i64 > quota.at_most {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Reads the end of the chain, the streams' versions, and which of the commands are already in the log. This is a
/// separate statement from the lock's, so that it sees what the lock's last holder committed.
async fn read_head_and_versions<'a>(
    tx: &mut Tx,
    appends: &'a [Arc<Append>],
) -> Result<(Batch, HashMap<&'a StreamKey, i64>, HashSet<String>)> {
    // Each result row answers for one stream or one command, and the last row is the head. Scalar subqueries keep the
    // planner to one index lookup for each.
    const QUERY: &str = "SELECT CAST(value ->> 0 AS BIGINT), CASE WHEN value ->> 2 IS NULL \
        THEN (SELECT count(*) FROM events WHERE metadata ->> 'commandId' = value ->> 1) \
        ELSE (SELECT max(sequence) FROM events WHERE aggregate_type = value ->> 1 AND aggregate_id = value ->> 2) END, \
        NULL FROM {rows} UNION ALL \
        SELECT * FROM (SELECT position, recorded_at, hash FROM events ORDER BY position DESC LIMIT 1) AS head";
    let streams: Vec<_> = appends.iter().flat_map(|append| &append.expected).map(|(stream, _)| stream).collect();
    let of_streams = streams.iter().map(|stream| (stream.kind, Some(&stream.id)));
    let lookups = of_streams.chain(appends.iter().map(|append| (append.metadata.command_id.as_str(), None)));
    let lookups: Vec<_> = lookups.enumerate().map(|(n, (name, id))| vec![json!(n), json!(name), json!(id)]).collect();

    let mut batch = Batch { position: Position::START, hash: GENESIS.to_owned(), recorded_at: now(), rows: Vec::new() };
    let mut versions = HashMap::new();
    let mut commands = HashSet::new();
    for row in tx.query(&Sql::with_rows(QUERY, lookups)).await? {
        let number = row.get::<i64>(0)?;
        let found = row.get::<Option<i64>>(1)?.unwrap_or(0);
        if let Some(hash) = row.get(2)? {
            let now = now();
            let last = Millis(found);
            batch.position = Position(number);
            batch.hash = hash;
            batch.recorded_at = if last <= now + CLOCK_SKEW { now.max(last) } else { now };
        } else if let Some(stream) = streams.get(number as usize) {
            versions.insert(*stream, found);
        } else if found > 0 {
            commands.insert(appends[number as usize - streams.len()].metadata.command_id.clone());
        }
    }
    Ok((batch, versions, commands))
}

/// The rows of one insert, and the end of the chain so far.
struct Batch {
    position: Position,
    hash: String,
    recorded_at: Millis,
    rows: Vec<Vec<Value>>,
}

impl Batch {
    fn add<'a>(
        &mut self,
        append: &Append,
        event: &'a PendingEvent,
        versions: &mut HashMap<&'a StreamKey, i64>,
    ) -> Result<Arc<Entry>> {
        let metadata = Metadata {
            occurred_at: event.occurred_at.map(|at| at.0.to_string()),
            actor: event.actor.as_ref().unwrap_or(&append.metadata.actor).clone(),
            ..append.metadata.clone()
        };
        let metadata_text = serde_json::to_string(&metadata)?;
        let sequence = versions.entry(&event.stream).or_default();
        *sequence += 1;
        self.position = self.position.next();
        let record = ChainRecord {
            position: self.position.0,
            stream_type: event.stream.kind.into(),
            stream_id: (&event.stream.id).into(),
            sequence: *sequence,
            event_type: (&event.event_type).into(),
            event_version: (&event.event_version).into(),
            payload: event.payload.get().into(),
            metadata: metadata_text.into(),
            recorded_at: self.recorded_at.0,
            subject: event.subject.as_ref().map(|key| key.as_str().into()),
            salt: (&event.salt).into(),
            payload_hash: (&event.payload_hash).into(),
            hash: "".into(),
        };
        self.hash = record.hash_after(&self.hash);
        self.rows.push(ChainRecord { hash: (&self.hash).into(), ..record }.cells());
        Ok(Arc::new(Entry {
            position: self.position,
            stream_type: event.stream.kind.to_owned(),
            stream_id: event.stream.id.clone(),
            sequence: *sequence,
            event_type: event.event_type.clone(),
            event_version: event.event_version.clone(),
            payload: event.payload.clone(),
            metadata,
            recorded_at: self.recorded_at,
            subject: event.subject.clone(),
            hash: self.hash.clone(),
            rendered: OnceLock::new(),
        }))
    }
}
