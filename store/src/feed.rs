//! Following the log. One task per node reads what is new and hands it to every [`Tail`]. A tail
//! that falls behind reads from the database by itself, so it holds up nobody and hoards nothing.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use sqlx::PgPool;
use sqlx::postgres::PgListener;
use studio_domain::{Position, SessionKey};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{Notify, broadcast, watch};
use tokio::task::JoinSet;

use crate::sql::Db;
use crate::{Entry, Error, Filter, Pages, Result, Store, read};

const PAGE_BYTES: usize = 1 << 20;
/// How many entries a tail can be behind before it reads for itself: of the whole log, and of one session.
const ROOM: usize = 2048;
const SESSION_ROOM: usize = 32;
/// The newest entries are kept for tails up to this size, and until the log has been quiet for [`POLL`].
const RECENT_BYTES: usize = 2 << 20;
/// A notification can be lost with its connection, so the log is also looked at this often.
const POLL: Duration = Duration::from_secs(1);

pub(crate) struct Feed {
    bell: Arc<Notify>,
    head: watch::Receiver<Position>,
    live: Arc<Mutex<Channels>>,
    _tasks: JoinSet<()>,
}

/// One for the whole log, and one for each session that is followed, so that a token wakes only those whom it concerns.
/// A channel keeps what any of its tails has not taken, so it does not own the entries.
type Channels = HashMap<Option<SessionKey>, broadcast::Sender<Weak<Entry>>>;

impl Feed {
    pub async fn start(log: Db) -> Result<Self> {
        let bell = Arc::new(Notify::new());
        let (reached, head) = watch::channel(read::head(&log).await?);
        let live = Arc::<Mutex<Channels>>::default();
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

async fn follow(log: Db, bell: Arc<Notify>, head: watch::Sender<Position>, live: Arc<Mutex<Channels>>) {
    let mut pages = Pages::new(log, Filter { after: *head.borrow(), ..Filter::default() }, PAGE_BYTES);
    let (mut recent, mut recent_bytes) = (VecDeque::<Arc<Entry>>::new(), 0);
    let size = |entry: &Entry| size_of::<Entry>() + entry.payload.get().len();
    loop {
        let entries = pages.next().await.unwrap_or_else(|error| {
            tracing::warn!("the log could not be read after position {}: {error}", pages.after());
            None
        });
        if let Some(entries) = entries {
            while recent_bytes > RECENT_BYTES
                && let Some(oldest) = recent.pop_front()
            {
                recent_bytes -= size(&oldest);
            }
            // The head moves first: whatever a tail has missed is at or before the head that it sees next.
            head.send_replace(pages.after());
            publish(&live.lock(), &entries);
            recent_bytes += entries.iter().map(|entry| size(entry)).sum::<usize>();
            recent.extend(entries);
            if pages.was_cut() {
                continue;
            }
        }
        if tokio::time::timeout(POLL, bell.notified()).await.is_err() {
            (recent, recent_bytes) = (VecDeque::new(), 0);
        }
    }
}

fn publish(channels: &Channels, entries: &[Arc<Entry>]) {
    for entry in entries {
        let of_session = channels.get(&entry.subject).filter(|_| entry.subject.is_some());
        for channel in channels.get(&None).into_iter().chain(of_session) {
            // Its last tail may be leaving.
            drop(channel.send(Arc::downgrade(entry)));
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
    /// Everything before its next page has been handed out, is in `backlog`, or does not match.
    pages: Pages,
    backlog: VecDeque<Arc<Entry>>,
    behind: bool,
    live: broadcast::Receiver<Weak<Entry>>,
}

impl Store {
    /// Every event after those that this node has seen.
    pub fn tail_from_now(&self) -> Tail {
        self.tail(*self.watch_head().borrow(), None)
    }

    pub fn tail(&self, after: Position, subject: Option<SessionKey>) -> Tail {
        let room = if subject.is_some() { SESSION_ROOM } else { ROOM };
        let live =
            self.feed.live.lock().entry(subject.clone()).or_insert_with(|| broadcast::Sender::new(room)).subscribe();
        let pages = self.small_pages(Filter { after, subject, ..Filter::default() });
        Tail { store: self.clone(), pages, backlog: VecDeque::new(), behind: true, live }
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
            match self.live.recv().await.map(|entry| entry.upgrade()) {
                Ok(Some(entry)) if entry.position <= self.pages.after() => {}
                Ok(Some(entry)) => {
                    self.pages.filter.after = entry.position;
                    return Ok(entry);
                }
                Ok(None) | Err(RecvError::Lagged(_)) => self.behind = true,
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
        // What the channel has now is at or before the head, and so is read below.
        self.live = self.live.resubscribe();
        let head = *self.store.feed.head.borrow();
        self.pages.filter.until = Some(head);
        let page = if head > self.pages.after() { self.pages.next().await? } else { None };
        self.behind = page.is_some() && self.pages.was_cut();
        if !self.behind {
            self.pages.filter.after = head.max(self.pages.after());
        }
        self.backlog = page.unwrap_or_default().into();
        Ok(())
    }
}

impl Drop for Tail {
    fn drop(&mut self) {
        let mut channels = self.store.feed.live.lock();
        // The receiver goes under the lock, or two tails that leave together would each count the other.
        self.live = broadcast::channel(1).1;
        let subject = &self.pages.filter.subject;
        if channels.get(subject).is_some_and(|channel| channel.receiver_count() == 0) {
            channels.remove(subject);
        }
    }
}
