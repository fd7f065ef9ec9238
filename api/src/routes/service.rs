//! Studio's own systemd service.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::host::ServiceAction;
use studio_runtime::disk::systemd;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Command, Done};
use crate::error::Result;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_service)).routes(routes!(control_service))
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
struct ServiceOrder {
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
#[utoipa::path(post, path = "/api/systemd-control", tag = "System", request_body = ServiceOrder, responses((status = OK, body = ServiceReply)))]
async fn control_service(State(app): State<App>, command: Command<ServiceOrder>) -> Result<Done<ServiceReply>> {
    let done = app.studio.control_service(&command.origin, command.body.action, crate::cli::Cli::variables()).await?;
    Ok(Done(done.commit.position, ServiceReply { ok: true, output: done.outcome.unwrap_or_default() }))
}
