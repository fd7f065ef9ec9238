//! Probes for supervisors and load balancers.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Serialize;
use studio_domain::Position;
use studio_projections::Checkpoint;
use studio_runtime::cluster::readiness;
use utoipa::ToSchema;

use crate::http::app::App;
use crate::http::error::Result;
use crate::http::reply::{Acknowledged, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(alive => Public)).routes(routes!(ready => Public))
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
/// The reply is 503 if the database does not answer within two seconds, if a projection has stopped, is failing or is
/// far behind, or if the node is stopping. The gateway's state does not count.
#[utoipa::path(get, path = "/readyz", tag = "System", responses((status = OK, body = Readiness)))]
async fn ready(State(app): State<App>) -> Result<(StatusCode, Json<Readiness>)> {
    let readiness = readiness::check(&app.system_context()).await?;
    let state = |(name, checkpoint): (_, Checkpoint)| ProjectionState {
        name,
        position: checkpoint.position,
        halted: checkpoint.halted.is_some(),
    };
    let projections = readiness.checkpoints.into_iter().map(state).collect();
    let status = if readiness.is_ready { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    Ok((
        status,
        Json(Readiness { ok: readiness.is_ready, head: readiness.head, failing: readiness.is_failing, projections }),
    ))
}
