//! Sending a message to the turn that is running.

use serde::{Deserialize, Serialize};
use studio_domain::chat::run::{Run, RunEventType};
use studio_domain::{RunId, SessionKey};
use studio_runtime::Context;
use studio_runtime::gate::steering;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(steer_session => Chat))
}

#[derive(Deserialize, ToSchema)]
struct SteerBody {
    message: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Steered {
    ok: bool,
    /// False if no running turn could take the message, so that it began a turn of its own.
    steered: bool,
    run_id: RunId,
}

/// Send a message to the session's running turn
///
/// The model gets it at its next call. If the turn ends first, it becomes the next message.
#[utoipa::path(
    post, path = "/api/sessions/{key}/steer", tag = "The gate",
    params(("key" = String, Path)), request_body = SteerBody, responses((status = OK, body = Steered)),
)]
async fn steer_session(
    ctx: Context,
    Path(key): Path<SessionKey>,
    command: Command<SteerBody, { 8 << 20 }>,
) -> Result<Committed<Steered>> {
    let commit = steering::steer(&ctx, &command.origin, &key, &command.body.message.unwrap_or_default()).await?;
    let last = commit.entries.last().ok_or_else(Run::not_found)?;
    let steered = last.event_type() == RunEventType::SteerSent;
    Ok(Committed(commit.position, Steered { ok: true, steered, run_id: RunId::new(&last.stream_id) }))
}
