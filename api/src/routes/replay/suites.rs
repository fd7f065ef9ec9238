//! Suites.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::replay::purpose::UnrecordedCalls;
use studio_domain::replay::suite::{self, SuiteEventType, SuiteGrid, SuiteSpec};
use studio_domain::{AgentId, Position, ProjectId, SuiteId};
use studio_projections::Page;
use studio_projections::replay::suites::SuiteRow;
use studio_runtime::Context;
use studio_runtime::replay::suite_runs;
use studio_runtime::replay::suites::{self, GridChanges, SuiteChanges};
use studio_runtime::version::version_of;
use utoipa::ToSchema;

use super::cases::Case;
use super::suite_runs::SuiteRun;
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::format::null_as_empty;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_suites => Read, create_suite => Chat))
        .routes(routes!(get_suite => Read, change_suite => Chat, delete_suite => Chat))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Suite {
    id: SuiteId,
    /// Send this back with a change, so that the change cannot overwrite a newer one.
    version: String,
    name: String,
    /// The project's members see the suite, and its imported cases work in the project's folder.
    #[schema(required)]
    project_id: Option<ProjectId>,
    #[serde(flatten)]
    grid: SuiteGrid,
    /// It runs by itself when a memory file, a skill or a persona changes, and on each change that waits for review.
    runs_on_change: bool,
}

impl From<SuiteRow> for Suite {
    fn from(SuiteRow { id, spec, .. }: SuiteRow) -> Self {
        let (version, SuiteSpec { name, project, grid, runs_on_change }) = (version_of(&spec), spec);
        Self { id, version, name, project_id: project, grid, runs_on_change }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ListedSuite {
    #[serde(flatten)]
    suite: Suite,
    case_count: usize,
    #[schema(required)]
    last_run: Option<SuiteRun>,
}

#[derive(Serialize, ToSchema)]
struct SuiteList {
    ok: bool,
    suites: Vec<ListedSuite>,
}

/// List the suites, by name
#[utoipa::path(get, path = "/api/suites", tag = "Replay", params(AsOfQuery), responses((status = OK, body = SuiteList)))]
async fn list_suites(ctx: Context, as_of: AsOf) -> Result<Json<SuiteList>> {
    let reader = as_of.reader(&ctx).await?;
    let mut suites = Vec::new();
    for row in reader.suites().await? {
        let last_run = suite_runs::reports(&reader, reader.suite_runs(&row.id, Page::last(1)).await?).await?;
        let case_count = reader.cases_of(&row.id).await?.len();
        suites.push(ListedSuite { suite: row.into(), case_count, last_run: last_run.first().map(SuiteRun::from) });
    }
    Ok(Json(SuiteList { ok: true, suites }))
}

#[derive(Serialize, ToSchema)]
struct SuiteWithCases {
    ok: bool,
    suite: Suite,
    /// Those from the chats that you see, oldest first.
    cases: Vec<Case>,
}

/// Get a suite with its cases
#[utoipa::path(
    get, path = "/api/suites/{id}", tag = "Replay",
    params(("id" = String, Path), AsOfQuery), responses((status = OK, body = SuiteWithCases)),
)]
async fn get_suite(ctx: Context, as_of: AsOf, Path(id): Path<SuiteId>) -> Result<Json<SuiteWithCases>> {
    let reader = as_of.reader(&ctx).await?;
    let suite = suites::find(&reader, &id).await?.into();
    Ok(Json(SuiteWithCases {
        ok: true,
        suite,
        cases: reader.cases_of(&id).await?.into_iter().map(Case::from).collect(),
    }))
}

/// How a suite is run. A field that is left out stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct GridFields {
    /// One of `GET /api/backends`, or empty or null for that of each case's own turn.
    #[serde(default, deserialize_with = "null_as_empty")]
    #[schema(required = false)]
    backend: Option<String>,
    /// Up to ten, or none for that of each case's own turn.
    models: Option<Vec<String>>,
    /// Up to ten ids, or none for that of each case's own turn.
    agents: Option<Vec<AgentId>>,
    /// From 1 to 50, and 3 by default.
    repeats: Option<u32>,
    /// Empty or null for the backend's default.
    #[serde(default, deserialize_with = "null_as_empty")]
    #[schema(required = false)]
    judge_model: Option<String>,
    unrecorded_calls: Option<UnrecordedCalls>,
}

impl From<GridFields> for GridChanges {
    fn from(GridFields { backend, models, agents, repeats, judge_model, unrecorded_calls }: GridFields) -> Self {
        Self { backend, models, agents, repeats, judge_model, unrecorded_calls }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SuiteFields {
    name: Option<String>,
    /// Empty or null for none.
    #[serde(default, deserialize_with = "null_as_empty")]
    #[schema(required = false)]
    project_id: Option<String>,
    /// Only an admin can set it.
    runs_on_change: Option<bool>,
    /// The `version` that was last read. If the suite has changed since, the reply is 409.
    version: Option<String>,
}

/// The two parts of one body.
#[derive(ToSchema)]
#[expect(dead_code, reason = "each part is parsed by itself, so that an error can name its field")]
struct SuiteBody {
    #[serde(flatten)]
    suite: SuiteFields,
    #[serde(flatten)]
    grid: GridFields,
}

#[derive(Serialize, ToSchema)]
struct OneSuite {
    ok: bool,
    suite: Suite,
}

pub(super) async fn suite_at(ctx: &Context, id: &str, position: Position) -> Result<Suite> {
    Ok(ctx.row_at::<SuiteRow>(id, position).await?.ok_or_else(suite::Suite::not_found)?.into())
}

async fn save(ctx: &Context, id: Option<&SuiteId>, command: Command<SuiteFields>) -> Result<Committed<OneSuite>> {
    let grid = command.also_parse::<GridFields>()?.into();
    let SuiteFields { name, project_id: project, runs_on_change, version } = command.body;
    let commit =
        suites::save(ctx, &command.origin, id, &SuiteChanges { name, project, grid, runs_on_change, version }).await?;
    let created = commit.find(SuiteEventType::Created).map(|created| created.stream_id.as_str());
    let suite = suite_at(ctx, id.map(SuiteId::as_str).or(created).unwrap_or_default(), commit.position).await?;
    Ok(Committed(commit.position, OneSuite { ok: true, suite }))
}

/// Create a suite
#[utoipa::path(post, path = "/api/suites", tag = "Replay", request_body = SuiteBody, responses((status = CREATED, body = OneSuite)))]
async fn create_suite(ctx: Context, command: Command<SuiteFields>) -> Result<(StatusCode, Committed<OneSuite>)> {
    Ok((StatusCode::CREATED, save(&ctx, None, command).await?))
}

/// Change a suite
#[utoipa::path(
    patch, path = "/api/suites/{id}", tag = "Replay",
    params(("id" = String, Path)), request_body = SuiteBody, responses((status = OK, body = OneSuite)),
)]
async fn change_suite(
    ctx: Context,
    Path(id): Path<SuiteId>,
    command: Command<SuiteFields>,
) -> Result<Committed<OneSuite>> {
    save(&ctx, Some(&id), command).await
}

/// Delete a suite, and stop its runs
#[utoipa::path(
    delete, path = "/api/suites/{id}", tag = "Replay",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn delete_suite(ctx: Context, Path(id): Path<SuiteId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(suites::delete(&ctx, &command.origin, &id).await?.position, OK))
}
