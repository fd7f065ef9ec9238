//! What a projection must declare about itself. Storage, checkpoints, rebuilds and reads of the past all follow from
//! that.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use studio_domain::access::visibility::Resource;
use studio_domain::{Event, Position, SessionKey};
use studio_store::{Commit, Entry, Sources, Store};

use crate::Result;

/// An entry with its payload decoded.
pub struct DecodedEvent {
    pub entry: Arc<Entry>,
    pub event: Event,
}

impl DecodedEvent {
    pub fn new(entry: &Arc<Entry>) -> studio_store::Result<Self> {
        Ok(Self { event: entry.event()?, entry: entry.clone() })
    }

    pub fn session(&self) -> Option<SessionKey> {
        self.entry.subject.clone()
    }
}

/// A column beside the row's JSON, for queries to filter and sort on.
pub enum Column<P> {
    Int(&'static str, fn(&P) -> i64),
    MaybeInt(&'static str, fn(&P) -> Option<i64>),
    Real(&'static str, fn(&P) -> Option<f64>),
    /// Must never hold free text, because a redaction does not update these columns.
    Text(&'static str, fn(&P) -> Option<&str>),
}

/// The part of the log that one row is folded from. The row can be rebuilt from that part alone.
#[derive(PartialEq, Eq)]
pub enum RowSource {
    Stream,
    Session,
    /// Such a row cannot be refolded, so it must hold no free text and cannot be read at a past position.
    WholeLog,
}

pub trait Projection: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Also the name of its table.
    const NAME: &'static str;
    /// Raise it with any change to the row, its columns, its SQL views or the reducer. The table then rebuilds itself.
    const VERSION: i64;
    /// The stream types that the projection reads. An unreadable event in any other stream does not halt it.
    const STREAMS: &'static [&'static str];
    const SOURCE: RowSource = RowSource::Stream;
    const COLUMNS: &'static [Column<Self>];
    /// The table's indexes, each as a list of columns.
    const INDEXES: &'static [&'static str];

    /// An SQL condition under which the admins see a row, whatever its resource.
    const ALSO_SHOWN_TO_ADMINS: Option<&'static str> = None;

    /// The paths of fields that mean nothing to a reader, and are not shown among an event's changes.
    const BOOKKEEPING: &'static [&'static str] = &[];

    /// What decides who may see the row that this entry begins.
    fn resource(entry: &Entry) -> Resource {
        entry.resource()
    }

    /// The position by which the row is sorted. Lists are newest first.
    fn position(&self) -> Position;

    /// The key of the one row that an event affects, if any. Most projections have a row for each stream.
    fn key(decoded: &DecodedEvent) -> Option<String> {
        Some(decoded.entry.stream_id.clone())
    }

    /// The row after the event. `None` means that the row does not exist yet. A row is never removed: a deleted thing
    /// keeps its row, with a flag.
    fn reduce(row: Option<Self>, decoded: &DecodedEvent) -> Option<Self>;
}

pub(crate) fn reads<P: Projection>(entry: &Entry) -> bool {
    P::SOURCE == RowSource::WholeLog || P::STREAMS.contains(&entry.stream_type.as_str())
}

pub(crate) fn source_of<P: Projection>(entry: &Entry) -> Option<String> {
    match P::SOURCE {
        _ if !reads::<P>(entry) => None,
        RowSource::Stream => Some(entry.stream_id.clone()),
        RowSource::Session => entry.subject.as_ref().map(ToString::to_string),
        RowSource::WholeLog => None,
    }
}

/// The rows of these sources as they were at a position, folded by the same reducer that maintains the table.
pub(crate) fn refold<P: Projection>(
    store: &Store,
    mut sources: Vec<String>,
    until: Position,
) -> BoxFuture<'_, Result<BTreeMap<String, P>>> {
    Box::pin(async move {
        sources.sort_unstable();
        sources.dedup();
        let sources = if P::SOURCE == RowSource::Session {
            Sources::Subjects(sources)
        } else {
            Sources::Streams(P::STREAMS, sources)
        };
        let mut rows = BTreeMap::new();
        for entry in store.read_sources(sources, until).await?.iter().filter(|entry| reads::<P>(entry)) {
            apply(&mut rows, &DecodedEvent::new(entry)?);
        }
        Ok(rows)
    })
}

/// The row of a stream that this commit began, folded from the commit's own entries without a query.
pub fn row_from_commit<P: Projection>(commit: &Commit) -> Result<Option<P>> {
    let mut rows = BTreeMap::new();
    for entry in commit.entries.iter().filter(|entry| reads::<P>(entry)) {
        apply(&mut rows, &DecodedEvent::new(entry)?);
    }
    Ok(rows.into_values().next())
}

pub(crate) fn apply<P: Projection>(rows: &mut BTreeMap<String, P>, decoded: &DecodedEvent) {
    if let Some(key) = P::key(decoded)
        && let Some(row) = P::reduce(rows.remove(&key), decoded)
    {
        rows.insert(key, row);
    }
}
