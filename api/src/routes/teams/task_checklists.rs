//! A card's checklist.

use axum::http::StatusCode;
use serde::Deserialize;
use studio_domain::TaskId;
use studio_domain::teams::task::DetailCommand;
use studio_runtime::Context;
use studio_runtime::teams::tasks;
use utoipa::ToSchema;

use super::tasks::{OneTask, saved_reply};
use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(add_checklist_item => Tasks))
        .routes(routes!(change_checklist_item => Tasks, remove_checklist_item => Tasks))
}

#[derive(Deserialize, ToSchema)]
struct NewChecklistItem {
    text: String,
}

/// Add an item to a card's checklist
#[utoipa::path(
    post, path = "/api/tasks/{id}/checklist", tag = "Tasks",
    params(("id" = String, Path)), request_body = NewChecklistItem, responses((status = CREATED, body = OneTask)),
)]
async fn add_checklist_item(
    ctx: Context,
    Path(id): Path<TaskId>,
    command: Command<NewChecklistItem>,
) -> Result<(StatusCode, Committed<OneTask>)> {
    let commit = tasks::change_details(&ctx, &command.origin, &id, DetailCommand::AddItem(command.body.text)).await?;
    Ok((StatusCode::CREATED, saved_reply(&ctx, &id, commit.position).await?))
}

#[derive(Deserialize, ToSchema)]
struct ChecklistItemEdit {
    text: Option<String>,
    done: Option<bool>,
}

/// Tick, untick or reword an item of a checklist
#[utoipa::path(
    patch, path = "/api/tasks/{id}/checklist/{item}", tag = "Tasks",
    params(("id" = String, Path), ("item" = u32, Path)),
    request_body = ChecklistItemEdit, responses((status = OK, body = OneTask)),
)]
async fn change_checklist_item(
    ctx: Context,
    Path((id, item)): Path<(TaskId, u32)>,
    command: Command<ChecklistItemEdit>,
) -> Result<Committed<OneTask>> {
    let change = DetailCommand::ChangeItem { item, text: command.body.text, done: command.body.done };
    let commit = tasks::change_details(&ctx, &command.origin, &id, change).await?;
    saved_reply(&ctx, &id, commit.position).await
}

/// Remove an item from a checklist
#[utoipa::path(
    delete, path = "/api/tasks/{id}/checklist/{item}", tag = "Tasks",
    params(("id" = String, Path), ("item" = u32, Path)), responses((status = OK, body = OneTask)),
)]
async fn remove_checklist_item(
    ctx: Context,
    Path((id, item)): Path<(TaskId, u32)>,
    command: Command,
) -> Result<Committed<OneTask>> {
    let commit = tasks::change_details(&ctx, &command.origin, &id, DetailCommand::RemoveItem(item)).await?;
    saved_reply(&ctx, &id, commit.position).await
}
