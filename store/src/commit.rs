//! Executing commands: decide, append, and decide again after a conflict.

use std::sync::Arc;
use std::time::Duration;

use studio_domain::command::{Command, Ignore};
use studio_domain::{Position, Rules, StreamId};

use crate::appender::{Append, Appended};
use crate::change::Loaded;
use crate::sql::Sql;
use crate::{Change, Entry, Error, Metadata, Origin, Result, Store};

/// Each round has a winner, so this many writers can contend for one stream and all get through.
const CONFLICT_ROUNDS: u64 = 256;
const DATABASE_RETRIES: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(500)];
/// A patient command goes on trying every second, for ten minutes.
const PATIENT_RETRIES: usize = 600;

/// What a command appended. A repeat of a keyed command gets the entries of the first.
#[derive(Debug)]
pub struct Commit {
    /// The last of `entries`, or the head of the log if the command changed nothing.
    pub position: Position,
    pub entries: Vec<Arc<Entry>>,
}

impl Commit {
    pub fn find(&self, event_type: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.event_type == event_type).map(AsRef::as_ref)
    }
}

impl Store {
    /// Sends one command to one aggregate.
    pub async fn execute<A: Rules>(&self, origin: &Origin, stream: StreamId<A>, command: A::Command) -> Result<Commit> {
        self.commit(origin, |mut change| async {
            change.execute(stream.clone(), command.clone()).await?;
            Ok(change)
        })
        .await
    }

    /// Appends the change that `decide` fills in, all of it or none. `decide` runs again after a
    /// conflict, and not at all for a repeat, so every check that depends on state belongs inside it.
    pub async fn commit<F, E>(&self, origin: &Origin, decide: impl Fn(Change) -> F) -> Result<Commit, E>
    where
        F: Future<Output = Result<Change, E>>,
        E: From<Error>,
    {
        let metadata = origin.metadata();
        let earlier = || async { if origin.is_keyed() { self.earlier(&metadata).await } else { Ok(None) } };
        if let Some(commit) = earlier().await? {
            return Ok(commit);
        }
        for round in 0..CONFLICT_ROUNDS {
            let mut change = match decide(self.change()).await {
                Ok(change) => change,
                // A twin of this command may have won meanwhile, and be the reason for the refusal.
                Err(refusal) => return earlier().await?.ok_or(refusal),
            };
            if change.drafts.is_empty() && origin.is_keyed() {
                let mut trace = change.create(Command::stream(&metadata.command_id));
                change.decide(&mut trace, Ignore).await?;
            }
            if change.drafts.is_empty() {
                return Ok(Commit { position: self.head().await?, entries: Vec::new() });
            }
            match self.append(change, metadata.clone(), origin.is_patient).await {
                Err(Error::Contended) => tokio::time::sleep(Duration::from_millis(rand::random_range(0..=round))).await,
                outcome => return Ok(outcome?),
            }
        }
        Err(Error::Contended.into())
    }

    /// Holds a stream that nobody else should write, so that appends need no load.
    pub fn writer<A: Rules>(&self, aggregate: Loaded<A>) -> Writer<A> {
        Writer { store: self.clone(), aggregate }
    }

    async fn append(&self, change: Change, metadata: Metadata, is_patient: bool) -> Result<Commit> {
        let append = Arc::new(Append::new(change, metadata));
        let further = std::iter::repeat_n(Duration::from_secs(1), if is_patient { PATIENT_RETRIES } else { 0 });
        let mut pauses = DATABASE_RETRIES.into_iter().chain(further);
        loop {
            // A commit that failed may have happened all the same. The command id lets the next try tell.
            match (self.appender.append(append.clone()).await, pauses.next()) {
                (Err(Error::Database(_)), Some(pause)) => tokio::time::sleep(pause).await,
                (Err(error), _) => return Err(error),
                (Ok(Appended::Now(entries)), _) => {
                    return commit_of(entries).ok_or(Error::Contended);
                }
                (Ok(Appended::Before), _) => {
                    return self.earlier(&append.metadata).await?.ok_or(Error::Contended);
                }
                (Ok(Appended::Conflict), _) => return Err(Error::Contended),
            }
        }
    }

    async fn earlier(&self, command: &Metadata) -> Result<Option<Commit>> {
        let sql = format!("SELECT {} FROM events WHERE metadata ->> 'commandId' = $1", Entry::COLUMNS);
        let mut entries = crate::read::entries(&self.log, &Sql::new(sql).bind(command.command_id.as_str())).await?;
        if entries.iter().any(|entry| entry.metadata.request_hash != command.request_hash) {
            return Err(Error::KeyReused);
        }
        entries.sort_by_key(|entry| entry.position);
        Ok(commit_of(entries))
    }
}

fn commit_of(entries: Vec<Arc<Entry>>) -> Option<Commit> {
    Some(Commit { position: entries.last()?.position, entries })
}

pub struct Writer<A> {
    store: Store,
    aggregate: Loaded<A>,
}

impl<A: Rules> Writer<A> {
    pub fn state(&self) -> &A {
        &self.aggregate
    }

    /// Fails with [`Error::Contended`] if another has written to the stream. After any error the
    /// writer is ahead of the log, and every later write fails too.
    pub async fn write(&mut self, origin: &Origin, commands: Vec<A::Command>) -> Result<()> {
        let mut change = self.store.change();
        change.expect(&self.aggregate);
        for command in commands {
            change.decide(&mut self.aggregate, command).await?;
        }
        if !change.drafts.is_empty() {
            self.store.append(change, origin.metadata(), origin.is_patient).await?;
        }
        Ok(())
    }
}
