//! Listing, trying, adding and removing backends.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::backend::{self, Server};
use studio_domain::run::Cause;
use studio_runtime::connection::{Connection, Executor, Mode};
use studio_runtime::{ApprovalMode, ServerChanges};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path};
use crate::error::Result;
use crate::moment::{At, Moment};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_backends, add_backend))
        .routes(routes!(change_backend, remove_backend))
        .routes(routes!(try_backend))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Backend {
    id: String,
    kind: BackendKind,
    selectable: bool,
    status: BackendStatus,
    /// Why it cannot be used.
    #[schema(required)]
    reason: Option<Cause>,
    #[schema(required)]
    #[serde(serialize_with = "crate::language::optional_error")]
    reason_label: Option<String>,
    capabilities: BackendCapabilities,
    url: String,
    default_model: Option<String>,
    models: Vec<String>,
    /// The features that this Hermes lacks for tools and approvals.
    missing: Vec<&'static str>,
    /// How Hermes decides what to ask about, where its home is on this machine.
    approval_policy: Option<Policy>,
    /// For one that was added.
    settings: Option<Server>,
    /// Of its settings.
    version: Option<String>,
    /// These four are of an ACP agent.
    workspaces: Vec<String>,
    modes: Vec<Described>,
    default_mode: Option<String>,
    /// Its own, which a message can be, after a slash.
    commands: Vec<Described>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum BackendKind {
    /// A gateway, or an OpenAI-compatible one.
    Server,
    Acp,
    CommandLine,
}

#[derive(Serialize, ToSchema)]
struct Described {
    id: String,
    description: String,
}

/// Of `hermes-runtime`.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HermesAvailability {
    selectable: bool,
    status: BackendStatus,
    /// `ready`, `disabled`, `command_not_found`, `workdir_not_found` or `script_not_found`.
    #[schema(value_type = String)]
    reason: serde_json::Value,
    #[serde(serialize_with = "crate::language::error")]
    reason_label: String,
}

