//! The SQL console: one read-only query over the documented views.

mod guard;
mod own_views;
mod reprint;
mod view;
mod views;

use studio_domain::Millis;
use studio_domain::jobs::job::Tz;
use studio_store::Store;
use studio_store::readonly_sql::QueryResult;

pub use self::guard::check;
pub use self::view::{Field, FieldType, View};
pub use self::views::VIEWS;
use crate::access::sight::Sight;
use crate::framework::checkpoints;
use crate::framework::table::Table;
use crate::{ALL_TABLES, Error, Reader, Result};

/// The tables that the views read.
fn view_tables() -> impl Iterator<Item = &'static dyn Table> {
    ALL_TABLES.iter().copied().filter(|table| VIEWS.iter().any(|view| view.table == table.name()))
}

async fn run(
    store: &Store,
    query: &str,
    zone: Option<(Tz, (Millis, Millis))>,
    sight: Option<&Sight>,
) -> Result<QueryResult> {
    let engine = store.location.engine();
    let query = guard::check(query, engine).map_err(studio_store::Error::from)?;
    let query = own_views::with_own_views(query, engine, zone, sight);
    let of_sight = sight.map(|_| "shares");
    Ok(store.location.run_readonly(&query, &view_tables().map(Table::name).chain(of_sight).collect::<Vec<_>>()).await?)
}

impl Reader<'_> {
    /// Runs a console query. Its `day` columns are in `zone`, or in UTC without one.
    pub async fn sql(&self, query: &str, zone: Option<Tz>) -> Result<QueryResult> {
        let span = if zone.is_some() { self.unrestricted().totals().await?.span } else { None };
        let read = || async {
            for table in view_tables() {
                self.wait_for_projection(table.name(), table.version()).await?;
            }
            self.wait_for_shares().await?;
            run(&self.projections.store, query, zone.zip(span), self.sight).await
        };
        self.projections.retry_after_repair(read).await
    }
}

/// Runs a console query in a process that does not maintain the projections. It waits up to five seconds for a running
/// server to catch up.
pub async fn run_beside_server(store: &Store, query: &str) -> Result<QueryResult> {
    let head = store.head().await?;
    let mut tries = 0..50;
    loop {
        let reached = store.location.run_readonly(checkpoints::SELECT, &["checkpoints"]).await?.rows;
        let has_reached = |table: &dyn Table| {
            reached
                .iter()
                .any(|row| row[0] == table.name() && row[1] == table.version() && row[2].as_i64() >= Some(head.0))
        };
        match (view_tables().find(|table| !has_reached(*table)), tries.next()) {
            (None, _) => return run(store, query, None, None).await,
            (Some(table), None) => return Err(Error::NoServer { projection: table.name() }),
            _ => tokio::time::sleep(std::time::Duration::from_millis(100)).await,
        }
    }
}
