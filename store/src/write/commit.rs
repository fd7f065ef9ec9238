//! Executing commands: decide, append, and decide again after a conflict.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use studio_domain::noop_command::{Ignore, NoopCommand};
use studio_domain::{EventType, Position, StoredAggregate, StreamId};

use super::appender::{Append, Appended};
use crate::read::filter;
use crate::sql::Sql;
use crate::{Change, CommandOrigin, Entry, Error, Metadata, Result, Store};

/// Each round has a winner, so this many writers can contend for one stream and all get through.
const CONFLICT_ROUNDS: u64 = 256;
const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(500)];
/// A command that waits out outages retries once a second, for ten minutes.
const OUTAGE_RETRIES: usize = 600;

type Decide<'a, E> = Box<dyn Fn(Change) -> BoxFuture<'a, Result<Change, E>> + Send + Sync + 'a>;

/// What a command appended. A repeat of a keyed command gets the entries of the first.
#[derive(Debug)]
pub struct Commit {
    /// The last of `entries`, or the head of the log if the command changed nothing.
    pub position: Position,
    pub entries: Vec<Arc<Entry>>,
}

impl Commit {
    pub fn find(&self, event_type: EventType<'_>) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.event_type == event_type).map(AsRef::as_ref)
    }
}

impl Store {
    /// Sends one command to one aggregate.
    pub async fn execute<A: StoredAggregate>(
        &self,
        origin: &CommandOrigin,
        stream: StreamId<A>,
        command: A::Command,
    ) -> Result<Commit> {
        self.commit(origin, |mut change| async {
            change.execute(stream.clone(), command.clone()).await?;
            Ok(change)
        })
        .await
    }

    /// Appends the change that `decide` fills in, all of it or none. `decide` runs again after a
    /// conflict, and not at all for a repeat, so every check that depends on state belongs inside it.
    ///
    /// The future is boxed, like a few others that most work passes through. Otherwise the compiler would prove again,
    /// for each caller, that everything below is `Send`.
    pub fn commit<'a, F, E>(
        &'a self,
        origin: &'a CommandOrigin,
        decide: impl Fn(Change) -> F + Send + Sync + 'a,
    ) -> BoxFuture<'a, Result<Commit, E>>
    where
        F: Future<Output = Result<Change, E>> + Send + 'a,
        E: From<Error> + Send + 'a,
    {
        let decide = move |change| Box::pin(decide(change)) as BoxFuture<'a, _>;
        Box::pin(self.commit_with_retries(origin, Box::new(decide)))
    }

    async fn commit_with_retries<'a, E: From<Error>>(
        &self,
        origin: &CommandOrigin,
        decide: Decide<'a, E>,
    ) -> Result<Commit, E> {
        let metadata = origin.metadata();
        let find_earlier_commit =
            || async { if origin.is_keyed() { self.find_earlier_commit(&metadata).await } else { Ok(None) } };
        if let Some(commit) = find_earlier_commit().await? {
            return Ok(commit);
        }
        for round in 0..CONFLICT_ROUNDS {
            let mut change = match decide(self.change()).await {
                Ok(change) => change,
                // A repeat of this command may have committed meanwhile, and so have caused this error.
                Err(error) => return find_earlier_commit().await?.ok_or(error),
            };
            if change.events.is_empty() && origin.is_keyed() {
                let mut noop = change.create(NoopCommand::stream(&metadata.command_id));
                change.decide(&mut noop, Ignore).await?;
            }
            if change.events.is_empty() {
                return Ok(Commit { position: self.head().await?, entries: Vec::new() });
            }
            match self.append(change, metadata.clone(), origin.waits_out_outages).await {
                Err(Error::Contended) => tokio::time::sleep(Duration::from_millis(rand::random_range(0..=round))).await,
                outcome => return Ok(outcome?),
            }
        }
        Err(Error::Contended.into())
    }

    /// Appends a change that was decided on aggregates which the caller keeps in memory, so that it needs no load. It
    /// fails with [`Error::Contended`] if someone else has written to one of them. After any error, those aggregates are
    /// ahead of the log.
    pub async fn write(&self, origin: &CommandOrigin, change: Change) -> Result<()> {
        if !change.events.is_empty() {
            self.append(change, origin.metadata(), origin.waits_out_outages).await?;
        }
        Ok(())
    }

    fn append(&self, change: Change, metadata: Metadata, waits_out_outages: bool) -> BoxFuture<'_, Result<Commit>> {
        Box::pin(async move {
            self.check_change(&change).await?;
            let append = Arc::new(Append::new(change, metadata));
            let outage_pauses =
                std::iter::repeat_n(Duration::from_secs(1), if waits_out_outages { OUTAGE_RETRIES } else { 0 });
            let mut pauses = RETRY_PAUSES.into_iter().chain(outage_pauses);
            loop {
                // A commit that reported an error may still have happened. The next try detects that by the command id.
                match (self.appender.append(append.clone()).await, pauses.next()) {
                    (Err(Error::Database(_)), Some(pause)) => tokio::time::sleep(pause).await,
                    (Err(error), _) => return Err(error),
                    (Ok(Appended::Written(entries)), _) => {
                        return commit_of(entries).ok_or(Error::Contended);
                    }
                    (Ok(Appended::Duplicate), _) => {
                        return self.find_earlier_commit(&append.metadata).await?.ok_or(Error::Contended);
                    }
                    (Ok(Appended::Conflict), _) => return Err(Error::Contended),
                }
            }
        })
    }

    async fn find_earlier_commit(&self, command: &Metadata) -> Result<Option<Commit>> {
        let sql = format!("SELECT {} FROM events WHERE metadata ->> 'commandId' = $1", Entry::COLUMNS);
        let mut entries = filter::entries(&self.log, &Sql::new(sql).bind(command.command_id.as_str())).await?;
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
