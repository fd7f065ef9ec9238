//! Queries that never answer with stale data.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use studio_domain::{Millis, Position};
use studio_store::Entry;
use studio_store::sql::{Row, Sql};

use crate::projection::refold;
use crate::select::Select;
use crate::{Difference, Error, Fact, Page, Projection, Projections, Result};

const PATIENCE: Duration = Duration::from_secs(5);

/// Reads the projections as of at least one position. Each projection's module adds its queries here.
pub struct Reader<'a> {
    pub(crate) projections: &'a Projections,
    pub position: Position,
    /// It shows exactly `position`, and nothing later.
    is_past: bool,
    patience: Duration,
}

impl Projections {
    /// A reader that sees everything acknowledged so far, by any node.
    pub async fn read(&self) -> Result<Reader<'_>> {
        Ok(Reader { projections: self, position: self.store.head().await?, is_past: false, patience: PATIENCE })
    }

    /// A reader that gives what any read gave when `position` was the head.
    pub fn read_at(&self, position: Position) -> Reader<'_> {
        Reader { projections: self, position, is_past: true, patience: PATIENCE }
    }

    /// The row that is named after its own stream or session, straight from the log. A command's reply
    /// uses this, so it waits for no projection and is the same for a repeat.
    pub async fn row_at<P: Projection>(&self, key: &str, position: Position) -> Result<Option<P>> {
        Ok(refold(&self.store, vec![key.to_owned()], position).await?.remove(key))
    }

    /// The same for several, in one query.
    pub async fn rows_at<P: Projection>(&self, keys: Vec<String>, position: Position) -> Result<BTreeMap<String, P>> {
        refold(&self.store, keys, position).await
    }

    /// What one event changed, in every view.
    pub async fn differences(&self, entry: &Arc<Entry>) -> Result<Vec<Difference>> {
        let (fact, mut all) = (Fact::new(entry)?, Vec::new());
        for table in crate::ALL {
            all.extend(table.differences(&self.store, &fact).await?);
        }
        Ok(all)
    }

    /// Waits, however long it takes, until every projection has reached `position` or stopped.
    pub async fn reach(&self, position: Position) -> Result<()> {
        for table in crate::ALL {
            self.wait(table.name(), table.version(), position).await?;
        }
        Ok(())
    }

    async fn wait(&self, projection: &'static str, version: i64, position: Position) -> Result<()> {
        let mut progress = self.progress.clone();
        loop {
            if let Some(checkpoint) = progress.borrow_and_update().get(projection) {
                let halted = |reason: &str| Err(Error::Halted { projection, reason: reason.to_owned() });
                match &checkpoint.halted {
                    _ if checkpoint.version != version => {
                        return halted("a newer release has taken it over");
                    }
                    _ if checkpoint.position >= position => return Ok(()),
                    Some(reason) => return halted(reason),
                    None => {}
                }
            }
            self.wanted.send_if_modified(|wanted| std::mem::replace(wanted, position.max(*wanted)) < position);
            progress.changed().await.map_err(|_| studio_store::Error::Closed)?;
        }
    }
}

impl Reader<'_> {
    /// Without a time limit, for work that would lose more by failing than by waiting.
    pub fn patiently(self) -> Self {
        Self { patience: Duration::MAX, ..self }
    }

    /// What "today" is measured from.
    pub async fn time(&self) -> Result<Millis> {
        if !self.is_past {
            return Ok(studio_store::now());
        }
        Ok(self.projections.store.entry(self.position).await?.map(|entry| entry.recorded_at).unwrap_or_default())
    }

    pub(crate) fn rewound(&self, position: Position) -> Self {
        Self { position: position.min(self.position), is_past: true, ..*self }
    }

    pub(crate) async fn caught_up(&self, projection: &'static str, version: i64) -> Result<()> {
        let caught_up = self.projections.wait(projection, version, self.position);
        tokio::time::timeout(self.patience, caught_up).await.map_err(|_| Error::Behind { projection })?
    }

    pub(crate) async fn query<P: Projection>(&self, sql: &Sql) -> Result<Vec<Row>> {
        self.query_table(P::NAME, P::VERSION, sql).await
    }

    pub(crate) async fn query_table(&self, name: &'static str, version: i64, sql: &Sql) -> Result<Vec<Row>> {
        let read = || async {
            self.caught_up(name, version).await?;
            Ok(self.projections.store.read_models.reader.query(sql).await?)
        };
        self.projections.despite_damage(read).await
    }

    /// Newest first. For the past, rows that have not changed since come from the table, and only the
    /// others are folded again from the log.
    pub(crate) async fn select<P: Projection>(&self, select: Select) -> Result<Vec<P>> {
        let found = self.query::<P>(&select.sql(P::NAME, self.is_past.then_some(self.position))).await?;
        let mut rows = found.iter().map(|row| Ok(serde_json::from_str(row.get(0)?)?)).collect::<Result<Vec<P>>>()?;
        if self.is_past {
            let at = Some(self.position.0);
            let changed =
                select.scope("id, source", P::NAME).push_bound("AND touched >", at).push_bound("AND born <=", at);
            let (mut keys, mut sources) = (HashSet::<String>::new(), Vec::new());
            for row in self.query::<P>(&changed).await? {
                keys.insert(row.get(0)?);
                sources.push(row.get(1)?);
            }
            let refolded = refold::<P>(&self.projections.store, sources, self.position).await?;
            rows.extend(
                refolded.into_iter().filter(|(key, row)| keys.contains(key) && select.accepts(row)).map(|(_, row)| row),
            );
            rows.sort_by_key(|row| Reverse(row.position()));
            // A row that changed between the two queries was found by both.
            rows.dedup_by_key(|row| row.position());
            rows.truncate(usize::try_from(select.page.limit).unwrap_or(usize::MAX));
        }
        Ok(rows)
    }

    pub async fn get<P: Projection>(&self, key: &str) -> Result<Option<P>> {
        Ok(self.select(Select::new(Page::ALL).within("id", Some(vec![key.to_owned()]))).await?.pop())
    }

    pub(crate) async fn by_id<P: Projection>(
        &self,
        ids: Vec<String>,
        id: fn(&P) -> String,
    ) -> Result<HashMap<String, P>> {
        let rows = if ids.is_empty() {
            Vec::new()
        } else {
            self.select(Select::new(Page::ALL).within("id", Some(ids))).await?
        };
        Ok(rows.into_iter().map(|row| (id(&row), row)).collect())
    }

    /// The row as it is now, even for a reader of the past.
    pub(crate) async fn latest<P: Projection>(&self, key: &str) -> Result<Option<P>> {
        Self { is_past: false, ..*self }.get(key).await
    }
}
