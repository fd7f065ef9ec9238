//! Crews and their members.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::crew::{self, CrewStatus, MemberStatus, Post, Role};
use studio_domain::workflow::Graph;
use studio_domain::{CrewId, MemberId};
use studio_projections::{Page, Reader};
use studio_runtime::{CrewChanges, Recruit};
use studio_store::Commit;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path, Query};
use crate::error::{ApiError, Result};
use crate::moment::{At, Moment};
use crate::wire::crew::{Crew, Workflow};
use crate::wire::dispatch::DispatchSummary;

const HISTORY: i64 = 50;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_crews, create_crew))
        .routes(routes!(get_crew, change_crew, delete_crew))
        .routes(routes!(clone_crew))
        .routes(routes!(replace_session))
        // 1.20's manual has this method.
        .route("/api/crews/{id}", axum::routing::put(change_crew))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MemberFields {
    /// Of a present member, who then keeps its session. So does one with the same `persona`.
    id: Option<MemberId>,
    /// An agent's name or specialty, or `auto` for the one that suits the crew's name and goal. Kai by default.
    persona: Option<String>,
    role: Option<Role>,
    /// An agent's own model beats it.
    model: Option<String>,
    backend_override: Option<String>,
    /// In place of the agent's, in this crew's dispatches.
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
    /// With the two below, what to show for this member until its next run.
    member_session_key: Option<String>,
    member_status: Option<MemberStatus>,
    last_activity: Option<String>,
    /// Only when creating. An `assigneeId` is the `id` that a member is sent with, as in a template.
    workflow: Option<Graph>,
    /// As it was read. If there has been a change since, the reply is 409.
    version: Option<String>,
}

impl From<CrewFields> for CrewChanges {
    fn from(fields: CrewFields) -> Self {
        let recruit = |member: MemberFields| Recruit {
            id: member.id,
            post: Post {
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
            members: fields.members.map(|members| members.into_iter().map(recruit).collect()),
            status: fields.status,
            report: fields.member_session_key.map(|key| (key, fields.member_status, fields.last_activity)),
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
#[utoipa::path(get, path = "/api/crews", tag = "Crews", params(At), responses((status = OK, body = CrewList)))]
async fn list_crews(State(app): State<App>, moment: Moment) -> Result<Json<CrewList>> {
    let reader = moment.reader(&app).await?;
    let (rows, library) = (reader.crews().await?, reader.library().await?);
    let activities = reader.activities(&rows).await?;
    Ok(Json(CrewList { ok: true, crews: rows.into_iter().map(|row| Crew::new(row, &library, &activities)).collect() }))
}

async fn read(reader: &Reader<'_>, id: &CrewId) -> Result<Crew> {
    let row = reader.crew(id).await?.ok_or_else(crew::Crew::not_found)?;
    let activities = reader.activities(std::slice::from_ref(&row)).await?;
    Ok(Crew::new(row, &reader.library().await?, &activities))
}

#[derive(Serialize, ToSchema)]
struct OneCrew {
    ok: bool,
    crew: Crew,
}

async fn saved(app: &App, id: &CrewId, commit: &Commit) -> Result<Done<OneCrew>> {
    let crew = read(&app.studio.projections.read_at(commit.position).patiently(), id).await?;
    Ok(Done(commit.position, OneCrew { ok: true, crew }))
}

async fn created(app: &App, commit: Commit) -> Result<(StatusCode, Done<OneCrew>)> {
    let id = CrewId::new(&commit.find("crew.created").ok_or_else(crew::Crew::not_found)?.stream_id);
    Ok((StatusCode::CREATED, saved(app, &id, &commit).await?))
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
    cleared_workflow: Option<Graph>,
    /// The latest 50.
    dispatches: Vec<DispatchSummary>,
}

/// Get a crew, with its workflow and its dispatches
#[utoipa::path(get, path = "/api/crews/{id}", tag = "Crews", params(("id" = String, Path), At), responses((status = OK, body = WholeCrew)))]
async fn get_crew(State(app): State<App>, moment: Moment, Path(id): Path<CrewId>) -> Result<Json<WholeCrew>> {
    let reader = moment.reader(&app).await?;
    let (crew, workflow) = (read(&reader, &id).await?, reader.workflow(&id).await?.map(Workflow::from));
    let dispatches = reader.dispatches(Some(id.as_str()), Page::last(HISTORY)).await?;
    let dispatches = DispatchSummary::of_all(&reader, dispatches).await?;
    Ok(Json(WholeCrew { ok: true, crew, workflow, cleared_workflow: reader.cleared_workflow(&id).await?, dispatches }))
}

/// Create a crew
#[utoipa::path(post, path = "/api/crews", tag = "Crews", request_body = CrewFields, responses((status = CREATED, body = OneCrew)))]
async fn create_crew(State(app): State<App>, command: Command<CrewFields>) -> Result<(StatusCode, Done<OneCrew>)> {
    created(&app, app.studio.create_crew(&command.origin, &command.body.into()).await?).await
}

/// Change a crew
///
/// A field that is left out stays as it is.
#[utoipa::path(
    patch, path = "/api/crews/{id}", tag = "Crews",
    params(("id" = String, Path)), request_body = CrewFields, responses((status = OK, body = OneCrew)),
)]
async fn change_crew(
    State(app): State<App>,
    Path(id): Path<CrewId>,
    command: Command<CrewFields>,
) -> Result<Done<OneCrew>> {
    let CrewFields { member_session_key, member_status, last_activity, .. } = &command.body;
    if member_session_key.is_none() && (member_status.is_some() || last_activity.is_some()) {
        return Err(ApiError::invalid("memberSessionKey is required with memberStatus or lastActivity"));
    }
    saved(&app, &id, &app.studio.change_crew(&command.origin, &id, &command.body.into()).await?).await
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct Deletion {
    delete_sessions: Option<bool>,
}

/// Delete a crew
///
/// Its dispatches are stopped, and its workflow and usage go with it.
#[utoipa::path(
    delete, path = "/api/crews/{id}", tag = "Crews",
    params(("id" = String, Path), Deletion), responses((status = OK, body = Acknowledged)),
)]
async fn delete_crew(
    State(app): State<App>,
    Path(id): Path<CrewId>,
    Query(asked): Query<Deletion>,
    command: Command,
) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.delete_crew(&command.origin, &id, asked.delete_sessions.unwrap_or(false)).await?.position, OK))
}

/// Copy a crew and its workflow
#[utoipa::path(post, path = "/api/crews/{id}/clone", tag = "Crews", params(("id" = String, Path)), responses((status = CREATED, body = OneCrew)))]
async fn clone_crew(
    State(app): State<App>,
    Path(id): Path<CrewId>,
    command: Command,
) -> Result<(StatusCode, Done<OneCrew>)> {
    created(&app, app.studio.clone_crew(&command.origin, &id).await?).await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct FreshSession {
    /// Otherwise the old one stays as a chat.
    delete_old: Option<bool>,
}

/// Give a member a new session
#[utoipa::path(
    post, path = "/api/crews/{id}/members/{member}/session", tag = "Crews",
    params(("id" = String, Path), ("member" = String, Path)), request_body = FreshSession, responses((status = OK, body = OneCrew)),
)]
async fn replace_session(
    State(app): State<App>,
    Path((id, member)): Path<(CrewId, String)>,
    command: Command<FreshSession>,
) -> Result<Done<OneCrew>> {
    let delete_old = command.body.delete_old.unwrap_or(false);
    saved(&app, &id, &app.studio.replace_session(&command.origin, &id, &member, delete_old).await?).await
}
