//! The SQL console: one read-only query over the documented views.

mod guard;
mod plain;
mod view;
mod views;
mod zone;

use studio_domain::Millis;
use studio_domain::job::Tz;
use studio_store::Store;
use studio_store::adhoc::Answer;

pub use self::guard::check;
pub use self::view::{Field, Kind, View};
pub use self::views::VIEWS;
use crate::table::Table;
use crate::{ALL, Error, Reader, Result, checkpoints};

fn tables() -> impl Iterator<Item = &'static dyn Table> {
    ALL.iter().copied().filter(|table| VIEWS.iter().any(|view| view.table == table.name()))
}

async fn run(store: &Store, query: &str, zone: Option<(Tz, (Millis, Millis))>) -> Result<Answer> {
    let engine = store.location.engine();
    let mut query = guard::check(query, engine).map_err(studio_store::Error::from)?;
    if let Some((zone, span)) = zone {
        query = zone::in_zone(query, engine, zone, span);
    }
    Ok(store.location.ask(&query, &tables().map(Table::name).collect::<Vec<_>>()).await?)
}

impl Reader<'_> {
    /// Without a `zone`, its days are those of UTC.
    pub async fn sql(&self, query: &str, zone: Option<Tz>) -> Result<Answer> {
        let span = if zone.is_some() { self.totals().await?.span } else { None };
        let read = || async {
            for table in tables() {
                self.caught_up(table.name(), table.version()).await?;
            }
            run(&self.projections.store, query, zone.zip(span)).await
        };
        self.projections.despite_damage(read).await
    }
}

/// For a process that does not keep the projections. It gives a running server a moment to catch up.
pub async fn run_beside_server(store: &Store, query: &str) -> Result<Answer> {
    let (head, mut tries) = (store.head().await?, 0..50);
    loop {
        let reached = store.location.ask(checkpoints::SELECT, &["checkpoints"]).await?.rows;
        let has_reached = |table: &dyn Table| {
            reached
                .iter()
                .any(|row| row[0] == table.name() && row[1] == table.version() && row[2].as_i64() >= Some(head.0))
        };
        match (tables().find(|table| !has_reached(*table)), tries.next()) {
            (None, _) => return run(store, query, None).await,
            (Some(table), None) => return Err(Error::Unattended { projection: table.name() }),
            _ => tokio::time::sleep(std::time::Duration::from_millis(100)).await,
        }
    }
}
