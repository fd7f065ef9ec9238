//! Crews and their members.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::gate::mode::Mode;
use studio_domain::teams::crew::{self, CrewEventType, CrewRole, CrewStatus, MemberSpec, MemberStatus};
use studio_domain::teams::workflow::WorkflowGraph;
use studio_domain::{CrewId, MemberId, ProjectId, problem};
use studio_projections::{Page, Reader};
use studio_runtime::Context;
use studio_runtime::log::Commit;
use studio_runtime::teams::crews::{self, CrewChanges, MemberInput, MemberReport};
use utoipa::{IntoParams, ToSchema};

use super::dto::crew::{Crew, Workflow};
use super::dto::dispatch::DispatchSummary;
use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::format::present;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::{handler, routes};
use crate::routes::Routes;

const RECENT_DISPATCHES: i64 = 50;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_crews => Read, create_crew => Tasks))
        .routes(routes!(get_crew => Read, change_crew => Tasks, delete_crew => Tasks))
        .routes(routes!(clone_crew => Tasks))
        .routes(routes!(replace_session => Tasks))
        // 1.20's manual has this method.
        .route("/api/crews/{id}", axum::routing::put(handler!(change_crew => Tasks)))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MemberFields {
    /// The id of a current member, who then keeps its session. A member with the same `persona` keeps it too.
    id: Option<MemberId>,
    /// An agent's name or specialty, or `auto` for the one that suits the crew's name and goal. Kai by default.
    persona: Option<String>,
    role: Option<CrewRole>,
    /// An agent's own model takes precedence over this.
    model: Option<String>,
    backend_override: Option<String>,
    /// Replaces the agent's system prompt in this crew's dispatches.
    system_prompt: Option<String>,
    profile_name: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CrewFields {
    name: Option<String>,
    goal: Option<String>,
    /// Another name for `goal`.
    description: Option<String>,
    /// One to eight.
    members: Option<Vec<MemberFields>>,
    /// Not when creating. A paused crew's dispatches begin no further step.
    status: Option<CrewStatus>,
    /// Null for the default.
    #[serde(default, deserialize_with = "present")]
    mode: Option<Option<Mode>>,
    /// The project that its members work in, or null for none.
    #[serde(default, deserialize_with = "present")]
    #[schema(required = false)]
    project_id: Option<Option<ProjectId>>,
    /// The member that `memberStatus` and `lastActivity` are for. They are shown until its next run.
    member_session_key: Option<String>,
    member_status: Option<MemberStatus>,
    last_activity: Option<String>,
    /// Only when creating. An `assigneeId` is the `id` that a member is sent with, as in a template.
    workflow: Option<WorkflowGraph>,
    /// The `version` that was last read. If it has changed since, the reply is 409.
    version: Option<String>,
}

impl From<CrewFields> for CrewChanges {
    fn from(fields: CrewFields) -> Self {
        let member_input = |member: MemberFields| MemberInput {
            id: member.id,
            spec: MemberSpec {
                persona: member.persona.unwrap_or_default(),
                role: member.role.unwrap_or_default(),
                backend: member.backend_override,
                model: member.model,
                prompt: member.system_prompt,
                profile: member.profile_name,
            },
        };
        Self {
            name: fields.name,
            goal: fields.goal.or(fields.description),
            members: fields.members.map(|members| members.into_iter().map(member_input).collect()),
            status: fields.status,
            mode: fields.mode,
            project: fields.project_id,
            report: fields.member_session_key.map(|session_key| MemberReport {
                session_key,
                status: fields.member_status,
                activity: fields.last_activity,
            }),
            workflow: fields.workflow,
            version: fields.version,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct CrewList {
    ok: bool,
    crews: Vec<Crew>,
}

/// List the crews, the most recently changed first
#[utoipa::path(get, path = "/api/crews", tag = "Crews", params(AsOfQuery), responses((status = OK, body = CrewList)))]
async fn list_crews(ctx: Context, as_of: AsOf) -> Result<Json<CrewList>> {
    let reader = as_of.reader(&ctx).await?;
    let rows = reader.crews().await?;
    let catalog = reader.agent_catalog().await?;
    let activities = reader.member_activities(&rows).await?;
    Ok(Json(CrewList { ok: true, crews: rows.into_iter().map(|row| Crew::new(row, &catalog, &activities)).collect() }))
}

async fn read_crew(reader: &Reader<'_>, id: &CrewId) -> Result<Crew> {
    let row = reader.crew(id).await?.ok_or_else(crew::Crew::not_found)?;
    let activities = reader.member_activities(std::slice::from_ref(&row)).await?;
    Ok(Crew::new(row, &reader.agent_catalog().await?, &activities))
}

#[derive(Serialize, ToSchema)]
struct OneCrew {
    ok: bool,
    crew: Crew,
}

async fn saved_reply(ctx: &Context, id: &CrewId, commit: &Commit) -> Result<Committed<OneCrew>> {
    let crew = read_crew(&ctx.read_at(commit.position).without_timeout(), id).await?;
    Ok(Committed(commit.position, OneCrew { ok: true, crew }))
}

async fn created_reply(ctx: &Context, commit: Commit) -> Result<(StatusCode, Committed<OneCrew>)> {
    let id = CrewId::new(&commit.find(CrewEventType::Created).ok_or_else(crew::Crew::not_found)?.stream_id);
    Ok((StatusCode::CREATED, saved_reply(ctx, &id, &commit).await?))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct WholeCrew {
    ok: bool,
    crew: Crew,
    #[schema(required)]
    workflow: Option<Workflow>,
    /// What the workflow was before it was cleared or deleted, until it has tasks again.
    #[serde(skip_serializing_if = "Option::is_none")]
    cleared_workflow: Option<WorkflowGraph>,
    /// The latest 50.
    dispatches: Vec<DispatchSummary>,
}

/// Get a crew, with its workflow and its dispatches
#[utoipa::path(
    get, path = "/api/crews/{id}", tag = "Crews",
    params(("id" = String, Path), AsOfQuery),
    responses((status = OK, body = WholeCrew)),
)]
async fn get_crew(ctx: Context, as_of: AsOf, Path(id): Path<CrewId>) -> Result<Json<WholeCrew>> {
    let reader = as_of.reader(&ctx).await?;
    let crew = read_crew(&reader, &id).await?;
    let workflow = reader.workflow(&id).await?.map(Workflow::from);
    let dispatches = reader.dispatches(Some(id.as_str()), Page::last(RECENT_DISPATCHES)).await?;
    let dispatches = DispatchSummary::of_all(&reader, dispatches).await?;
    Ok(Json(WholeCrew { ok: true, crew, workflow, cleared_workflow: reader.cleared_workflow(&id).await?, dispatches }))
}

/// Create a crew
#[utoipa::path(
    post, path = "/api/crews", tag = "Crews",
    request_body = CrewFields,
    responses((status = CREATED, body = OneCrew)),
)]
async fn create_crew(ctx: Context, command: Command<CrewFields>) -> Result<(StatusCode, Committed<OneCrew>)> {
    created_reply(&ctx, crews::create(&ctx, &command.origin, &command.body.into()).await?).await
}

/// Change a crew
///
/// A field that is left out stays as it is.
#[utoipa::path(
    patch, path = "/api/crews/{id}", tag = "Crews",
    params(("id" = String, Path)), request_body = CrewFields, responses((status = OK, body = OneCrew)),
)]
async fn change_crew(ctx: Context, Path(id): Path<CrewId>, command: Command<CrewFields>) -> Result<Committed<OneCrew>> {
    let CrewFields { member_session_key, member_status, last_activity, .. } = &command.body;
    if member_session_key.is_none() && (member_status.is_some() || last_activity.is_some()) {
        return Err(ApiError::invalid(problem::member_session_key_required("memberStatus or lastActivity")));
    }
    saved_reply(&ctx, &id, &crews::change(&ctx, &command.origin, &id, &command.body.into()).await?).await
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct DeleteCrewQuery {
    delete_sessions: Option<bool>,
}

/// Delete a crew
///
/// Its dispatches are stopped, and its workflow and usage go with it.
#[utoipa::path(
    delete, path = "/api/crews/{id}", tag = "Crews",
    params(("id" = String, Path), DeleteCrewQuery), responses((status = OK, body = Acknowledged)),
)]
async fn delete_crew(
    ctx: Context,
    Path(id): Path<CrewId>,
    Query(request): Query<DeleteCrewQuery>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(
        crews::delete(&ctx, &command.origin, &id, request.delete_sessions.unwrap_or(false)).await?.position,
        OK,
    ))
}

/// Copy a crew and its workflow
#[utoipa::path(
    post, path = "/api/crews/{id}/clone", tag = "Crews",
    params(("id" = String, Path)),
    responses((status = CREATED, body = OneCrew)),
)]
async fn clone_crew(
    ctx: Context,
    Path(id): Path<CrewId>,
    command: Command,
) -> Result<(StatusCode, Committed<OneCrew>)> {
    created_reply(&ctx, crews::duplicate(&ctx, &command.origin, &id).await?).await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct FreshSession {
    /// Delete the old session. By default it stays as a chat.
    delete_old: Option<bool>,
}

/// Give a member a new session
#[utoipa::path(
    post, path = "/api/crews/{id}/members/{member}/session", tag = "Crews",
    params(("id" = String, Path), ("member" = String, Path)),
    request_body = FreshSession,
    responses((status = OK, body = OneCrew)),
)]
async fn replace_session(
    ctx: Context,
    Path((id, member)): Path<(CrewId, String)>,
    command: Command<FreshSession>,
) -> Result<Committed<OneCrew>> {
    let delete_old = command.body.delete_old.unwrap_or(false);
    saved_reply(&ctx, &id, &crews::replace_session(&ctx, &command.origin, &id, &member, delete_old).await?).await
}
