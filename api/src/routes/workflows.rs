//! A crew's workflow.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::CrewId;
use studio_domain::crew::Crew;
use studio_domain::workflow::{Edge, Graph, Node};
use studio_projections::Reader;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path};
use crate::error::{ApiError, Result};
use crate::moment::{At, Moment};
use crate::wire::crew::Workflow;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_workflow, save_workflow, delete_workflow))
}

#[derive(Serialize, ToSchema)]
struct OneWorkflow {
    ok: bool,
    #[schema(required)]
    workflow: Option<Workflow>,
}

async fn read(reader: Reader<'_>, id: &CrewId) -> Result<OneWorkflow> {
    reader.crew(id).await?.ok_or_else(Crew::not_found)?;
    Ok(OneWorkflow { ok: true, workflow: reader.workflow(id).await?.map(Workflow::from) })
}

/// Get a crew's workflow
#[utoipa::path(get, path = "/api/crews/{id}/workflow", tag = "Crews", params(("id" = String, Path), At), responses((status = OK, body = OneWorkflow)))]
async fn get_workflow(State(app): State<App>, moment: Moment, Path(id): Path<CrewId>) -> Result<Json<OneWorkflow>> {
    Ok(Json(read(moment.reader(&app).await?, &id).await?))
}

#[derive(Deserialize, ToSchema)]
struct WorkflowFields {
    tasks: Option<Vec<Node>>,
    /// Another name for `tasks`.
    nodes: Option<Vec<Node>>,
    edges: Vec<Edge>,
    /// As it was read, or empty if there was none. If there has been a change since, the reply is 409.
    version: Option<String>,
}

/// Save a crew's workflow
///
/// A cycle, or an edge that is there twice, is a 400. To run it, dispatch the crew with the strategy `dag`.
#[utoipa::path(
    put, path = "/api/crews/{id}/workflow", tag = "Crews",
    params(("id" = String, Path)), request_body = WorkflowFields, responses((status = OK, body = OneWorkflow)),
)]
async fn save_workflow(
    State(app): State<App>,
    Path(id): Path<CrewId>,
    command: Command<WorkflowFields>,
) -> Result<Done<OneWorkflow>> {
    let WorkflowFields { tasks, nodes, edges, version } = command.body;
    let graph = Graph { tasks: tasks.or(nodes).ok_or_else(|| ApiError::invalid("tasks must be an array"))?, edges };
    let position = app.studio.save_workflow(&command.origin, &id, Some(&graph), version.as_deref()).await?.position;
    Ok(Done(position, read(app.studio.projections.read_at(position).patiently(), &id).await?))
}

/// Delete a crew's workflow
#[utoipa::path(delete, path = "/api/crews/{id}/workflow", tag = "Crews", params(("id" = String, Path)), responses((status = OK, body = Acknowledged)))]
async fn delete_workflow(
    State(app): State<App>,
    Path(id): Path<CrewId>,
    command: Command,
) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.save_workflow(&command.origin, &id, None, None).await?.position, OK))
}
