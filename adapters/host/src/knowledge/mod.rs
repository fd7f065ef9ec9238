//! Knowledge pages and memory entries, and the links between them.

mod links;

use std::collections::HashSet;
use std::io;
use std::path::Path;

use self::links::Index;
pub use self::links::{relative_links, wikilinks};
use crate::front_matter::{self, FrontMatter};
use crate::lines::{Hit, MAX_HITS, Wanted};
use crate::memory::{self, Memory};
use crate::root::{Found, Root, invalid, is_passed_over};

const MAX_PAGES: usize = 20_000;
const TITLE_WORDS: usize = 60;
/// What the path of a note from memory begins with.
pub const IN_MEMORY: &str = "memory:";

pub struct Note {
    pub file: Found,
    pub title: String,
    pub front: FrontMatter,
    /// The whole file, and where its body begins.
    text: String,
    body: usize,
    /// The targets of the wikilinks in its front matter and its body.
    pub wikilinks: Vec<String>,
    /// Those and the targets of its relative links, each with the number of the note that it means.
    pub links: Vec<(String, Option<usize>)>,
    /// Why it, or its front matter, cannot be read.
    pub problem: Option<String>,
}

impl Note {
    fn new(file: Found, text: std::io::Result<String>) -> Self {
        let (text, unread) = text.map_or_else(|error| (String::new(), Some(error.to_string())), |text| (text, None));
        let (front, body) = front_matter::split(&text);
        let (problem, front) = (unread.or(front.as_ref().err().cloned()), front.unwrap_or_default());
        let name = file.name().trim_start_matches(IN_MEMORY);
        let title =
            front.text("title").unwrap_or_else(|| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned());
        let mut seen = HashSet::new();
        let in_front = front.texts().into_iter().flat_map(|text| wikilinks(&text));
        let wikilinks: Vec<_> = in_front.chain(wikilinks(body)).filter(|target| seen.insert(target.clone())).collect();
        let relative = relative_links(body).into_iter().filter(|target| !seen.contains(target));
        let links = wikilinks.iter().cloned().chain(relative).map(|target| (target, None)).collect();
        Self { body: text.len() - body.len(), file, title, front, wikilinks, links, problem, text }
    }

    pub fn body(&self) -> &str {
        &self.text[self.body..]
    }

    pub fn is_page(&self) -> bool {
        !self.file.path.starts_with(IN_MEMORY)
    }
}

/// The pages, and then what is in memory.
pub struct Knowledge(pub Vec<Note>);

/// In its plain form, if a page at this path would be listed.
pub fn page_path(path: &str) -> io::Result<String> {
    let path = memory::checked(path)?;
    match path.split('/').find(|part| is_passed_over(part) || part.starts_with(IN_MEMORY)) {
        Some(part) => Err(invalid(format!("path: a page under the name {part:.200} would not be listed"))),
        None => Ok(path),
    }
}

fn remembered(memory: &Memory, file: Found) -> Vec<Note> {
    let (text, path) = (memory.read(&file.path).map(|text| text.content), format!("{IN_MEMORY}{}", file.path));
    let entry = |entry: memory::Entry| {
        let title = entry.text.lines().next().unwrap_or_default().chars().take(TITLE_WORDS).collect();
        let file = Found { path: format!("{path}#{}", entry.id), size: entry.text.len() as u64, ..file.clone() };
        Note { title, ..Note::new(file, Ok(entry.text)) }
    };
    match text {
        Ok(text) if [memory::NOTES, memory::USER].contains(&file.path.as_str()) => {
            memory::entries(&text).into_iter().map(entry).collect()
        }
        text => vec![Note::new(Found { path, ..file }, text)],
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
            notes.extend(memory.files().into_iter().flat_map(|file| remembered(&memory, file)));
        }
        let file_of =
            |note: &Note| note.file.path.trim_start_matches(IN_MEMORY).split('#').next().unwrap_or_default().to_owned();
        let paths: Vec<_> = notes.iter().map(file_of).collect();
        let index = Index::of(paths.iter().map(String::as_str));
        for (note, from) in notes.iter_mut().zip(&paths) {
            note.links.iter_mut().for_each(|(target, meant)| *meant = index.resolve(from, target));
        }
        Self(notes)
    }

    /// Each once, and none from a note to itself.
    pub fn edges(&self) -> Vec<(usize, usize)> {
        let from = |(source, note): (usize, &Note)| {
            note.links.iter().filter_map(|(_, meant)| Some((source, (*meant)?))).collect::<Vec<_>>()
        };
        let mut edges: Vec<_> =
            self.0.iter().enumerate().flat_map(from).filter(|(source, target)| source != target).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// At the start of a word.
    pub fn search(&self, words: &str) -> Vec<(&Note, Hit)> {
        let Some(wanted) = Wanted::new(words, true) else { return Vec::new() };
        let hits = self.0.iter().flat_map(|note| wanted.hits(&note.file.path, &note.text).map(move |hit| (note, hit)));
        hits.take(MAX_HITS).collect()
    }

    /// All the notes that have the words, in their text or their title.
    pub fn matching(&self, words: &str) -> Vec<&Note> {
        let Some(wanted) = Wanted::new(words, true) else { return Vec::new() };
        let has = |note: &&Note| [&note.title, &note.text].iter().any(|text| wanted.hits("", text).next().is_some());
        self.0.iter().filter(has).collect()
    }
}
