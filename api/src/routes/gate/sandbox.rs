//! The sandbox's settings, and the way out of a program's sandbox.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::gate::sandbox::SandboxSettings;
use studio_domain::{Position, SessionKey};
use studio_runtime::Context;
use studio_runtime::gate::outside_command;
use studio_runtime::gate::sandbox_settings::{self, SandboxChanges};
use studio_runtime::version::version_of;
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
        .routes(routes!(get_sandbox => Read, change_sandbox => Admin))
        .routes(routes!(run_outside_sandbox => Admin))
}

#[derive(Serialize, ToSchema)]
struct SandboxReply {
    ok: bool,
    /// Send this back with a change, so that the change cannot overwrite a newer one.
    version: String,
    #[serde(flatten)]
    settings: SandboxSettings,
}

async fn settings_at(ctx: &Context, at: Option<Position>) -> Result<SandboxReply> {
    let settings = sandbox_settings::read(ctx, at).await?;
    Ok(SandboxReply { ok: true, version: version_of(&settings), settings })
}

/// Get the sandbox's settings
#[utoipa::path(get, path = "/api/sandbox", tag = "The gate", params(AsOfQuery), responses((status = OK, body = SandboxReply)))]
async fn get_sandbox(ctx: Context, AsOf(at): AsOf) -> Result<Json<SandboxReply>> {
    settings_at(&ctx, at).await.map(Json)
}

/// A field that is left out stays as it is.
#[derive(Deserialize, ToSchema)]
struct SandboxFields {
    network: Option<bool>,
    folders: Option<Vec<String>>,
    /// The `version` that was last read. If the settings have changed since, the reply is 409.
    version: Option<String>,
}

/// Change the sandbox's settings
///
/// They hold from the next tool call on, also in turns that are running.
#[utoipa::path(
    patch, path = "/api/sandbox", tag = "The gate",
    request_body = SandboxFields, responses((status = OK, body = SandboxReply)),
)]
async fn change_sandbox(ctx: Context, command: Command<SandboxFields>) -> Result<Committed<SandboxReply>> {
    let SandboxFields { network, folders, version } = command.body;
    let commit = sandbox_settings::change(&ctx, &command.origin, &SandboxChanges { version, network, folders }).await?;
    Ok(Committed(commit.position, settings_at(&ctx, Some(commit.position)).await?))
}

#[derive(Deserialize, ToSchema)]
struct OutsideCommand {
    command: String,
}

/// Run a command outside the sandbox, for an ACP agent or the command line
///
/// Studio runs it once, in the session's folder, for ten minutes at most. The reply comes when its output has been sent to
/// the agent as the next message. On a gateway the agent asks by itself, and this is a 409.
#[utoipa::path(
    post, path = "/api/sessions/{key}/run-outside-sandbox", tag = "The gate",
    params(("key" = String, Path)), request_body = OutsideCommand, responses((status = OK, body = Acknowledged)),
)]
async fn run_outside_sandbox(
    ctx: Context,
    Path(key): Path<SessionKey>,
    command: Command<OutsideCommand>,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(outside_command::run(&ctx, &command.origin, &key, &command.body.command).await?.position, OK))
}
