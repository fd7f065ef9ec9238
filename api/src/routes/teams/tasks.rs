//! The board.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::teams::task::{
    self, Card, CardDetails, CardEdit, CardSource, Column, Priority, SortKey, SourceType,
};
use studio_domain::{DispatchId, Millis, Position, ProjectId, SessionKey, TaskId, problem};
use studio_projections::teams::tasks::TaskRow;
use studio_runtime::Context;
use studio_runtime::teams::tasks::{self, CardFilter, CardPlacement};
use studio_runtime::version::version_of;
use utoipa::{IntoParams, ToSchema};

use super::card_progress::CardProgress;
use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::{handler, routes};
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_tasks => Read, create_task => Tasks))
        .routes(routes!(get_task => Read, edit_task => Tasks, delete_task => Tasks))
        .routes(routes!(move_task => Tasks))
        // 1.20's manual has these methods.
        .route("/api/tasks/{id}", axum::routing::put(handler!(edit_task => Tasks)))
        .route("/api/tasks/{id}/move", axum::routing::patch(handler!(move_task => Tasks)))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Task {
    id: TaskId,
    /// Send this back with a change, so that the change cannot overwrite a newer one.
    version: String,
    #[serde(flatten)]
    card: Card,
    #[serde(flatten)]
    details: CardDetails,
    /// Why its column could not start it.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "crate::http::language::optional_error")]
    start_refusal: Option<String>,
    column: Column,
    /// The first number of `order`. A column runs from low to high.
    position: f64,
    order: SortKey,
    #[serde(flatten)]
    from: CardSource,
    /// The dispatch that ran it last, or whose result it is there to review.
    #[serde(skip_serializing_if = "Option::is_none")]
    dispatch_id: Option<DispatchId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_key: Option<SessionKey>,
    /// The result of that dispatch. Lists leave it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<String>,
    /// The state of that dispatch. Only reading one card gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    progress: Option<CardProgress>,
    created_at: Millis,
    updated_at: Millis,
}

impl From<TaskRow> for Task {
    fn from(
        TaskRow {
            id,
            card,
            details,
            start,
            column,
            order,
            source: from,
            dispatch,
            session_key,
            created_at,
            updated_at,
            ..
        }: TaskRow,
    ) -> Self {
        Self {
            id,
            version: version_of(&(&card, column)),
            card,
            details,
            start_refusal: start.refusal,
            column,
            position: order.position(),
            order,
            from,
            dispatch_id: dispatch,
            session_key,
            result: None,
            progress: None,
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
    project_id: Option<ProjectId>,
}

#[derive(Serialize, ToSchema)]
struct TaskList {
    ok: bool,
    tasks: Vec<Task>,
}

/// List the cards, newest first
#[utoipa::path(
    get, path = "/api/tasks", tag = "Tasks",
    params(TaskFilter, AsOfQuery),
    responses((status = OK, body = TaskList)),
)]
async fn list_tasks(ctx: Context, as_of: AsOf, Query(request): Query<TaskFilter>) -> Result<Json<TaskList>> {
    let TaskFilter { column, assignee, priority, tag, source_type, source_id, project_id } = request;
    let filter = CardFilter { column, assignee, priority, tag, source_type, source_id, project: project_id };
    let rows = tasks::list(&as_of.reader(&ctx).await?, &filter).await?;
    Ok(Json(TaskList { ok: true, tasks: rows.into_iter().map(Task::from).collect() }))
}

#[derive(Serialize, ToSchema)]
pub(super) struct OneTask {
    ok: bool,
    task: Task,
}

fn task_reply(row: Option<TaskRow>) -> Result<OneTask> {
    Ok(OneTask { ok: true, task: row.ok_or_else(task::Task::not_found)?.into() })
}

pub(super) async fn saved_reply(ctx: &Context, id: &TaskId, position: Position) -> Result<Committed<OneTask>> {
    Ok(Committed(position, task_reply(ctx.row_at(id.as_str(), position).await?)?))
}

