//! Files on cards.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use studio_domain::TaskId;
use studio_runtime::Context;
use studio_runtime::teams::task_attachments;

use super::tasks::{OneTask, saved_reply};
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;
use crate::routes::chat::dto::attachment::{NewAttachment, attachment_reply};

/// Room for the largest file in base64.
const MAX_BODY: usize = 16 << 20;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(add_task_attachment => Tasks))
        .routes(routes!(get_task_attachment => Read, remove_task_attachment => Tasks))
}

/// Attach a file to a card
///
/// A card takes 20 files of up to 10 MB each. Its agent is given them with the card.
#[utoipa::path(
    post, path = "/api/tasks/{id}/attachments", tag = "Tasks",
    params(("id" = String, Path)), request_body = NewAttachment, responses((status = CREATED, body = OneTask)),
)]
async fn add_task_attachment(
    ctx: Context,
    Path(id): Path<TaskId>,
    command: Command<NewAttachment, MAX_BODY>,
) -> Result<(StatusCode, Committed<OneTask>)> {
    let upload = command.body.decode(0)?;
    let commit = task_attachments::add(&ctx, &command.origin, &id, &upload).await?;
    Ok((StatusCode::CREATED, saved_reply(&ctx, &id, commit.position).await?))
}

/// Download a card's file
#[utoipa::path(
    get, path = "/api/tasks/{id}/attachments/{attachment}", tag = "Tasks",
    params(("id" = String, Path), ("attachment" = u32, Path), AsOfQuery),
    responses((status = OK, content_type = "application/octet-stream", body = String)),
)]
async fn get_task_attachment(
    ctx: Context,
    as_of: AsOf,
    Path((id, attachment)): Path<(TaskId, u32)>,
) -> Result<impl IntoResponse> {
    let (file, bytes) = task_attachments::read(&ctx, &as_of.reader(&ctx).await?, &id, attachment).await?;
    Ok(attachment_reply(&file, bytes))
}

/// Remove a card's file, and delete its content
#[utoipa::path(
    delete, path = "/api/tasks/{id}/attachments/{attachment}", tag = "Tasks",
    params(("id" = String, Path), ("attachment" = u32, Path)), responses((status = OK, body = OneTask)),
)]
async fn remove_task_attachment(
    ctx: Context,
    Path((id, attachment)): Path<(TaskId, u32)>,
    command: Command,
) -> Result<Committed<OneTask>> {
    let commit = task_attachments::remove(&ctx, &command.origin, &id, attachment).await?;
    saved_reply(&ctx, &id, commit.position).await
}
