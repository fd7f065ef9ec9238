//! Patterns and corrections. They are the entries of the agent's own notes, `memories/MEMORY.md`.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::SessionKey;
use studio_runtime::Context;
use studio_runtime::hermes::patterns::{self, Patterns};
use studio_runtime::host::hermes::memory::MemoryEntry;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::profile::{ProfileHome, ProfileParam};
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_patterns => Admin, add_pattern => Admin))
        .routes(routes!(remove_pattern => Admin))
        .routes(routes!(apply_pattern => Admin, withdraw_pattern => Admin))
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
    /// The id is derived from the text.
    id: String,
    kind: PatternKind,
    text: String,
}

impl From<MemoryEntry> for Pattern {
    fn from(MemoryEntry { id, text, is_correction }: MemoryEntry) -> Self {
        Self { id, kind: if is_correction { PatternKind::Correction } else { PatternKind::Pattern }, text }
    }
}

#[derive(Serialize, ToSchema)]
struct PatternList {
    ok: bool,
    patterns: Vec<Pattern>,
    /// `used` and `limit` are in characters.
    used: usize,
    limit: u64,
}

/// List the patterns and corrections
#[utoipa::path(
    get, path = "/api/patterns", tag = "Memory",
    params(ProfileParam),
    responses((status = OK, body = PatternList)),
)]
async fn list_patterns(ProfileHome(home): ProfileHome) -> Result<Json<PatternList>> {
    let Patterns { entries, used_chars, max_chars } = patterns::list(&home).await?;
    let patterns = entries.into_iter().map(Pattern::from).collect();
    Ok(Json(PatternList { ok: true, patterns, used: used_chars, limit: max_chars }))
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
#[utoipa::path(
    post, path = "/api/patterns", tag = "Memory",
    params(ProfileParam),
    request_body = NewPattern,
    responses((status = CREATED, body = OnePattern)),
)]
async fn add_pattern(
    ctx: Context,
    ProfileHome(home): ProfileHome,
    command: Command<NewPattern>,
) -> Result<(StatusCode, Committed<OnePattern>)> {
    let is_correction = command.body.kind == Some(PatternKind::Correction);
    let (commit, entry) = patterns::add(&ctx, &command.origin, &home, &command.body.text, is_correction).await?;
    Ok((StatusCode::CREATED, Committed(commit.position, OnePattern { ok: true, pattern: entry.into() })))
}

/// Delete a pattern or a correction
#[utoipa::path(
    delete, path = "/api/patterns/{id}", tag = "Memory",
    params(("id" = String, Path), ProfileParam),
    responses((status = OK, body = Acknowledged)),
)]
async fn remove_pattern(
    ctx: Context,
    ProfileHome(home): ProfileHome,
    Path(id): Path<String>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(patterns::remove(&ctx, &command.origin, &home, id).await?.position, OK))
}

/// Apply a pattern to a session's turns
#[utoipa::path(
    put, path = "/api/sessions/{key}/patterns/{id}", tag = "Memory",
    params(("key" = String, Path), ("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
async fn apply_pattern(
    ctx: Context,
    Path((key, id)): Path<(SessionKey, String)>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(patterns::set_applied(&ctx, &command.origin, &key, &id, true).await?.position, OK))
}

/// Stop applying a pattern to a session
#[utoipa::path(
    delete, path = "/api/sessions/{key}/patterns/{id}", tag = "Memory",
    params(("key" = String, Path), ("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
async fn withdraw_pattern(
    ctx: Context,
    Path((key, id)): Path<(SessionKey, String)>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(patterns::set_applied(&ctx, &command.origin, &key, &id, false).await?.position, OK))
}
