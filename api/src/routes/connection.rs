//! What is known about the backend.

use std::collections::BTreeSet;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::backend;
use studio_domain::run::Cause;
use studio_runtime::connection::{Connection, Mode};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::Query;
use crate::error::{ApiError, Result};
use crate::guard::Nearby;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(ping))
        .routes(routes!(get_capabilities))
        .routes(routes!(get_connection))
        .routes(routes!(list_models))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Pong {
    ok: bool,
    status: u16,
    hermes_url: String,
    timestamp: studio_domain::Millis,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(serialize_with = "crate::language::optional_error")]
    error: Option<String>,
}

/// Probe the gateway now
///
/// 503 if it cannot be used.
#[utoipa::path(get, path = "/api/ping", tag = "System", responses((status = OK, body = Pong)))]
async fn ping(State(app): State<App>, _: Nearby) -> Result<(StatusCode, Json<Pong>)> {
    let connection = app.studio.reconnect_to(backend::DEFAULT).await;
    let error = connection.findings.problem.as_ref().map(ToString::to_string);
    let status = if error.is_none() { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    let (hermes_url, timestamp) = (connection.address.clone(), studio_store::now());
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
    fn from(Connection { findings, has_home, .. }: &Connection) -> Self {
        let chat = findings.problem.is_none();
        Self {
            health: findings.answers,
            chat_completions: chat,
            models: findings.models.is_some(),
            streaming: chat,
            sessions: findings.runs,
            enhanced_chat: findings.runs,
            // These three are files in the Hermes home, and need no gateway.
            skills: findings.skills || *has_home,
            memory: *has_home,
            config: *has_home,
            jobs: findings.jobs,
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
async fn get_capabilities(State(app): State<App>) -> Json<GatewayStatus> {
    let connection = app.studio.connection().await;
    Json(GatewayStatus { capabilities: connection.as_ref().into(), hermes_url: connection.address.clone() })
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Freshness {
    /// Probe now, in place of using the last result.
    refresh: Option<bool>,
}

#[derive(Debug, Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Grade {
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
    status: Grade,
    label: String,
    #[serde(serialize_with = "crate::language::error")]
    detail: String,
    cause: Option<Cause>,
    health: bool,
    chat_ready: bool,
    model_configured: bool,
    active_model: String,
    chat_mode: ChatMode,
    capabilities: Capabilities,
    hermes_url: String,
    hermes_version: Option<String>,
    /// Files in the Hermes home that could not be read.
    #[serde(serialize_with = "crate::language::errors")]
    warnings: Vec<String>,
}

/// The state of the connection, in words
#[utoipa::path(
    get, path = "/api/connection-status", tag = "System",
    params(Freshness), responses((status = OK, body = ConnectionStatus)),
)]
async fn get_connection(State(app): State<App>, Query(asked): Query<Freshness>) -> Json<ConnectionStatus> {
    let connection = if asked.refresh == Some(true) {
        app.studio.reconnect_to(backend::DEFAULT).await
    } else {
        app.studio.connection().await
    };
    let (findings, mode) = (&connection.findings, connection.mode());
    let model_configured = findings.model_configured || (mode == Mode::Portable && connection.default_model.is_some());
    let (status, detail) = match (&findings.problem, mode) {
        (Some(problem), _) => (Grade::Disconnected, problem.message.as_str()),
        _ if !model_configured => (Grade::Partial, "The backend answers, but has no model set up."),
        (_, Mode::Enhanced) if connection.has_home => (Grade::Enhanced, "Chat, tools and approvals are ready."),
        (_, Mode::Enhanced) => {
            (Grade::Connected, "Chat, tools and approvals are ready. The Hermes home is not on this machine.")
        }
        _ => (Grade::Connected, "Chat is ready. Tools and approvals need the Hermes gateway."),
    };
    Json(ConnectionStatus {
        status,
        label: format!("{status:?}"),
        detail: detail.to_owned(),
        cause: findings.problem.as_ref().map(|problem| problem.cause),
        health: findings.answers,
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
        hermes_version: findings.version.clone(),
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
async fn list_models(State(app): State<App>) -> Result<Json<ModelList>> {
    let connection = app.studio.connection().await;
    if let Some(problem) = &connection.findings.problem {
        return Err(ApiError::Unavailable(problem.to_string()));
    }
    let listed = connection.findings.models.as_ref();
    let model = |studio_runtime::Model { id, owned_by, .. }: &studio_runtime::Model| Model {
        id: id.clone(),
        name: id.clone(),
        provider: owned_by.clone().unwrap_or_else(|| "unknown".into()),
    };
    let models: Vec<_> = listed.into_iter().flatten().map(model).collect();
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
