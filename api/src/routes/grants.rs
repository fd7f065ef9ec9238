//! Listing and revoking standing permissions.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::run::Scope;
use studio_domain::{ApprovalId, GrantId, SessionKey};
use studio_projections::grants::GrantRow;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path, Query};
use crate::error::Result;
use crate::moment::{At, Moment};
use crate::wire::iso;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_grants)).routes(routes!(revoke_grant))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct GrantFilter {
    /// Only those that hold in this session.
    session_key: Option<SessionKey>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Grant {
    id: GrantId,
    scope: Scope,
    #[schema(required)]
    session_key: Option<SessionKey>,
    /// The kinds of action that it covers. A request passes only if grants cover all of its kinds.
    patterns: Vec<String>,
    /// The approval that it came from.
    approval_id: ApprovalId,
    given_at: String,
}

#[derive(Serialize, ToSchema)]
struct GrantList {
    ok: bool,
    grants: Vec<Grant>,
}

/// List the grants in force, newest first
#[utoipa::path(get, path = "/api/grants", tag = "Approvals", params(GrantFilter, At), responses((status = OK, body = GrantList)))]
async fn list_grants(
    State(app): State<App>,
    moment: Moment,
    Query(filter): Query<GrantFilter>,
) -> Result<Json<GrantList>> {
    let rows = moment.reader(&app).await?.grants(filter.session_key.as_ref()).await?;
    let grant = |GrantRow { id, patterns, session_key, approval_id, given_at, .. }| {
        let scope = if session_key.is_some() { Scope::Session } else { Scope::Always };
        Grant { id, scope, session_key, patterns, approval_id, given_at: iso(given_at) }
    };
    Ok(Json(GrantList { ok: true, grants: rows.into_iter().map(grant).collect() }))
}

/// Revoke a grant
#[utoipa::path(
    delete, path = "/api/grants/{id}", tag = "Approvals",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn revoke_grant(State(app): State<App>, Path(id): Path<GrantId>, command: Command) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.revoke_grant(&command.origin, &id).await?.position, OK))
}
