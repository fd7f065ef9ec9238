//! Finding events by a text, which may be in their payloads or in the sentences that describe them.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use studio_domain::{Language, Position};
use studio_store::{Entry, Filter};

use super::AuditLine;
use crate::{Reader, Result};

const BATCH_SIZE: usize = 500;
/// Sentences are not stored, so searching for a rare word means describing the whole log. One page spends at most this
/// long on it.
const PAGE_TIME_LIMIT: Duration = Duration::from_secs(2);

impl Reader<'_> {
    /// Describes those of the consecutive `entries` that contain the filter's text, or all of them if it has none.
    pub async fn describe_matching(
        &self,
        entries: Vec<Arc<Entry>>,
        filter: &Filter,
        language: Language,
    ) -> Result<Vec<AuditLine>> {
        let positions = || entries.iter().map(|entry| entry.position);
        let (Some(words), Some(first), Some(last)) = (&filter.contains, positions().min(), positions().max()) else {
            return self.describe(entries, language).await;
        };
        let range = Filter { after: first.previous(), until: Some(last), ..filter.clone() };
        let payload_matches: HashSet<_> =
            self.projections.store.read(&range, entries.len()).await?.iter().map(|entry| entry.position).collect();
        let words = words.to_lowercase();
        let mut described = self.describe(entries, language).await?;
        described.retain(|AuditLine { entry, sentence, .. }| {
            payload_matches.contains(&entry.position) || sentence.to_lowercase().contains(&words)
        });
        Ok(described)
    }

    /// Up to `size` lines, and the position to continue from if there may be more. With a text to find, a page can be
    /// short or even empty.
    pub async fn audit_page(
        &self,
        filter: &Filter,
        size: usize,
        language: Language,
    ) -> Result<(Vec<AuditLine>, Option<Position>)> {
        let mut rest = Filter { contains: None, ..filter.clone() };
        let mut found = Vec::new();
        let began = Instant::now();
        let batch = if filter.contains.is_some() { BATCH_SIZE } else { size + 1 };
        loop {
            let entries = self.read_log(&rest, batch).await?;
            let reached = entries.last().map(|last| last.position).filter(|_| entries.len() == batch);
            found.extend(self.describe_matching(entries, filter, language).await?);
            if found.len() > size {
                found.truncate(size);
                let next = found.last().map(|described| described.entry.position);
                return Ok((found, next));
            }
            match reached {
                Some(position) if began.elapsed() < PAGE_TIME_LIMIT => rest = rest.continued_past(position),
                next => return Ok((found, next)),
            }
        }
    }
}
