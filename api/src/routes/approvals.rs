//! Listing and answering requests for permission.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::run::{Decision, Scope, Verdict};
use studio_domain::{ApprovalId, Position, SessionKey};
use studio_projections::approvals::ApprovalStatus;
use studio_store::Origin;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{MAX_PAGE, Routes, page_size, paged};
use crate::app::App;
use crate::command::{Command, Done, Path, Query};
use crate::error::Result;
use crate::moment::{At, Moment};
use crate::wire::filled;
use crate::wire::turn::Approval;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_approvals)).routes(routes!(approve)).routes(routes!(deny))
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
    params(ApprovalFilter, At), responses((status = OK, body = ApprovalList)),
)]
async fn list_approvals(
    State(app): State<App>,
    moment: Moment,
    Query(filter): Query<ApprovalFilter>,
) -> Result<Json<ApprovalList>> {
    let reader = moment.reader(&app).await?;
    let query = |page| reader.approvals(filter.status, filter.session_key.as_ref(), page);
    let (rows, next_before) =
        paged(filter.before, page_size(filter.limit, MAX_PAGE), query, |row| row.position).await?;
    Ok(Json(ApprovalList { ok: true, approvals: rows.into_iter().rev().map(Approval::from).collect(), next_before }))
}

#[derive(Deserialize, ToSchema)]
struct Consent {
    /// `once` by default. The others leave a grant for this exact call in its folder.
    scope: Option<Scope>,
    /// Widens that grant to the commands that fit this, in which `*` is any text. It never passes one that is chained.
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
    params(("id" = String, Path)), request_body = Consent, responses((status = OK, body = Delivered)),
)]
async fn approve(State(app): State<App>, Path(id): Path<String>, command: Command<Consent>) -> Result<Done<Delivered>> {
    let Consent { scope, pattern } = command.body;
    let decision = Decision { pattern: filled(pattern), ..Decision::new(Verdict::Approve, scope.unwrap_or_default()) };
    decide(&app, &command.origin, &id, decision).await
}

/// Deny a request
#[utoipa::path(
    post, path = "/api/approvals/{id}/deny", tag = "Approvals",
    params(("id" = String, Path)), responses((status = OK, body = Delivered)),
)]
async fn deny(State(app): State<App>, Path(id): Path<String>, command: Command) -> Result<Done<Delivered>> {
    decide(&app, &command.origin, &id, Decision::new(Verdict::Deny, Scope::Once)).await
}

async fn decide(app: &App, origin: &Origin, id: &str, decision: Decision) -> Result<Done<Delivered>> {
    // 1.20's clients put the session's key in front. The id is enough.
    let id = ApprovalId::new(id.rsplit(':').next().unwrap_or(id));
    let position = app.studio.decide(origin, &id, decision).await?;
    Ok(Done(position, Delivered { ok: true, method: "gateway-endpoint" }))
}
