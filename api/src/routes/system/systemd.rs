//! Studio's own systemd service.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::hermes::host_events::ServiceAction;
use studio_runtime::host::system::systemd;
use studio_runtime::{Context, system};
use utoipa::ToSchema;

use crate::cli::Cli;
use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_service => Admin)).routes(routes!(control_service => Admin))
}

#[derive(Serialize, ToSchema)]
struct ServiceStatus {
    ok: bool,
    available: bool,
    installed: bool,
    active: bool,
    enabled: bool,
    output: String,
}

/// The state of Studio's systemd user service
#[utoipa::path(get, path = "/api/systemd-status", tag = "System", responses((status = OK, body = ServiceStatus)))]
async fn get_service() -> Json<ServiceStatus> {
    let systemd::Status { available, installed, active, enabled, output } = systemd::status().await;
    Json(ServiceStatus { ok: true, available, installed, active, enabled, output })
}

#[derive(Deserialize, ToSchema)]
struct ServiceActionBody {
    action: ServiceAction,
}

#[derive(Serialize, ToSchema)]
struct ServiceReply {
    ok: bool,
    output: String,
}

/// Install or control Studio's systemd user service
///
/// It is installed with the settings that this server has.
#[utoipa::path(
    post, path = "/api/systemd-control", tag = "System",
    request_body = ServiceActionBody,
    responses((status = OK, body = ServiceReply)),
)]
async fn control_service(ctx: Context, command: Command<ServiceActionBody>) -> Result<Committed<ServiceReply>> {
    let recorded = system::systemd::control(&ctx, &command.origin, command.body.action, Cli::variables()).await?;
    Ok(Committed(recorded.commit.position, ServiceReply { ok: true, output: recorded.outcome.unwrap_or_default() }))
}
