//! Comments on cards.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::teams::task::{Task, TaskEventType};
use studio_domain::{Actor, Millis, Position, SessionKey, TaskId};
use studio_projections::Page;
use studio_runtime::Context;
use studio_runtime::teams::task_comments::{self, Comment};
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::paging::{Paging, page_size, paged};
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_task_comments => Read, add_task_comment => Tasks))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TaskComment {
    /// The position of its event.
    id: Position,
    /// Markdown.
    text: String,
    actor: Actor,
    /// The name that the actor has now, if it is a person or their token, and there is more than one person.
    #[serde(skip_serializing_if = "Option::is_none")]
    actor_name: Option<String>,
    /// The session in which an agent wrote it.
    #[serde(skip_serializing_if = "Option::is_none")]
    session_key: Option<SessionKey>,
    sent_back: bool,
    created_at: Millis,
}

impl From<Comment> for TaskComment {
    fn from(Comment { id, text, actor, actor_name, session_key, sent_back, created_at }: Comment) -> Self {
        Self { id, text, actor, actor_name, session_key, sent_back, created_at }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TaskCommentList {
    ok: bool,
    comments: Vec<TaskComment>,
    #[schema(required)]
    next_before: Option<Position>,
}

/// List a card's comments, newest first
#[utoipa::path(
    get, path = "/api/tasks/{id}/comments", tag = "Tasks",
    params(("id" = String, Path), Paging, AsOfQuery), responses((status = OK, body = TaskCommentList)),
)]
async fn list_task_comments(
    ctx: Context,
    as_of: AsOf,
    Path(id): Path<TaskId>,
    Query(paging): Query<Paging>,
) -> Result<Json<TaskCommentList>> {
    let reader = as_of.reader(&ctx).await?;
    let query = |page| task_comments::list(&reader, &id, page);
    let (comments, next_before) = paged(paging.before, page_size(paging.limit, 50), query, |it| it.id).await?;
    Ok(Json(TaskCommentList { ok: true, comments: comments.into_iter().map(TaskComment::from).collect(), next_before }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewTaskComment {
    /// Markdown, of up to 10,000 characters.
    text: String,
    /// Also gives it to the card's agent. If that is refused, the comment is not added.
    send_back: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct OneTaskComment {
    ok: bool,
    comment: TaskComment,
}

/// Comment on a card
#[utoipa::path(
    post, path = "/api/tasks/{id}/comments", tag = "Tasks",
    params(("id" = String, Path)), request_body = NewTaskComment, responses((status = CREATED, body = OneTaskComment)),
)]
async fn add_task_comment(
    ctx: Context,
    Path(id): Path<TaskId>,
    command: Command<NewTaskComment>,
) -> Result<(StatusCode, Committed<OneTaskComment>)> {
    let commit = if command.body.send_back == Some(true) {
        task_comments::add_and_send_back(&ctx, &command.origin, &id, &command.body.text).await?
    } else {
        task_comments::add(&ctx, &command.origin, &id, &command.body.text).await?
    };
    let added = commit.find(TaskEventType::Commented).ok_or_else(Task::not_found)?.position;
    let comment =
        task_comments::list(&ctx.read_at(added), &id, Page::last(1)).await?.pop().ok_or_else(Task::not_found)?;
    Ok((StatusCode::CREATED, Committed(commit.position, OneTaskComment { ok: true, comment: comment.into() })))
}
