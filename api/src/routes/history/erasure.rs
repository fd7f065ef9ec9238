//! Removing content for good.

use serde::{Deserialize, Serialize};
use studio_domain::{DispatchId, SessionKey};
use studio_runtime::Context;
use studio_runtime::history::erasure::{self, ErasureReport, Originals};
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(erase_session => Chat))
        .routes(routes!(erase_dispatch => Tasks))
        .routes(routes!(redact => Admin))
}

#[derive(Serialize, ToSchema)]
struct Removal {
    ok: bool,
    /// How many events were changed.
    events: usize,
    /// How many sessions had the content, or were sent it.
    sessions: usize,
    /// A sentence for each copy that may be left.
    #[serde(serialize_with = "crate::http::language::errors")]
    unreached: Vec<String>,
}

fn removal_reply(ErasureReport { position, events, sessions, unreached }: ErasureReport) -> Committed<Removal> {
    Committed(position, Removal { ok: true, events, sessions, unreached })
}

fn originals(delete: Option<bool>) -> Originals {
    if delete == Some(true) { Originals::Delete } else { Originals::Keep }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ErasureOptions {
    /// For an imported session: also delete the conversation in Hermes that it was read from.
    delete_original: Option<bool>,
    /// For a fork: also erase the sessions that it was forked from, whose earlier turns it shows.
    with_parents: Option<bool>,
}

/// Erase a session
///
/// It is deleted, and all that was written in it goes from the log, the past, its forks and the gateway.
#[utoipa::path(
    post, path = "/api/sessions/{key}/erase", tag = "Audit", params(("key" = String, Path)),
    request_body = Option<ErasureOptions>, responses((status = OK, body = Removal)),
)]
async fn erase_session(
    ctx: Context,
    Path(key): Path<SessionKey>,
    command: Command<ErasureOptions>,
) -> Result<Committed<Removal>> {
    let with_parents = command.body.with_parents == Some(true);
    let originals = originals(command.body.delete_original);
    Ok(removal_reply(erasure::erase_session(&ctx, &command.origin, &key, with_parents, originals).await?))
}

/// Erase a dispatch or a mission
///
/// It is stopped, and its goal, its plan and its steps' turns go as a session's do. A mission's sessions are deleted.
#[utoipa::path(
    post, path = "/api/dispatches/{id}/erase", tag = "Audit",
    params(("id" = String, Path)),
    responses((status = OK, body = Removal)),
)]
async fn erase_dispatch(ctx: Context, Path(id): Path<DispatchId>, command: Command) -> Result<Committed<Removal>> {
    Ok(removal_reply(erasure::erase_dispatch(&ctx, &command.origin, &id).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RedactBody {
    /// Exactly as it was written, and at least four bytes.
    text: String,
    /// Also delete the conversations in Hermes that imported sessions with this text were read from.
    delete_original: Option<bool>,
}

/// Remove a text from everywhere
///
/// It becomes `[redacted]`. Attachments that hold it are removed, and so are the gateway's copies of the sessions
/// that held it. 409 if one of those is in the middle of a turn.
#[utoipa::path(
    post, path = "/api/log/redact", tag = "Audit",
    request_body = RedactBody,
    responses((status = OK, body = Removal)),
)]
async fn redact(ctx: Context, command: Command<RedactBody>) -> Result<Committed<Removal>> {
    Ok(removal_reply(
        erasure::redact(&ctx, &command.origin, &command.body.text, originals(command.body.delete_original)).await?,
    ))
}
