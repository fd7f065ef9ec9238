//! The cases of a suite.

use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::replay::case::{self, CaseEventType};
use studio_domain::replay::case_check::CaseCheck;
use studio_domain::{CaseId, Position, RunId, SessionKey, SuiteId};
use studio_projections::replay::cases::CaseRow;
use studio_runtime::Context;
use studio_runtime::replay::cases::{self, CaseChanges};
use studio_runtime::version::version_of;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(save_case => Chat)).routes(routes!(change_case => Chat, delete_case => Chat))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Case {
    id: CaseId,
    /// Send this back with a change, so that the change cannot overwrite a newer one.
    version: String,
    suite_id: SuiteId,
    name: String,
    checks: Vec<CaseCheck>,
    /// The turn that it replays, and that turn's session.
    run_id: RunId,
    session_key: SessionKey,
    /// It came from a file, so its session is in no list.
    is_imported: bool,
}

impl From<CaseRow> for Case {
    fn from(CaseRow { id, suite, run, session_key, spec, is_imported, .. }: CaseRow) -> Self {
        Self {
            id,
            version: version_of(&spec),
            suite_id: suite,
            name: spec.name,
            checks: spec.checks,
            run_id: run,
            session_key,
            is_imported,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct OneCase {
    ok: bool,
    case: Case,
}

async fn saved_reply(ctx: &Context, id: &CaseId, position: Position) -> Result<Committed<OneCase>> {
    let row = ctx.read_at(position).case(id).await?.ok_or_else(case::Case::not_found)?;
    Ok(Committed(position, OneCase { ok: true, case: row.into() }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewCase {
    run_id: RunId,
    /// The start of the turn's message by default.
    name: Option<String>,
    /// With none, the case passes if its replay ends without diverging.
    checks: Option<Vec<CaseCheck>>,
}

/// Save a turn as a test
#[utoipa::path(
    post, path = "/api/suites/{id}/cases", tag = "Replay",
    params(("id" = String, Path)), request_body = NewCase, responses((status = CREATED, body = OneCase)),
)]
async fn save_case(
    ctx: Context,
    Path(suite): Path<SuiteId>,
    command: Command<NewCase>,
) -> Result<(StatusCode, Committed<OneCase>)> {
    let NewCase { run_id, name, checks } = command.body;
    let commit =
        cases::save(&ctx, &command.origin, &suite, &run_id, &CaseChanges { name, checks, version: None }).await?;
    let saved = commit.find(CaseEventType::Saved).ok_or_else(case::Case::not_found)?;
    Ok((StatusCode::CREATED, saved_reply(&ctx, &CaseId::new(&saved.stream_id), commit.position).await?))
}

#[derive(Deserialize, ToSchema)]
struct CaseFields {
    name: Option<String>,
    checks: Option<Vec<CaseCheck>>,
    /// The `version` that was last read. If the case has changed since, the reply is 409.
    version: Option<String>,
}

/// Rename a case, or change its checks
#[utoipa::path(
    patch, path = "/api/cases/{id}", tag = "Replay",
    params(("id" = String, Path)), request_body = CaseFields, responses((status = OK, body = OneCase)),
)]
async fn change_case(ctx: Context, Path(id): Path<CaseId>, command: Command<CaseFields>) -> Result<Committed<OneCase>> {
    let CaseFields { name, checks, version } = command.body;
    let commit = cases::change(&ctx, &command.origin, &id, &CaseChanges { name, checks, version }).await?;
    saved_reply(&ctx, &id, commit.position).await
}

/// Delete a case
#[utoipa::path(
    delete, path = "/api/cases/{id}", tag = "Replay",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn delete_case(ctx: Context, Path(id): Path<CaseId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(cases::delete(&ctx, &command.origin, &id).await?.position, OK))
}
