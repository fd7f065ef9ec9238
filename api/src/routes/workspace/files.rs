//! Reading the workspace.

use std::fs::File;
use std::path::PathBuf;

use axum::Json;
use axum::body::Body;
use axum::http::HeaderName;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use studio_domain::{ProjectId, SessionKey, WorktreeId};
use studio_runtime::Context;
use studio_runtime::backends::connection::monitor;
use studio_runtime::host::fs::root::Text;
use studio_runtime::host::workspace::browse::FileTreeEntry;
use studio_runtime::workspace::browse::{self, OpenMode, OpenRequest, Opened};
use studio_runtime::workspace::files::{self, WorkspaceFolder};
use studio_runtime::workspace::scope::FolderScope;
use tokio_util::io::ReaderStream;
use utoipa::{IntoParams, ToSchema};

use super::dto::{FoundLine, SearchWordsQuery};
use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::query::Query;
use crate::http::format::{download_as, iso_system_time};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_files => Read))
        .routes(routes!(find_clashes => Read))
        .routes(routes!(find_files => Read))
        .routes(routes!(search_files => Read))
        .routes(routes!(get_workspace => Read))
        .routes(routes!(get_paths => Admin))
}

/// The folder that a request is about. With none of these, it is the active profile's workspace.
#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct WorkspaceQuery {
    /// The folder that this session's agent works in.
    pub session_key: Option<SessionKey>,
    pub worktree_id: Option<WorktreeId>,
    pub project_id: Option<ProjectId>,
    /// This profile's workspace.
    pub profile: Option<String>,
}

impl WorkspaceQuery {
    pub async fn folder(self, ctx: &Context) -> studio_runtime::Result<WorkspaceFolder> {
        let Self { session_key: session, worktree_id: worktree, project_id: project, profile } = self;
        FolderScope { session, worktree, project, profile }.find(ctx).await
    }

