//! Reading the workspace.

use std::path::Path;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use studio_runtime::disk::root::{MAX_TEXT_BYTES, Text};
use studio_runtime::disk::workspace::{Entry, Workspace};
use studio_runtime::host::Folder;
use tokio_util::io::ReaderStream;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Command, Query};
use crate::error::Result;
use crate::wire::disk::{FoundLine, Words, when};
use crate::wire::download_as;

const MAX_ENTRIES: usize = 20_000;
const IMAGES: [&str; 6] = ["png", "jpg", "jpeg", "gif", "webp", "svg"];

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_files))
        .routes(routes!(find_clashes))
        .routes(routes!(find_files))
        .routes(routes!(search_files))
        .routes(routes!(get_workspace))
        .routes(routes!(get_paths))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct InWorkspace {
    /// Without it, the active profile.
    pub profile: Option<String>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Reading {
    List,
    Read,
    Download,
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct FileRequest {
    /// Without it, a folder is listed and a file is read.
    #[param(inline)]
    action: Option<Reading>,
    /// From the workspace, or absolute and inside it. A `*` in its last part lists what matches.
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

impl From<Entry> for FileEntry {
    fn from(Entry { found, children }: Entry) -> Self {
        Self {
            name: found.name().to_owned(),
            r#type: if found.is_folder { "folder" } else { "file" },
            size: found.size,
            modified_at: when(found.modified),
            path: found.path,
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
    },
    Content {
        /// `text`, or `image` with a data URL.
        r#type: &'static str,
        path: String,
        content: String,
        /// Of a text, to send with a write.
        version: String,
    },
}

fn content(workspace: &Workspace, path: String) -> std::io::Result<FileReply> {
    if Path::new(&path).extension().is_some_and(|ending| IMAGES.iter().any(|image| ending.eq_ignore_ascii_case(image)))
    {
        let (kind, bytes) =
            (mime_guess::from_path(&path).first_or_octet_stream(), workspace.0.read(&path, 4 * MAX_TEXT_BYTES)?);
        let content = format!("data:{kind};base64,{}", BASE64_STANDARD.encode(bytes));
        return Ok(FileReply::Content { r#type: "image", path, content, version: String::new() });
    }
    let Text { content, version } = workspace.0.read_text(&path)?;
    Ok(FileReply::Content { r#type: "text", path, content, version })
}

/// List a folder, read a file, or download it
#[utoipa::path(get, path = "/api/files", tag = "Files", params(FileRequest, InWorkspace), responses((status = OK, body = FileReply)))]
async fn get_files(
    State(app): State<App>,
    Query(place): Query<InWorkspace>,
    Query(asked): Query<FileRequest>,
) -> Result<Response> {
    let folder = app.studio.workspace(place.profile.as_deref()).await?;
    let (Folder { profile, path: base, .. }, path) = (folder.clone(), asked.path.unwrap_or_default());
    let listing = move |root, entries: Vec<Entry>, truncated, unreachable_links| {
        let entries = entries.into_iter().map(Into::into).collect();
        let base = base.display().to_string();
        Json(FileReply::Listing { root, base, entries, profile, truncated, unreachable_links }).into_response()
    };
    if path.is_empty() && !tokio::fs::try_exists(&folder.path).await.unwrap_or(true) {
        return Ok(listing(path, Vec::new(), false, 0));
    }
    let reply = folder.look(move |workspace| {
        let path = workspace.inside(&path)?;
        let is_file = || workspace.0.find(&path).is_ok_and(|found| !found.is_folder);
        Ok(match asked.action.unwrap_or_else(|| if is_file() { Reading::Read } else { Reading::List }) {
            Reading::List => {
                let mut room = asked.max_entries.unwrap_or(MAX_ENTRIES).min(MAX_ENTRIES);
                let depth = asked.max_depth.unwrap_or(3).clamp(1, 3);
                let entries = workspace.list(&path, depth, asked.all == Some(true), &mut room)?;
                // A pattern is no folder.
                let unreachable_links = workspace.0.unreachable_links(&path).unwrap_or(0);
                listing(path, entries, room == 0, unreachable_links)
            }
            Reading::Read => Json(content(&workspace, path)?).into_response(),
            Reading::Download => {
                let bytes = Body::from_stream(ReaderStream::new(tokio::fs::File::from_std(workspace.0.file(&path)?)));
                let name = download_as(path.rsplit('/').next().unwrap_or_default());
                let described = [
                    (CONTENT_TYPE, "application/octet-stream"),
                    (CONTENT_DISPOSITION, &name),
                    (CONTENT_SECURITY_POLICY, "sandbox"),
                ];
                (described, bytes).into_response()
            }
        })
    });
    Ok(reply.await?)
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
    params(InWorkspace), request_body = PlannedUpload, responses((status = OK, body = Clashes)),
)]
async fn find_clashes(
    State(app): State<App>,
    Query(place): Query<InWorkspace>,
    Command { body: PlannedUpload { path, names }, .. }: Command<PlannedUpload>,
) -> Result<Json<Clashes>> {
    let folder = app.studio.workspace(place.profile.as_deref()).await?;
    if !tokio::fs::try_exists(&folder.path).await.unwrap_or(true) {
        return Ok(Json(Clashes { ok: true, clashes: Vec::new() }));
    }
    let clashes = folder.look(move |workspace| {
        let (path, mut clashes) = (workspace.inside(&path)?, Vec::new());
        for name in names {
            let found = workspace.0.find(&workspace.inside(&format!("./{path}/{name}"))?);
            clashes.extend(found.ok().map(|found| FileEntry::from(Entry { found, children: None })));
        }
        Ok(clashes)
    });
    Ok(Json(Clashes { ok: true, clashes: clashes.await? }))
}

#[derive(Serialize, ToSchema)]
struct FileNames {
    ok: bool,
    paths: Vec<String>,
}

/// Find up to 50 files whose paths have these letters in order, the best first
#[utoipa::path(get, path = "/api/files/find", tag = "Files", params(Words, InWorkspace), responses((status = OK, body = FileNames)))]
async fn find_files(
    State(app): State<App>,
    Query(place): Query<InWorkspace>,
    Query(asked): Query<Words>,
) -> Result<Json<FileNames>> {
    let folder = app.studio.workspace(place.profile.as_deref()).await?;
    Ok(Json(FileNames { ok: true, paths: folder.look(move |workspace| Ok(workspace.find(&asked.q))).await? }))
}

#[derive(Serialize, ToSchema)]
struct FileLines {
    ok: bool,
    results: Vec<FoundLine>,
    /// It stopped at 200 lines, or after 5 seconds.
    truncated: bool,
}

/// Find the lines that have a text, in files of up to 1 MB that git does not ignore
#[utoipa::path(get, path = "/api/files/search", tag = "Files", params(Words, InWorkspace), responses((status = OK, body = FileLines)))]
async fn search_files(
    State(app): State<App>,
    Query(place): Query<InWorkspace>,
    Query(asked): Query<Words>,
) -> Result<Json<FileLines>> {
    let folder = app.studio.workspace(place.profile.as_deref()).await?;
    let (hits, truncated) = folder.look(move |workspace| Ok(workspace.search(&asked.q))).await?;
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
#[utoipa::path(get, path = "/api/workspace", tag = "Files", params(InWorkspace), responses((status = OK, body = WorkspaceFacts)))]
async fn get_workspace(State(app): State<App>, Query(place): Query<InWorkspace>) -> Result<Json<WorkspaceFacts>> {
    let (agent_elsewhere, profile, path) = match app.studio.workspace(place.profile.as_deref()).await {
        Err(studio_runtime::Error::NoHome) => Default::default(),
        Err(error) => return Err(error.into()),
        Ok(folder) => (app.studio.is_agent_elsewhere(&folder).await?, Some(folder.profile), folder.path),
    };
    Ok(Json(WorkspaceFacts {
        path: path.display().to_string(),
        folder_name: path.file_name().unwrap_or_default().to_string_lossy().into(),
        source: profile.as_ref().map_or("none", |profile| if profile == "default" { "hermes" } else { "profile" }),
        is_valid: profile.is_some(),
        profile,
        agent_elsewhere,
        hermes_version: app.studio.connection().await.findings.version.clone(),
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
async fn get_paths(State(app): State<App>) -> Json<HomePaths> {
    let home = &app.studio.config.hermes_home;
    let [hermes_home, memories_dir, skills_dir] =
        [home.clone(), home.join("memories"), home.join("skills")].map(|path| path.display().to_string());
    Json(HomePaths { ok: true, hermes_home, memories_dir, skills_dir })
}
