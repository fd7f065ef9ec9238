//! Listing and revoking standing permissions.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::approvals::approval::ApprovalScope;
use studio_domain::approvals::grant::GrantCoverage;
use studio_domain::{ApprovalId, GrantId, ProjectId, SessionKey};
use studio_projections::approvals::grants::{GrantRow, GrantedCall};
use studio_runtime::Context;
use studio_runtime::approvals::grants;
use utoipa::{IntoParams, ToSchema};

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::format::iso;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_grants => Read)).routes(routes!(revoke_grant => Admin))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct GrantFilter {
    /// Only those that hold in this session.
    session_key: Option<SessionKey>,
    /// Only those that were given in this project's sessions.
    project_id: Option<ProjectId>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Grant {
    id: GrantId,
    scope: ApprovalScope,
    #[schema(required)]
    session_key: Option<SessionKey>,
    /// The one command or pattern that it covers. For an older grant that covered kinds of danger, their names.
    patterns: Vec<String>,
    reach: GrantReach,
    /// False if it covered kinds of danger, or if its text has been erased. The calls that it covered are then asked
    /// about again.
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
            Some(GrantCoverage { pattern: Some(pattern), .. }) => (GrantReach::Pattern, vec![pattern.to_owned()]),
            Some(GrantCoverage { shown, .. }) => (GrantReach::Call, vec![shown.action.clone()]),
            None => (GrantReach::Kinds, patterns),
        };
        Self {
            id,
            scope: granted.scope(),
            session_key,
            patterns,
            reach,
            in_force: coverage.is_some_and(GrantCoverage::is_intact),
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
#[utoipa::path(
    get, path = "/api/grants", tag = "Approvals",
    params(GrantFilter, AsOfQuery),
    responses((status = OK, body = GrantList)),
)]
async fn list_grants(ctx: Context, as_of: AsOf, Query(filter): Query<GrantFilter>) -> Result<Json<GrantList>> {
    let reader = as_of.reader(&ctx).await?;
    let mut rows = reader.grants(filter.session_key.as_ref()).await?;
    if let Some(project) = &filter.project_id {
        rows = reader.given_in_project(rows, project).await?;
    }
    Ok(Json(GrantList { ok: true, grants: rows.iter().map(Grant::from).collect() }))
}

/// Revoke a grant
#[utoipa::path(
    delete, path = "/api/grants/{id}", tag = "Approvals",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn revoke_grant(ctx: Context, Path(id): Path<GrantId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(grants::revoke(&ctx, &command.origin, &id).await?.position, OK))
}
