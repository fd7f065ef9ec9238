//! The agent's memory and identity files.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_runtime::Context;
use studio_runtime::hermes::memory;
use studio_runtime::host::fs::root::{FileInfo, Text};
use utoipa::ToSchema;

use super::dto::link::Wikilink;
use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::extract::profile::{ProfileHome, ProfileParam};
use crate::http::extract::query::Query;
use crate::http::format::iso_system_time;
use crate::http::middleware::PrivateNetworkOnly;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;
use crate::routes::workspace::dto::{FoundLine, PathQuery, SearchWordsQuery};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_memory => Admin, delete_memory => Admin))
        .routes(routes!(list_memory => Admin))
        .routes(routes!(read_memory => Admin))
        .routes(routes!(write_memory => Admin))
        .routes(routes!(search_memory => Admin))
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
#[utoipa::path(
    get, path = "/api/memory", tag = "Memory",
    params(ProfileParam),
    responses((status = OK, body = MemoryFiles)),
)]
async fn get_memory(_: PrivateNetworkOnly, home: ProfileHome) -> Result<Json<MemoryFiles>> {
    list_memory(home).await
}

/// List the identity files, and then what is under `memory` and `memories`, newest first
#[utoipa::path(
    get, path = "/api/memory/list", tag = "Memory",
    params(ProfileParam),
    responses((status = OK, body = MemoryFiles)),
)]
async fn list_memory(ProfileHome(home): ProfileHome) -> Result<Json<MemoryFiles>> {
    let file = |info: FileInfo| MemoryFile {
        name: info.name().to_owned(),
        size: info.size,
        modified: iso_system_time(info.modified),
        path: info.path,
    };
    let files = memory::list(&home).await?;
    Ok(Json(MemoryFiles { ok: true, files: files.into_iter().map(file).collect() }))
}

#[derive(Serialize, ToSchema)]
struct MemoryText {
    path: String,
    content: String,
    /// Send this back with a write, so that the write cannot overwrite a newer one.
    version: String,
    /// The size limit in characters, for the two files that Hermes itself maintains.
    #[schema(required)]
    limit: Option<u64>,
    links: Vec<Wikilink>,
}

/// Read a Markdown file in the Hermes home
#[utoipa::path(
    get, path = "/api/memory/read", tag = "Memory",
    params(PathQuery, ProfileParam),
    responses((status = OK, body = MemoryText)),
)]
async fn read_memory(
    ctx: Context,
    ProfileHome(home): ProfileHome,
    Query(request): Query<PathQuery>,
) -> Result<Json<MemoryText>> {
    let memory::MemoryFile { path, text: Text { content, version }, limit, links } =
        memory::read(&ctx, home, request.path).await?;
    Ok(Json(MemoryText { path, content, version, limit, links: links.into_iter().map(Wikilink::from).collect() }))
}

#[derive(Deserialize, ToSchema)]
struct MemoryEdit {
    #[serde(default)]
    path: String,
    /// If this is left out, an empty file is created, and only if there is none yet.
    content: Option<String>,
    /// The `version` that was last read, or empty for a new file. If the file has changed since, the reply is 409.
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
#[utoipa::path(
    post, path = "/api/memory/write", tag = "Memory",
    params(ProfileParam),
    request_body = MemoryEdit,
    responses((status = OK, body = MemoryWritten)),
)]
async fn write_memory(
    ctx: Context,
    ProfileHome(home): ProfileHome,
    command: Command<MemoryEdit, { 5 << 20 }>,
) -> Result<Committed<MemoryWritten>> {
    let MemoryEdit { path, content, version } = command.body;
    let (content, version) = content.map_or((String::new(), Some(String::new())), |content| (content, version));
    let (commit, version) = memory::write(&ctx, &command.origin, &home, &path, content, version).await?;
    Ok(Committed(commit.position, MemoryWritten { ok: true, success: true, path, version }))
}

/// Delete a Markdown file in the Hermes home
#[utoipa::path(
    delete, path = "/api/memory", tag = "Memory",
    params(PathQuery, ProfileParam),
    responses((status = OK, body = Acknowledged)),
)]
async fn delete_memory(
    ctx: Context,
    _: PrivateNetworkOnly,
    ProfileHome(home): ProfileHome,
    Query(request): Query<PathQuery>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(memory::delete(&ctx, &command.origin, &home, &request.path).await?.position, OK))
}

#[derive(Serialize, ToSchema)]
struct MemoryLines {
    results: Vec<FoundLine>,
}

/// Find up to 200 lines that have a text, in any letter case
#[utoipa::path(
    get, path = "/api/memory/search", tag = "Memory",
    params(SearchWordsQuery, ProfileParam),
    responses((status = OK, body = MemoryLines)),
)]
async fn search_memory(
    ProfileHome(home): ProfileHome,
    Query(request): Query<SearchWordsQuery>,
) -> Result<Json<MemoryLines>> {
    let hits = memory::search(&home, request.q).await?;
    Ok(Json(MemoryLines { results: hits.into_iter().map(Into::into).collect() }))
}
