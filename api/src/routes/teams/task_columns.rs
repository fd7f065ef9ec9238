//! The rules of the boards' columns.

use axum::Json;
use serde::Serialize;
use studio_domain::ProjectId;
use studio_domain::teams::board::{ColumnEdit, ColumnRule};
use studio_domain::teams::task::Column;
use studio_runtime::Context;
use studio_runtime::teams::columns;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_task_columns => Read)).routes(routes!(change_task_column => Tasks))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TaskColumn {
    /// Null for the board of the cards that have no project.
    #[schema(required)]
    project_id: Option<ProjectId>,
    column: Column,
    #[serde(flatten)]
    rule: ColumnRule,
}

#[derive(Serialize, ToSchema)]
struct TaskColumnList {
    ok: bool,
    columns: Vec<TaskColumn>,
}

/// List the columns that have a limit or start their cards
#[utoipa::path(
    get, path = "/api/task-columns", tag = "Tasks", params(AsOfQuery), responses((status = OK, body = TaskColumnList)),
)]
async fn list_task_columns(ctx: Context, as_of: AsOf) -> Result<Json<TaskColumnList>> {
    let boards = as_of.reader(&ctx).await?.boards().await?;
    let all = boards.iter().flat_map(|row| {
        Column::ALL.map(|column| TaskColumn { project_id: row.project.clone(), column, rule: row.board.rule(column) })
    });
    Ok(Json(TaskColumnList { ok: true, columns: all.filter(|column| column.rule != ColumnRule::default()).collect() }))
}

/// Set a column's limit, or have it start its cards
///
/// A project's members can set its limits. All else is for admins.
#[utoipa::path(
    patch, path = "/api/task-columns/{column}", tag = "Tasks",
    params(("column" = Column, Path)), request_body = ColumnEdit, responses((status = OK, body = Acknowledged)),
)]
async fn change_task_column(
    ctx: Context,
    Path(column): Path<Column>,
    command: Command<ColumnEdit>,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(columns::set_rule(&ctx, &command.origin, column, &command.body).await?.position, OK))
}
