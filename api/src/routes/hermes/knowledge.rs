//! Knowledge pages, and the graph that they form with the agent's memory.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_runtime::Context;
use studio_runtime::hermes::knowledge::{self, LinkedNote, Notes};
use studio_runtime::host::fs::root::Text;
use studio_runtime::host::hermes::knowledge::Note;
use utoipa::{IntoParams, ToSchema};

use super::dto::link::Wikilink;
use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::extract::profile::ProfileParam;
use crate::http::extract::query::Query;
use crate::http::format::iso_system_time;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;
use crate::routes::workspace::dto::{FoundLine, PathQuery, SearchWordsQuery};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_pages => Admin))
        .routes(routes!(read_page => Admin))
        .routes(routes!(read_page_source => Admin))
        .routes(routes!(write_page => Admin))
        .routes(routes!(search_pages => Admin))
        .routes(routes!(get_graph => Admin))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct KnowledgeQuery {
    profile: Option<String>,
    /// Also include the agent's memory, under paths that begin with `memory:`.
    memory: Option<bool>,
}

impl KnowledgeQuery {
    async fn read<T: Send + 'static>(
        &self,
        ctx: &Context,
        query: impl FnOnce(Notes) -> T + Send + 'static,
    ) -> Result<T> {
        Ok(knowledge::read(ctx, self.profile.as_deref(), self.memory == Some(true), query).await?)
    }
}

#[derive(Serialize, ToSchema)]
struct KnowledgePage {
    path: String,
    name: String,
    title: String,
    r#type: Option<String>,
    domain: Option<String>,
    status: Option<String>,
    tags: Vec<String>,
    summary: Option<String>,
    created: Option<String>,
    updated: String,
    size: u64,
    modified: String,
    wikilinks: Vec<String>,
    /// Why it, or its front matter, cannot be read.
    #[serde(serialize_with = "crate::http::language::optional_error")]
    problem: Option<String>,
}

fn note_type(note: &Note) -> Option<String> {
    note.front_matter.text("type").or_else(|| (!note.is_page()).then(|| "memory".into()))
}

impl From<&Note> for KnowledgePage {
    fn from(note @ Note { file, front_matter, .. }: &Note) -> Self {
        Self {
            path: file.path.clone(),
            name: file.name().to_owned(),
            title: note.title.clone(),
            r#type: note_type(note),
            domain: front_matter.text("domain"),
            status: front_matter.text("status"),
            tags: front_matter.list("tags"),
            summary: front_matter.text("summary"),
            created: front_matter.text("created"),
            updated: front_matter.text("updated").unwrap_or_else(|| iso_system_time(file.modified)),
            size: file.size,
            modified: iso_system_time(file.modified),
            wikilinks: note.wikilinks.clone(),
            problem: note.problem.clone(),
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct KnowledgePages {
    pages: Vec<KnowledgePage>,
    knowledge_root: String,
    exists: bool,
}

/// List the pages, the last updated first
#[utoipa::path(
    get, path = "/api/knowledge/list", tag = "Memory",
    params(KnowledgeQuery),
    responses((status = OK, body = KnowledgePages)),
)]
async fn list_pages(ctx: Context, Query(scope): Query<KnowledgeQuery>) -> Result<Json<KnowledgePages>> {
    let list = |notes: Notes| {
        let mut pages: Vec<_> = notes.iter().map(KnowledgePage::from).collect();
        // `updated` exists only in the reply: it is the front matter's text, or else the formatted time of the file.
        pages.sort_by(|a, b| b.updated.cmp(&a.updated));
        Json(KnowledgePages {
            pages,
            knowledge_root: notes.folder.display().to_string(),
            exists: notes.folder.is_dir(),
        })
    };
    scope.read(&ctx, list).await
}

#[derive(Serialize, ToSchema)]
struct KnowledgeText {
    page: KnowledgePage,
    /// Without its front matter.
    content: String,
    backlinks: Vec<String>,
    links: Vec<Wikilink>,
}

/// Read a page, with the links from it and to it
#[utoipa::path(
    get, path = "/api/knowledge/read", tag = "Memory",
    params(PathQuery, KnowledgeQuery),
    responses((status = OK, body = KnowledgeText)),
)]
async fn read_page(
    ctx: Context,
    Query(scope): Query<KnowledgeQuery>,
    Query(request): Query<PathQuery>,
) -> Result<Json<KnowledgeText>> {
    let path = knowledge::note_path(request.path)?;
    let read = move |notes: Notes| {
        let LinkedNote { note, links, backlinks } = notes.find(&path)?;
        let links = links.into_iter().map(Wikilink::from).collect();
        Ok(Json(KnowledgeText { page: note.into(), content: note.body().to_owned(), backlinks, links }))
    };
    scope.read(&ctx, read).await?
}

