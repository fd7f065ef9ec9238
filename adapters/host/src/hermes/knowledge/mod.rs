//! Knowledge pages and memory entries, and the links between them.

mod links;

use std::collections::HashSet;
use std::io;
use std::path::Path;

use studio_domain::problem;

use self::links::Index;
pub use self::links::{relative_links, wikilinks};
use super::memory::{self, Memory};
use crate::formats::front_matter::{self, FrontMatter};
use crate::fs::line_search::{LineHit, MAX_HITS, SearchWords};
use crate::fs::root::{FileInfo, Root, invalid, is_skipped_in_walks};

const MAX_PAGES: usize = 20_000;
const MAX_TITLE_CHARS: usize = 60;
/// The prefix of the path of a note that comes from memory.
pub const MEMORY_PREFIX: &str = "memory:";

pub struct Note {
    pub file: FileInfo,
    pub title: String,
    pub front_matter: FrontMatter,
    /// The whole file.
    text: String,
    /// The offset in `text` at which the body begins.
    body_start: usize,
    /// The targets of the wikilinks in its front matter and its body.
    pub wikilinks: Vec<String>,
    /// The targets of its wikilinks and relative links, each with the index of the note that it points to.
    pub links: Vec<(String, Option<usize>)>,
    /// Why the note, or its front matter, cannot be read.
    pub problem: Option<String>,
}

impl Note {
    fn new(file: FileInfo, text: std::io::Result<String>) -> Self {
        let (text, read_error) =
            text.map_or_else(|error| (String::new(), Some(error.to_string())), |text| (text, None));
        let (front_matter, body) = front_matter::split(&text);
        let problem = read_error.or(front_matter.as_ref().err().cloned());
        let front_matter = front_matter.unwrap_or_default();
        let name = file.name().trim_start_matches(MEMORY_PREFIX);
        let title = front_matter
            .text("title")
            .unwrap_or_else(|| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned());
        let mut seen = HashSet::new();
        let in_front = front_matter.texts().into_iter().flat_map(|text| wikilinks(&text));
        let wikilinks: Vec<_> = in_front.chain(wikilinks(body)).filter(|target| seen.insert(target.clone())).collect();
        let relative = relative_links(body).into_iter().filter(|target| !seen.contains(target));
        let links = wikilinks.iter().cloned().chain(relative).map(|target| (target, None)).collect();
        Self { body_start: text.len() - body.len(), file, title, front_matter, wikilinks, links, problem, text }
    }

    pub fn body(&self) -> &str {
        &self.text[self.body_start..]
    }

    pub fn is_page(&self) -> bool {
        !self.file.path.starts_with(MEMORY_PREFIX)
    }
}

/// The pages, followed by the notes from memory.
pub struct Knowledge(pub Vec<Note>);

/// Normalises a page's path, and refuses one that the list of pages would skip.
pub fn page_path(path: &str) -> io::Result<String> {
    let path = memory::markdown_path(path)?;
    match path.split('/').find(|part| is_skipped_in_walks(part) || part.starts_with(MEMORY_PREFIX)) {
        Some(part) => Err(invalid(problem::page_not_listed(format!("{part:.200}")).about("path"))),
        None => Ok(path),
    }
}

fn notes_from_memory(memory: &Memory, file: FileInfo) -> Vec<Note> {
    let text = memory.read(&file.path).map(|text| text.content);
    let path = format!("{MEMORY_PREFIX}{}", file.path);
    let entry = |entry: memory::MemoryEntry| {
        let title = entry.text.lines().next().unwrap_or_default().chars().take(MAX_TITLE_CHARS).collect();
        let file = FileInfo { path: format!("{path}#{}", entry.id), size: entry.text.len() as u64, ..file.clone() };
        Note { title, ..Note::new(file, Ok(entry.text)) }
    };
    match text {
        Ok(text) if [memory::NOTES_PATH, memory::USER_PATH].contains(&file.path.as_str()) => {
            memory::entries(&text).into_iter().map(entry).collect()
        }
        text => vec![Note::new(FileInfo { path, ..file }, text)],
    }
}

impl Knowledge {
    /// Either folder may be missing.
    pub fn read(folder: &Path, home: Option<&Path>) -> Self {
        let mut notes = Vec::new();
        if let Ok(root) = Root::open(folder) {
            let mut files = root.files_under("", MAX_PAGES);
            files.retain(|file| memory::is_markdown(&file.path));
            files.sort_by_cached_key(|file| (file.path.matches('/').count(), file.path.clone()));
            notes.extend(files.into_iter().map(|file| {
                let text = root.read_text(&file.path).map(|text| text.content);
                Note::new(file, text)
            }));
        }
        if let Some(memory) = home.and_then(|home| Memory::in_home(home).ok()) {
            notes.extend(memory.files().into_iter().flat_map(|file| notes_from_memory(&memory, file)));
        }
        let file_of = |note: &Note| {
            note.file.path.trim_start_matches(MEMORY_PREFIX).split('#').next().unwrap_or_default().to_owned()
        };
        let paths: Vec<_> = notes.iter().map(file_of).collect();
        let index = Index::of(paths.iter().map(String::as_str));
        for (note, from) in notes.iter_mut().zip(&paths) {
            for (target, resolved) in &mut note.links {
                *resolved = index.resolve(from, target);
            }
        }
        Self(notes)
    }

    /// The links between notes, as pairs of indexes. Each appears once, and none leads from a note to itself.
    pub fn edges(&self) -> Vec<(usize, usize)> {
        let from = |(source, note): (usize, &Note)| {
            note.links.iter().filter_map(|(_, resolved)| Some((source, (*resolved)?))).collect::<Vec<_>>()
        };
        let mut edges: Vec<_> =
            self.0.iter().enumerate().flat_map(from).filter(|(source, target)| source != target).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// The lines in which the words appear at the start of a word.
    pub fn search(&self, words: &str) -> Vec<(&Note, LineHit)> {
        let Some(wanted) = SearchWords::new(words, true) else { return Vec::new() };
        let hits = self.0.iter().flat_map(|note| wanted.hits(&note.file.path, &note.text).map(move |hit| (note, hit)));
        hits.take(MAX_HITS).collect()
    }

    /// All the notes that have the words, in their text or their title.
    pub fn matching(&self, words: &str) -> Vec<&Note> {
        let Some(wanted) = SearchWords::new(words, true) else { return Vec::new() };
        let has = |note: &&Note| [&note.title, &note.text].iter().any(|text| wanted.hits("", text).next().is_some());
        self.0.iter().filter(has).collect()
    }
}
