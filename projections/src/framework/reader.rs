//! Queries that never answer with stale data.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use studio_domain::{Millis, Position, UserId};
use studio_store::Entry;
use studio_store::sql::{Row, Sql};

use super::projection::refold;
use super::select::Select;
use super::table::Table;
use crate::access::shares::Shares;
use crate::access::sight::{Sight, VisibleRows};
use crate::{DecodedEvent, Difference, Error, Page, Projection, Projections, Result};

const TIMEOUT: Duration = Duration::from_secs(5);

/// Reads the projections as of at least one position. Each projection's module adds its queries here.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub(crate) projections: &'a Projections,
    pub position: Position,
    /// If true, the reader shows exactly `position` and nothing later.
    is_past: bool,
    time_limit: Duration,
    /// `None` sees everything.
    pub(crate) sight: Option<&'a Sight>,
    /// If set, analytics count only this person's work.
    pub(crate) figures_of: Option<&'a UserId>,
}

impl Projections {
    /// A reader that sees everything acknowledged so far, by any node.
    pub async fn read<'a>(&'a self, sight: Option<&'a Sight>) -> Result<Reader<'a>> {
        Ok(Reader { is_past: false, ..self.read_at(self.store.head().await?, sight) })
    }

    /// A reader that sees the state as it was when `position` was the head.
    /// The sight is that of the present.
    pub fn read_at<'a>(&'a self, position: Position, sight: Option<&'a Sight>) -> Reader<'a> {
        let figures_of = sight.filter(|sight| !sight.is_admin()).map(Sight::user);
        Reader { projections: self, position, is_past: true, time_limit: TIMEOUT, sight, figures_of }
    }

    /// Folds a row straight from the log. `key` must be the id of the row's stream or session. A command's reply uses
    /// this, so it waits for no projection and is the same for a repeat.
    pub async fn row_at<P: Projection>(&self, key: &str, position: Position) -> Result<Option<P>> {
        Ok(refold(&self.store, vec![key.to_owned()], position).await?.remove(key))
    }

    /// Like [`Self::row_at`], for several rows in one query.
    pub async fn rows_at<P: Projection>(&self, keys: Vec<String>, position: Position) -> Result<BTreeMap<String, P>> {
        refold(&self.store, keys, position).await
    }

    /// What one event changed, in every view.
    pub async fn differences(&self, entry: &Arc<Entry>) -> Result<Vec<Difference>> {
        let decoded = DecodedEvent::new(entry)?;
        let mut all = Vec::new();
        for table in crate::ALL_TABLES {
            all.extend(table.differences(&self.store, &decoded).await?);
        }
        Ok(all)
    }

    /// Waits, however long it takes, until every projection has reached `position` or stopped.
    pub async fn wait_until_reached(&self, position: Position) -> Result<()> {
        for table in crate::ALL_TABLES {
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
            // Raise `wanted` to `position`, which wakes the projector.
            self.wanted.send_if_modified(|wanted| std::mem::replace(wanted, position.max(*wanted)) < position);
            progress.changed().await.map_err(|_| studio_store::Error::Closed)?;
        }
    }
}