#[derive(Serialize, ToSchema)]
struct PageSource {
    /// With its front matter.
    content: String,
    /// Send this back with a write, so that the write cannot overwrite a newer one.
    version: String,
}

/// Read a page's whole file
#[utoipa::path(
    get, path = "/api/knowledge/source", tag = "Memory",
    params(PathQuery, ProfileParam),
    responses((status = OK, body = PageSource)),
)]
async fn read_page_source(
    ctx: Context,
    Query(scope): Query<ProfileParam>,
    Query(request): Query<PathQuery>,
) -> Result<Json<PageSource>> {
    let Text { content, version } = knowledge::read_source(&ctx, scope.profile.as_deref(), &request.path).await?;
    Ok(Json(PageSource { content, version }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PageEdit {
    path: String,
    content: String,
    /// The `version` that was last read. Without it, only a new page can be written. If the page has changed since, the
    /// reply is 409.
    version: Option<String>,
    /// Whether what it replaces goes to the trash, if the pages are in the Hermes home.
    keep_old: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct PageWritten {
    ok: bool,
    version: String,
}

/// Write a page
#[utoipa::path(
    post, path = "/api/knowledge/write", tag = "Memory",
    params(ProfileParam),
    request_body = PageEdit,
    responses((status = OK, body = PageWritten)),
)]
async fn write_page(
    ctx: Context,
    Query(scope): Query<ProfileParam>,
    command: Command<PageEdit, { 5 << 20 }>,
) -> Result<Committed<PageWritten>> {
    let PageEdit { path, content, version, keep_old } = command.body;
    let edit = knowledge::PageEdit { content, version: version.unwrap_or_default(), keep_old: keep_old == Some(true) };
    let (commit, version) = knowledge::write(&ctx, &command.origin, scope.profile.as_deref(), &path, edit).await?;
    Ok(Committed(commit.position, PageWritten { ok: true, version }))
}

#[derive(Serialize, ToSchema)]
struct KnowledgeLines {
    /// 200 at most.
    results: Vec<FoundLine>,
    /// The paths of all the pages that have the words, in their text or their title.
    paths: Vec<String>,
}

/// Find the lines where a word begins with a text
#[utoipa::path(
    get, path = "/api/knowledge/search", tag = "Memory",
    params(SearchWordsQuery, KnowledgeQuery),
    responses((status = OK, body = KnowledgeLines)),
)]
async fn search_pages(
    ctx: Context,
    Query(scope): Query<KnowledgeQuery>,
    Query(request): Query<SearchWordsQuery>,
) -> Result<Json<KnowledgeLines>> {
    let search = move |notes: Notes| {
        let line = |(note, hit): (&Note, _)| {
            let mut line = FoundLine::from(hit);
            line.title = Some(note.title.clone());
            line
        };
        Json(KnowledgeLines {
            results: notes.search_lines(&request.q).into_iter().map(line).collect(),
            paths: notes.search(&request.q).into_iter().map(|note| note.file.path.clone()).collect(),
        })
    };
    scope.read(&ctx, search).await
}

#[derive(Serialize, ToSchema)]
struct KnowledgeNode {
    /// Its path.
    id: String,
    title: String,
    r#type: Option<String>,
    tags: Vec<String>,
    /// In bytes.
    size: u64,
}

#[derive(Serialize, ToSchema)]
struct KnowledgeEdge {
    source: String,
    target: String,
}

#[derive(Serialize, ToSchema)]
struct KnowledgeGraph {
    nodes: Vec<KnowledgeNode>,
    edges: Vec<KnowledgeEdge>,
}

/// The pages and their links, without broken or repeated ones
#[utoipa::path(
    get, path = "/api/knowledge/graph", tag = "Memory",
    params(KnowledgeQuery),
    responses((status = OK, body = KnowledgeGraph)),
)]
async fn get_graph(ctx: Context, Query(scope): Query<KnowledgeQuery>) -> Result<Json<KnowledgeGraph>> {
    let graph = |notes: Notes| {
        let node = |note: &Note| KnowledgeNode {
            id: note.file.path.clone(),
            title: note.title.clone(),
            r#type: note_type(note),
            tags: note.front_matter.list("tags"),
            size: note.file.size,
        };
        let edge = |(source, target): (&Note, &Note)| KnowledgeEdge {
            source: source.file.path.clone(),
            target: target.file.path.clone(),
        };
        Json(KnowledgeGraph { nodes: notes.iter().map(node).collect(), edges: notes.edges().map(edge).collect() })
    };
    scope.read(&ctx, graph).await
}
