//! What a read model must say about itself. Storage, checkpoints, rebuilds and folding to a past
//! position all follow from that.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use studio_domain::{Event, SessionKey};
use studio_store::Entry;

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
    Text(&'static str, fn(&P) -> Option<&str>),
}

pub trait Projection: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Also the name of its table.
    const NAME: &'static str;
    /// Raise it with any change to the row, its columns or the reducer. The table then rebuilds itself.
    const VERSION: i64;
    /// The stream types that it reads. An unreadable event in any other does not concern it.
    const STREAMS: &'static [&'static str];
    const COLUMNS: &'static [Column<Self>];
    /// Each is a list of columns.
    const INDEXES: &'static [&'static str];

    /// The one row that a fact bears on, if any.
    fn key(fact: &Fact) -> Option<String>;

    /// The row after the fact. `None` means that there is no such row.
    fn reduce(row: Option<Self>, fact: &Fact) -> Option<Self>;
}

/// The rows that `entries` alone give. With the entries up to a position, this is the past.
pub fn fold<P: Projection>(entries: &[Arc<Entry>]) -> Result<BTreeMap<String, P>> {
    let mut rows = BTreeMap::new();
    for entry in entries.iter().filter(|entry| P::STREAMS.contains(&entry.stream_type.as_str())) {
        apply(&mut rows, &Fact::new(entry)?);
    }
    Ok(rows)
}

pub(crate) fn apply<P: Projection>(rows: &mut BTreeMap<String, P>, fact: &Fact) {
    if let Some(key) = P::key(fact)
        && let Some(row) = P::reduce(rows.remove(&key), fact)
    {
        rows.insert(key, row);
    }
}