/// Get a card
#[utoipa::path(
    get, path = "/api/tasks/{id}", tag = "Tasks",
    params(("id" = String, Path), AsOfQuery),
    responses((status = OK, body = OneTask)),
)]
async fn get_task(ctx: Context, as_of: AsOf, Path(id): Path<TaskId>) -> Result<Json<OneTask>> {
    let reader = as_of.reader(&ctx).await?;
    let (row, result) = tasks::find_with_result(&reader, &id).await?;
    let progress = reader.card_progress(std::slice::from_ref(&row)).await?.pop().map(CardProgress::from);
    Ok(Json(OneTask { ok: true, task: Task { result, progress, ..row.into() } }))
}

/// Read beside [`CardEdit`], from the same body.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Placement {
    column: Option<Column>,
    /// The `version` that was last read. If it has changed since, the reply is 409.
    version: Option<String>,
    /// `sourceType`, `sourceId` and `createdBy` apply only when creating.
    source_type: Option<SourceType>,
    source_id: Option<String>,
    created_by: Option<String>,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes a body that is read as its two parts")]
struct TaskFields {
    #[serde(flatten)]
    card: CardEdit,
    #[serde(flatten)]
    placement: Placement,
}

/// Create a card
#[utoipa::path(
    post, path = "/api/tasks", tag = "Tasks", request_body = TaskFields, responses((status = CREATED, body = OneTask)),
)]
async fn create_task(ctx: Context, command: Command<CardEdit>) -> Result<(StatusCode, Committed<OneTask>)> {
    let Placement { column, source_type, source_id, created_by, .. } = command.also_parse()?;
    let source = CardSource {
        source_type: source_type.unwrap_or_default(),
        source_id,
        created_by: created_by.unwrap_or_default(),
    };
    let commit = tasks::create(&ctx, &command.origin, command.body, column.unwrap_or_default(), source).await?;
    Ok((StatusCode::CREATED, Committed(commit.position, task_reply(studio_projections::row_from_commit(&commit)?)?)))
}

/// Change a card
#[utoipa::path(
    patch, path = "/api/tasks/{id}", tag = "Tasks",
    params(("id" = String, Path)), request_body = TaskFields, responses((status = OK, body = OneTask)),
)]
async fn edit_task(ctx: Context, Path(id): Path<TaskId>, command: Command<CardEdit>) -> Result<Committed<OneTask>> {
    let Placement { column, version, .. } = command.also_parse()?;
    let to = column.map(|column| (column, CardPlacement::Unchanged));
    let commit = tasks::change(&ctx, &command.origin, &id, command.body, to, version.as_deref()).await?;
    saved_reply(&ctx, &id, commit.position).await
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
async fn move_task(ctx: Context, Path(id): Path<TaskId>, command: Command<Move>) -> Result<Committed<OneTask>> {
    let placement = match (command.body.after_id, command.body.position) {
        (Some(_), Some(_)) => return Err(ApiError::invalid(problem::after_id_and_position())),
        (Some(above), None) if above.as_str().is_empty() => CardPlacement::Below(None),
        (Some(above), None) => CardPlacement::Below(Some(above)),
        (None, position) => position.map_or(CardPlacement::Unchanged, CardPlacement::Position),
    };
    let commit =
        tasks::change(&ctx, &command.origin, &id, CardEdit::default(), Some((command.body.column, placement)), None)
            .await?;
    saved_reply(&ctx, &id, commit.position).await
}

/// Delete a card, and stop its run
#[utoipa::path(
    delete, path = "/api/tasks/{id}", tag = "Tasks",
    params(("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
async fn delete_task(ctx: Context, Path(id): Path<TaskId>, command: Command) -> Result<Committed<Acknowledged>> {
    let commit = tasks::delete(&ctx, &command.origin, &id).await?;
    Ok(Committed(commit.position, OK))
}
