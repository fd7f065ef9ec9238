//! Group commit. One task per node takes whatever is queued, and under one lock gives it dense
//! positions and hashes. A sequence would not do: its numbers commit out of order, and a reader
//! that has seen 8 never comes back for 7.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde_json::{Value, json};
use studio_domain::{Millis, Position};
use tokio::sync::{Notify, mpsc, oneshot};

use crate::chain::{GENESIS, Record};
use crate::change::{Draft, Quota, StreamKey};
use crate::side::{INSERT_REFERENCES, reference};
use crate::sql::{Db, Sql, Tx};
use crate::{Change, Entry, Error, Metadata, Result, now};

const BATCH_COMMANDS: usize = 256;
const BATCH_BYTES: usize = 4 << 20;
/// Nodes' clocks differ a little, and within this the log's time does not fall. Further back, a clock has been put right.
const CLOCK_SKEW: Duration = Duration::from_secs(5);

/// The lock is named after the table, so that instances in different schemas do not share it.
pub(crate) const LOCK: &str = "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'; \
    SELECT pg_advisory_xact_lock('events'::regclass::oid::bigint); \
    NOTIFY studio_events";

pub(crate) struct Append {
    pub metadata: Metadata,
    expected: Vec<(StreamKey, i64)>,
    quotas: Vec<Quota>,
    drafts: Vec<Draft>,
    side_writes: Vec<Sql>,
}

impl Append {
    pub fn new(Change { expected, quotas, drafts, side_writes, .. }: Change, metadata: Metadata) -> Self {
        Self { metadata, expected, quotas, drafts, side_writes }
    }

    fn bytes(&self) -> usize {
        let payloads = self.drafts.iter().map(|draft| draft.payload.get().len());
        payloads.chain(self.side_writes.iter().map(Sql::bytes)).sum()
    }
}

pub(crate) enum Appended {
    Now(Vec<Arc<Entry>>),
    /// The log already holds a command with this id.
    Before,
    Conflict,
}

type Request = (Arc<Append>, oneshot::Sender<Result<Appended>>);

pub(crate) struct Appender(mpsc::Sender<Request>);

impl Appender {
    pub fn start(db: Db, bell: Arc<Notify>) -> Self {
        let (requests, queue) = mpsc::channel(4 * BATCH_COMMANDS);
        tokio::spawn(serve(db, queue, bell));
        Self(requests)
    }

    pub async fn append(&self, append: Arc<Append>) -> Result<Appended> {
        let (reply, outcome) = oneshot::channel();
        self.0.send((append, reply)).await.map_err(|_| Error::Closed)?;
        outcome.await.map_err(|_| Error::Closed)?
    }
}

async fn serve(db: Db, mut queue: mpsc::Receiver<Request>, bell: Arc<Notify>) {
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
        let written = write(&db, &appends).await;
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
        bell.notify_one();
        for (reply, outcome) in replies.into_iter().zip(outcomes) {
            // The caller may have gone. Its command stands.
            drop(reply.send(outcome));
        }
    }
}

async fn write(db: &Db, appends: &[Arc<Append>]) -> Result<Vec<Appended>> {
    let mut tx = db.begin(LOCK).await?;
    let (mut batch, mut versions, mut commands) = survey(&mut tx, appends).await?;

    let mut outcomes = Vec::with_capacity(appends.len());
    for append in appends {
        outcomes.push(if commands.contains(&append.metadata.command_id) {
            Appended::Before
        } else if append.expected.iter().any(|(stream, version)| versions.get(stream) != Some(version))
            || exceeds_quota(&mut tx, append, &batch, &outcomes).await?
        {
            Appended::Conflict
        } else {
            commands.insert(append.metadata.command_id.clone());
            for write in &append.side_writes {
                tx.query(write).await?;
            }
            let place = |draft| batch.add(append, draft, &mut versions);
            let entries: Vec<_> = append.drafts.iter().map(place).collect::<Result<_>>()?;
            let placed = append.drafts.iter().zip(&entries);
            let references =
                placed.flat_map(|(draft, entry)| draft.blobs.iter().map(|blob| reference(blob, entry.position)));
            let references: Vec<_> = references.collect();
            tx.write(INSERT_REFERENCES, references).await?;
            Appended::Now(entries)
        });
    }
    tx.write(&Record::insert(tx.engine()), batch.rows).await?;
    tx.commit().await?;
    Ok(outcomes)
}

