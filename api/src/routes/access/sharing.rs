//! Sharing a chat with people and projects, and an admin's look into a private one.

use super::share_links::ShareLink;
use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::access::sharing::ShareTarget;
use studio_domain::access::visibility::Access;
use studio_domain::{Millis, ProjectId, SessionKey, UserId, problem};
use studio_runtime::Context;
use studio_runtime::access::sharing::{self, ChatSharing};
use utoipa::ToSchema;

use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_sharing => Read, share_chat => Chat)).routes(routes!(look_into_chat => Admin))
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Share {
    /// It has either this or `projectId`.
    #[serde(skip_serializing_if = "Option::is_none")]
    user_id: Option<UserId>,
    /// The project's members, and the admins.
    #[serde(skip_serializing_if = "Option::is_none")]
    project_id: Option<ProjectId>,
    /// `read` or `take_part`. Null withdraws the share.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required)]
    access: Option<Access>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Look {
    user_id: UserId,
    reason: String,
    at: Millis,
    until: Millis,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Sharing {
    ok: bool,
    owner_id: UserId,
    /// The caller's own.
    access: Access,
    /// It is the chat of a card, a crew, a mission or a job, and is seen by whoever sees that.
    follows_work: bool,
    shares: Vec<Share>,
    /// Each time that an admin has opened it, oldest first.
    looks: Vec<Look>,
    /// Those that have not expired or been revoked. Only someone who manages the chat is shown them.
    links: Vec<ShareLink>,
}

/// Who can see a chat
#[utoipa::path(get, path = "/api/sessions/{key}/sharing", tag = "Sharing", params(("key" = String, Path), AsOfQuery), responses((status = OK, body = Sharing)))]
async fn get_sharing(ctx: Context, as_of: AsOf, Path(key): Path<SessionKey>) -> Result<Json<Sharing>> {
    let reader = as_of.reader(&ctx).await?;
    let ChatSharing { session, row, access } = sharing::read(&reader, &key).await?;
    let now = reader.time().await?;
    let share = |(target, access)| match target {
        ShareTarget::UserId(user) => Share { user_id: Some(user), project_id: None, access: Some(access) },
        ShareTarget::ProjectId(project) => Share { user_id: None, project_id: Some(project), access: Some(access) },
    };
    let looks = row.looks.into_iter().map(|look| Look {
        user_id: look.user,
        reason: look.reason,
        at: look.at,
        until: look.until,
    });
    let links = row.sharing.links.into_iter().filter(|link| access == Access::Manage && link.expires_at > now);
    Ok(Json(Sharing {
        ok: true,
        follows_work: session.is_for_work(),
        owner_id: session.owner,
        access,
        shares: row.sharing.shares.into_iter().map(share).collect(),
        looks: looks.collect(),
        links: links.map(ShareLink::from).collect(),
    }))
}

/// Share a chat with a person or a project, or stop sharing it
///
/// It holds for all the chat's versions, and not for its forks.
#[utoipa::path(
    post, path = "/api/sessions/{key}/sharing", tag = "Sharing",
    params(("key" = String, Path)), request_body = Share, responses((status = OK, body = Acknowledged)),
)]
async fn share_chat(
    ctx: Context,
    Path(key): Path<SessionKey>,
    command: Command<Share>,
) -> Result<Committed<Acknowledged>> {
    let Share { user_id, project_id, access } = command.body;
    let with = match (user_id, project_id) {
        (Some(user), None) => ShareTarget::UserId(user),
        (None, Some(project)) => ShareTarget::ProjectId(project),
        _ => return Err(ApiError::invalid(problem::share_needs_one_target())),
    };
    Ok(Committed(sharing::share(&ctx, &command.origin, &key, with, access).await?.position, OK))
}

#[derive(Deserialize, ToSchema)]
struct LookRequest {
    reason: String,
}

/// Open someone's private chat as an admin
///
/// You can then read it for an hour. Its owner is shown that you did, and why.
#[utoipa::path(
    post, path = "/api/sessions/{key}/look", tag = "Sharing",
    params(("key" = String, Path)), request_body = LookRequest, responses((status = OK, body = Acknowledged)),
)]
async fn look_into_chat(
    ctx: Context,
    Path(key): Path<SessionKey>,
    command: Command<LookRequest>,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(sharing::look(&ctx, &command.origin, &key, &command.body.reason).await?.position, OK))
}
