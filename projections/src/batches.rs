//! The log in decoded batches. While it is far ahead, the next batch is read as the last one is written.

use std::sync::Arc;

use studio_domain::Position;
use studio_store::{Entry, Filter, Pages, Result, Store};
use tokio::task::JoinSet;

use crate::Fact;

pub(crate) type Batch = Vec<(Arc<Entry>, Result<Fact>)>;

/// A batch, and where the next is read from.
type Read = Result<(Batch, Pages)>;

pub(crate) struct Batches {
    store: Store,
    ahead: Option<(Position, JoinSet<Read>)>,
}

impl Batches {
    pub fn new(store: &Store) -> Self {
        Self { store: store.clone(), ahead: None }
    }

    pub async fn after(&mut self, after: Position) -> Result<Batch> {
        let (batch, pages) = if let Some((_, mut reading)) = self.ahead.take_if(|(start, _)| *start == after)
            && let Some(Ok(read)) = reading.join_next().await
        {
            read?
        } else {
            read(self.store.pages(Filter { after, ..Filter::default() })).await?
        };
        if pages.was_cut() {
            self.ahead = Some((pages.after(), JoinSet::from_iter([read(pages)])));
        }
        Ok(batch)
    }
}

async fn read(mut pages: Pages) -> Read {
    let entries = pages.next().await?.unwrap_or_default();
    Ok((entries.into_iter().map(|entry| (entry.clone(), Fact::new(&entry))).collect(), pages))
}
