//! The board.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::task::{self, Card, Column, Edit, Order, Priority, Provenance, SourceType};
use studio_domain::{DispatchId, Millis, Position, SessionKey, TaskId};
use studio_projections::tasks::TaskRow;
use studio_runtime::{Place, version_of};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path, Query};
use crate::error::{ApiError, Result};
use crate::moment::{At, Moment};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_tasks, create_task))
        .routes(routes!(get_task, edit_task, delete_task))
        .routes(routes!(move_task))
        // 1.20's manual has these methods.
        .route("/api/tasks/{id}", axum::routing::put(edit_task))
        .route("/api/tasks/{id}/move", axum::routing::patch(move_task))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Task {
    id: TaskId,
    /// To send with a change.
    version: String,
    #[serde(flatten)]
    card: Card,
    column: Column,
    /// The first number of `order`. A column runs from low to high.
    position: f64,
    order: Order,
    #[serde(flatten)]
    from: Provenance,
    /// The dispatch that ran it last, or whose result it is there to review.
    #[serde(skip_serializing_if = "Option::is_none")]
    dispatch_id: Option<DispatchId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_key: Option<SessionKey>,
    /// What that dispatch came to. Lists leave it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<String>,
    created_at: Millis,
    updated_at: Millis,
}

impl From<TaskRow> for Task {
    fn from(
        TaskRow { id, card, column, order, from, dispatch, session_key, created_at, updated_at, .. }: TaskRow,
    ) -> Self {
        Self {
            id,
            version: version_of(&(&card, column)),
            card,
            column,
            position: order.position(),
            order,
            from,
            dispatch_id: dispatch,
            session_key,
            result: None,
            created_at,
            updated_at,
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct TaskFilter {
    column: Option<Column>,
    assignee: Option<String>,
    priority: Option<Priority>,
    tag: Option<String>,
    source_type: Option<SourceType>,
    source_id: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct TaskList {
    ok: bool,
    tasks: Vec<Task>,
}

/// List the cards, newest first
#[utoipa::path(get, path = "/api/tasks", tag = "Tasks", params(TaskFilter, At), responses((status = OK, body = TaskList)))]
async fn list_tasks(State(app): State<App>, moment: Moment, Query(asked): Query<TaskFilter>) -> Result<Json<TaskList>> {
    let matches = |TaskRow { card, from, .. }: &TaskRow| {
        (asked.assignee.is_none() || asked.assignee == card.assignee)
            && (asked.source_id.is_none() || asked.source_id == from.source_id)
            && asked.priority.is_none_or(|priority| priority == card.priority)
            && asked.source_type.is_none_or(|source| source == from.source_type)
            && asked.tag.as_ref().is_none_or(|tag| card.tags.contains(tag))
    };
    let rows = moment.reader(&app).await?.tasks(asked.column).await?;
    Ok(Json(TaskList { ok: true, tasks: rows.into_iter().filter(matches).map(Task::from).collect() }))
}

#[derive(Serialize, ToSchema)]
struct OneTask {
    ok: bool,
    task: Task,
}

fn one(row: Option<TaskRow>) -> Result<OneTask> {
    Ok(OneTask { ok: true, task: row.ok_or_else(task::Task::not_found)?.into() })
}

async fn saved(app: &App, id: &TaskId, position: Position) -> Result<Done<OneTask>> {
    Ok(Done(position, one(app.studio.projections.row_at(id.as_str(), position).await?)?))
}

/// Get a card
#[utoipa::path(
    get, path = "/api/tasks/{id}", tag = "Tasks", params(("id" = String, Path), At), responses((status = OK, body = OneTask)),
)]
async fn get_task(State(app): State<App>, moment: Moment, Path(id): Path<TaskId>) -> Result<Json<OneTask>> {
    let reader = moment.reader(&app).await?;
    let mut found = one(reader.task(&id).await?)?;
    if let Some(dispatch) = &found.task.dispatch_id {
        found.task.result = reader.dispatch(dispatch).await?.and_then(|view| view.result());
    }
    Ok(Json(found))
}

/// Read beside [`Edit`], from the same body.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Placement {
    column: Option<Column>,
    /// As it was read. If there has been a change since, the reply is 409.
    version: Option<String>,
    /// These three are taken only when creating.
    source_type: Option<SourceType>,
    source_id: Option<String>,
    created_by: Option<String>,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes a body that is read as its two parts")]
struct TaskFields {
    #[serde(flatten)]
    card: Edit,
    #[serde(flatten)]
    placement: Placement,
}

/// Create a card
#[utoipa::path(
    post, path = "/api/tasks", tag = "Tasks", request_body = TaskFields, responses((status = CREATED, body = OneTask)),
)]
async fn create_task(State(app): State<App>, command: Command<Edit>) -> Result<(StatusCode, Done<OneTask>)> {
    let Placement { column, source_type, source_id, created_by, .. } = command.also()?;
    let from = Provenance {
        source_type: source_type.unwrap_or_default(),
        source_id,
        created_by: created_by.unwrap_or_default(),
    };
    let commit = app.studio.create_task(&command.origin, command.body, column.unwrap_or_default(), from).await?;
    Ok((StatusCode::CREATED, Done(commit.position, one(studio_projections::created(&commit)?)?)))
}

/// Change a card
#[utoipa::path(
    patch, path = "/api/tasks/{id}", tag = "Tasks",
    params(("id" = String, Path)), request_body = TaskFields, responses((status = OK, body = OneTask)),
)]
async fn edit_task(State(app): State<App>, Path(id): Path<TaskId>, command: Command<Edit>) -> Result<Done<OneTask>> {
    let Placement { column, version, .. } = command.also()?;
    let to = column.map(|column| (column, Place::Unchanged));
    let commit = app.studio.change_task(&command.origin, &id, command.body, to, version.as_deref()).await?;
    saved(&app, &id, commit.position).await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Move {
    column: Column,
    /// The card that it goes just below, or an empty text for the top.
    after_id: Option<TaskId>,
    /// The card's new `position`. With neither this nor `afterId`, it keeps its own.
    position: Option<f64>,
}

/// Move a card
///
/// It is one event, however long the column.
#[utoipa::path(
    post, path = "/api/tasks/{id}/move", tag = "Tasks",
    params(("id" = String, Path)), request_body = Move, responses((status = OK, body = OneTask)),
)]
async fn move_task(State(app): State<App>, Path(id): Path<TaskId>, command: Command<Move>) -> Result<Done<OneTask>> {
    let place = match (command.body.after_id, command.body.position) {
        (Some(_), Some(_)) => return Err(ApiError::invalid("give afterId or position, not both")),
        (Some(above), None) => Place::Below(Some(above).filter(|above| !above.as_str().is_empty())),
        (None, position) => position.map_or(Place::Unchanged, Place::Position),
    };
    let commit =
        app.studio.change_task(&command.origin, &id, Edit::default(), Some((command.body.column, place)), None).await?;
    saved(&app, &id, commit.position).await
}

/// Delete a card, and stop its run
#[utoipa::path(
    delete, path = "/api/tasks/{id}", tag = "Tasks", params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn delete_task(State(app): State<App>, Path(id): Path<TaskId>, command: Command) -> Result<Done<Acknowledged>> {
    let commit = app.studio.delete_task(&command.origin, &id).await?;
    Ok(Done(commit.position, OK))
}
