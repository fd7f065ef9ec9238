//! A crew's workflow.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::teams::crew::Crew;
use studio_domain::teams::workflow::{WorkflowEdge, WorkflowGraph, WorkflowNode};
use studio_domain::{CrewId, problem};
use studio_projections::Reader;
use studio_runtime::Context;
use studio_runtime::teams::crews;
use utoipa::ToSchema;

use super::dto::crew::Workflow;
use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_workflow => Read, save_workflow => Tasks, delete_workflow => Tasks))
}

#[derive(Serialize, ToSchema)]
struct OneWorkflow {
    ok: bool,
    #[schema(required)]
    workflow: Option<Workflow>,
}

async fn workflow_reply(reader: Reader<'_>, id: &CrewId) -> Result<OneWorkflow> {
    reader.crew(id).await?.ok_or_else(Crew::not_found)?;
    Ok(OneWorkflow { ok: true, workflow: reader.workflow(id).await?.map(Workflow::from) })
}

/// Get a crew's workflow
#[utoipa::path(
    get, path = "/api/crews/{id}/workflow", tag = "Crews",
    params(("id" = String, Path), AsOfQuery),
    responses((status = OK, body = OneWorkflow)),
)]
async fn get_workflow(ctx: Context, as_of: AsOf, Path(id): Path<CrewId>) -> Result<Json<OneWorkflow>> {
    Ok(Json(workflow_reply(as_of.reader(&ctx).await?, &id).await?))
}

#[derive(Deserialize, ToSchema)]
struct WorkflowFields {
    tasks: Option<Vec<WorkflowNode>>,
    /// Another name for `tasks`.
    nodes: Option<Vec<WorkflowNode>>,
    edges: Vec<WorkflowEdge>,
    /// The `version` that was last read, or empty if there was no workflow. If it has changed since, the reply is 409.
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
    ctx: Context,
    Path(id): Path<CrewId>,
    command: Command<WorkflowFields>,
) -> Result<Committed<OneWorkflow>> {
    let WorkflowFields { tasks, nodes, edges, version } = command.body;
    let graph = WorkflowGraph {
        tasks: tasks.or(nodes).ok_or_else(|| ApiError::invalid(problem::tasks_not_an_array()))?,
        edges,
    };
    let position = crews::save_workflow(&ctx, &command.origin, &id, Some(&graph), version.as_deref()).await?.position;
    Ok(Committed(position, workflow_reply(ctx.read_at(position).without_timeout(), &id).await?))
}

/// Delete a crew's workflow
#[utoipa::path(
    delete, path = "/api/crews/{id}/workflow", tag = "Crews",
    params(("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
async fn delete_workflow(ctx: Context, Path(id): Path<CrewId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(crews::save_workflow(&ctx, &command.origin, &id, None, None).await?.position, OK))
}
