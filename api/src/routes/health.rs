//! Probes for supervisors and load balancers.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Serialize;
use studio_domain::Position;
use studio_projections::Projections;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, OK};
use crate::error::{ApiError, Result};

/// A projection this far behind is rebuilding, and its queries would time out.
const MAX_LAG: i64 = 10_000;
/// A node that cannot read within this has no free connection, or no database.
const PROBE_WAIT: Duration = Duration::from_secs(2);

pub fn routes() -> Routes {
    Routes::new().routes(routes!(alive)).routes(routes!(ready))
}

/// Whether the process is alive
#[utoipa::path(get, path = "/healthz", tag = "System", responses((status = OK, body = Acknowledged)))]
async fn alive() -> Json<Acknowledged> {
    Json(OK)
}

#[derive(Serialize, ToSchema)]
struct Readiness {
    ok: bool,
    head: Position,
    /// The last try to advance the projections failed. The server's log says why.
    failing: bool,
    projections: Vec<ProjectionState>,
}

#[derive(Serialize, ToSchema)]
struct ProjectionState {
    name: &'static str,
    position: Position,
    /// It cannot read the event after `position`. The server's log says why.
    halted: bool,
}

/// Whether this node can serve
///
/// 503 if the database does not answer within two seconds, a projection has stopped, is failing or is far behind, or the node is stopping. The gateway does not count.
#[utoipa::path(get, path = "/readyz", tag = "System", responses((status = OK, body = Readiness)))]
async fn ready(State(app): State<App>) -> Result<(StatusCode, Json<Readiness>)> {
    let starved = |_| ApiError::Unavailable("No connection to the database came free within two seconds.".into());
    let head = tokio::time::timeout(PROBE_WAIT, app.studio.store.probe()).await.map_err(starved)??;
    let failing = app.studio.projections.is_failing();
    let checkpoints = app.studio.projections.checkpoints().into_iter();
    let projections: Vec<_> = checkpoints
        .map(|(name, at)| ProjectionState { name, position: at.position, halted: at.halted.is_some() })
        .collect();
    let ok = !app.studio.is_draining()
        && !failing
        && projections.len() == Projections::names().len()
        && projections.iter().all(|state| !state.halted && head.0 - state.position.0 < MAX_LAG);
    Ok((
        if ok { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE },
        Json(Readiness { ok, head, failing, projections }),
    ))
}
