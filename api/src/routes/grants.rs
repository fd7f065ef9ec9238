//! Listing and revoking standing permissions.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::grant::Coverage;
use studio_domain::run::Scope;
use studio_domain::{ApprovalId, GrantId, SessionKey};
use studio_projections::grants::{GrantRow, GrantedCall};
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
    /// The one command or pattern that it covers. A grant that covered kinds of danger has their names.
    patterns: Vec<String>,
    reach: GrantReach,
    /// False if it covered kinds of danger, or if its text has been erased. Its calls are asked about again.
    in_force: bool,
    tool: Option<String>,
    /// `.` is wherever the backend's agent starts.
    folder: Option<String>,
    backend: Option<String>,
    /// The approval that it came from.
    approval_id: ApprovalId,
    given_at: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum GrantReach {
    Call,
    Pattern,
    Kinds,
}

impl From<&GrantedCall> for Grant {
    fn from(granted: &GrantedCall) -> Self {
        let GrantRow { id, backend, patterns, session_key, approval_id, given_at, .. } = granted.grant.clone();
        let coverage = granted.coverage();
        let (reach, patterns) = match coverage {
            Some(Coverage { pattern: Some(pattern), .. }) => (GrantReach::Pattern, vec![pattern.to_owned()]),
            Some(Coverage { shown, .. }) => (GrantReach::Call, vec![shown.action.clone()]),
            None => (GrantReach::Kinds, patterns),
        };
        Self {
            id,
            scope: granted.scope(),
            session_key,
            patterns,
            reach,
            in_force: coverage.is_some_and(Coverage::is_intact),
            tool: coverage.and_then(|coverage| coverage.shown.tool.clone()),
            folder: coverage.and_then(|coverage| coverage.shown.folder.clone()),
            backend,
            approval_id,
            given_at: iso(given_at),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct GrantList {
    ok: bool,
    grants: Vec<Grant>,
}

/// List the grants that have not been revoked, newest first
#[utoipa::path(get, path = "/api/grants", tag = "Approvals", params(GrantFilter, At), responses((status = OK, body = GrantList)))]
async fn list_grants(
    State(app): State<App>,
    moment: Moment,
    Query(filter): Query<GrantFilter>,
) -> Result<Json<GrantList>> {
    let rows = moment.reader(&app).await?.grants(filter.session_key.as_ref()).await?;
    Ok(Json(GrantList { ok: true, grants: rows.iter().map(Grant::from).collect() }))
}

/// Revoke a grant
#[utoipa::path(
    delete, path = "/api/grants/{id}", tag = "Approvals",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn revoke_grant(State(app): State<App>, Path(id): Path<GrantId>, command: Command) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.revoke_grant(&command.origin, &id).await?.position, OK))
}
