//! Knowledge pages, and the graph that they form with the agent's memory.

use std::path::PathBuf;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::Refusal;
use studio_runtime::disk::knowledge::{IN_MEMORY, Knowledge, Note};
use studio_runtime::disk::memory;
use studio_runtime::disk::root::Text;
use studio_runtime::host::Home;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Command, Done, Query};

use crate::error::Result;
use crate::home::InProfile;
use crate::wire::disk::{FoundLine, OnePath, Wikilink, Words, when};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_pages))
        .routes(routes!(read_page))
        .routes(routes!(read_page_source))
        .routes(routes!(write_page))
        .routes(routes!(search_pages))
        .routes(routes!(get_graph))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Extent {
    profile: Option<String>,
    /// Also what is in the agent's memory, under paths that begin with `memory:`.
    memory: Option<bool>,
}

/// Pages need no Hermes home.
async fn home_if_any(app: &App, profile: Option<&str>) -> Result<Option<Home>> {
    match app.studio.home(profile).await {
        Err(studio_runtime::Error::NoHome) => Ok(None),
        found => Ok(Some(found?)),
    }
}

impl Extent {
    async fn read<T: Send + 'static>(
        &self,
        app: &App,
        read: impl FnOnce(Knowledge, PathBuf) -> T + Send + 'static,
    ) -> Result<T> {
        let home = home_if_any(app, self.profile.as_deref()).await?;
        Ok(app.studio.knowledge(home, read).await?)
    }

    fn has(&self) -> impl Fn(&Note) -> bool + use<> {
        let with_memory = self.memory == Some(true);
        move |note| with_memory || note.is_page()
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
    #[serde(serialize_with = "crate::language::optional_error")]
    problem: Option<String>,
}

fn kind(note: &Note) -> Option<String> {
    note.front.text("type").or_else(|| (!note.is_page()).then(|| "memory".into()))
}

