//! Listing, trying, adding and removing backends.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::backends::backend::{self, Server};
use studio_domain::chat::run::FailureCause;
use studio_domain::gate::mode::Mode;
use studio_runtime::Context;
use studio_runtime::backends::connection::{self, Connection, Executor, monitor};
use studio_runtime::backends::servers::{self, ServerChanges};
use studio_runtime::backends::studio_yaml;
use studio_runtime::gate::confinement::{Confinement, Enforcement};
use studio_runtime::host::hermes::home::ApprovalMode;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_backends => Read, add_backend => Admin))
        .routes(routes!(change_backend => Admin, remove_backend => Admin))
        .routes(routes!(try_backend => Admin))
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
    reason: Option<FailureCause>,
    #[schema(required)]
    #[serde(serialize_with = "crate::http::language::optional_error")]
    reason_label: Option<String>,
    capabilities: BackendCapabilities,
    url: String,
    default_model: Option<String>,
    models: Vec<String>,
    /// The features that this Hermes lacks for tools and approvals.
    missing: Vec<&'static str>,
    /// How Hermes decides what to ask about, where its home is on this machine.
    approval_policy: Option<Policy>,
    /// The settings of a backend that was added.
    settings: Option<Server>,
    /// The version of `settings`, to send back with a change.
    version: Option<String>,
    /// The modes that it can enforce. It is empty if it can enforce none.
    enforceable_modes: Vec<Mode>,
    /// What holds for a session that has chosen no mode.
    confinement: Confinement,
    /// Why it cannot enforce more.
    #[schema(required)]
    #[serde(serialize_with = "crate::http::language::optional_error")]
    confinement_reason: Option<String>,
    /// This field and the next three are set for an ACP agent.
    workspaces: Vec<String>,
    modes: Vec<BackendDescription>,
    default_mode: Option<String>,
    /// The agent's own commands. A message can be one of them, after a slash.
    commands: Vec<BackendDescription>,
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
struct BackendDescription {
    id: String,
    description: String,
}

