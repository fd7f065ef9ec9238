//! Cards that wait for other cards.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::TaskId;
use studio_domain::teams::task::{Column, DetailCommand};
use studio_runtime::Context;
use studio_runtime::teams::task_dependencies::{self, Dependency};
use studio_runtime::teams::tasks;
use utoipa::ToSchema;

use super::tasks::{OneTask, saved_reply};
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_task_dependencies => Read))
        .routes(routes!(add_task_dependency => Tasks))
        .routes(routes!(remove_task_dependency => Tasks))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TaskDependency {
    task_id: TaskId,
    depends_on: TaskId,
    /// The title of the card that it depends on. Null if you may not see that card.
    #[schema(required)]
    title: Option<String>,
    /// Where that card is. Null if it has been deleted.
    #[schema(required)]
    column: Option<Column>,
}

#[derive(Serialize, ToSchema)]
struct TaskDependencyList {
    ok: bool,
    dependencies: Vec<TaskDependency>,
}

/// List the dependencies of all cards
#[utoipa::path(
    get, path = "/api/task-dependencies", tag = "Tasks",
    params(AsOfQuery), responses((status = OK, body = TaskDependencyList)),
)]
async fn list_task_dependencies(ctx: Context, as_of: AsOf) -> Result<Json<TaskDependencyList>> {
    let shape =
        |Dependency { card, on, title, column }| TaskDependency { task_id: card, depends_on: on, title, column };
    let dependencies = task_dependencies::list(&ctx, as_of.0).await?.into_iter().map(shape).collect();
    Ok(Json(TaskDependencyList { ok: true, dependencies }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewTaskDependency {
    depends_on: TaskId,
}

/// Make a card depend on another
///
/// 409 if that would close a cycle.
#[utoipa::path(
    post, path = "/api/tasks/{id}/dependencies", tag = "Tasks",
    params(("id" = String, Path)), request_body = NewTaskDependency, responses((status = OK, body = OneTask)),
)]
async fn add_task_dependency(
    ctx: Context,
    Path(id): Path<TaskId>,
    command: Command<NewTaskDependency>,
) -> Result<Committed<OneTask>> {
    let commit = task_dependencies::add(&ctx, &command.origin, &id, &command.body.depends_on).await?;
    saved_reply(&ctx, &id, commit.position).await
}

/// Remove a card's dependency
#[utoipa::path(
    delete, path = "/api/tasks/{id}/dependencies/{on}", tag = "Tasks",
    params(("id" = String, Path), ("on" = String, Path)), responses((status = OK, body = OneTask)),
)]
async fn remove_task_dependency(
    ctx: Context,
    Path((id, on)): Path<(TaskId, TaskId)>,
    command: Command,
) -> Result<Committed<OneTask>> {
    let commit = tasks::change_details(&ctx, &command.origin, &id, DetailCommand::RemoveDependency(on)).await?;
    saved_reply(&ctx, &id, commit.position).await
}
