//! Reading a stretch of the log in pages that are bounded in bytes, however large its events are.

use std::sync::Arc;

use studio_domain::Position;

use crate::sql::{Db, Row};
use crate::{Entry, Filter, Result, Store};

const MAX_ROWS: usize = 2000;
const FIRST_ROWS: usize = 64;
const BYTES: usize = 2 << 20;

pub struct Pages {
    log: Db,
    /// Its `after` is the last entry that has been read.
    pub(crate) filter: Filter,
    /// A page ends with the entry that passes this.
    bytes: usize,
    /// Postgres sends all the rows that are asked for, so this follows how many the last page had room for.
    rows: usize,
    was_cut: bool,
}

impl Store {
    /// Oldest first.
    pub fn pages(&self, filter: Filter) -> Pages {
        Pages::new(self.log.clone(), filter, BYTES)
    }

    /// For a reader that may stall with a page in hand, as any client may.
    pub fn small_pages(&self, filter: Filter) -> Pages {
        Pages::new(self.log.clone(), filter, BYTES / 16)
    }
}

impl Pages {
    pub(crate) fn new(log: Db, filter: Filter, bytes: usize) -> Self {
        Self { log, filter, bytes, rows: FIRST_ROWS, was_cut: false }
    }

    /// The position after which the next page begins.
    pub fn after(&self) -> Position {
        self.filter.after
    }

    /// False if the last page had all that there was.
    pub fn was_cut(&self) -> bool {
        self.was_cut
    }

    /// `None` if there is nothing more for now. Safe to cancel, and to call again after an error.
    pub async fn next(&mut self) -> Result<Option<Vec<Arc<Entry>>>> {
        let size = |row: &Row| size_of::<Entry>() + Entry::payload_of(row).map_or(0, str::len);
        let mut room = self.bytes;
        let has_room = move |row: &Row| {
            room = room.saturating_sub(size(row));
            room > 0
        };
        let rows = self.log.query_while(&self.filter.first(self.rows), has_room).await?;
        let (count, is_full) = (rows.len(), rows.iter().map(size).sum::<usize>() >= self.bytes);
        let entries = rows.into_iter().map(|row| Entry::from_row(&row).map(Arc::new)).collect::<Result<Vec<_>>>()?;
        self.was_cut = is_full || count == self.rows;
        if self.was_cut {
            self.rows = if is_full { count } else { MAX_ROWS.min(4 * count) };
        }
        let Some(last) = entries.last() else { return Ok(None) };
        self.filter.after = last.position;
        Ok(Some(entries))
    }
}
