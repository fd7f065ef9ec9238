//! Acting on many sessions at once, and listing their tags.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::{SessionKey, problem};
use studio_runtime::Context;
use studio_runtime::chat::bulk::{self, BulkAction};
use utoipa::ToSchema;

use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::format::non_blank;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(change_sessions => Chat)).routes(routes!(list_tags => Read))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum SessionsAction {
    Pin,
    Unpin,
    Archive,
    Unarchive,
    MarkRead,
    MarkUnread,
    AddTag,
    RemoveTag,
    Delete,
    Restore,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SessionsChange {
    /// 1000 at most.
    session_keys: Vec<SessionKey>,
    action: SessionsAction,
    /// For `add_tag` and `remove_tag`.
    tag: Option<String>,
}

/// Do the same to many sessions
///
/// It is done to all of them, or to none.
#[utoipa::path(
    post, path = "/api/sessions/bulk", tag = "Sessions",
    request_body = SessionsChange, responses((status = OK, body = Acknowledged)),
)]
async fn change_sessions(ctx: Context, command: Command<SessionsChange>) -> Result<Committed<Acknowledged>> {
    let SessionsChange { session_keys, action, tag } = command.body;
    let tag = || non_blank(tag).ok_or_else(|| ApiError::invalid(problem::is_required("tag")));
    let action = match action {
        SessionsAction::Pin => BulkAction::Pin(true),
        SessionsAction::Unpin => BulkAction::Pin(false),
        SessionsAction::Archive => BulkAction::Archive(true),
        SessionsAction::Unarchive => BulkAction::Archive(false),
        SessionsAction::MarkRead => BulkAction::MarkRead,
        SessionsAction::MarkUnread => BulkAction::MarkUnread,
        SessionsAction::AddTag => BulkAction::AddTag(tag()?),
        SessionsAction::RemoveTag => BulkAction::RemoveTag(tag()?),
        SessionsAction::Delete => BulkAction::Delete,
        SessionsAction::Restore => BulkAction::Restore,
    };
    Ok(Committed(bulk::apply(&ctx, &command.origin, &session_keys, &action).await?.position, OK))
}

#[derive(Serialize, ToSchema)]
struct SessionTag {
    name: String,
    sessions: usize,
}

#[derive(Serialize, ToSchema)]
struct SessionTags {
    ok: bool,
    tags: Vec<SessionTag>,
}

/// List the tags that sessions have
#[utoipa::path(get, path = "/api/session-tags", tag = "Sessions", params(AsOfQuery), responses((status = OK, body = SessionTags)))]
async fn list_tags(ctx: Context, as_of: AsOf) -> Result<Json<SessionTags>> {
    let tags = as_of.reader(&ctx).await?.session_tags().await?;
    Ok(Json(SessionTags {
        ok: true,
        tags: tags.into_iter().map(|(name, sessions)| SessionTag { name, sessions }).collect(),
    }))
}
