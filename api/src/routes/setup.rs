//! The first run: installing Hermes, and starting its gateway.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::{Actor, SessionKey};
use studio_runtime::disk::hermes;
use studio_runtime::host::{GatewayState, Installation, LocalServer, ModelChoice};
use studio_store::Origin;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::hermes_config::{ModelProvider, providers};
use super::sessions::{self, SessionFields};
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK};
use crate::error::{ApiError, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_setup))
        .routes(routes!(install_hermes))
        .routes(routes!(prepare_hermes))
        .routes(routes!(start_hermes))
        .routes(routes!(start_agent))
        .routes(routes!(restart_hermes))
        .routes(routes!(stop_hermes))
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
    #[serde(serialize_with = "crate::language::optional_error")]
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
async fn get_setup(State(app): State<App>) -> Result<Json<Setup>> {
    let (survey, config) = (app.studio.survey().await?, &app.studio.config);
    let progress = |Installation { lines, outcome }| InstallProgress {
        running: outcome.is_none(),
        lines: lines.into(),
        error: outcome.and_then(std::result::Result::err),
    };
    Ok(Json(Setup {
        ok: true,
        program: survey.program.map(|program| program.display().to_string()),
        can_install: survey.can_install,
        install_version: hermes::VERSION,
        install_folder: config.own_hermes.display().to_string(),
        installation: survey.installation.map(progress),
        home: config.hermes_home.display().to_string(),
        has_home: survey.has_home,
        has_key: survey.has_key,
        model: survey.model,
        gateway: survey.gateway,
        supervised: survey.is_kept,
        last_words: survey.last_words,
        servers: survey.servers.into_iter().map(|LocalServer { url, models }| FoundServer { url, models }).collect(),
        providers: providers(&config.hermes_home, &survey.keys),
    }))
}

/// Install Hermes in a virtualenv of Studio's own
///
/// `GET /api/setup` tells how far it is.
#[utoipa::path(post, path = "/api/setup/install", tag = "Hermes", responses((status = ACCEPTED, body = Acknowledged)))]
async fn install_hermes(State(app): State<App>, command: Command) -> Result<(StatusCode, Done<Acknowledged>)> {
    app.studio.install_hermes(&command.origin).await?;
    Ok((StatusCode::ACCEPTED, Done(app.studio.store.head().await?, OK)))
}

/// With neither `provider` nor `baseUrl`, the model stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SetupFields {
    provider: Option<String>,
    model: Option<String>,
    api_key: Option<String>,
    /// Of an OpenAI-compatible server.
    base_url: Option<String>,
    /// For the gateway. By default the home's, or else 8642 if that is free.
    port: Option<u16>,
}

/// Set the Hermes home up for Studio
///
/// It turns on the API server with a key, makes approvals manual with an hour to answer, and sets the model.
#[utoipa::path(post, path = "/api/setup/configure", tag = "Hermes", request_body = SetupFields, responses((status = OK, body = Acknowledged)))]
async fn prepare_hermes(State(app): State<App>, command: Command<SetupFields>) -> Result<Done<Acknowledged>> {
    let SetupFields { provider, model, api_key, base_url, port } = command.body;
    let [provider, model, key, address] = [provider, model, api_key, base_url].map(crate::wire::filled);
    Ok(Done(
        app.studio
            .prepare_hermes(&command.origin, &ModelChoice { provider, model, key, address }, port)
            .await?
            .position,
        OK,
    ))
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

async fn start(app: &App, origin: &Origin, anew: bool) -> Result<Done<GatewayStarted>> {
    let (commit, pid, state) = app.studio.start_gateway(origin, anew).await?;
    let message = match state {
        GatewayState::Running if commit.find("gateway.started").is_none() => "already running",
        GatewayState::Running => "started",
        GatewayState::Starting => "starting",
        GatewayState::Stopped => {
            return Err(ApiError::Failed(format!(
                "The gateway ended at once. {}",
                app.studio.survey().await?.last_words
            )));
        }
    };
    Ok(Done(commit.position, GatewayStarted { ok: true, message, pid, session_key: None }))
}

/// Start the gateway, and keep it running
#[utoipa::path(post, path = "/api/start-hermes", tag = "Hermes", responses((status = OK, body = GatewayStarted)))]
async fn start_hermes(State(app): State<App>, command: Command) -> Result<Done<GatewayStarted>> {
    start(&app, &command.origin, false).await
}

/// The same as `/api/start-hermes`
///
/// A body that is not empty also opens a session, as `POST /api/sessions` does.
#[utoipa::path(
    post, path = "/api/start-agent", tag = "Hermes",
    request_body = Option<SessionFields>, responses((status = OK, body = GatewayStarted)),
)]
async fn start_agent(State(app): State<App>, command: Command<SessionFields>) -> Result<Done<GatewayStarted>> {
    if command.also::<serde_json::Map<_, _>>()?.is_empty() {
        return start(&app, &command.origin, false).await;
    }
    // Starting twice is starting once, so an idempotency key is kept for the session.
    let Done(_, started) = start(&app, &Origin::new(Actor::user()), false).await?;
    let (key, position) = sessions::create(&app, &command.origin, command.body).await?;
    Ok(Done(position, GatewayStarted { session_key: Some(key), ..started }))
}

/// Stop the home's gateway, whoever started it, and start it again
///
/// 409 while it has one of Studio's turns.
#[utoipa::path(post, path = "/api/restart-hermes", tag = "Hermes", responses((status = OK, body = GatewayStarted)))]
async fn restart_hermes(State(app): State<App>, command: Command) -> Result<Done<GatewayStarted>> {
    start(&app, &command.origin, true).await
}

/// Stop the home's gateway
///
/// 409 while it has one of Studio's turns.
#[utoipa::path(post, path = "/api/stop-hermes", tag = "Hermes", responses((status = OK, body = Acknowledged)))]
async fn stop_hermes(State(app): State<App>, command: Command) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.stop_gateway(&command.origin).await?.position, OK))
}
