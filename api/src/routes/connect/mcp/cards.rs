//! The tools of the board.

use serde::Deserialize;
use serde_json::{Value, json};
use studio_domain::access::role::TokenScope;
use studio_domain::teams::task::{CardEdit, CardSource, Column, Priority, SourceType, Task};
use studio_domain::{ProjectId, TaskId};
use studio_projections::Page;
use studio_projections::teams::tasks::TaskRow;
use studio_runtime::Context;
use studio_runtime::connect::agent_names;
use studio_runtime::teams::task_comments::{self, Comment};
use studio_runtime::teams::tasks::{self, CardFilter, CardPlacement};
use utoipa::ToSchema;

use super::tool::{Caller, StudioTool, page_size, shortened};
use crate::http::error::Result;
use crate::http::format::iso;

const MAX_COMMENTS: i64 = 20;

fn describe_comment(comment: &Comment) -> Value {
    let author =
        if comment.session_key.is_some() { "an agent" } else { comment.actor_name.as_deref().unwrap_or("the user") };
    json!({ "author": author, "at": iso(comment.created_at), "text": comment.text })
}

fn summary(TaskRow { id, card, column, .. }: &TaskRow) -> Value {
    json!({
        "card_id": id, "title": card.title, "column": column, "priority": card.priority, "assignee": card.assignee,
        "tags": card.tags, "due_date": card.due_date, "project_id": card.project_id,
    })
}

async fn project_id(ctx: &Context, name: Option<&str>) -> Result<Option<ProjectId>> {
    Ok(agent_names::project_id(ctx, name).await?.map(ProjectId::new))
}

/// List the projects. A project is a folder that chats and cards can work in.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ListProjects {}

impl StudioTool for ListProjects {
    const NAME: &'static str = "list_projects";
    const SCOPE: TokenScope = TokenScope::Read;

    async fn call(self, Caller { ctx, .. }: Caller) -> Result<Value> {
        let rows = ctx.read().await?.projects().await?.into_iter().filter(|row| !row.archived);
        let projects = rows.map(|row| json!({ "project_id": row.id, "name": row.spec.name, "folder": row.spec.path }));
        Ok(json!({ "projects": Value::from_iter(projects) }))
    }
}

/// List the cards on the board, newest first.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ListCards {
    #[schema(value_type = Column, inline, required = false)]
    column: Option<Column>,
    /// A project's name or id.
    #[schema(nullable = false)]
    project: Option<String>,
    /// 20 by default, and 100 at most.
    #[schema(nullable = false)]
    limit: Option<usize>,
    /// How many cards to skip.
    #[schema(nullable = false)]
    offset: Option<usize>,
}

impl StudioTool for ListCards {
    const NAME: &'static str = "list_cards";
    const SCOPE: TokenScope = TokenScope::Read;

    async fn call(self, Caller { ctx, .. }: Caller) -> Result<Value> {
        let (reader, project) = (ctx.read().await?, project_id(&ctx, self.project.as_deref()).await?);
        if let Some(id) = &project {
            studio_runtime::projects::commands::find(&reader, id).await?;
        }
        let rows = tasks::list(&reader, &CardFilter { column: self.column, project, ..CardFilter::default() }).await?;
        let cards = rows.iter().skip(self.offset.unwrap_or(0)).take(page_size(self.limit)).map(summary);
        Ok(json!({ "cards": Value::from_iter(cards), "total": rows.len() }))
    }
}

/// Read a card, with its description, checklist, latest comments and the result of its last run.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadCard {
    card_id: String,
}

impl StudioTool for ReadCard {
    const NAME: &'static str = "read_card";
    const SCOPE: TokenScope = TokenScope::Read;

    async fn call(self, Caller { ctx, .. }: Caller) -> Result<Value> {
        let (reader, id) = (ctx.read().await?, TaskId::new(self.card_id));
        let (row, result) = tasks::find_with_result(&reader, &id).await?;
        let mut card = summary(&row);
        card["description"] = shortened(&row.card.description).into();
        card["result"] = result.as_deref().map(shortened).into();
        card["chat_id"] = json!(row.session_key);
        card["depends_on"] = json!(row.details.depends_on);
        card["checklist"] = json!(row.details.checklist);
        card["comment_count"] = row.details.comment_count.into();
        let comments = task_comments::list(&reader, &id, Page::last(MAX_COMMENTS)).await?;
        card["latest_comments"] = comments.iter().rev().map(describe_comment).collect();
        Ok(card)
    }
}

/// Add a card to the board. It goes to the backlog unless a column is given.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateCard {
    title: String,
    /// Markdown. It is the prompt when an agent runs the card.
    #[schema(nullable = false)]
    description: Option<String>,
    #[schema(value_type = Column, inline, required = false)]
    column: Option<Column>,
    #[schema(value_type = Priority, inline, required = false)]
    priority: Option<Priority>,
    /// An agent's name.
    #[schema(nullable = false)]
    assignee: Option<String>,
    #[schema(nullable = false)]
    tags: Option<Vec<String>>,
    /// YYYY-MM-DD.
    #[schema(nullable = false)]
    due_date: Option<String>,
    /// A project's name or id.
    #[schema(nullable = false)]
    project: Option<String>,
}

impl StudioTool for CreateCard {
    const NAME: &'static str = "create_card";
    const SCOPE: TokenScope = TokenScope::Tasks;

    async fn call(self, Caller { ctx, .. }: Caller) -> Result<Value> {
        let card = CardEdit {
            title: Some(self.title),
            description: self.description,
            priority: self.priority,
            assignee: self.assignee.map(Some),
            tags: self.tags,
            due_date: self.due_date.map(Some),
            project_id: project_id(&ctx, self.project.as_deref()).await?.map(Some),
            ..CardEdit::default()
        };
        let source = CardSource { source_type: SourceType::Manual, source_id: None, created_by: String::new() };
        let commit = tasks::create(&ctx, &ctx.origin(), card, self.column.unwrap_or_default(), source).await?;
        let row: Option<TaskRow> = studio_projections::row_from_commit(&commit)?;
        Ok(summary(&row.ok_or_else(Task::not_found)?))
    }
}

/// Move a card to another column.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MoveCard {
    card_id: String,
    #[schema(inline)]
    column: Column,
}

impl StudioTool for MoveCard {
    const NAME: &'static str = "move_card";
    const SCOPE: TokenScope = TokenScope::Tasks;

    async fn call(self, Caller { ctx, .. }: Caller) -> Result<Value> {
        let (id, to) = (TaskId::new(self.card_id), Some((self.column, CardPlacement::Unchanged)));
        let commit = tasks::change(&ctx, &ctx.origin(), &id, CardEdit::default(), to, None).await?;
        Ok(summary(&ctx.row_at::<TaskRow>(id.as_str(), commit.position).await?.ok_or_else(Task::not_found)?))
    }
}

/// Add a comment to a card, in the user's name.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CommentOnCard {
    card_id: String,
    /// Markdown.
    text: String,
}

impl StudioTool for CommentOnCard {
    const NAME: &'static str = "comment_on_card";
    const SCOPE: TokenScope = TokenScope::Tasks;

    async fn call(self, Caller { ctx, .. }: Caller) -> Result<Value> {
        let id = TaskId::new(self.card_id);
        let commit = task_comments::add(&ctx, &ctx.origin(), &id, &self.text).await?;
        Ok(json!({ "card_id": id, "comment_id": commit.position }))
    }
}
