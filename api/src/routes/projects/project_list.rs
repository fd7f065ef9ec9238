//! Listing, creating and changing projects, and choosing their folders.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::gate::mode::Mode;
use studio_domain::projects::project::{self, ProjectEventType, ProjectSpec};
use studio_domain::{AgentId, Millis, Position, ProjectId};
use studio_projections::projects::project_list::ProjectRow;
use studio_runtime::Context;
use studio_runtime::host::git;
use studio_runtime::projects::commands::{self, ProjectChanges};
use studio_runtime::projects::folders::{self, FolderSource};
use studio_runtime::version::version_of;
use utoipa::{IntoParams, ToSchema};

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::format::{non_blank, null_as_empty, present};
use crate::http::middleware::PrivateNetworkOnly;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_projects => Read, create_project => Admin))
        .routes(routes!(get_project => Read, change_project => Admin))
        .routes(routes!(list_folders => Admin))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Project {
    id: ProjectId,
    /// Send this back with a change, so that the change cannot overwrite a newer one.
    version: String,
    name: String,
    path: String,
    instructions: String,
    #[schema(required)]
    agent_id: Option<AgentId>,
    #[schema(required)]
    model: Option<String>,
    #[schema(required)]
    mode: Option<Mode>,
    #[schema(required)]
    check_command: Option<String>,
    check_retries: u32,
    archived: bool,
    /// This and `isRepository` are as of now.
    folder_exists: bool,
    is_repository: bool,
    created_at: Millis,
}

