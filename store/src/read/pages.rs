//! Reading a stretch of the log in pages that are bounded in bytes, however large its events are.

use std::sync::Arc;

use studio_domain::Position;

use crate::sql::{Db, Row};
use crate::{Entry, Filter, Result, Store};

const MAX_ROWS: usize = 2000;
const FIRST_PAGE_ROWS: usize = 64;
const PAGE_BYTES: usize = 2 << 20;

pub struct Pages {
    log: Db,
    /// `filter.after` is the position of the last entry that has been read.
    pub(crate) filter: Filter,
    /// A page ends with the entry that takes it past this size.
    bytes: usize,
    /// How many rows to ask for. Postgres sends every row that is asked for, so this adapts to how many fitted in the
    /// last page.
    rows: usize,
    may_have_more: bool,
}

impl Store {
    /// Reads the matching entries in pages, oldest first.
    pub fn pages(&self, filter: Filter) -> Pages {
        Pages::new(self.log.clone(), filter, PAGE_BYTES)
    }

    /// Like [`Self::pages`], for a reader that may stall while it holds a page, as any client may.
    pub fn small_pages(&self, filter: Filter) -> Pages {
        Pages::new(self.log.clone(), filter, PAGE_BYTES / 16)
    }
}

impl Pages {
    pub(crate) fn new(log: Db, filter: Filter, bytes: usize) -> Self {
        Self { log, filter, bytes, rows: FIRST_PAGE_ROWS, may_have_more: false }
    }

    /// The position after which the next page begins.
    pub fn after(&self) -> Position {
        self.filter.after
    }

    /// Whether the last page ended at a limit, so that more entries may follow.
    pub fn may_have_more(&self) -> bool {
        self.may_have_more
    }

    /// `None` if there is nothing more for now. Safe to cancel, and to call again after an error.
    pub async fn next(&mut self) -> Result<Option<Vec<Arc<Entry>>>> {
        let size = |row: &Row| size_of::<Entry>() + Entry::payload_of(row).map_or(0, str::len);
        let mut bytes_left = self.bytes;
        let wants_more = move |row: &Row| {
            bytes_left = bytes_left.saturating_sub(size(row));
            bytes_left > 0
        };
        let rows = self.log.query_while(&self.filter.first(self.rows), wants_more).await?;
        let count = rows.len();
        let is_full = rows.iter().map(size).sum::<usize>() >= self.bytes;
        let entries = rows.into_iter().map(|row| Entry::from_row(&row).map(Arc::new)).collect::<Result<Vec<_>>>()?;
        self.may_have_more = is_full || count == self.rows;
        if self.may_have_more {
            self.rows = if is_full { count } else { MAX_ROWS.min(4 * count) };
        }
        let Some(last) = entries.last() else { return Ok(None) };
        self.filter.after = last.position;
        Ok(Some(entries))
    }
}