impl Reader<'_> {
    /// Without a time limit, for work that would lose more by failing than by waiting.
    pub fn without_timeout(self) -> Self {
        Self { time_limit: Duration::MAX, ..self }
    }

    /// The reader's time: now, or for a past position the time of that event. "Today" is measured from it.
    pub async fn time(&self) -> Result<Millis> {
        if !self.is_past {
            return Ok(studio_store::now());
        }
        Ok(self.projections.store.entry(self.position).await?.map(|entry| entry.recorded_at).unwrap_or_default())
    }

    /// For what a visible thing is made of, such as the turns that a fork inherits.
    pub(crate) fn unrestricted(&self) -> Self {
        Self { sight: None, figures_of: None, ..*self }
    }

    /// Waits until the shares are those of the present, even for a reader of the past.
    pub(crate) async fn wait_for_shares(&self) -> Result<()> {
        self.in_the_present().await?.wait_for_projection(Shares.name(), Shares.version()).await
    }

    pub(crate) async fn in_the_present(&self) -> Result<Self> {
        let position = if self.is_past { self.projections.store.head().await? } else { self.position };
        Ok(Self { position, is_past: false, ..*self })
    }

    pub(crate) fn rewound(&self, position: Position) -> Self {
        Self { position: position.min(self.position), is_past: true, ..*self }
    }

    pub(crate) async fn wait_for_projection(&self, projection: &'static str, version: i64) -> Result<()> {
        let waiting = self.projections.wait(projection, version, self.position);
        tokio::time::timeout(self.time_limit, waiting).await.map_err(|_| Error::Behind { projection })?
    }

    pub(crate) async fn query<P: Projection>(&self, sql: &Sql) -> Result<Vec<Row>> {
        self.query_table(P::NAME, P::VERSION, sql).await
    }

    pub(crate) fn query_table<'a>(
        &'a self,
        name: &'static str,
        version: i64,
        sql: &'a Sql,
    ) -> BoxFuture<'a, Result<Vec<Row>>> {
        Box::pin(async move {
            let read = || async {
                self.wait_for_projection(name, version).await?;
                Ok(self.projections.store.read_models.reader.query(sql).await?)
            };
            self.projections.retry_after_repair(read).await
        })
    }

    /// The matching rows, newest first. For a past position, rows that have not changed since then come from the table,
    /// and only the others are folded again from the log.
    pub(crate) fn select<P: Projection>(&self, select: Select) -> BoxFuture<'_, Result<Vec<P>>> {
        Box::pin(async move {
            let visible = self.visible_rows(select.kind()).await?;
            let found = self.query::<P>(&select.sql::<P>(visible, self.is_past.then_some(self.position))).await?;
            let mut rows =
                found.iter().map(|row| Ok(serde_json::from_str(row.get(0)?)?)).collect::<Result<Vec<P>>>()?;
            if self.is_past {
                rows.extend(self.refold_changed_rows::<P>(&select, visible).await?);
                rows.sort_by_key(|row| Reverse(row.position()));
                // A row that changed between the two queries was found by both.
                rows.dedup_by_key(|row| row.position());
                rows.truncate(usize::try_from(select.page.limit).unwrap_or(usize::MAX));
            }
            Ok(rows)
        })
    }

    /// The matching rows that existed at the reader's position and have changed since, as they were then.
    async fn refold_changed_rows<P: Projection>(&self, select: &Select, visible: VisibleRows<'_>) -> Result<Vec<P>> {
        let at = Some(self.position.0);
        let changed =
            select.scope::<P>("id, source", visible).push_bound("AND touched >", at).push_bound("AND born <=", at);
        let mut keys = HashSet::<String>::new();
        let mut sources = Vec::new();
        for row in self.query::<P>(&changed).await? {
            keys.insert(row.get(0)?);
            sources.push(row.get(1)?);
        }
        let refolded = refold::<P>(&self.projections.store, sources, self.position).await?;
        let matching = refolded.into_iter().filter(|(key, row)| keys.contains(key) && select.accepts(row));
        Ok(matching.map(|(_, row)| row).collect())
    }

    pub async fn get<P: Projection>(&self, key: &str) -> Result<Option<P>> {
        Ok(self.select(Select::new(Page::ALL).where_in("id", Some(vec![key.to_owned()]))).await?.pop())
    }

    pub(crate) async fn by_id<P: Projection>(
        &self,
        ids: Vec<String>,
        id: fn(&P) -> String,
    ) -> Result<HashMap<String, P>> {
        let rows = if ids.is_empty() {
            Vec::new()
        } else {
            self.select(Select::new(Page::ALL).where_in("id", Some(ids))).await?
        };
        Ok(rows.into_iter().map(|row| (id(&row), row)).collect())
    }

    /// The row as it is now, even for a reader of the past.
    pub(crate) async fn latest<P: Projection>(&self, key: &str) -> Result<Option<P>> {
        Self { is_past: false, ..*self }.get(key).await
    }
}
