//! The agent's memory and identity files.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_runtime::disk::knowledge::{IN_MEMORY, Note, relative_links, wikilinks};
use studio_runtime::disk::memory::{self, Memory};
use studio_runtime::disk::root::{Found, Text};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Query};
use crate::error::Result;
use crate::guard::Nearby;
use crate::home::{InHome, InProfile};
use crate::wire::disk::{FoundLine, OnePath, Wikilink, Words, when};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_memory, delete_memory))
        .routes(routes!(list_memory))
        .routes(routes!(read_memory))
        .routes(routes!(write_memory))
        .routes(routes!(search_memory))
}

#[derive(Serialize, ToSchema)]
struct MemoryFile {
    path: String,
    name: String,
    size: u64,
    modified: String,
}

#[derive(Serialize, ToSchema)]
struct MemoryFiles {
    ok: bool,
    files: Vec<MemoryFile>,
}

/// The same as `/api/memory/list`
#[utoipa::path(get, path = "/api/memory", tag = "Memory", params(InProfile), responses((status = OK, body = MemoryFiles)))]
async fn get_memory(_: Nearby, home: InHome) -> Result<Json<MemoryFiles>> {
    list_memory(home).await
}

/// List the identity files, and then what is under `memory` and `memories`, newest first
#[utoipa::path(get, path = "/api/memory/list", tag = "Memory", params(InProfile), responses((status = OK, body = MemoryFiles)))]
async fn list_memory(InHome(home): InHome) -> Result<Json<MemoryFiles>> {
    let file = |found: Found| MemoryFile {
        name: found.name().to_owned(),
        size: found.size,
        modified: when(found.modified),
        path: found.path,
    };
    let files = home.look(|home| Ok(Memory::in_home(&home.folder)?.files())).await?;
    Ok(Json(MemoryFiles { ok: true, files: files.into_iter().map(file).collect() }))
}

#[derive(Serialize, ToSchema)]
struct MemoryText {
    path: String,
    content: String,
    /// To send with a write.
    version: String,
    /// In characters, for the two files that Hermes itself keeps.
    #[schema(required)]
    limit: Option<u64>,
    links: Vec<Wikilink>,
}

/// Read a Markdown file in the Hermes home
#[utoipa::path(get, path = "/api/memory/read", tag = "Memory", params(OnePath, InProfile), responses((status = OK, body = MemoryText)))]
async fn read_memory(
    State(app): State<App>,
    InHome(home): InHome,
    Query(asked): Query<OnePath>,
) -> Result<Json<MemoryText>> {
    let read = home.look(move |home| {
        let (memory, path) = (Memory::in_home(&home.folder)?, memory::checked(&asked.path)?);
        let Text { content, version } = memory.read(&path)?;
        Ok(MemoryText { limit: memory.limit(&path), path, content, version, links: Vec::new() })
    });
    let mut text = read.await?;
    if !wikilinks(&text.content).is_empty() || !relative_links(&text.content).is_empty() {
        let file = format!("{IN_MEMORY}{}", text.path);
        let links = app.studio.knowledge(Some(home), move |knowledge, _| {
            let is_in_it = |note: &&Note| note.file.path.split('#').next() == Some(&file);
            knowledge.0.iter().filter(is_in_it).flat_map(|note| Wikilink::all_in(note, &knowledge)).collect()
        });
        text.links = links.await?;
    }
    Ok(Json(text))
}

#[derive(Deserialize, ToSchema)]
struct MemoryEdit {
    #[serde(default)]
    path: String,
    /// Without it, only a new and empty file is made.
    content: Option<String>,
    /// As it was read, or empty for a new file. If the file has changed since, the reply is 409.
    version: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct MemoryWritten {
    ok: bool,
    success: bool,
    path: String,
    version: String,
}

/// Write a Markdown file in the Hermes home
#[utoipa::path(post, path = "/api/memory/write", tag = "Memory", params(InProfile), request_body = MemoryEdit, responses((status = OK, body = MemoryWritten)))]
async fn write_memory(
    State(app): State<App>,
    InHome(home): InHome,
    command: Command<MemoryEdit, { 5 << 20 }>,
) -> Result<Done<MemoryWritten>> {
    let MemoryEdit { path, content, version } = command.body;
    let (content, version) = content.map_or((String::new(), Some(String::new())), |content| (content, version));
    let (written, again) =
        (app.studio.write_memory(&command.origin, &home, &path, content, version).await?, path.clone());
    let version = match written.outcome {
        Some(version) => version,
        None => home
            .look(move |home| Memory::in_home(&home.folder)?.read(&again))
            .await
            .map(|text| text.version)
            .unwrap_or_default(),
    };
    Ok(Done(written.commit.position, MemoryWritten { ok: true, success: true, path, version }))
}

/// Delete a Markdown file in the Hermes home
#[utoipa::path(delete, path = "/api/memory", tag = "Memory", params(OnePath, InProfile), responses((status = OK, body = Acknowledged)))]
async fn delete_memory(
    State(app): State<App>,
    _: Nearby,
    InHome(home): InHome,
    Query(asked): Query<OnePath>,
    command: Command,
) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.delete_memory(&command.origin, &home, &asked.path).await?.position, OK))
}

#[derive(Serialize, ToSchema)]
struct MemoryLines {
    results: Vec<FoundLine>,
}

/// Find up to 200 lines that have a text, in any letter case
#[utoipa::path(get, path = "/api/memory/search", tag = "Memory", params(Words, InProfile), responses((status = OK, body = MemoryLines)))]
async fn search_memory(InHome(home): InHome, Query(asked): Query<Words>) -> Result<Json<MemoryLines>> {
    let hits = home.look(move |home| Ok(Memory::in_home(&home.folder)?.search(&asked.q))).await?;
    Ok(Json(MemoryLines { results: hits.into_iter().map(Into::into).collect() }))
}
