//! The status, capabilities and models of the default backend.

use std::collections::BTreeSet;

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::Problem;
use studio_domain::backends::backend;
use studio_domain::chat::run::FailureCause;
use studio_runtime::Context;
use studio_runtime::backends::connection::{Connection, Mode, monitor};
use utoipa::{IntoParams, ToSchema};

use crate::http::error::{ApiError, Result};
use crate::http::extract::query::Query;
use crate::http::middleware::PrivateNetworkOnly;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(ping => Read))
        .routes(routes!(get_capabilities => Read))
        .routes(routes!(get_connection => Read))
        .routes(routes!(list_models => Read))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Pong {
    ok: bool,
    status: u16,
    hermes_url: String,
    timestamp: studio_domain::Millis,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(serialize_with = "crate::http::language::optional_error")]
    error: Option<String>,
}

/// Probe the gateway now
///
/// 503 if it cannot be used.
#[utoipa::path(get, path = "/api/ping", tag = "System", responses((status = OK, body = Pong)))]
async fn ping(ctx: Context, _: PrivateNetworkOnly) -> Result<(StatusCode, Json<Pong>)> {
    let connection = monitor::reconnect_to(&ctx, backend::DEFAULT).await;
    let error = connection.probe.problem.as_ref().map(ToString::to_string);
    let status = if error.is_none() { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    let hermes_url = connection.address.clone();
    let timestamp = studio_runtime::log::now();
    Ok((status, Json(Pong { ok: error.is_none(), status: status.as_u16(), hermes_url, timestamp, error })))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Capabilities {
    health: bool,
    chat_completions: bool,
    models: bool,
    streaming: bool,
    sessions: bool,
    enhanced_chat: bool,
    skills: bool,
    memory: bool,
    config: bool,
    jobs: bool,
    probed: bool,
}

impl From<&Connection> for Capabilities {
    fn from(Connection { probe, has_home, .. }: &Connection) -> Self {
        let chat = probe.problem.is_none();
        Self {
            health: probe.is_reachable,
            chat_completions: chat,
            models: probe.models.is_some(),
            streaming: chat,
            sessions: probe.runs,
            enhanced_chat: probe.runs,
            // These three are files in the Hermes home, and need no gateway.
            skills: probe.skills || *has_home,
            memory: *has_home,
            config: *has_home,
            jobs: probe.jobs,
            probed: true,
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct GatewayStatus {
    capabilities: Capabilities,
    hermes_url: String,
}

/// What the gateway could do at the last probe
#[utoipa::path(get, path = "/api/gateway-status", tag = "System", responses((status = OK, body = GatewayStatus)))]
async fn get_capabilities(ctx: Context) -> Json<GatewayStatus> {
    let connection = monitor::default_connection(&ctx).await;
    Json(GatewayStatus { capabilities: connection.as_ref().into(), hermes_url: connection.address.clone() })
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct RefreshQuery {
    /// Probe now, in place of using the last result.
    refresh: Option<bool>,
}

#[derive(Debug, Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ConnectionGrade {
    Enhanced,
    Connected,
    Partial,
    Disconnected,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
enum ChatMode {
    EnhancedHermes,
    Portable,
    Disconnected,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ConnectionStatus {
    status: ConnectionGrade,
    label: String,
    #[serde(serialize_with = "crate::http::language::error")]
    detail: String,
    cause: Option<FailureCause>,
    health: bool,
    chat_ready: bool,
    model_configured: bool,
    active_model: String,
    chat_mode: ChatMode,
    capabilities: Capabilities,
    hermes_url: String,
    hermes_version: Option<String>,
    /// Files in the Hermes home that could not be read.
    #[serde(serialize_with = "crate::http::language::errors")]
    warnings: Vec<String>,
}

/// The state of the connection, in words
#[utoipa::path(
    get, path = "/api/connection-status", tag = "System",
    params(RefreshQuery), responses((status = OK, body = ConnectionStatus)),
)]
async fn get_connection(ctx: Context, Query(request): Query<RefreshQuery>) -> Json<ConnectionStatus> {
    let connection = if request.refresh == Some(true) {
        monitor::reconnect_to(&ctx, backend::DEFAULT).await
    } else {
        monitor::default_connection(&ctx).await
    };
    let probe = &connection.probe;
    let mode = connection.mode();
    let model_configured = connection.has_model();
    let (status, detail) = match (&probe.problem, mode) {
        (Some(problem), _) => (ConnectionGrade::Disconnected, problem.message.as_str()),
        _ if !model_configured => (ConnectionGrade::Partial, "The backend answers, but has no model set up."),
        (_, Mode::Enhanced) if connection.has_home => {
            (ConnectionGrade::Enhanced, "Chat, tools and approvals are ready.")
        }
        (_, Mode::Enhanced) => {
            (ConnectionGrade::Connected, "Chat, tools and approvals are ready. The Hermes home is not on this machine.")
        }
        _ => (ConnectionGrade::Connected, "Chat is ready. Tools and approvals need the Hermes gateway."),
    };
    Json(ConnectionStatus {
        status,
        label: format!("{status:?}"),
        detail: detail.to_owned(),
        cause: probe.problem.as_ref().map(|problem| problem.cause),
        health: probe.is_reachable,
        chat_ready: mode != Mode::Disconnected,
        model_configured,
        active_model: connection.default_model.clone().unwrap_or_default(),
        chat_mode: match mode {
            Mode::Enhanced => ChatMode::EnhancedHermes,
            Mode::Portable => ChatMode::Portable,
            Mode::Disconnected => ChatMode::Disconnected,
        },
        capabilities: connection.as_ref().into(),
        hermes_url: connection.address.clone(),
        hermes_version: probe.version.clone(),
        warnings: connection.home_problems.clone(),
    })
}

#[derive(Clone, Serialize, ToSchema)]
struct Model {
    id: String,
    name: String,
    provider: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ModelList {
    ok: bool,
    object: &'static str,
    data: Vec<Model>,
    /// The same as `data`.
    models: Vec<Model>,
    configured_providers: BTreeSet<String>,
    /// `gateway`, or `unavailable` if the backend has no list.
    source: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'static str>,
}

/// List the models that the backend offers
#[utoipa::path(get, path = "/api/models", tag = "System", responses((status = OK, body = ModelList)))]
async fn list_models(ctx: Context) -> Result<Json<ModelList>> {
    let connection = monitor::default_connection(&ctx).await;
    if let Some(problem) = &connection.probe.problem {
        return Err(ApiError::Unavailable(Problem::from_text(&problem.message)));
    }
    let listed = connection.models().await;
    let model = |studio_runtime::Model { id, owned_by, .. }: &studio_runtime::Model| Model {
        id: id.clone(),
        name: id.clone(),
        provider: owned_by.clone().unwrap_or_else(|| "unknown".into()),
    };
    let models: Vec<_> = listed.iter().flatten().map(model).collect();
    Ok(Json(ModelList {
        ok: true,
        object: "list",
        configured_providers: models.iter().map(|model| model.provider.clone()).collect(),
        data: models.clone(),
        models,
        source: if listed.is_some() { "gateway" } else { "unavailable" },
        message: listed.is_none().then_some("This backend does not list its models. Name one in HERMES_DEFAULT_MODEL."),
    }))
}