/// `earlier` are the outcomes of this batch so far, whose events are not in the table yet.
async fn exceeds_quota(tx: &mut Tx, append: &Append, batch: &Batch, earlier: &[Appended]) -> Result<bool> {
    // With fewer events than that of all types, there is nothing to count.
    for quota in append.quotas.iter().filter(|quota| batch.position.0 - quota.since.0 > quota.at_most) {
        let count = match &quota.sessions {
            Some(sessions) => Sql::over(
                "SELECT count(*) FROM events WHERE subject IN (SELECT value ->> 0 FROM {rows}) AND",
                sessions.iter().map(|key| vec![json!(key)]),
            ),
            None => Sql::new("SELECT count(*) FROM events WHERE"),
        };
        let count =
            count.push_bound("event_type =", Some(quota.event_type)).push_bound("AND position >", Some(quota.since.0));
        let stored: i64 = tx.query(&count).await?.first().map_or(Ok(0), |row| row.get(0))?;
        let counts = |entry: &&Arc<Entry>| {
            let is_among = |sessions: &Vec<_>| entry.subject.as_ref().is_some_and(|key| sessions.contains(key));
            entry.event_type == quota.event_type && quota.sessions.as_ref().is_none_or(is_among)
        };
        let placed = earlier
            .iter()
            .filter_map(|outcome| if let Appended::Now(entries) = outcome { Some(entries) } else { None });
        if stored + placed.flatten().filter(counts).count() as i64 > quota.at_most {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The end of the chain, the streams' versions, and those of the commands that the log has already.
/// It is a statement apart from the lock's, so that it sees what the lock's last holder committed.
async fn survey<'a>(
    tx: &mut Tx,
    appends: &'a [Arc<Append>],
) -> Result<(Batch, HashMap<&'a StreamKey, i64>, HashSet<String>)> {
    // Each row asks about a stream or a command, and the last is the head. Scalar subqueries keep the planner to one
    // index lookup for each.
    const SURVEY: &str = "SELECT CAST(value ->> 0 AS BIGINT), CASE WHEN value ->> 2 IS NULL \
        THEN (SELECT count(*) FROM events WHERE metadata ->> 'commandId' = value ->> 1) \
        ELSE (SELECT max(sequence) FROM events WHERE aggregate_type = value ->> 1 AND aggregate_id = value ->> 2) END, \
        NULL FROM {rows} UNION ALL \
        SELECT * FROM (SELECT position, recorded_at, hash FROM events ORDER BY position DESC LIMIT 1) AS head";
    let streams: Vec<_> = appends.iter().flat_map(|append| &append.expected).map(|(stream, _)| stream).collect();
    let of_streams = streams.iter().map(|stream| (stream.kind, Some(&stream.id)));
    let asked = of_streams.chain(appends.iter().map(|append| (append.metadata.command_id.as_str(), None)));
    let asked: Vec<_> = asked.enumerate().map(|(n, (name, id))| vec![json!(n), json!(name), json!(id)]).collect();

    let mut batch = Batch { position: Position::START, hash: GENESIS.to_owned(), recorded_at: now(), rows: Vec::new() };
    let (mut versions, mut commands) = (HashMap::new(), HashSet::new());
    for row in tx.query(&Sql::over(SURVEY, asked)).await? {
        let (number, found) = (row.get::<i64>(0)?, row.get::<Option<i64>>(1)?.unwrap_or(0));
        if let Some(hash) = row.get(2)? {
            let (now, last) = (now(), Millis(found));
            (batch.position, batch.hash) = (Position(number), hash);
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
        draft: &'a Draft,
        versions: &mut HashMap<&'a StreamKey, i64>,
    ) -> Result<Arc<Entry>> {
        let metadata = Metadata {
            occurred_at: draft.occurred_at.map(|at| at.0.to_string()),
            actor: draft.actor.as_ref().unwrap_or(&append.metadata.actor).clone(),
            ..append.metadata.clone()
        };
        let metadata_text = serde_json::to_string(&metadata)?;
        let sequence = versions.entry(&draft.stream).or_default();
        *sequence += 1;
        self.position = self.position.next();
        let record = Record {
            position: self.position.0,
            stream_type: draft.stream.kind.into(),
            stream_id: (&draft.stream.id).into(),
            sequence: *sequence,
            event_type: (&draft.event_type).into(),
            event_version: (&draft.event_version).into(),
            payload: draft.payload.get().into(),
            metadata: metadata_text.into(),
            recorded_at: self.recorded_at.0,
            subject: draft.subject.as_ref().map(|key| key.as_str().into()),
            salt: (&draft.salt).into(),
            payload_hash: (&draft.payload_hash).into(),
            hash: "".into(),
        };
        self.hash = record.chained_to(&self.hash);
        self.rows.push(Record { hash: (&self.hash).into(), ..record }.cells());
        Ok(Arc::new(Entry {
            position: self.position,
            stream_type: draft.stream.kind.to_owned(),
            stream_id: draft.stream.id.clone(),
            sequence: *sequence,
            event_type: draft.event_type.clone(),
            event_version: draft.event_version.clone(),
            payload: draft.payload.clone(),
            metadata,
            recorded_at: self.recorded_at,
            subject: draft.subject.clone(),
            hash: self.hash.clone(),
            rendered: OnceLock::new(),
        }))
    }
}