impl From<Backend> for HermesAvailability {
    fn from(Backend { selectable, status, reason, reason_label, .. }: Backend) -> Self {
        let reason = reason.map_or("ready".into(), |cause| serde_json::json!(cause));
        Self { selectable, status, reason, reason_label: reason_label.unwrap_or("The command line is ready.".into()) }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum BackendStatus {
    Ready,
    Unavailable,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct BackendCapabilities {
    chat: bool,
    tools: bool,
    approvals: bool,
    /// A turn outlasts a restart of Studio.
    recovery: bool,
    /// Its agent can open attachments that are neither text nor images.
    files: bool,
    max_turn_bytes: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct Policy {
    mode: PolicyMode,
    /// What it never asks about.
    allowlist: Vec<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum PolicyMode {
    Manual,
    Smart,
    Off,
}

impl Backend {
    fn new(app: &App, id: String, settings: Option<Server>, connection: &Connection) -> Self {
        let (offer, agent) = (connection.offer(), connection.agent().map(|agent| &agent.id));
        let (findings, is_ready) = (&connection.findings, connection.mode() != Mode::Disconnected);
        let policy = connection.approval_policy().map(|policy| Policy {
            mode: match policy.mode {
                ApprovalMode::Manual => PolicyMode::Manual,
                ApprovalMode::Smart => PolicyMode::Smart,
                ApprovalMode::Off => PolicyMode::Off,
            },
            allowlist: policy.allowlist,
        });
        Self {
            id,
            version: settings.as_ref().map(studio_runtime::version_of),
            kind: match connection.executor {
                None => BackendKind::Server,
                Some(Executor::Acp(_)) => BackendKind::Acp,
                Some(Executor::CommandLine(_)) => BackendKind::CommandLine,
            },
            workspaces: agent.map(|_| app.studio.lineup().workspace_ids()).unwrap_or_default(),
            modes: offer
                .modes
                .choices
                .into_iter()
                .map(|mode| Described { id: mode.id, description: mode.description })
                .collect(),
            default_mode: offer.modes.usual,
            commands: (offer.commands.into_iter())
                .filter_map(|command| {
                    Some(Described { id: format!("{}:{}", agent?, command.id), description: command.description })
                })
                .collect(),
            selectable: is_ready,
            status: if is_ready { BackendStatus::Ready } else { BackendStatus::Unavailable },
            reason: findings.problem.as_ref().map(|problem| problem.cause),
            reason_label: findings.problem.as_ref().map(ToString::to_string),
            capabilities: BackendCapabilities {
                chat: is_ready,
                tools: findings.runs || connection.executor.is_some(),
                approvals: findings.runs || agent.is_some(),
                recovery: findings.runs,
                files: connection.is_local(),
                max_turn_bytes: connection.turn_limit(),
            },
            url: connection.address.clone(),
            default_model: connection.default_model.clone(),
            models: findings.models.iter().flatten().map(|model| model.id.clone()).collect(),
            missing: findings.missing.clone(),
            approval_policy: policy,
            settings,
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct BackendList {
    ok: bool,
    hermes_availability: HermesAvailability,
    backends: Vec<Backend>,
}

/// List the backends, `gateway` first
///
/// Each Hermes profile is one too, such as `gateway@work`, and each ACP agent, such as `acp:codex`. With `at`, they are those that there were then, in the state that they are in now.
#[utoipa::path(get, path = "/api/backends", tag = "Backends", params(At), responses((status = OK, body = BackendList)))]
async fn list_backends(State(app): State<App>, moment: Moment) -> Result<Json<BackendList>> {
    let added = moment.reader(&app).await?.backends().await?.into_iter().map(|(id, server)| (id, Some(server)));
    let describe = |(id, settings): (String, _)| async {
        let connection = app.studio.connection_to(&id).await;
        Backend::new(&app, id, settings, &connection)
    };
    // Without a Hermes home there are none.
    let profiles = app.studio.profiles(|all| Ok(all.names())).await.unwrap_or_default();
    let profiles = profiles.into_iter().skip(1).map(|name| (backend::for_profile(&name), None));
    let all = [(backend::DEFAULT.to_owned(), None)]
        .into_iter()
        .chain(profiles)
        .chain(added)
        .chain(app.studio.programs().into_iter().map(|id| (id, None)));
    let hermes_availability = describe((backend::COMMAND_LINE.into(), None)).await.into();
    Ok(Json(BackendList {
        ok: true,
        hermes_availability,
        backends: futures::future::join_all(all.map(describe)).await,
    }))
}

/// A field that is left out stays as it is. An empty text, or a window of 0, clears it.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct BackendFields {
    /// When adding or trying one. It is what `backendOverride` takes.
    id: Option<String>,
    /// A Hermes gateway, or any OpenAI-compatible server.
    url: Option<String>,
    /// It is never shown again, and is dropped when `url` moves to another host or port.
    token: Option<String>,
    model: Option<String>,
    context_window: Option<u64>,
    /// 4 by default.
    max_runs: Option<u32>,
    /// As it was read. If the backend has changed since, this is a 409.
    version: Option<String>,
}

impl BackendFields {
    fn split(self) -> (String, ServerChanges) {
        let Self { id, url, token, model, context_window, max_runs, version } = self;
        (
            id.unwrap_or_default().trim().to_owned(),
            ServerChanges { version, url, token, model, context_window, max_runs },
        )
    }
}

/// Add a backend
#[utoipa::path(post, path = "/api/backends", tag = "Backends", request_body = BackendFields, responses((status = CREATED, body = Acknowledged)))]
async fn add_backend(
    State(app): State<App>,
    command: Command<BackendFields>,
) -> Result<(StatusCode, Done<Acknowledged>)> {
    let (id, changes) = command.body.split();
    Ok((StatusCode::CREATED, Done(app.studio.save_backend(&command.origin, &id, true, &changes).await?.position, OK)))
}

/// Change a backend that was added
#[utoipa::path(
    patch, path = "/api/backends/{id}", tag = "Backends",
    params(("id" = String, Path)), request_body = BackendFields, responses((status = OK, body = Acknowledged)),
)]
async fn change_backend(
    State(app): State<App>,
    Path(id): Path<String>,
    command: Command<BackendFields>,
) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.save_backend(&command.origin, &id, false, &command.body.split().1).await?.position, OK))
}

/// Remove a backend that was added
#[utoipa::path(
    delete, path = "/api/backends/{id}", tag = "Backends",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn remove_backend(
    State(app): State<App>,
    Path(id): Path<String>,
    command: Command,
) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.remove_backend(&command.origin, &id).await?.position, OK))
}

#[derive(Serialize, ToSchema)]
struct TriedBackend {
    ok: bool,
    backend: Backend,
}

/// Probe a backend as it would be with these fields
///
/// Nothing is saved, and no model is called.
#[utoipa::path(post, path = "/api/backends/test", tag = "Backends", request_body = BackendFields, responses((status = OK, body = TriedBackend)))]
async fn try_backend(State(app): State<App>, command: Command<BackendFields>) -> Result<Json<TriedBackend>> {
    let (id, changes) = command.body.split();
    let connection = app.studio.try_backend(&id, &changes).await?;
    Ok(Json(TriedBackend { ok: true, backend: Backend::new(&app, id, None, &connection) }))
}
