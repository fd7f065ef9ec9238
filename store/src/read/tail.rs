//! Following the log. One task per node reads new entries and hands them to every [`Tail`]. A tail that falls behind
//! reads from the database itself, so it neither holds up the others nor keeps entries in memory.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use sqlx::PgPool;
use sqlx::postgres::PgListener;
use studio_domain::access::visibility::{may_change_rights, may_change_shares};
use studio_domain::{Position, SessionKey};
use tokio::sync::{Notify, broadcast, watch};
use tokio::task::JoinSet;
use tokio_stream::wrappers::BroadcastStream;
use tokio_stream::wrappers::errors::BroadcastStreamRecvError;
use tokio_stream::{Stream, StreamExt};

use super::filter;
use crate::sql::Db;
use crate::{Entry, Error, Filter, Pages, Result, Store};

const PAGE_BYTES: usize = 1 << 20;
/// How many entries a tail of the whole log can fall behind before it must read from the database.
const CHANNEL_CAPACITY: usize = 2048;
/// The same for a tail of one session.
const SESSION_CHANNEL_CAPACITY: usize = 32;
/// The newest entries, up to this size, are kept alive for tails until the log has been quiet for [`POLL_INTERVAL`].
const RECENT_BYTES: usize = 2 << 20;
/// A notification is lost if its connection drops, so the log is also polled at this interval.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Feed {
    waker: Arc<Notify>,
    head: watch::Receiver<Position>,
    access: Arc<AccessChanges>,
    live: Arc<Mutex<Channels>>,
    _tasks: JoinSet<()>,
}

/// Each is raised before any tail is handed the event that raises it.
#[derive(Default)]
struct AccessChanges {
    rights: watch::Sender<Position>,
    shares: watch::Sender<Position>,
}

impl AccessChanges {
    fn note(&self, entries: &[Arc<Entry>]) {
        for entry in entries {
            if may_change_rights(&entry.stream_type, entry.event_type()) {
                self.rights.send_replace(entry.position);
            } else if may_change_shares(&entry.stream_type, entry.event_type()) {
                self.shares.send_replace(entry.position);
            }
        }
    }
}

/// One channel for the whole log, and one for each followed session, so that a delta wakes only its session's tails. A
/// channel keeps whatever its slowest tail has not taken, so it holds weak references and not the entries.
type Channels = HashMap<Option<SessionKey>, broadcast::Sender<Weak<Entry>>>;

impl Feed {
    pub async fn start(log: Db) -> Result<Self> {
        let waker = Arc::new(Notify::new());
        let (head_sender, head) = watch::channel(filter::head(&log).await?);
        let live = Arc::<Mutex<Channels>>::default();
        let mut tasks = JoinSet::new();
        if let Db::Postgres(pool) = &log {
            tasks.spawn(listen_for_appends(pool.clone(), waker.clone()));
        }
        let access = Arc::<AccessChanges>::default();
        tasks.spawn(publish_new_entries(log, waker.clone(), head_sender, access.clone(), live.clone()));
        Ok(Self { waker, head, access, live, _tasks: tasks })
    }

    /// The appender notifies this after each commit.
    pub fn waker(&self) -> Arc<Notify> {
        self.waker.clone()
    }

    /// The entries that are published from now on: all of them, or those of one session.
    fn subscribe(&self, session: &Option<SessionKey>) -> BroadcastStream<Weak<Entry>> {
        let capacity = if session.is_some() { SESSION_CHANNEL_CAPACITY } else { CHANNEL_CAPACITY };
        let mut channels = self.live.lock();
        channels.entry(session.clone()).or_insert_with(|| broadcast::Sender::new(capacity)).subscribe().into()
    }
}

async fn publish_new_entries(
    log: Db,
    waker: Arc<Notify>,
    head: watch::Sender<Position>,
    access: Arc<AccessChanges>,
    live: Arc<Mutex<Channels>>,
) {
    let mut pages = Pages::new(log, Filter { after: *head.borrow(), ..Filter::default() }, PAGE_BYTES);
    let mut recent = VecDeque::<Arc<Entry>>::new();
    let mut recent_bytes = 0;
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
            access.note(&entries);
            // Move the head first. Then any entry that a tail misses is at or before the head that it reads next.
            head.send_replace(pages.after());
            publish(&live.lock(), &entries);
            recent_bytes += entries.iter().map(|entry| size(entry)).sum::<usize>();
            recent.extend(entries);
            if pages.may_have_more() {
                continue;
            }
        }
        if tokio::time::timeout(POLL_INTERVAL, waker.notified()).await.is_err() {
            recent = VecDeque::new();
            recent_bytes = 0;
        }
    }
}