    /// A profile that the request's body names comes first.
    pub fn or_profile(self, profile: Option<String>) -> Self {
        Self { profile: profile.or(self.profile), ..self }
    }
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum FileReadAction {
    List,
    Read,
    Download,
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct FileQuery {
    /// Without it, a folder is listed and a file is read.
    #[param(inline)]
    action: Option<FileReadAction>,
    /// Relative to the workspace, or absolute and inside it. A `*` in its last part lists what matches.
    path: Option<String>,
    /// 3 by default, and at most.
    max_depth: Option<usize>,
    /// 20,000 by default, and at most.
    max_entries: Option<usize>,
    /// Also lists `.git`, `dist`, `node_modules` and the like.
    all: Option<bool>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct FileEntry {
    name: String,
    path: String,
    /// `file` or `folder`.
    r#type: &'static str,
    size: u64,
    modified_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(no_recursion)]
    children: Option<Vec<FileEntry>>,
}

impl From<FileTreeEntry> for FileEntry {
    fn from(FileTreeEntry { info, children }: FileTreeEntry) -> Self {
        Self {
            name: info.name().to_owned(),
            r#type: if info.is_folder { "folder" } else { "file" },
            size: info.size,
            modified_at: iso_system_time(info.modified),
            path: info.path,
            children: children.map(|children| children.into_iter().map(Into::into).collect()),
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
enum FileReply {
    Listing {
        /// The folder that was listed, from `base`.
        root: String,
        base: String,
        entries: Vec<FileEntry>,
        profile: String,
        /// There may be more than `maxEntries`.
        truncated: bool,
        /// How many links in the folder are left out, as they lead nowhere or out of the workspace.
        #[serde(rename = "unreachableLinks")]
        unreachable_links: usize,
        /// With `at`: the folder went unwatched for some time since then, so this may show later changes.
        inexact: bool,
    },
    Content {
        /// `text`, or `image` with a data URL.
        r#type: &'static str,
        path: String,
        content: String,
        /// For a text, the version to send back with a write.
        version: String,
    },
}

/// List a folder, read a file, or download either
///
/// A folder is downloaded as a ZIP file. With `at`, the files are as the folder's checkpoints show them, which leave out
/// what Git ignores.
#[utoipa::path(
    get, path = "/api/files", tag = "Files",
    params(FileQuery, WorkspaceQuery, AsOfQuery),
    responses((status = OK, body = FileReply)),
)]
async fn get_files(
    ctx: Context,
    AsOf(at): AsOf,
    Query(workspace): Query<WorkspaceQuery>,
    Query(request): Query<FileQuery>,
) -> Result<Response> {
    let folder = workspace.folder(&ctx).await?;
    let request = OpenRequest {
        path: request.path.unwrap_or_default(),
        mode: request.action.map(|action| match action {
            FileReadAction::List => OpenMode::List,
            FileReadAction::Read => OpenMode::Read,
            FileReadAction::Download => OpenMode::Download,
        }),
        max_depth: request.max_depth,
        max_entries: request.max_entries,
        include_ignored: request.all == Some(true),
    };
    let (path, opened) = match at {
        Some(at) => browse::open_at(&ctx, &folder, request, at).await?,
        None => browse::open(&folder, request).await?,
    };
    // A listing or an image can be megabytes of JSON, so the reply is written off the async threads.
    let reply = tokio::task::spawn_blocking(move || opened_reply(folder, path, opened));
    reply.await.map_err(|error| ApiError::Internal(error.to_string()))
}

fn opened_reply(folder: WorkspaceFolder, path: String, opened: Opened) -> Response {
    let reply = match opened {
        Opened::Listing(listing) => FileReply::Listing {
            root: path,
            base: folder.path.display().to_string(),
            entries: listing.entries.into_iter().map(FileEntry::from).collect(),
            profile: folder.profile,
            truncated: listing.is_truncated,
            unreachable_links: listing.unreachable_links,
            inexact: listing.is_inexact,
        },
        Opened::Text(Text { content, version }) => FileReply::Content { r#type: "text", path, content, version },
        Opened::Image(bytes) => {
            let kind = mime_guess::from_path(&path).first_or_octet_stream();
            let content = format!("data:{kind};base64,{}", BASE64_STANDARD.encode(bytes));
            FileReply::Content { r#type: "image", path, content, version: String::new() }
        }
        Opened::Download(file) => return (as_download(&path), streamed(file)).into_response(),
        Opened::PastDownload(bytes) => return (as_download(&path), bytes).into_response(),
        Opened::Archive(file) => {
            let whole = folder.path.join(path).components().collect::<PathBuf>();
            return (as_download(&format!("{}.zip", whole.display())), streamed(file)).into_response();
        }
    };
    Json(reply).into_response()
}

fn as_download(path: &str) -> [(HeaderName, String); 3] {
    [
        (CONTENT_TYPE, "application/octet-stream".into()),
        (CONTENT_DISPOSITION, download_as(path.rsplit('/').next().unwrap_or_default())),
        (CONTENT_SECURITY_POLICY, "sandbox".into()),
    ]
}

fn streamed(file: File) -> Body {
    Body::from_stream(ReaderStream::new(tokio::fs::File::from_std(file)))
}

#[derive(Deserialize, ToSchema)]
struct PlannedUpload {
    /// The folder.
    #[serde(default)]
    path: String,
    names: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Clashes {
    ok: bool,
    clashes: Vec<FileEntry>,
}

/// List what an upload of these names would clash with
#[utoipa::path(
    post, path = "/api/files/clashes", tag = "Files",
    params(WorkspaceQuery), request_body = PlannedUpload, responses((status = OK, body = Clashes)),
)]
async fn find_clashes(
    ctx: Context,
    Query(workspace): Query<WorkspaceQuery>,
    Command { body: PlannedUpload { path, names }, .. }: Command<PlannedUpload>,
) -> Result<Json<Clashes>> {
    let folder = workspace.folder(&ctx).await?;
    let clashes = browse::clashes(&folder, path, names).await?;
    let clashes = clashes.into_iter().map(|info| FileTreeEntry { info, children: None }.into()).collect();
    Ok(Json(Clashes { ok: true, clashes }))
}

#[derive(Serialize, ToSchema)]
struct FileNames {
    ok: bool,
    paths: Vec<String>,
}

/// Find up to 50 files whose paths have these letters in order, the best first
#[utoipa::path(
    get, path = "/api/files/find", tag = "Files",
    params(SearchWordsQuery, WorkspaceQuery),
    responses((status = OK, body = FileNames)),
)]
async fn find_files(
    ctx: Context,
    Query(workspace): Query<WorkspaceQuery>,
    Query(request): Query<SearchWordsQuery>,
) -> Result<Json<FileNames>> {
    let folder = workspace.folder(&ctx).await?;
    Ok(Json(FileNames { ok: true, paths: browse::find_paths(&folder, request.q).await? }))
}

#[derive(Serialize, ToSchema)]
struct FileLines {
    ok: bool,
    results: Vec<FoundLine>,
    /// It stopped at 200 lines, or after 5 seconds.
    truncated: bool,
}

/// Find the lines that have a text, in files of up to 1 MB that git does not ignore
#[utoipa::path(
    get, path = "/api/files/search", tag = "Files",
    params(SearchWordsQuery, WorkspaceQuery),
    responses((status = OK, body = FileLines)),
)]
async fn search_files(
    ctx: Context,
    Query(workspace): Query<WorkspaceQuery>,
    Query(request): Query<SearchWordsQuery>,
) -> Result<Json<FileLines>> {
    let folder = workspace.folder(&ctx).await?;
    let (hits, truncated) = browse::search(&folder, request.q).await?;
    Ok(Json(FileLines { ok: true, results: hits.into_iter().map(Into::into).collect(), truncated }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct WorkspaceFacts {
    path: String,
    folder_name: String,
    /// `profile`, `hermes` for the default profile's, or `none`.
    source: &'static str,
    is_valid: bool,
    profile: Option<String>,
    hermes_version: Option<String>,
    /// The gateway's agent works in another folder, until `terminal.cwd` is this one and it has restarted.
    agent_elsewhere: bool,
}

/// Where the workspace is
#[utoipa::path(
    get, path = "/api/workspace", tag = "Files",
    params(WorkspaceQuery),
    responses((status = OK, body = WorkspaceFacts)),
)]
async fn get_workspace(ctx: Context, Query(workspace): Query<WorkspaceQuery>) -> Result<Json<WorkspaceFacts>> {
    let is_of_profile =
        workspace.session_key.is_none() && workspace.worktree_id.is_none() && workspace.project_id.is_none();
    let (agent_elsewhere, profile, path) = match workspace.folder(&ctx).await {
        Err(studio_runtime::Error::NoHome) => Default::default(),
        Err(error) => return Err(error.into()),
        Ok(folder) => {
            (is_of_profile && files::is_agent_elsewhere(&ctx, &folder).await?, Some(folder.profile), folder.path)
        }
    };
    Ok(Json(WorkspaceFacts {
        path: path.display().to_string(),
        folder_name: path.file_name().unwrap_or_default().to_string_lossy().into(),
        source: profile.as_ref().map_or("none", |profile| if profile == "default" { "hermes" } else { "profile" }),
        is_valid: profile.is_some(),
        profile,
        agent_elsewhere,
        hermes_version: monitor::default_connection(&ctx).await.probe.version.clone(),
    }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HomePaths {
    ok: bool,
    hermes_home: String,
    memories_dir: String,
    skills_dir: String,
}

/// Where the Hermes home is
#[utoipa::path(get, path = "/api/paths", tag = "Files", responses((status = OK, body = HomePaths)))]
async fn get_paths(ctx: Context) -> Json<HomePaths> {
    let home = &ctx.config().hermes_home;
    let [hermes_home, memories_dir, skills_dir] =
        [home.clone(), home.join("memories"), home.join("skills")].map(|path| path.display().to_string());
    Json(HomePaths { ok: true, hermes_home, memories_dir, skills_dir })
}
