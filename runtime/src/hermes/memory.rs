//! The agent's memory and identity files.

use studio_domain::hermes::host_events::HostEvent;
use studio_domain::workspace::trash::TrashReason;
use studio_host::fs::line_search::LineHit;
use studio_host::fs::root::{FileInfo, Text};
use studio_host::hermes::knowledge::{relative_links, wikilinks};
use studio_host::hermes::memory::{self, Memory};
use studio_host::hermes::skills::Skills;
use studio_host::hermes::tracked::is_tracked;
use studio_store::{CommandOrigin, Commit};

use super::homes::Home;
use super::knowledge::{self, Link};
use crate::effects::{self, EffectResult, RecordedEffect};
use crate::workspace::trash::TrashMoves;
use crate::{Context, Result};

fn absolute_path(home: &Home, path: &str) -> String {
    home.folder.join(path).display().to_string()
}

pub struct MemoryFile {
    pub path: String,
    pub text: Text,
    /// In characters, for the files that Hermes limits.
    pub limit: Option<u64>,
    pub links: Vec<Link>,
}

pub async fn list(home: &Home) -> Result<Vec<FileInfo>> {
    home.read(|home| Ok(Memory::in_home(&home.folder)?.files())).await
}

pub async fn search(home: &Home, text: String) -> Result<Vec<LineHit>> {
    home.read(move |home| Ok(Memory::in_home(&home.folder)?.search(&text))).await
}

pub async fn read(ctx: &Context, home: Home, path: String) -> Result<MemoryFile> {
    let read_file = move |home: &Home| {
        let memory = Memory::in_home(&home.folder)?;
        let path = memory::markdown_path(&path)?;
        Ok(MemoryFile { text: memory.read(&path)?, limit: memory.limit(&path), path, links: Vec::new() })
    };
    let mut file = home.read(read_file).await?;
    // Resolving links means reading every page, so it is skipped for a file that has none.
    if !wikilinks(&file.text.content).is_empty() || !relative_links(&file.text.content).is_empty() {
        file.links = knowledge::links_in_memory_file(ctx, home, &file.path).await?;
    }
    Ok(file)
}

/// Writes a file, and returns its new version. With `version`, it is refused if the file has changed since.
/// Without one, the old content goes to the trash, unless the file has revisions.
pub async fn write(
    ctx: &Context,
    origin: &CommandOrigin,
    home: &Home,
    path: &str,
    content: String,
    version: Option<String>,
) -> Result<(Commit, String)> {
    let RecordedEffect { commit, outcome } = write_once(ctx, origin, home, path, content, version).await?;
    if let Some(version) = outcome {
        return Ok((commit, version));
    }
    // A repeated command writes nothing, so the version is read from the file.
    let path = path.to_owned();
    let text = home.read(move |home| Memory::in_home(&home.folder)?.read(&path)).await;
    Ok((commit, text.map(|text| text.version).unwrap_or_default()))
}

async fn write_once(
    ctx: &Context,
    origin: &CommandOrigin,
    home: &Home,
    path: &str,
    content: String,
    version: Option<String>,
) -> Result<RecordedEffect<String>> {
    let path = memory::markdown_path(path)?;
    effects::change_home(ctx, origin, home, move |home| {
        let memory = Memory::in_home(&home.folder)?;
        let mut trash_moves = TrashMoves::from_home(home);
        let skills = Skills::in_home(&home.folder)?;
        let write = || skills.keeping_disabled(&path, || memory.write(&path, &content, version.as_deref()));
        let keeps_old = version.is_none() && !is_tracked(&path);
        let version =
            if keeps_old { trash_moves.replace(&memory.0, &path, content.as_bytes(), write) } else { write() }?;
        let written = HostEvent::FileWritten { path: absolute_path(home, &path), bytes: content.len() as u64 };
        Ok(trash_moves.attach_to(EffectResult::new(version, (!is_tracked(&path)).then_some(written))))
    })
    .await
}

pub async fn delete(ctx: &Context, origin: &CommandOrigin, home: &Home, path: &str) -> Result<Commit> {
    let path = memory::markdown_path(path)?;
    let remove = move |home: &Home| {
        let memory = Memory::in_home(&home.folder)?;
        let mut trash_moves = TrashMoves::from_home(home);
        if is_tracked(&path) {
            return memory.remove(&path).map(|()| EffectResult::new((), None));
        }
        memory.0.open_file(&path)?;
        trash_moves.remove(&memory.0, &path, TrashReason::Deleted)?;
        Ok(trash_moves.attach_to(EffectResult::new((), [HostEvent::FileDeleted { path: absolute_path(home, &path) }])))
    };
    Ok(effects::change_home(ctx, origin, home, remove).await?.commit)
}
