//! Listing, reading and searching the files in a workspace.

use std::fs::File;
use std::io;
use std::path::Path;

use studio_domain::{CommandError, Position, problem};
use studio_host::fs::line_search::LineHit;
use studio_host::fs::root::{FileInfo, MAX_TEXT_BYTES, Text};
use studio_host::fs::text;
use studio_host::workspace::archive;
use studio_host::workspace::browse::{FileTreeEntry, Workspace};

use super::files::WorkspaceFolder;
use crate::projects::past::PastFolder;
use crate::{Context, Result};

const MAX_ENTRIES: usize = 20_000;
const MAX_DEPTH: usize = 3;
const IMAGE_EXTENSIONS: [&str; 6] = ["png", "jpg", "jpeg", "gif", "webp", "svg"];

#[derive(Clone, Copy)]
pub enum OpenMode {
    List,
    Read,
    Download,
}

pub struct OpenRequest {
    /// Relative to the workspace, or absolute and inside it.
    pub path: String,
    /// By default, a folder is listed and a file is read.
    pub mode: Option<OpenMode>,
    pub max_depth: Option<usize>,
    pub max_entries: Option<usize>,
    /// Also lists `.git`, `node_modules` and the like.
    pub include_ignored: bool,
}

impl OpenRequest {
    /// How deep a listing goes, and how many entries it may have.
    fn limits(&self) -> (usize, usize) {
        (
            self.max_depth.unwrap_or(MAX_DEPTH).clamp(1, MAX_DEPTH),
            self.max_entries.unwrap_or(MAX_ENTRIES).min(MAX_ENTRIES),
        )
    }
}

#[derive(Default)]
pub struct Listing {
    pub entries: Vec<FileTreeEntry>,
    /// The limit on entries was reached, so there may be more.
    pub is_truncated: bool,
    /// How many links are left out because they lead nowhere or out of the workspace.
    pub unreachable_links: usize,
    /// It is of the past, and may show changes that were made later.
    pub is_inexact: bool,
}

pub enum Opened {
    Listing(Listing),
    Text(Text),
    Image(Vec<u8>),
    Download(File),
    /// A whole folder, as a ZIP file.
    Archive(File),
    /// A file as it was in the past.
    PastDownload(Vec<u8>),
}

/// A workspace is created by its first write, and is empty until then.
async fn is_missing(folder: &WorkspaceFolder) -> bool {
    !tokio::fs::try_exists(&folder.path).await.unwrap_or(true)
}

/// Returns the path relative to the workspace, and what is there.
pub async fn open(folder: &WorkspaceFolder, request: OpenRequest) -> Result<(String, Opened)> {
    if request.path.is_empty() && is_missing(folder).await {
        return Ok((request.path, Opened::Listing(Listing::default())));
    }
    folder
        .read(move |workspace| {
            let path = workspace.relative_path(&request.path)?;
            let is_file = || workspace.0.info(&path).is_ok_and(|entry| !entry.is_folder);
            let opened = match request.mode.unwrap_or_else(|| if is_file() { OpenMode::Read } else { OpenMode::List }) {
                OpenMode::List => Opened::Listing(list(&workspace, &path, &request)?),
                OpenMode::Read if is_image(&path) => Opened::Image(workspace.0.read(&path, 4 * MAX_TEXT_BYTES)?),
                OpenMode::Read => Opened::Text(workspace.0.read_text(&path)?),
                OpenMode::Download if workspace.0.info(&path)?.is_folder => {
                    Opened::Archive(archive::zip(&workspace.0, &path)?)
                }
                OpenMode::Download => Opened::Download(workspace.0.open_file(&path)?),
            };
            Ok((path, opened))
        })
        .await
}

/// Like [`open`], for the folder as its checkpoints show it at a position.
pub async fn open_at(
    ctx: &Context,
    folder: &WorkspaceFolder,
    request: OpenRequest,
    at: Position,
) -> Result<(String, Opened)> {
    if request.path.is_empty() && is_missing(folder).await {
        return Ok((request.path, Opened::Listing(Listing::default())));
    }
    let written = request.path.clone();
    let path = folder.read(move |workspace| workspace.relative_path(&written)).await?;
    let past = PastFolder::open(ctx, &folder.path, at).await?;
    let opened = match request.mode.unwrap_or(if past.is_file(&path) { OpenMode::Read } else { OpenMode::List }) {
        OpenMode::List => {
            let (depth, mut entries_left) = request.limits();
            let entries = past.list(&path, depth, &mut entries_left);
            Opened::Listing(Listing {
                entries,
                is_truncated: entries_left == 0,
                unreachable_links: 0,
                is_inexact: !past.is_exact,
            })
        }
        OpenMode::Read if is_image(&path) => Opened::Image(past.read(ctx, &path).await?),
        OpenMode::Read => {
            let content =
                text::decode(&past.read(ctx, &path).await?).ok_or(CommandError::Invalid(problem::not_text(&path)))?;
            Opened::Text(Text { content, version: String::new() })
        }
        OpenMode::Download => Opened::PastDownload(past.read(ctx, &path).await?),
    };
    Ok((path, opened))
}

fn is_image(path: &str) -> bool {
    Path::new(path)
        .extension()
        .is_some_and(|extension| IMAGE_EXTENSIONS.iter().any(|image| extension.eq_ignore_ascii_case(image)))
}

fn list(workspace: &Workspace, path: &str, request: &OpenRequest) -> io::Result<Listing> {
    let (depth, mut entries_left) = request.limits();
    let entries = workspace.list(path, depth, request.include_ignored, &mut entries_left)?;
    // This fails if the path is a pattern, which has no links of its own.
    let unreachable_links = workspace.0.unreachable_links(path).unwrap_or(0);
    Ok(Listing { entries, is_truncated: entries_left == 0, unreachable_links, is_inexact: false })
}

/// The files and folders in `path` that an upload of these names would clash with.
pub async fn clashes(folder: &WorkspaceFolder, path: String, names: Vec<String>) -> Result<Vec<FileInfo>> {
    if is_missing(folder).await {
        return Ok(Vec::new());
    }
    folder
        .read(move |workspace| {
            let path = workspace.relative_path(&path)?;
            let mut clashes = Vec::new();
            for name in names {
                if let Ok(existing) = workspace.0.info(&workspace.relative_path(&format!("./{path}/{name}"))?) {
                    clashes.push(existing);
                }
            }
            Ok(clashes)
        })
        .await
}

/// The paths that have these letters in order, the best match first.
pub async fn find_paths(folder: &WorkspaceFolder, letters: String) -> Result<Vec<String>> {
    folder.read(move |workspace| Ok(workspace.find(&letters))).await
}

/// The lines that contain `text`, and whether the search stopped early.
pub async fn search(folder: &WorkspaceFolder, text: String) -> Result<(Vec<LineHit>, bool)> {
    folder.read(move |workspace| Ok(workspace.search(&text))).await
}
