//! Studio's plugin for Hermes, which supervised work needs.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::backend;
use studio_runtime::Supervision;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Query};
use crate::error::Result;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_supervision)).routes(routes!(install_plugin, remove_plugin))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Which {
    /// The default backend, if left out.
    backend: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SupervisionStatus {
    ok: bool,
    state: Supervision,
    /// Why supervised work cannot start.
    #[schema(required)]
    #[serde(serialize_with = "crate::language::optional_error")]
    reason: Option<&'static str>,
}

/// Ask a gateway whether it can be supervised
#[utoipa::path(get, path = "/api/supervision", tag = "Approvals", params(Which), responses((status = OK, body = SupervisionStatus)))]
async fn get_supervision(State(app): State<App>, Query(asked): Query<Which>) -> Result<Json<SupervisionStatus>> {
    let id = asked.backend.as_deref().unwrap_or(backend::DEFAULT);
    app.studio.backends().await?.require(id)?;
    let state = Supervision::of(&*app.studio.reconnect_to(id).await);
    Ok(Json(SupervisionStatus { ok: true, state, reason: state.obstacle() }))
}

/// Install Studio's plugin in the Hermes home
///
/// The gateway loads it when it next starts.
#[utoipa::path(post, path = "/api/supervision/plugin", tag = "Approvals", responses((status = OK, body = Acknowledged)))]
async fn install_plugin(State(app): State<App>, command: Command) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.set_plugin(&command.origin, true).await?.position, OK))
}

/// Remove Studio's plugin from the Hermes home
#[utoipa::path(delete, path = "/api/supervision/plugin", tag = "Approvals", responses((status = OK, body = Acknowledged)))]
async fn remove_plugin(State(app): State<App>, command: Command) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.set_plugin(&command.origin, false).await?.position, OK))
}
