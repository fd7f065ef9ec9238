//! Whether this node can serve requests.

use std::time::Duration;

use studio_domain::{Position, problem};
use studio_projections::{Checkpoint, Projections};

use super::drain;
use crate::{Context, Error, Result};

/// A projection this far behind is rebuilding, and its queries would time out.
const MAX_LAG: i64 = 10_000;
/// A node that cannot read within this time has no free connection, or no database.
const PROBE_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Readiness {
    pub is_ready: bool,
    pub head: Position,
    /// The last try to advance the projections failed.
    pub is_failing: bool,
    pub checkpoints: Vec<(&'static str, Checkpoint)>,
}

/// How far each projection has got, by its name.
pub fn checkpoints(ctx: &Context) -> Vec<(&'static str, Checkpoint)> {
    ctx.projections().checkpoints()
}

pub async fn check(ctx: &Context) -> Result<Readiness> {
    let timed_out = |_| Error::Unavailable(problem::no_free_connection());
    let head = tokio::time::timeout(PROBE_TIMEOUT, ctx.store().probe()).await.map_err(timed_out)??;
    let is_failing = ctx.projections().is_failing();
    let checkpoints = checkpoints(ctx);
    let is_ready = !drain::is_draining(ctx)
        && !is_failing
        && checkpoints.len() == Projections::names().len()
        && checkpoints
            .iter()
            .all(|(_, checkpoint)| checkpoint.halted.is_none() && head.0 - checkpoint.position.0 < MAX_LAG);
    Ok(Readiness { is_ready, head, is_failing, checkpoints })
}
