//! Following the log. One task per node reads what is new and hands it to every [`Tail`]. A tail
//! that falls behind reads from the database by itself, so it holds up nobody and hoards nothing.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use sqlx::PgPool;
use sqlx::postgres::PgListener;
use studio_domain::{Position, SessionKey};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{Notify, broadcast, watch};
use tokio::task::JoinSet;

use crate::sql::Db;
use crate::{Entry, Error, Filter, Result, Store, read};

const PAGE: usize = 256;
/// A notification can be lost with its connection, so the log is also looked at this often.
const POLL: Duration = Duration::from_secs(1);

pub(crate) struct Feed {
    bell: Arc<Notify>,
    head: watch::Receiver<Position>,
    live: broadcast::Sender<Arc<Entry>>,
    _tasks: JoinSet<()>,
}

impl Feed {
    pub async fn start(log: Db) -> Result<Self> {
        let bell = Arc::new(Notify::new());
        let (reached, head) = watch::channel(read::head(&log).await?);
        let live = broadcast::Sender::new(4 * PAGE);
        let mut tasks = JoinSet::new();
        if let Db::Postgres(pool) = &log {
            tasks.spawn(listen(pool.clone(), bell.clone()));
        }
        tasks.spawn(follow(log, bell.clone(), reached, live.clone()));
        Ok(Self { bell, head, live, _tasks: tasks })
    }

    /// To be rung after an append.
    pub fn bell(&self) -> Arc<Notify> {
        self.bell.clone()
    }
}

async fn follow(log: Db, bell: Arc<Notify>, head: watch::Sender<Position>, live: broadcast::Sender<Arc<Entry>>) {
    loop {
        let after = *head.borrow();
        let entries = read::page(&log, &Filter { after, ..Filter::default() }, PAGE).await.unwrap_or_else(|error| {
            tracing::warn!("the log could not be read after position {after}: {error}");
            Vec::new()
        });
        let more = entries.len() == PAGE;
        // The head moves first, so that a tail which notices a gap can always read across it.
        if let Some(last) = entries.last() {
            head.send_replace(last.position);
        }
        for entry in entries {
            // It is fine if nobody listens.
            drop(live.send(entry));
        }
        if !more {
            tokio::select! {
                () = bell.notified() => {}
                () = tokio::time::sleep(POLL) => {}
            }
        }
    }
}

/// Rings the bell for other nodes' appends.
async fn listen(pool: PgPool, bell: Arc<Notify>) {
    loop {
        let listening = async {
            let mut listener = PgListener::connect_with(&pool).await?;
            listener.listen("studio_events").await?;
            loop {
                listener.recv().await?;
                bell.notify_one();
            }
        };
        let Err::<std::convert::Infallible, sqlx::Error>(error) = listening.await;
        tracing::warn!("Postgres is not sending notifications: {error}");
        tokio::time::sleep(POLL).await;
    }
}

/// Every entry after a position, once and in order, for ever.
pub struct Tail {
    store: Store,
    subject: Option<SessionKey>,
    /// Everything up to here has been handed out, is in `backlog`, or does not match.
    cursor: Position,
    backlog: VecDeque<Arc<Entry>>,
    behind: bool,
    live: broadcast::Receiver<Arc<Entry>>,
}

impl Store {
    pub fn tail(&self, after: Position, subject: Option<SessionKey>) -> Tail {
        let live = self.feed.live.subscribe();
        Tail { store: self.clone(), subject, cursor: after, backlog: VecDeque::new(), behind: true, live }
    }

    /// The head as this node last saw it.
    pub fn watch_head(&self) -> watch::Receiver<Position> {
        self.feed.head.clone()
    }
}

impl Tail {
    /// Safe to cancel, and to call again after an error.
    pub async fn next(&mut self) -> Result<Arc<Entry>> {
        loop {
            if let Some(entry) = self.backlog.pop_front() {
                return Ok(entry);
            }
            if self.behind {
                self.catch_up().await?;
                continue;
            }
            match self.live.recv().await {
                Ok(entry) if entry.position <= self.cursor => {}
                Ok(entry) if entry.position == self.cursor.next() => {
                    self.cursor = entry.position;
                    if self.subject.is_none() || self.subject == entry.subject {
                        return Ok(entry);
                    }
                }
                Ok(_) | Err(RecvError::Lagged(_)) => self.behind = true,
                Err(RecvError::Closed) => return Err(Error::Closed),
            }
        }
    }

    /// Waits for an entry that `matters`, through any outage of the database. Safe to cancel.
    pub async fn wait_for(&mut self, matters: impl Fn(&Entry) -> bool) -> Arc<Entry> {
        loop {
            match self.next().await {
                Ok(entry) if matters(&entry) => return entry,
                Ok(_) => {}
                Err(_) => tokio::time::sleep(POLL).await,
            }
        }
    }

    async fn catch_up(&mut self) -> Result<()> {
        let head = *self.store.feed.head.borrow();
        let filter =
            Filter { after: self.cursor, until: Some(head), subject: self.subject.clone(), ..Filter::default() };
        let page = if head > self.cursor { self.store.read(&filter, PAGE).await? } else { Vec::new() };
        self.behind = page.len() == PAGE;
        self.cursor = page.last().filter(|_| self.behind).map_or(head.max(self.cursor), |last| last.position);
        self.backlog = page.into();
        Ok(())
    }
}