/// Whether the `hermes-runtime` backend can be used.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HermesAvailability {
    selectable: bool,
    status: BackendStatus,
    /// `ready`, `disabled`, `command_not_found`, `workdir_not_found` or `script_not_found`.
    #[schema(value_type = String)]
    reason: serde_json::Value,
    #[serde(serialize_with = "crate::http::language::error")]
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
    /// Studio is asked before each call. A turn can then be steered, asks questions, and outlasts its gateway.
    gate: bool,
    sandbox: bool,
    /// A turn outlasts a restart of Studio.
    recovery: bool,
    /// Its agent can open attachments that are neither text nor images.
    files: bool,
    max_turn_bytes: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct Policy {
    mode: PolicyMode,
    /// The commands that Hermes never asks about.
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
    async fn new(ctx: &Context, id: String, settings: Option<Server>, connection: &Connection) -> Self {
        let enforcement = Enforcement::of(ctx, connection).await;
        let capabilities = connection.capabilities();
        let agent = connection.agent().map(|agent| &agent.id);
        let probe = &connection.probe;
        let is_ready = connection.mode() != connection::Mode::Disconnected;
        let policy = connection.approval_policy().map(|policy| Policy {
            mode: match policy.mode {
                ApprovalMode::Manual => PolicyMode::Manual,
                ApprovalMode::Smart => PolicyMode::Smart,
                ApprovalMode::Off => PolicyMode::Off,
            },
            allowlist: policy.allowlist,
        });
        let (confinement, enforceable_modes, shortfall) = enforcement.offer_to(ctx.person().role);
        Self {
            id,
            version: settings.as_ref().map(studio_runtime::version::version_of),
            kind: match connection.executor {
                None => BackendKind::Server,
                Some(Executor::Acp(_)) => BackendKind::Acp,
                Some(Executor::CommandLine(_)) => BackendKind::CommandLine,
            },
            workspaces: agent.map(|_| studio_yaml::current(ctx).workspace_ids()).unwrap_or_default(),
            modes: capabilities
                .modes
                .choices
                .into_iter()
                .map(|mode| BackendDescription { id: mode.id, description: mode.description })
                .collect(),
            default_mode: capabilities.modes.default,
            commands: (capabilities.commands.into_iter())
                .filter_map(|command| {
                    Some(BackendDescription {
                        id: format!("{}:{}", agent?, command.id),
                        description: command.description,
                    })
                })
                .collect(),
            enforceable_modes,
            confinement,
            confinement_reason: shortfall.as_ref().map(ToString::to_string),
            selectable: is_ready,
            status: if is_ready { BackendStatus::Ready } else { BackendStatus::Unavailable },
            reason: probe.problem.as_ref().map(|problem| problem.cause),
            reason_label: probe.problem.as_ref().map(ToString::to_string),
            capabilities: BackendCapabilities {
                chat: is_ready,
                tools: probe.runs || connection.executor.is_some(),
                approvals: probe.runs || agent.is_some(),
                gate: enforcement.safeguards.gate,
                sandbox: enforcement.safeguards.sandbox,
                recovery: probe.runs,
                files: connection.is_local(),
                max_turn_bytes: connection.turn_limit(),
            },
            url: connection.address.clone(),
            default_model: connection.default_model.clone(),
            models: connection.models().await.into_iter().flatten().map(|model| model.id).collect(),
            missing: probe.missing.clone(),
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
/// Each Hermes profile is a backend too, such as `gateway@work`, and so is each ACP agent, such as `acp:codex`. With
/// `at`, the list has the backends that existed then, in their current state.
#[utoipa::path(
    get, path = "/api/backends", tag = "Backends",
    params(AsOfQuery),
    responses((status = OK, body = BackendList)),
)]
async fn list_backends(ctx: Context, as_of: AsOf) -> Result<Json<BackendList>> {
    let listed = servers::list(&ctx, &as_of.reader(&ctx).await?).await?;
    let backends =
        listed.iter().map(|listed| Backend::new(&ctx, listed.id.clone(), listed.settings.clone(), &listed.connection));
    let backends = futures::future::join_all(backends).await;
    let command_line = monitor::connection_to(&ctx, backend::COMMAND_LINE).await;
    let hermes_availability = Backend::new(&ctx, backend::COMMAND_LINE.into(), None, &command_line).await.into();
    Ok(Json(BackendList { ok: true, hermes_availability, backends }))
}

/// A field that is left out stays as it is. An empty text, or a window of 0, clears it.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct BackendFields {
    /// The backend's id, when adding or trying one. It is the value that `backendOverride` takes.
    id: Option<String>,
    /// A Hermes gateway, or any OpenAI-compatible server.
    url: Option<String>,
    /// It is never shown again, and is dropped when `url` moves to another host or port.
    token: Option<String>,
    model: Option<String>,
    context_window: Option<u64>,
    /// 4 by default.
    max_runs: Option<u32>,
    /// The `version` that was last read. If the backend has changed since, the reply is 409.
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
#[utoipa::path(
    post, path = "/api/backends", tag = "Backends",
    request_body = BackendFields,
    responses((status = CREATED, body = Acknowledged)),
)]
async fn add_backend(ctx: Context, command: Command<BackendFields>) -> Result<(StatusCode, Committed<Acknowledged>)> {
    let (id, changes) = command.body.split();
    Ok((StatusCode::CREATED, Committed(servers::add(&ctx, &command.origin, &id, &changes).await?.position, OK)))
}

/// Change a backend that was added
#[utoipa::path(
    patch, path = "/api/backends/{id}", tag = "Backends",
    params(("id" = String, Path)), request_body = BackendFields, responses((status = OK, body = Acknowledged)),
)]
async fn change_backend(
    ctx: Context,
    Path(id): Path<String>,
    command: Command<BackendFields>,
) -> Result<Committed<Acknowledged>> {
    let (_, changes) = command.body.split();
    Ok(Committed(servers::change(&ctx, &command.origin, &id, &changes).await?.position, OK))
}

/// Remove a backend that was added
#[utoipa::path(
    delete, path = "/api/backends/{id}", tag = "Backends",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn remove_backend(ctx: Context, Path(id): Path<String>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(servers::remove(&ctx, &command.origin, &id).await?.position, OK))
}

#[derive(Serialize, ToSchema)]
struct TriedBackend {
    ok: bool,
    backend: Backend,
}

/// Probe a backend as it would be with these fields
///
/// Nothing is saved, and no model is called.
#[utoipa::path(
    post, path = "/api/backends/test", tag = "Backends",
    request_body = BackendFields,
    responses((status = OK, body = TriedBackend)),
)]
async fn try_backend(ctx: Context, command: Command<BackendFields>) -> Result<Json<TriedBackend>> {
    let (id, changes) = command.body.split();
    let connection = servers::probe_changes(&ctx, &id, &changes).await?;
    Ok(Json(TriedBackend { ok: true, backend: Backend::new(&ctx, id, None, &connection).await }))
}
