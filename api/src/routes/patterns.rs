//! Patterns and corrections. They are the entries of the agent's own notes, `memories/MEMORY.md`.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::SessionKey;
use studio_runtime::disk::memory::{self, Entry, Memory};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path};
use crate::error::Result;
use crate::home::{InHome, InProfile};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_patterns, add_pattern))
        .routes(routes!(remove_pattern))
        .routes(routes!(apply_pattern, withdraw_pattern))
}

#[derive(Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum PatternKind {
    /// It is in the instructions of the sessions that it is applied to.
    #[default]
    Pattern,
    /// It is in the instructions of every turn.
    Correction,
}

#[derive(Serialize, ToSchema)]
struct Pattern {
    /// It follows from the text.
    id: String,
    kind: PatternKind,
    text: String,
}

impl From<Entry> for Pattern {
    fn from(Entry { id, text, is_correction }: Entry) -> Self {
        Self { id, kind: if is_correction { PatternKind::Correction } else { PatternKind::Pattern }, text }
    }
}

#[derive(Serialize, ToSchema)]
struct PatternList {
    ok: bool,
    patterns: Vec<Pattern>,
    /// In characters.
    used: usize,
    limit: u64,
}

/// List the patterns and corrections
#[utoipa::path(get, path = "/api/patterns", tag = "Memory", params(InProfile), responses((status = OK, body = PatternList)))]
async fn list_patterns(InHome(home): InHome) -> Result<Json<PatternList>> {
    let list = home.look(|home| {
        let memory = Memory::in_home(&home.folder)?;
        let (notes, limit) = (memory.notes()?, memory.limit(memory::NOTES).unwrap_or_default());
        let patterns = memory::entries(&notes).into_iter().map(Into::into).collect();
        Ok(PatternList { ok: true, patterns, used: notes.trim().chars().count(), limit })
    });
    Ok(Json(list.await?))
}

#[derive(Deserialize, ToSchema)]
struct NewPattern {
    text: String,
    kind: Option<PatternKind>,
}

#[derive(Serialize, ToSchema)]
struct OnePattern {
    ok: bool,
    pattern: Pattern,
}

/// Add a pattern or a correction
#[utoipa::path(post, path = "/api/patterns", tag = "Memory", params(InProfile), request_body = NewPattern, responses((status = CREATED, body = OnePattern)))]
async fn add_pattern(
    State(app): State<App>,
    InHome(home): InHome,
    command: Command<NewPattern>,
) -> Result<(StatusCode, Done<OnePattern>)> {
    let is_correction = command.body.kind == Some(PatternKind::Correction);
    let (commit, entry) = app.studio.add_pattern(&command.origin, &home, &command.body.text, is_correction).await?;
    Ok((StatusCode::CREATED, Done(commit.position, OnePattern { ok: true, pattern: entry.into() })))
}

/// Delete a pattern or a correction
#[utoipa::path(delete, path = "/api/patterns/{id}", tag = "Memory", params(("id" = String, Path), InProfile), responses((status = OK, body = Acknowledged)))]
async fn remove_pattern(
    State(app): State<App>,
    InHome(home): InHome,
    Path(id): Path<String>,
    command: Command,
) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.remove_pattern(&command.origin, &home, id).await?.position, OK))
}

/// Apply a pattern to a session's turns
#[utoipa::path(put, path = "/api/sessions/{key}/patterns/{id}", tag = "Memory", params(("key" = String, Path), ("id" = String, Path)), responses((status = OK, body = Acknowledged)))]
async fn apply_pattern(
    State(app): State<App>,
    Path((key, id)): Path<(SessionKey, String)>,
    command: Command,
) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.apply_pattern(&command.origin, &key, &id, true).await?.position, OK))
}

/// Stop applying a pattern to a session
#[utoipa::path(delete, path = "/api/sessions/{key}/patterns/{id}", tag = "Memory", params(("key" = String, Path), ("id" = String, Path)), responses((status = OK, body = Acknowledged)))]
async fn withdraw_pattern(
    State(app): State<App>,
    Path((key, id)): Path<(SessionKey, String)>,
    command: Command,
) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.apply_pattern(&command.origin, &key, &id, false).await?.position, OK))
}
