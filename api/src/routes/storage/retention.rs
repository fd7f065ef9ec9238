//! How long data is kept.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::Millis;
use studio_domain::storage::retention::{ExpiredCounts, RetentionPolicy};
use studio_runtime::Context;
use studio_runtime::storage::retention;
use studio_runtime::version::version_of;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::query::Query;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_retention => Admin, set_retention => Admin))
        .routes(routes!(preview_retention => Admin))
}

#[derive(Serialize, ToSchema)]
struct RetentionPass {
    at: Millis,
    erased: ExpiredCounts,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RetentionSettings {
    ok: bool,
    policy: RetentionPolicy,
    /// Send this back with a change, so that the change cannot overwrite a newer one.
    version: String,
    /// Null until the first pass under this policy has ended.
    #[schema(required)]
    last_pass: Option<RetentionPass>,
}

/// Get the retention policy
#[utoipa::path(
    get, path = "/api/retention", tag = "Storage", params(AsOfQuery), responses((status = OK, body = RetentionSettings)),
)]
async fn get_retention(ctx: Context, as_of: AsOf) -> Result<Json<RetentionSettings>> {
    let row = as_of.reader(&ctx).await?.retention().await?;
    let last_pass = row.last_pass.map(|(at, erased)| RetentionPass { at, erased });
    Ok(Json(RetentionSettings { ok: true, policy: row.policy, version: version_of(&row.policy), last_pass }))
}

#[derive(Deserialize, ToSchema)]
struct RetentionFields {
    policy: RetentionPolicy,
    version: Option<String>,
}

/// Set the retention policy
///
/// What is past its age is erased at once, and then daily. That cannot be undone.
#[utoipa::path(
    put, path = "/api/retention", tag = "Storage",
    request_body = RetentionFields, responses((status = OK, body = Acknowledged)),
)]
async fn set_retention(ctx: Context, command: Command<RetentionFields>) -> Result<Committed<Acknowledged>> {
    let RetentionFields { policy, version } = &command.body;
    Ok(Committed(retention::set(&ctx, &command.origin, *policy, version.as_deref()).await?.position, OK))
}

#[derive(Serialize, ToSchema)]
struct RetentionPreview {
    ok: bool,
    expired: ExpiredCounts,
}

/// Count what a policy would erase now
#[utoipa::path(
    get, path = "/api/retention/preview", tag = "Storage",
    params(RetentionPolicy), responses((status = OK, body = RetentionPreview)),
)]
async fn preview_retention(ctx: Context, Query(policy): Query<RetentionPolicy>) -> Result<Json<RetentionPreview>> {
    Ok(Json(RetentionPreview { ok: true, expired: retention::preview(&ctx, policy).await? }))
}
