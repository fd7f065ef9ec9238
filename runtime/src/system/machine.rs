//! The load on this machine.

use studio_host::system::health::{MachineLoad, measure};
use studio_store::Location;

use crate::effects::run_blocking;
use crate::{Context, Result};

/// The disk that it measures is the one with the SQLite database, or else the one with the Hermes home.
pub async fn load(ctx: &Context) -> Result<MachineLoad> {
    let folder = match &ctx.store().location {
        Location::Sqlite(path) => path.clone(),
        Location::Postgres(_) => ctx.config().hermes_home.clone(),
    };
    run_blocking(move || Ok(measure(&folder))).await
}
