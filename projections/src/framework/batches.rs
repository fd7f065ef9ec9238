//! The log in decoded batches. While the projections are far behind, the next batch is read as the last one is written.

use std::sync::Arc;

use studio_domain::Position;
use studio_store::{Entry, Filter, Pages, Result, Store};
use tokio::task::JoinSet;

use crate::DecodedEvent;

pub(crate) type Batch = Vec<(Arc<Entry>, Result<DecodedEvent>)>;

/// A batch, and the pages that the next batch is read from.
type BatchRead = Result<(Batch, Pages)>;

pub(crate) struct Batches {
    store: Store,
    prefetched: Option<(Position, JoinSet<BatchRead>)>,
}

impl Batches {
    pub fn new(store: &Store) -> Self {
        Self { store: store.clone(), prefetched: None }
    }

    pub async fn after(&mut self, after: Position) -> Result<Batch> {
        let (batch, pages) = if let Some((_, mut reading)) = self.prefetched.take_if(|(start, _)| *start == after)
            && let Some(Ok(read)) = reading.join_next().await
        {
            read?
        } else {
            read_batch(self.store.pages(Filter { after, ..Filter::default() })).await?
        };
        if pages.may_have_more() {
            self.prefetched = Some((pages.after(), JoinSet::from_iter([read_batch(pages)])));
        }
        Ok(batch)
    }
}

async fn read_batch(mut pages: Pages) -> BatchRead {
    let entries = pages.next().await?.unwrap_or_default();
    Ok((entries.into_iter().map(|entry| (entry.clone(), DecodedEvent::new(&entry))).collect(), pages))
}
