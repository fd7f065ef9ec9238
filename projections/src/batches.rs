//! The log in decoded batches. While it is far ahead, the next batch is read as the last one is written.

use std::sync::Arc;

use studio_domain::Position;
use studio_store::{Entry, Filter, Result, Store};
use tokio::task::JoinSet;

use crate::Fact;

const SIZE: usize = 2000;

pub(crate) type Batch = Vec<(Arc<Entry>, Result<Fact>)>;

pub(crate) struct Batches {
    store: Store,
    ahead: Option<(Position, JoinSet<Result<Batch>>)>,
}

impl Batches {
    pub fn new(store: &Store) -> Self {
        Self { store: store.clone(), ahead: None }
    }

    pub async fn after(&mut self, position: Position) -> Result<Batch> {
        let batch = if let Some((_, mut reading)) = self.ahead.take_if(|(after, _)| *after == position)
            && let Some(Ok(batch)) = reading.join_next().await
        {
            batch?
        } else {
            read(self.store.clone(), position).await?
        };
        if let Some((last, _)) = batch.get(SIZE - 1) {
            self.ahead = Some((last.position, JoinSet::from_iter([read(self.store.clone(), last.position)])));
        }
        Ok(batch)
    }
}

async fn read(store: Store, after: Position) -> Result<Batch> {
    let entries = store.read(&Filter { after, ..Filter::default() }, SIZE).await?;
    Ok(entries.into_iter().map(|entry| (entry.clone(), Fact::new(&entry))).collect())
}
