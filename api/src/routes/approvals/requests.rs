//! Listing and answering requests for permission.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::approvals::approval::{ApprovalScope, Decision, Verdict};
use studio_domain::{ApprovalId, Position, SessionKey};
use studio_projections::approvals::requests::ApprovalStatus;
use studio_runtime::Context;
use studio_runtime::approvals::decisions;
use studio_runtime::log::CommandOrigin;
use utoipa::{IntoParams, ToSchema};

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::format::non_blank;
use crate::http::paging::{MAX_PAGE, page_size, paged};
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;
use crate::routes::chat::dto::turn::Approval;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_approvals => Read))
        .routes(routes!(approve => Approve))
        .routes(routes!(deny => Approve))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct ApprovalFilter {
    status: Option<ApprovalStatus>,
    session_key: Option<SessionKey>,
    /// The `nextBefore` of the previous page.
    before: Option<u64>,
    /// 1000 by default and at most.
    limit: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ApprovalList {
    ok: bool,
    approvals: Vec<Approval>,
    next_before: Option<Position>,
}

/// List the latest approvals, oldest first
#[utoipa::path(
    get, path = "/api/approvals", tag = "Approvals",
    params(ApprovalFilter, AsOfQuery), responses((status = OK, body = ApprovalList)),
)]
async fn list_approvals(ctx: Context, as_of: AsOf, Query(filter): Query<ApprovalFilter>) -> Result<Json<ApprovalList>> {
    let reader = as_of.reader(&ctx).await?;
    let query = |page| reader.approvals(filter.status, filter.session_key.as_ref(), page);
    let (rows, next_before) =
        paged(filter.before, page_size(filter.limit, MAX_PAGE), query, |row| row.position).await?;
    Ok(Json(ApprovalList { ok: true, approvals: rows.into_iter().rev().map(Approval::from).collect(), next_before }))
}

#[derive(Deserialize, ToSchema)]
struct ApproveBody {
    /// `once` by default. The other scopes leave a grant for this exact call in its folder.
    scope: Option<ApprovalScope>,
    /// Widens that grant to the commands that match this pattern, in which `*` is any text. A chained command never
    /// matches.
    pattern: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Delivered {
    ok: bool,
    method: &'static str,
}

/// Approve a request
///
/// It answers when the agent has the decision. 409 if the request is settled, and 500 if the
/// decision could not be delivered, in which case it can be given again, under a new idempotency key.
#[utoipa::path(
    post, path = "/api/approvals/{id}/approve", tag = "Approvals",
    params(("id" = String, Path)), request_body = ApproveBody, responses((status = OK, body = Delivered)),
)]
async fn approve(ctx: Context, Path(id): Path<String>, command: Command<ApproveBody>) -> Result<Committed<Delivered>> {
    let ApproveBody { scope, pattern } = command.body;
    let decision =
        Decision { pattern: non_blank(pattern), ..Decision::new(Verdict::Approve, scope.unwrap_or_default()) };
    decide(&ctx, &command.origin, &id, decision).await
}

#[derive(Deserialize, ToSchema)]
struct DenyBody {
    /// The model is told this. Only a request that `takesReason` can have one.
    reason: Option<String>,
}

/// Deny a request
#[utoipa::path(
    post, path = "/api/approvals/{id}/deny", tag = "Approvals",
    params(("id" = String, Path)), request_body = Option<DenyBody>, responses((status = OK, body = Delivered)),
)]
async fn deny(ctx: Context, Path(id): Path<String>, command: Command<DenyBody>) -> Result<Committed<Delivered>> {
    let decision =
        Decision { reason: non_blank(command.body.reason), ..Decision::new(Verdict::Deny, ApprovalScope::Once) };
    decide(&ctx, &command.origin, &id, decision).await
}

async fn decide(ctx: &Context, origin: &CommandOrigin, id: &str, decision: Decision) -> Result<Committed<Delivered>> {
    // 1.20's clients put the session's key in front. The id is enough.
    let id = ApprovalId::new(id.rsplit(':').next().unwrap_or(id));
    let position = decisions::decide(ctx, origin, &id, decision).await?;
    Ok(Committed(position, Delivered { ok: true, method: "gateway-endpoint" }))
}
