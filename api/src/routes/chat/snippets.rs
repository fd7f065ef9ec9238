//! The composer's snippets.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::chat::snippet::{self, SnippetContent, SnippetEventType};
use studio_domain::{Position, SnippetId};
use studio_projections::chat::snippets::SnippetRow;
use studio_runtime::Context;
use studio_runtime::chat::snippets::{self, SnippetChanges};
use studio_runtime::version::version_of;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_snippets => Read, create_snippet => Chat))
        .routes(routes!(change_snippet => Chat, delete_snippet => Chat))
}

#[derive(Serialize, ToSchema)]
struct Snippet {
    id: SnippetId,
    /// Send this back with a change, so that the change cannot overwrite a newer one.
    version: String,
    name: String,
    /// A variable is written `{{name}}`.
    text: String,
}

impl From<SnippetRow> for Snippet {
    fn from(SnippetRow { id, content, .. }: SnippetRow) -> Self {
        let (version, SnippetContent { name, text }) = (version_of(&content), content);
        Self { id, version, name, text }
    }
}

#[derive(Serialize, ToSchema)]
struct SnippetList {
    ok: bool,
    snippets: Vec<Snippet>,
}

/// List the snippets, by name
#[utoipa::path(get, path = "/api/snippets", tag = "Chat", params(AsOfQuery), responses((status = OK, body = SnippetList)))]
async fn list_snippets(ctx: Context, as_of: AsOf) -> Result<Json<SnippetList>> {
    let rows = as_of.reader(&ctx).await?.snippets().await?;
    Ok(Json(SnippetList { ok: true, snippets: rows.into_iter().map(Snippet::from).collect() }))
}

#[derive(Deserialize, ToSchema)]
struct SnippetFields {
    name: Option<String>,
    text: Option<String>,
    /// The `version` that was last read. If the snippet has changed since, the reply is 409.
    version: Option<String>,
}

impl From<SnippetFields> for SnippetChanges {
    fn from(SnippetFields { name, text, version }: SnippetFields) -> Self {
        Self { name, text, version }
    }
}

#[derive(Serialize, ToSchema)]
struct OneSnippet {
    ok: bool,
    snippet: Snippet,
}

async fn saved_reply(ctx: &Context, id: &str, position: Position) -> Result<Committed<OneSnippet>> {
    let row = ctx.row_at::<SnippetRow>(id, position).await?.ok_or_else(snippet::Snippet::not_found)?;
    Ok(Committed(position, OneSnippet { ok: true, snippet: row.into() }))
}

/// Save a snippet
#[utoipa::path(post, path = "/api/snippets", tag = "Chat", request_body = SnippetFields, responses((status = CREATED, body = OneSnippet)))]
async fn create_snippet(ctx: Context, command: Command<SnippetFields>) -> Result<(StatusCode, Committed<OneSnippet>)> {
    let commit = snippets::save(&ctx, &command.origin, None, &command.body.into()).await?;
    let saved = commit.find(SnippetEventType::Saved).ok_or_else(snippet::Snippet::not_found)?;
    Ok((StatusCode::CREATED, saved_reply(&ctx, &saved.stream_id, commit.position).await?))
}

/// Rename or rewrite a snippet
#[utoipa::path(
    patch, path = "/api/snippets/{id}", tag = "Chat",
    params(("id" = String, Path)), request_body = SnippetFields, responses((status = OK, body = OneSnippet)),
)]
async fn change_snippet(
    ctx: Context,
    Path(id): Path<SnippetId>,
    command: Command<SnippetFields>,
) -> Result<Committed<OneSnippet>> {
    let commit = snippets::save(&ctx, &command.origin, Some(&id), &command.body.into()).await?;
    saved_reply(&ctx, id.as_str(), commit.position).await
}

/// Delete a snippet
#[utoipa::path(
    delete, path = "/api/snippets/{id}", tag = "Chat",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn delete_snippet(ctx: Context, Path(id): Path<SnippetId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(snippets::delete(&ctx, &command.origin, &id).await?.position, OK))
}