impl From<&Note> for KnowledgePage {
    fn from(note @ Note { file, front, .. }: &Note) -> Self {
        Self {
            path: file.path.clone(),
            name: file.name().to_owned(),
            title: note.title.clone(),
            r#type: kind(note),
            domain: front.text("domain"),
            status: front.text("status"),
            tags: front.list("tags"),
            summary: front.text("summary"),
            created: front.text("created"),
            updated: front.text("updated").unwrap_or_else(|| when(file.modified)),
            size: file.size,
            modified: when(file.modified),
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
#[utoipa::path(get, path = "/api/knowledge/list", tag = "Memory", params(Extent), responses((status = OK, body = KnowledgePages)))]
async fn list_pages(State(app): State<App>, Query(extent): Query<Extent>) -> Result<Json<KnowledgePages>> {
    let has = extent.has();
    let list = move |knowledge: Knowledge, folder: PathBuf| {
        let mut pages: Vec<KnowledgePage> = knowledge.0.iter().filter(|note| has(note)).map(Into::into).collect();
        pages.sort_by(|a, b| b.updated.cmp(&a.updated));
        Json(KnowledgePages { pages, knowledge_root: folder.display().to_string(), exists: folder.is_dir() })
    };
    extent.read(&app, list).await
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
#[utoipa::path(get, path = "/api/knowledge/read", tag = "Memory", params(OnePath, Extent), responses((status = OK, body = KnowledgeText)))]
async fn read_page(
    State(app): State<App>,
    Query(extent): Query<Extent>,
    Query(asked): Query<OnePath>,
) -> Result<Json<KnowledgeText>> {
    let path = if asked.path.starts_with(IN_MEMORY) {
        asked.path
    } else {
        memory::checked(&asked.path).map_err(studio_runtime::Error::from)?
    };
    let has = extent.has();
    let read = move |knowledge: Knowledge, _| {
        let missing = || Refusal::NotFound(format!("there is no page {path:.200}"));
        let number = knowledge.0.iter().position(|note| note.file.path == path).ok_or_else(missing)?;
        let sources = knowledge
            .edges()
            .into_iter()
            .filter(|(_, target)| *target == number)
            .map(|(source, _)| &knowledge.0[source]);
        let (note, backlinks) =
            (&knowledge.0[number], sources.filter(|note| has(note)).map(|note| note.file.path.clone()).collect());
        Ok(Json(KnowledgeText {
            page: note.into(),
            content: note.body().to_owned(),
            backlinks,
            links: Wikilink::all_in(note, &knowledge).collect(),
        }))
    };
    extent.read(&app, read).await?
}

#[derive(Serialize, ToSchema)]
struct PageSource {
    /// With its front matter.
    content: String,
    /// To send with a write.
    version: String,
}

/// Read a page's whole file
#[utoipa::path(get, path = "/api/knowledge/source", tag = "Memory", params(OnePath, InProfile), responses((status = OK, body = PageSource)))]
async fn read_page_source(
    State(app): State<App>,
    Query(place): Query<InProfile>,
    Query(asked): Query<OnePath>,
) -> Result<Json<PageSource>> {
    let home = home_if_any(&app, place.profile.as_deref()).await?;
    let Text { content, version } = app.studio.page_text(home.as_ref(), &asked.path).await?;
    Ok(Json(PageSource { content, version }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PageEdit {
    path: String,
    content: String,
    /// As it was read. Without it, only a new page is made. If the page has changed since, the reply is 409.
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
#[utoipa::path(post, path = "/api/knowledge/write", tag = "Memory", params(InProfile), request_body = PageEdit, responses((status = OK, body = PageWritten)))]
async fn write_page(
    State(app): State<App>,
    Query(place): Query<InProfile>,
    command: Command<PageEdit, { 5 << 20 }>,
) -> Result<Done<PageWritten>> {
    let PageEdit { path, content, version, keep_old } = command.body;
    let (home, version) = (home_if_any(&app, place.profile.as_deref()).await?, version.unwrap_or_default());
    let written =
        app.studio.write_page(&command.origin, home.clone(), &path, content, version, keep_old == Some(true)).await?;
    let version = match written.outcome {
        Some(version) => version,
        None => app.studio.page_text(home.as_ref(), &path).await.map(|text| text.version).unwrap_or_default(),
    };
    Ok(Done(written.commit.position, PageWritten { ok: true, version }))
}

#[derive(Serialize, ToSchema)]
struct KnowledgeLines {
    /// 200 at most.
    results: Vec<FoundLine>,
    /// The paths of all the pages that have the words, in their text or their title.
    paths: Vec<String>,
}

/// Find the lines where a word begins with a text
#[utoipa::path(get, path = "/api/knowledge/search", tag = "Memory", params(Words, Extent), responses((status = OK, body = KnowledgeLines)))]
async fn search_pages(
    State(app): State<App>,
    Query(extent): Query<Extent>,
    Query(asked): Query<Words>,
) -> Result<Json<KnowledgeLines>> {
    let has = extent.has();
    let search = move |knowledge: Knowledge, _| {
        let line = |(note, hit): (&Note, _)| {
            let mut line = FoundLine::from(hit);
            line.title = Some(note.title.clone());
            line
        };
        Json(KnowledgeLines {
            results: knowledge.search(&asked.q).into_iter().filter(|(note, _)| has(note)).map(line).collect(),
            paths: knowledge
                .matching(&asked.q)
                .into_iter()
                .filter(|note| has(note))
                .map(|note| note.file.path.clone())
                .collect(),
        })
    };
    extent.read(&app, search).await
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
#[utoipa::path(get, path = "/api/knowledge/graph", tag = "Memory", params(Extent), responses((status = OK, body = KnowledgeGraph)))]
async fn get_graph(State(app): State<App>, Query(extent): Query<Extent>) -> Result<Json<KnowledgeGraph>> {
    let has = extent.has();
    let draw = move |knowledge: Knowledge, _| {
        let id = |number: usize| Some(&knowledge.0[number]).filter(|note| has(note)).map(|note| note.file.path.clone());
        let node = |note: &Note| KnowledgeNode {
            id: note.file.path.clone(),
            title: note.title.clone(),
            r#type: kind(note),
            tags: note.front.list("tags"),
            size: note.file.size,
        };
        let edge = |(source, target)| Some(KnowledgeEdge { source: id(source)?, target: id(target)? });
        Json(KnowledgeGraph {
            nodes: knowledge.0.iter().filter(|note| has(note)).map(node).collect(),
            edges: knowledge.edges().into_iter().filter_map(edge).collect(),
        })
    };
    extent.read(&app, draw).await
}
