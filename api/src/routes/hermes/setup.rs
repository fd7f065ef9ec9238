//! The first run: installing Hermes, and starting its gateway.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::hermes::host_events::HostEventType;
use studio_domain::{SessionKey, problem};
use studio_runtime::Context;
use studio_runtime::hermes::gateway::{self, GatewayState, StartedGateway};
use studio_runtime::hermes::providers;
use studio_runtime::hermes::setup::{self, Installation, LocalServer, ModelChoice};
use studio_runtime::host::hermes::install;
use utoipa::ToSchema;

use super::config::ModelProvider;
use crate::http::error::{ApiError, Result};
use crate::http::extract::body::Command;
use crate::http::format;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;
use crate::routes::chat::sessions::{self, SessionFields};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_setup => Admin))
        .routes(routes!(install_hermes => Admin))
        .routes(routes!(prepare_hermes => Admin))
        .routes(routes!(start_hermes => Admin))
        .routes(routes!(start_agent => Admin))
        .routes(routes!(restart_hermes => Admin))
        .routes(routes!(stop_hermes => Admin))
}

#[derive(Serialize, ToSchema)]
struct FoundServer {
    url: String,
    models: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct InstallProgress {
    running: bool,
    lines: Vec<String>,
    #[serde(serialize_with = "crate::http::language::optional_error")]
    error: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Setup {
    ok: bool,
    /// The `hermes` that Studio would run.
    #[schema(required)]
    program: Option<String>,
    /// Hermes is missing, and there is a Python that it runs on.
    can_install: bool,
    install_version: &'static str,
    install_folder: String,
    installation: Option<InstallProgress>,
    home: String,
    has_home: bool,
    /// The home has a key for the API server.
    has_key: bool,
    model: Option<String>,
    gateway: GatewayState,
    /// Studio starts the gateway again if it ends.
    supervised: bool,
    /// What a supervised gateway that does not answer printed last.
    last_words: String,
    /// OpenAI-compatible servers on this machine.
    servers: Vec<FoundServer>,
    providers: Vec<ModelProvider>,
}

/// See what this machine has of Hermes
#[utoipa::path(get, path = "/api/setup", tag = "Hermes", responses((status = OK, body = Setup)))]
async fn get_setup(ctx: Context) -> Result<Json<Setup>> {
    let status = setup::status(&ctx).await?;
    let config = ctx.config();
    let progress = |Installation { lines, outcome }| InstallProgress {
        running: outcome.is_none(),
        lines: lines.into(),
        error: outcome.and_then(std::result::Result::err),
    };
    Ok(Json(Setup {
        ok: true,
        program: status.program.map(|program| program.display().to_string()),
        can_install: status.can_install,
        install_version: install::VERSION,
        install_folder: config.hermes_install_folder.display().to_string(),
        installation: status.installation.map(progress),
        home: config.hermes_home.display().to_string(),
        has_home: status.has_home,
        has_key: status.has_key,
        model: status.model,
        gateway: status.gateway,
        supervised: status.is_supervised,
        last_words: status.last_output,
        servers: status.servers.into_iter().map(|LocalServer { url, models }| FoundServer { url, models }).collect(),
        providers: providers::statuses(&config.hermes_home, &status.keys).into_iter().map(Into::into).collect(),
    }))
}

/// Install Hermes in a virtualenv of Studio's own
///
/// `GET /api/setup` tells how far it is.
#[utoipa::path(post, path = "/api/setup/install", tag = "Hermes", responses((status = ACCEPTED, body = Acknowledged)))]
async fn install_hermes(ctx: Context, command: Command) -> Result<(StatusCode, Committed<Acknowledged>)> {
    setup::install_hermes(&ctx, &command.origin).await?;
    Ok((StatusCode::ACCEPTED, Committed(ctx.log().head().await?, OK)))
}

/// With neither `provider` nor `baseUrl`, the model stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SetupFields {
    provider: Option<String>,
    model: Option<String>,
    api_key: Option<String>,
    /// The address of an OpenAI-compatible server.
    base_url: Option<String>,
    /// The gateway's port. By default the home's, or else 8642 if that is free.
    port: Option<u16>,
}

/// Set the Hermes home up for Studio
///
/// It turns on the API server with a key, makes approvals manual with an hour to answer, and sets the model.
#[utoipa::path(
    post, path = "/api/setup/configure", tag = "Hermes",
    request_body = SetupFields,
    responses((status = OK, body = Acknowledged)),
)]
async fn prepare_hermes(ctx: Context, command: Command<SetupFields>) -> Result<Committed<Acknowledged>> {
    let SetupFields { provider, model, api_key, base_url, port } = command.body;
    let [provider, model, key, address] = [provider, model, api_key, base_url].map(format::non_blank);
    let choice = ModelChoice { provider, model, key, address };
    Ok(Committed(setup::prepare_hermes(&ctx, &command.origin, &choice, port).await?.position, OK))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct GatewayStarted {
    ok: bool,
    /// `already running`, `started`, or `starting` if it does not answer after 20 seconds.
    message: &'static str,
    pid: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_key: Option<SessionKey>,
}

async fn started_reply(ctx: &Context, started: StartedGateway) -> Result<Committed<GatewayStarted>> {
    let StartedGateway { commit, pid, state } = started;
    let message = match state {
        GatewayState::Running if commit.find(HostEventType::GatewayStarted).is_none() => "already running",
        GatewayState::Running => "started",
        GatewayState::Starting => "starting",
        GatewayState::Stopped => {
            return Err(ApiError::Failed(problem::gateway_ended(setup::status(ctx).await?.last_output)));
        }
    };
    Ok(Committed(commit.position, GatewayStarted { ok: true, message, pid, session_key: None }))
}

/// Start the gateway, and keep it running
#[utoipa::path(post, path = "/api/start-hermes", tag = "Hermes", responses((status = OK, body = GatewayStarted)))]
async fn start_hermes(ctx: Context, command: Command) -> Result<Committed<GatewayStarted>> {
    started_reply(&ctx, gateway::start(&ctx, &command.origin).await?).await
}

/// The same as `/api/start-hermes`
///
/// A body that is not empty also opens a session, as `POST /api/sessions` does.
#[utoipa::path(
    post, path = "/api/start-agent", tag = "Hermes",
    request_body = Option<SessionFields>, responses((status = OK, body = GatewayStarted)),
)]
async fn start_agent(ctx: Context, command: Command<SessionFields>) -> Result<Committed<GatewayStarted>> {
    if command.also_parse::<serde_json::Map<_, _>>()?.is_empty() {
        return started_reply(&ctx, gateway::start(&ctx, &command.origin).await?).await;
    }
    // Starting the gateway is idempotent anyway, so the request's idempotency key is used for the session.
    let Committed(_, started) = started_reply(&ctx, gateway::start(&ctx, &ctx.origin()).await?).await?;
    let (key, position) = sessions::create(&ctx, &command.origin, command.body).await?;
    Ok(Committed(position, GatewayStarted { session_key: Some(key), ..started }))
}

/// Stop the home's gateway, whoever started it, and start it again
///
/// 409 while it has one of Studio's turns.
#[utoipa::path(post, path = "/api/restart-hermes", tag = "Hermes", responses((status = OK, body = GatewayStarted)))]
async fn restart_hermes(ctx: Context, command: Command) -> Result<Committed<GatewayStarted>> {
    started_reply(&ctx, gateway::restart(&ctx, &command.origin).await?).await
}

/// Stop the home's gateway
///
/// 409 while it has one of Studio's turns.
#[utoipa::path(post, path = "/api/stop-hermes", tag = "Hermes", responses((status = OK, body = Acknowledged)))]
async fn stop_hermes(ctx: Context, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(gateway::stop(&ctx, &command.origin).await?.position, OK))
}
