//! Studio's plugin for Hermes, which puts the gate inside the agent's loop.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::backends::backend;
use studio_runtime::Context;
use studio_runtime::gate::plugin::{self, Supervision};
use utoipa::{IntoParams, ToSchema};

use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::extract::query::Query;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_supervision => Read))
        .routes(routes!(install_plugin => Admin, remove_plugin => Admin))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SupervisionQuery {
    /// The default backend, if left out.
    backend: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SupervisionStatus {
    ok: bool,
    state: Supervision,
    /// What is wrong with the plugin, if anything is.
    #[schema(required)]
    #[serde(serialize_with = "crate::http::language::optional_error")]
    reason: Option<String>,
}

/// Ask a gateway whether it has Studio's plugin
#[utoipa::path(
    get, path = "/api/supervision", tag = "The gate",
    params(SupervisionQuery),
    responses((status = OK, body = SupervisionStatus)),
)]
async fn get_supervision(ctx: Context, Query(request): Query<SupervisionQuery>) -> Result<Json<SupervisionStatus>> {
    let id = request.backend.as_deref().unwrap_or(backend::DEFAULT);
    let state = plugin::check_supervision(&ctx, id).await?;
    Ok(Json(SupervisionStatus { ok: true, state, reason: state.obstacle().map(|why| why.to_string()) }))
}

/// Install Studio's plugin in the Hermes home
///
/// The gateway loads it when it next starts.
#[utoipa::path(
    post, path = "/api/supervision/plugin", tag = "The gate",
    responses((status = OK, body = Acknowledged)),
)]
async fn install_plugin(ctx: Context, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(plugin::install(&ctx, &command.origin).await?.position, OK))
}

/// Remove Studio's plugin from the Hermes home
#[utoipa::path(
    delete, path = "/api/supervision/plugin", tag = "The gate",
    responses((status = OK, body = Acknowledged)),
)]
async fn remove_plugin(ctx: Context, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(plugin::remove(&ctx, &command.origin).await?.position, OK))
}
