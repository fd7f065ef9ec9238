//! Finding events by a text, which may be in what they hold or in the words that tell of them.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use studio_domain::Position;
use studio_store::{Entry, Filter};

use super::{Language, Told};
use crate::{Reader, Result};

const BATCH: usize = 500;
/// Sentences are stored nowhere, so a rare word means telling the whole log. One page does that for this long.
const PATIENCE: Duration = Duration::from_secs(2);

impl Reader<'_> {
    /// Those of these consecutive `entries` that have the filter's text, if it has one.
    pub async fn tell_matching(
        &self,
        entries: Vec<Arc<Entry>>,
        filter: &Filter,
        language: Language,
    ) -> Result<Vec<Told>> {
        let positions = || entries.iter().map(|entry| entry.position);
        let (Some(words), Some(first), Some(last)) = (&filter.contains, positions().min(), positions().max()) else {
            return self.tell(entries, language).await;
        };
        let stretch = Filter { after: first.previous(), until: Some(last), ..filter.clone() };
        let holding: HashSet<_> =
            self.projections.store.read(&stretch, entries.len()).await?.iter().map(|entry| entry.position).collect();
        let (words, mut told) = (words.to_lowercase(), self.tell(entries, language).await?);
        told.retain(|Told { entry, sentence, .. }| {
            holding.contains(&entry.position) || sentence.to_lowercase().contains(&words)
        });
        Ok(told)
    }

    /// Up to `size` events, and where to go on from if there may be more. With a text, a page can be short or empty.
    pub async fn audit_page(
        &self,
        filter: &Filter,
        size: usize,
        language: Language,
    ) -> Result<(Vec<Told>, Option<Position>)> {
        let (mut rest, mut found, began) = (Filter { contains: None, ..filter.clone() }, Vec::new(), Instant::now());
        let batch = if filter.contains.is_some() { BATCH } else { size + 1 };
        loop {
            let entries = self.projections.store.read(&rest, batch).await?;
            let reached = entries.last().map(|last| last.position).filter(|_| entries.len() == batch);
            found.extend(self.tell_matching(entries, filter, language).await?);
            if found.len() > size {
                found.truncate(size);
                let next = found.last().map(|told| told.entry.position);
                return Ok((found, next));
            }
            match reached {
                Some(position) if began.elapsed() < PATIENCE && filter.newest_first => {
                    rest.until = Some(position.previous())
                }
                Some(position) if began.elapsed() < PATIENCE => rest.after = position,
                next => return Ok((found, next)),
            }
        }
    }
}