fn publish(channels: &Channels, entries: &[Arc<Entry>]) {
    for entry in entries {
        let of_session = channels.get(&entry.subject).filter(|_| entry.subject.is_some());
        for channel in channels.get(&None).into_iter().chain(of_session) {
            // Sending fails if the channel's last tail is just being dropped.
            drop(channel.send(Arc::downgrade(entry)));
        }
    }
}

/// Wakes the feed after other nodes' appends.
async fn listen_for_appends(pool: PgPool, waker: Arc<Notify>) {
    loop {
        let listening = async {
            let mut listener = PgListener::connect_with(&pool).await?;
            listener.listen("studio_events").await?;
            loop {
                listener.recv().await?;
                waker.notify_one();
            }
        };
        let Err::<std::convert::Infallible, sqlx::Error>(error) = listening.await;
        tracing::warn!("Postgres is not sending notifications: {error}");
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

/// Every entry after a position, once and in order, for ever.
pub struct Tail {
    store: Store,
    /// Every entry before the next page has been returned, is in `backlog`, or does not match.
    pages: Pages,
    backlog: VecDeque<Arc<Entry>>,
    is_behind: bool,
    live: BroadcastStream<Weak<Entry>>,
}

impl Store {
    /// Every event after those that this node has seen.
    pub fn tail_from_now(&self) -> Tail {
        self.tail(*self.watch_head().borrow(), None)
    }

    pub fn tail(&self, after: Position, subject: Option<SessionKey>) -> Tail {
        let live = self.feed.subscribe(&subject);
        let pages = self.small_pages(Filter { after, subject, ..Filter::default() });
        Tail { store: self.clone(), pages, backlog: VecDeque::new(), is_behind: true, live }
    }

    /// Changes whenever a login may have ended, or a person's rights may have changed.
    pub fn watch_rights(&self) -> watch::Receiver<Position> {
        self.feed.access.rights.subscribe()
    }

    /// Changes whenever who sees something may have changed.
    pub fn watch_shares(&self) -> watch::Receiver<Position> {
        self.feed.access.shares.subscribe()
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
            if self.is_behind {
                self.catch_up().await?;
                continue;
            }
            match self.live.next().await.ok_or(Error::Closed)?.map(|entry| entry.upgrade()) {
                Ok(Some(entry)) if entry.position <= self.pages.after() => {}
                Ok(Some(entry)) => {
                    self.pages.filter.after = entry.position;
                    return Ok(entry);
                }
                Ok(None) | Err(BroadcastStreamRecvError::Lagged(_)) => self.is_behind = true,
            }
        }
    }

    /// The same entries as a stream. It never ends, and continues after an error.
    pub fn into_stream(self) -> impl Stream<Item = Result<Arc<Entry>>> + Send {
        futures::stream::unfold(self, |mut tail| async { Some((tail.next().await, tail)) })
    }

    /// Waits for an entry that `matches`, even through an outage of the database. Safe to cancel.
    pub async fn wait_for(&mut self, matches: impl Fn(&Entry) -> bool) -> Arc<Entry> {
        loop {
            match self.next().await {
                Ok(entry) if matches(&entry) => return entry,
                Ok(_) => {}
                Err(_) => tokio::time::sleep(POLL_INTERVAL).await,
            }
        }
    }

    async fn catch_up(&mut self) -> Result<()> {
        // Subscribe afresh. Whatever the old receiver still held is at or before the head, and so is read below.
        self.live = self.store.feed.subscribe(&self.pages.filter.subject);
        let head = *self.store.feed.head.borrow();
        self.pages.filter.until = Some(head);
        let page = if head > self.pages.after() { self.pages.next().await? } else { None };
        self.is_behind = page.is_some() && self.pages.may_have_more();
        if !self.is_behind {
            self.pages.filter.after = head.max(self.pages.after());
        }
        self.backlog = page.unwrap_or_default().into();
        Ok(())
    }
}

impl Drop for Tail {
    fn drop(&mut self) {
        let mut channels = self.store.feed.live.lock();
        // Drop the receiver while the lock is held. Otherwise two tails that end together would each count the other,
        // and the channel would never be removed.
        self.live = broadcast::channel(1).1.into();
        let subject = &self.pages.filter.subject;
        if channels.get(subject).is_some_and(|channel| channel.receiver_count() == 0) {
            channels.remove(subject);
        }
    }
}
