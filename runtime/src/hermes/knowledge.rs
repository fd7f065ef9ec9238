//! Knowledge pages, and the links among them and the agent's memory.

use std::io;
use std::path::PathBuf;

use studio_domain::hermes::host_events::HostEvent;
use studio_domain::{CommandError, problem};
use studio_host::fs::line_search::LineHit;
use studio_host::fs::root::{Root, Text};
use studio_host::fs::text::encode_in_place;
use studio_host::hermes::knowledge::{Knowledge, MEMORY_PREFIX, Note, page_path};
use studio_host::hermes::memory;
use studio_store::{CommandOrigin, Commit};

use super::homes::{self, Home};
use crate::effects::{self, EffectResult, RecordedEffect, run_blocking};
use crate::workspace::trash::TrashMoves;
use crate::{Context, Error, Result};

pub struct Link {
    /// As it is written in the page.
    pub target: String,
    /// The page or the memory entry that it leads to. `None` if the link is broken.
    pub path: Option<String>,
}

/// A profile's pages, and its memory entries if those were asked for.
pub struct Notes {
    pub folder: PathBuf,
    /// It always includes the memory, so that links to it resolve.
    all: Knowledge,
    with_memory: bool,
}

pub struct LinkedNote<'a> {
    pub note: &'a Note,
    pub links: Vec<Link>,
    /// The paths of the notes that link to it.
    pub backlinks: Vec<String>,
}

impl Notes {
    fn includes(&self, note: &Note) -> bool {
        self.with_memory || note.is_page()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Note> {
        self.all.0.iter().filter(|note| self.includes(note))
    }

    /// Each link as its source and its target, without broken or repeated ones.
    pub fn edges(&self) -> impl Iterator<Item = (&Note, &Note)> {
        let edges = self.all.edges().into_iter().map(|(source, target)| (&self.all.0[source], &self.all.0[target]));
        edges.filter(|(source, target)| self.includes(source) && self.includes(target))
    }

    /// The lines in which a word begins with `text`.
    pub fn search_lines(&self, text: &str) -> Vec<(&Note, LineHit)> {
        self.all.search(text).into_iter().filter(|(note, _)| self.includes(note)).collect()
    }

    /// The notes that have `text` in their title or their body.
    pub fn search(&self, text: &str) -> Vec<&Note> {
        self.all.matching(text).into_iter().filter(|note| self.includes(note)).collect()
    }

    /// `path` comes from [`note_path`]. A memory entry is found even if the memory was not asked for.
    pub fn find(&self, path: &str) -> Result<LinkedNote<'_>, CommandError> {
        let missing = || CommandError::NotFound(problem::no_such_page(format!("{path:.200}")));
        let index = self.all.0.iter().position(|note| note.file.path == path).ok_or_else(missing)?;
        let incoming = self.all.edges().into_iter().filter(|(_, target)| *target == index);
        let sources = incoming.map(|(source, _)| &self.all.0[source]).filter(|source| self.includes(source));
        let note = &self.all.0[index];
        Ok(LinkedNote {
            note,
            links: self.links_in(note).collect(),
            backlinks: sources.map(|source| source.file.path.clone()).collect(),
        })
    }

    fn links_in(&self, note: &Note) -> impl Iterator<Item = Link> {
        note.links.iter().map(|(target, index)| Link {
            target: target.clone(),
            path: index.map(|index| self.all.0[index].file.path.clone()),
        })
    }
}

/// Checks the path of a page or of a memory entry, and returns its normal form.
pub fn note_path(path: String) -> Result<String> {
    if path.starts_with(MEMORY_PREFIX) { Ok(path) } else { Ok(memory::markdown_path(&path)?) }
}

/// Loads a profile's notes, and runs `query` on them where it may block.
pub async fn read<T: Send + 'static>(
    ctx: &Context,
    profile: Option<&str>,
    with_memory: bool,
    query: impl FnOnce(Notes) -> T + Send + 'static,
) -> Result<T> {
    read_in_home(ctx, home_if_any(ctx, profile).await?, with_memory, query).await
}

async fn read_in_home<T: Send + 'static>(
    ctx: &Context,
    home: Option<Home>,
    with_memory: bool,
    query: impl FnOnce(Notes) -> T + Send + 'static,
) -> Result<T> {
    let folder = pages_folder(ctx, home.as_ref()).await?;
    run_blocking(move || {
        let all = Knowledge::read(&folder, home.as_ref().map(|home| home.folder.as_path()));
        Ok(query(Notes { folder, all, with_memory }))
    })
    .await
}

