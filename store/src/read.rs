//! Reading the log in order.

use std::sync::Arc;

use studio_domain::{Position, SessionKey};

use crate::sql::{Db, Sql};
use crate::{Entry, Result, Store};

#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub after: Position,
    /// The last position to include.
    pub until: Option<Position>,
    pub subject: Option<SessionKey>,
    pub stream_id: Option<String>,
    pub event_type: Option<String>,
    pub correlation_id: Option<String>,
}

impl Store {
    pub async fn head(&self) -> Result<Position> {
        head(&self.log).await
    }

    /// The first `limit` entries that match.
    pub async fn read(&self, filter: &Filter, limit: usize) -> Result<Vec<Arc<Entry>>> {
        page(&self.log, filter, limit).await
    }

    /// The hash that the log has at `position`, if it is that long.
    pub async fn hash_at(&self, position: Position) -> Result<Option<String>> {
        if position == Position::START {
            return Ok(Some(crate::chain::GENESIS.to_owned()));
        }
        let sql = Sql::new("SELECT hash FROM events WHERE position = $1").bind(position.0);
        self.log.first(&sql).await?.map(|row| row.get(0)).transpose()
    }
}

pub(crate) async fn head(log: &Db) -> Result<Position> {
    let row = log.first(&Sql::new("SELECT coalesce(max(position), 0) FROM events")).await?;
    Ok(Position(row.map_or(Ok(0), |row| row.get(0))?))
}

pub(crate) async fn page(log: &Db, filter: &Filter, limit: usize) -> Result<Vec<Arc<Entry>>> {
    let sql = Sql::new(format!("SELECT {} FROM events WHERE position > $1", Entry::COLUMNS))
        .bind(filter.after.0)
        .push_bound("AND position <=", filter.until.map(|until| until.0))
        .push_bound("AND subject =", filter.subject.as_ref().map(SessionKey::as_str))
        .push_bound("AND aggregate_id =", filter.stream_id.as_deref())
        .push_bound("AND event_type =", filter.event_type.as_deref())
        .push_bound("AND metadata ->> 'correlationId' =", filter.correlation_id.as_deref())
        .push_bound("ORDER BY position LIMIT", Some(i64::try_from(limit).unwrap_or(i64::MAX)));
    entries(log, &sql).await
}

pub(crate) async fn entries(log: &Db, sql: &Sql) -> Result<Vec<Arc<Entry>>> {
    log.query(sql).await?.iter().map(|row| Entry::from_row(row).map(Arc::new)).collect()
}
