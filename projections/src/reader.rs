//! Queries that never answer with stale data.

use std::time::Duration;

use studio_domain::Position;
use studio_store::sql::Sql;

use crate::{Error, Projection, Projections, Result};

const PATIENCE: Duration = Duration::from_secs(5);

/// Reads the projections as of at least one position. Each projection's module adds its queries here.
pub struct Reader<'a> {
    projections: &'a Projections,
    pub position: Position,
    patience: Duration,
}

/// The newest `limit` rows that come before a position.
#[derive(Debug, Clone, Copy)]
pub struct Page {
    pub before: Option<Position>,
    pub limit: i64,
}

impl Page {
    pub const ALL: Self = Self::last(i64::MAX);

    pub const fn last(limit: i64) -> Self {
        Self { before: None, limit }
    }

    pub(crate) fn of(self, sql: Sql) -> Sql {
        let before = self.before.map(|before| before.0);
        sql.push_bound("AND position <", before).push_bound("ORDER BY position DESC LIMIT", Some(self.limit))
    }
}

impl Projections {
    /// A reader that sees everything acknowledged so far, by any node.
    pub async fn read(&self) -> Result<Reader<'_>> {
        Ok(Reader { projections: self, position: self.store.head().await?, patience: PATIENCE })
    }

    /// The same without a time limit, for work that would lose more by failing than by waiting.
    pub async fn read_patiently(&self) -> Result<Reader<'_>> {
        Ok(Reader { patience: Duration::MAX, ..self.read().await? })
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
            progress.changed().await.map_err(|_| studio_store::Error::Closed)?;
        }
    }
}

impl Reader<'_> {
    /// Runs a query whose first column is the `doc` of `P`.
    pub(crate) async fn rows<P: Projection>(&self, sql: Sql) -> Result<Vec<P>> {
        let caught_up = self.projections.wait(P::NAME, P::VERSION, self.position);
        tokio::time::timeout(self.patience, caught_up).await.map_err(|_| Error::Behind { projection: P::NAME })??;
        let rows = self.projections.store.read_models.reader.query(&sql).await?;
        rows.iter().map(|row| Ok(serde_json::from_str(row.get(0)?)?)).collect()
    }

    pub async fn get<P: Projection>(&self, key: &str) -> Result<Option<P>> {
        let sql = Sql::new(format!("SELECT doc FROM {} WHERE id = $1", P::NAME)).bind(key);
        Ok(self.rows(sql).await?.pop())
    }
}