/// The links in all the entries of one memory file.
pub(super) async fn links_in_memory_file(ctx: &Context, home: Home, path: &str) -> Result<Vec<Link>> {
    let file = format!("{MEMORY_PREFIX}{path}");
    read_in_home(ctx, Some(home), true, move |notes| {
        let entries = notes.iter().filter(|note| note.file.path.split('#').next() == Some(&file));
        entries.flat_map(|note| notes.links_in(note)).collect()
    })
    .await
}

/// Pages can be used without a Hermes home.
async fn home_if_any(ctx: &Context, profile: Option<&str>) -> Result<Option<Home>> {
    match homes::find(ctx, profile).await {
        Err(Error::NoHome) => Ok(None),
        home => home.map(Some),
    }
}

/// The folder with the pages, which may not exist yet.
async fn pages_folder(ctx: &Context, home: Option<&Home>) -> Result<PathBuf> {
    let in_home = home.map_or(&ctx.config().hermes_home, |home| &home.folder).join("knowledge");
    let configured = ctx.config().knowledge.clone();
    let wiki = ctx.config().user_home.join("knowledge/wiki");
    run_blocking(move || {
        Ok(configured.unwrap_or_else(|| if !in_home.is_dir() && wiki.is_dir() { wiki } else { in_home }))
    })
    .await
}

/// The whole file of a page, for editing.
pub async fn read_source(ctx: &Context, profile: Option<&str>, path: &str) -> Result<Text> {
    let folder = pages_folder(ctx, home_if_any(ctx, profile).await?.as_ref()).await?;
    let path = page_path(path)?;
    run_blocking(move || Root::open(&folder)?.read_text(&path)).await
}

pub struct PageEdit {
    pub content: String,
    /// The version that the edit began from, or empty for a new page. The edit is refused if the page has changed.
    pub version: String,
    /// Moves the old content to the trash, if the pages are inside the Hermes home.
    pub keep_old: bool,
}

/// Writes a page, and returns its new version.
pub async fn write(
    ctx: &Context,
    origin: &CommandOrigin,
    profile: Option<&str>,
    path: &str,
    edit: PageEdit,
) -> Result<(Commit, String)> {
    let home = home_if_any(ctx, profile).await?;
    let RecordedEffect { commit, outcome } = write_once(ctx, origin, home, path, edit).await?;
    let version = match outcome {
        Some(version) => version,
        // A repeated command writes nothing, so the version is read from the file.
        None => read_source(ctx, profile, path).await.map(|text| text.version).unwrap_or_default(),
    };
    Ok((commit, version))
}

async fn write_once(
    ctx: &Context,
    origin: &CommandOrigin,
    home: Option<Home>,
    path: &str,
    PageEdit { content, version, keep_old }: PageEdit,
) -> Result<RecordedEffect<String>> {
    let folder = pages_folder(ctx, home.as_ref()).await?;
    let path = page_path(path)?;
    if home.is_none() && folder.starts_with(&ctx.config().hermes_home) {
        return Err(Error::NoHome);
    }
    let save = move || -> io::Result<_> {
        let root = Root::create(&folder)?;
        let absolute = folder.join(&path);
        let write = || root.write_text(&path, &content, Some(&version), encode_in_place);
        let written = [HostEvent::FileWritten { path: absolute.display().to_string(), bytes: content.len() as u64 }];
        let in_home = home.as_ref().and_then(|home| Some((home, absolute.strip_prefix(&home.folder).ok()?.to_str()?)));
        let Some((home, from_home)) = in_home.filter(|_| keep_old) else {
            return Ok(EffectResult::new(write()?, written));
        };
        let mut trash_moves = TrashMoves::from_home(home);
        let version = trash_moves.replace(&Root::open(&home.folder)?, from_home, content.as_bytes(), write)?;
        Ok(trash_moves.attach_to(EffectResult::new(version, written)))
    };
    // The lock makes sure that, of two saves from the same version, only the first succeeds.
    let _held = ctx.state().tracked_homes.lock().await;
    effects::run_and_record(ctx, origin, None, run_blocking(save)).await
}