impl From<ProjectRow> for Project {
    fn from(ProjectRow { id, spec, archived, created_at, .. }: ProjectRow) -> Self {
        let version = version_of(&spec);
        let ProjectSpec { name, path, instructions, agent, model, mode, check_command, check_retries } = spec;
        Self {
            folder_exists: std::path::Path::new(&path).is_dir(),
            is_repository: git::is_repository(path.as_ref()),
            id,
            version,
            name,
            path,
            instructions,
            agent_id: agent,
            model,
            mode,
            check_command,
            check_retries,
            archived,
            created_at,
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ProjectFilter {
    /// List the archived projects instead of the others.
    archived: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct ProjectList {
    ok: bool,
    projects: Vec<Project>,
}

/// List the projects, by name
#[utoipa::path(
    get, path = "/api/projects", tag = "Projects",
    params(ProjectFilter, AsOfQuery), responses((status = OK, body = ProjectList)),
)]
async fn list_projects(ctx: Context, as_of: AsOf, Query(filter): Query<ProjectFilter>) -> Result<Json<ProjectList>> {
    let rows = as_of.reader(&ctx).await?.projects().await?.into_iter();
    let projects = rows.filter(|row| row.archived == filter.archived.unwrap_or(false)).map(Project::from).collect();
    Ok(Json(ProjectList { ok: true, projects }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ProjectDetails {
    ok: bool,
    project: Project,
    /// What its chats have used in all.
    tokens: u64,
    #[schema(required)]
    cost_usd: Option<f64>,
    /// How many turns have an unknown cost. The cost here leaves them out.
    uncosted_runs: u64,
}

/// Get a project, with its spend
#[utoipa::path(
    get, path = "/api/projects/{id}", tag = "Projects",
    params(("id" = String, Path), AsOfQuery), responses((status = OK, body = ProjectDetails)),
)]
async fn get_project(ctx: Context, as_of: AsOf, Path(id): Path<ProjectId>) -> Result<Json<ProjectDetails>> {
    let reader = as_of.reader(&ctx).await?;
    let (project, spent) = (commands::find(&reader, &id).await?.into(), commands::spent(&reader, &id).await?);
    Ok(Json(ProjectDetails {
        ok: true,
        project,
        tokens: spent.tokens,
        cost_usd: spent.usd,
        uncosted_runs: spent.uncosted_runs,
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ProjectFields {
    name: Option<String>,
    /// It begins with `/` or `~/`.
    path: Option<String>,
    /// Only when creating: make the folder if it does not exist.
    create_folder: Option<bool>,
    /// Only when creating: clone this repository into the folder, which must be new or empty.
    clone_url: Option<String>,
    /// They are sent with every turn.
    instructions: Option<String>,
    /// `agentId`, `model` and `mode` are the defaults of its chats, cards and jobs. Null clears one.
    #[serde(default, deserialize_with = "null_as_empty")]
    #[schema(required = false)]
    agent_id: Option<String>,
    #[serde(default, deserialize_with = "null_as_empty")]
    #[schema(required = false)]
    model: Option<String>,
    #[serde(default, deserialize_with = "present")]
    #[schema(required = false)]
    mode: Option<Option<Mode>>,
    /// It runs in the sandbox when a card's turn ends.
    #[serde(default, deserialize_with = "null_as_empty")]
    #[schema(required = false)]
    check_command: Option<String>,
    /// How often a failed check goes back to the agent: 0 to 10, and 2 by default.
    check_retries: Option<u32>,
    /// Only when changing.
    archived: Option<bool>,
    /// The `version` that was last read. If the project has changed since, the reply is 409.
    version: Option<String>,
}

impl ProjectFields {
    fn split(self) -> (ProjectChanges, FolderSource) {
        let Self {
            name,
            path,
            instructions,
            agent_id: agent,
            model,
            mode,
            check_command,
            check_retries,
            archived,
            version,
            ..
        } = self;
        let source = match non_blank(self.clone_url) {
            Some(url) => FolderSource::CloneOf(url),
            None if self.create_folder == Some(true) => FolderSource::New,
            None => FolderSource::Existing,
        };
        (
            ProjectChanges {
                name,
                path,
                instructions,
                agent,
                model,
                mode,
                check_command,
                check_retries,
                archived,
                version,
            },
            source,
        )
    }
}

#[derive(Serialize, ToSchema)]
struct OneProject {
    ok: bool,
    project: Project,
}

async fn saved_reply(ctx: &Context, id: &str, position: Position) -> Result<Committed<OneProject>> {
    let row = ctx.row_at::<ProjectRow>(id, position).await?.ok_or_else(project::Project::not_found)?;
    Ok(Committed(position, OneProject { ok: true, project: row.into() }))
}

/// Create a project
///
/// It is a 400 for a home folder, and for a folder that is past the limits of a checkpoint.
#[utoipa::path(
    post, path = "/api/projects", tag = "Projects",
    request_body = ProjectFields, responses((status = CREATED, body = OneProject)),
)]
async fn create_project(
    ctx: Context,
    _: PrivateNetworkOnly,
    command: Command<ProjectFields>,
) -> Result<(StatusCode, Committed<OneProject>)> {
    let (fields, source) = command.body.split();
    let commit = commands::create(&ctx, &command.origin, fields, source).await?;
    let created = commit.find(ProjectEventType::Created).ok_or_else(project::Project::not_found)?;
    Ok((StatusCode::CREATED, saved_reply(&ctx, &created.stream_id, commit.position).await?))
}

/// Change, archive or restore a project
#[utoipa::path(
    patch, path = "/api/projects/{id}", tag = "Projects",
    params(("id" = String, Path)), request_body = ProjectFields, responses((status = OK, body = OneProject)),
)]
async fn change_project(
    ctx: Context,
    _: PrivateNetworkOnly,
    Path(id): Path<ProjectId>,
    command: Command<ProjectFields>,
) -> Result<Committed<OneProject>> {
    let commit = commands::change(&ctx, &command.origin, &id, &command.body.split().0).await?;
    saved_reply(&ctx, id.as_str(), commit.position).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FolderQuery {
    /// `~` by default.
    path: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ListedFolder {
    name: String,
    path: String,
    is_repository: bool,
}

#[derive(Serialize, ToSchema)]
struct FolderList {
    ok: bool,
    path: String,
    #[schema(required)]
    parent: Option<String>,
    folders: Vec<ListedFolder>,
    /// It stopped at 2,000.
    truncated: bool,
}

/// List the folders in a folder of Studio's machine, to choose one for a project
#[utoipa::path(get, path = "/api/folders", tag = "Projects", params(FolderQuery), responses((status = OK, body = FolderList)))]
async fn list_folders(
    ctx: Context,
    _: PrivateNetworkOnly,
    Query(query): Query<FolderQuery>,
) -> Result<Json<FolderList>> {
    let listing = folders::list(&ctx, query.path.as_deref()).await?;
    let listed = |(name, is_repository): (String, bool)| ListedFolder {
        path: listing.path.join(&name).display().to_string(),
        name,
        is_repository,
    };
    Ok(Json(FolderList {
        ok: true,
        path: listing.path.display().to_string(),
        parent: listing.path.parent().map(|parent| parent.display().to_string()),
        truncated: listing.is_truncated,
        folders: listing.folders.into_iter().map(listed).collect(),
    }))
}
