//! What a read model must say about itself. Storage, checkpoints, rebuilds and folding to a past
//! position all follow from that.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use studio_domain::{Event, Position, SessionKey};
use studio_store::{Commit, Entry, Sources, Store};

use crate::Result;

/// An entry with its payload decoded.
pub struct Fact {
    pub entry: Arc<Entry>,
    pub event: Event,
}

impl Fact {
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
    /// Never free text, which a redaction would not reach here.
    Text(&'static str, fn(&P) -> Option<&str>),
}

/// The part of the log that one row is folded from, and so can be folded from again.
#[derive(PartialEq, Eq)]
pub enum Source {
    Stream,
    Session,
    /// Such a row holds no text, and has no past.
    WholeLog,
}

pub trait Projection: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Also the name of its table.
    const NAME: &'static str;
    /// Raise it with any change to the row, its columns, its SQL views or the reducer. The table then rebuilds itself.
    const VERSION: i64;
    /// The stream types that it reads. An unreadable event in any other does not concern it.
    const STREAMS: &'static [&'static str];
    const SOURCE: Source = Source::Stream;
    const COLUMNS: &'static [Column<Self>];
    /// Each is a list of columns.
    const INDEXES: &'static [&'static str];

    /// Its place in lists, which are newest first.
    fn position(&self) -> Position;

    /// The one row that a fact bears on, if any. Most projections have a row for each stream.
    fn key(fact: &Fact) -> Option<String> {
        Some(fact.entry.stream_id.clone())
    }

    /// The row after the fact. `None` means that there is no such row yet. One that is over stays, and says so.
    fn reduce(row: Option<Self>, fact: &Fact) -> Option<Self>;
}

pub(crate) fn reads<P: Projection>(entry: &Entry) -> bool {
    P::SOURCE == Source::WholeLog || P::STREAMS.contains(&entry.stream_type.as_str())
}

pub(crate) fn source_of<P: Projection>(entry: &Entry) -> Option<String> {
    match P::SOURCE {
        _ if !reads::<P>(entry) => None,
        Source::Stream => Some(entry.stream_id.clone()),
        Source::Session => entry.subject.as_ref().map(ToString::to_string),
        Source::WholeLog => None,
    }
}

/// The rows of these sources as they stood at a position, by the same reducer that keeps the table.
pub(crate) async fn refold<P: Projection>(
    store: &Store,
    mut sources: Vec<String>,
    until: Position,
) -> Result<BTreeMap<String, P>> {
    sources.sort_unstable();
    sources.dedup();
    let sources =
        if P::SOURCE == Source::Session { Sources::Subjects(sources) } else { Sources::Streams(P::STREAMS, sources) };
    let mut rows = BTreeMap::new();
    for entry in store.read_sources(sources, until).await?.iter().filter(|entry| reads::<P>(entry)) {
        apply(&mut rows, &Fact::new(entry)?);
    }
    Ok(rows)
}

/// The row of a stream that this commit began, which takes no query.
pub fn created<P: Projection>(commit: &Commit) -> Result<Option<P>> {
    let mut rows = BTreeMap::new();
    for entry in commit.entries.iter().filter(|entry| reads::<P>(entry)) {
        apply(&mut rows, &Fact::new(entry)?);
    }
    Ok(rows.into_values().next())
}

pub(crate) fn apply<P: Projection>(rows: &mut BTreeMap<String, P>, fact: &Fact) {
    if let Some(key) = P::key(fact)
        && let Some(row) = P::reduce(rows.remove(&key), fact)
    {
        rows.insert(key, row);
    }
}
