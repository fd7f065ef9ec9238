//! Marking a session as read.

use serde::Deserialize;
use studio_domain::{Position, SessionKey};
use studio_runtime::Context;
use studio_runtime::inbox::read_marks;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(mark_read => Chat))
}

#[derive(Deserialize, ToSchema)]
struct ReadMark {
    /// The session's `unreadSince` as it was shown. Later news then stays unread. By default, all is read.
    through: Option<Position>,
}

/// Mark a session as read
#[utoipa::path(
    post, path = "/api/sessions/{key}/read", tag = "Inbox",
    params(("key" = String, Path)), request_body = ReadMark, responses((status = OK, body = Acknowledged)),
)]
async fn mark_read(
    ctx: Context,
    Path(key): Path<SessionKey>,
    command: Command<ReadMark>,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(read_marks::mark_read(&ctx, &command.origin, &key, command.body.through).await?.position, OK))
}
