//! The agent's memory and identity: Markdown files in its home.

use std::cmp::Reverse;
use std::io;
use std::path::Path;

use studio_domain::problem;

use super::{config, tracked};
use crate::digest;
use crate::fs::line_search::{LineHit, MAX_HITS, SearchWords};
use crate::fs::root::{FileInfo, Root, Text, invalid, normalize_relative, optional};
use crate::fs::text;

pub const NOTES_PATH: &str = "memories/MEMORY.md";
pub const USER_PATH: &str = "memories/USER.md";
pub const PERSONA_PATH: &str = "persona.md";
pub const TOP_LEVEL_FILES: [&str; 4] = ["MEMORY.md", "SOUL.md", PERSONA_PATH, "CLAUDE.md"];
pub const FOLDERS: [&str; 2] = ["memory", "memories"];
const SEPARATOR: &str = "\n§\n";
const CORRECTION_PREFIX: &str = "CORRECTION:";
const MAX_FILES: usize = 10_000;

pub struct Memory(pub Root);

/// One of the parts that Hermes divides its notes into.
#[derive(Debug, Clone, PartialEq)]
pub struct MemoryEntry {
    /// Derived from the entry's text.
    pub id: String,
    pub text: String,
    pub is_correction: bool,
}

fn split_parts(text: &str) -> Vec<String> {
    let mut parts = vec![Vec::new()];
    for line in text.lines() {
        match parts.last_mut() {
            Some(part) if line.trim() != "§" => part.push(line),
            _ => parts.push(Vec::new()),
        }
    }
    parts.iter().map(|lines| lines.join("\n").trim().to_owned()).filter(|part| !part.is_empty()).collect()
}

fn parse_entry(part: &str) -> MemoryEntry {
    let rest = part
        .split_at_checked(CORRECTION_PREFIX.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(CORRECTION_PREFIX));
    let text = rest.map_or(part, |(_, rest)| rest.trim()).to_owned();
    MemoryEntry { id: digest(part.as_bytes())[..16].to_owned(), text, is_correction: rest.is_some() }
}

pub fn entries(text: &str) -> Vec<MemoryEntry> {
    let mut seen = std::collections::HashSet::new();
    split_parts(text).iter().map(|part| parse_entry(part)).filter(|entry| seen.insert(entry.id.clone())).collect()
}

/// Undoes the change from `before` to `after` in the entries `now`: it removes those that the change added, and
/// restores those that it removed. `None` if an added entry has been reworded or removed since.
pub(crate) fn without_change(before: &str, after: &str, now: &str) -> Option<String> {
    let before = split_parts(before);
    let after = split_parts(after);
    let mut now = split_parts(now);
    for added in after.iter().filter(|part| !before.contains(part)) {
        now.remove(now.iter().position(|part| part == added)?);
    }
    for (index, removed) in before.iter().enumerate() {
        if !after.contains(removed) && !now.contains(removed) {
            now.insert(index.min(now.len()), removed.clone());
        }
    }
    Some(now.join(SEPARATOR))
}

pub fn is_markdown(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".md")
}

pub fn markdown_path(path: &str) -> io::Result<String> {
    match normalize_relative(path.trim())? {
        path if path.is_empty() => Err(invalid(problem::is_required("path"))),
        path if !is_markdown(&path) => Err(invalid(problem::not_markdown())),
        path => Ok(path),
    }
}

impl Memory {
    pub fn in_home(home: &Path) -> io::Result<Self> {
        tracked::open_home(home).map(Self)
    }

    /// The files at the top of the home, and then the others, newest first.
    pub fn files(&self) -> Vec<FileInfo> {
        let mut inside: Vec<_> = FOLDERS.iter().flat_map(|folder| self.0.files_under(folder, MAX_FILES)).collect();
        inside.retain(|found| is_markdown(&found.path));
        inside.sort_by_key(|found| Reverse(found.modified));
        TOP_LEVEL_FILES
            .iter()
            .filter_map(|path| self.0.info(path).ok())
            .filter(|found| !found.is_folder)
            .chain(inside)
            .collect()
    }

    pub fn read(&self, path: &str) -> io::Result<Text> {
        self.0.read_text(&markdown_path(path)?)
    }

    /// The size limit in characters, for the two files that Hermes itself maintains.
    pub fn limit(&self, path: &str) -> Option<u64> {
        let (key, default) = match path {
            NOTES_PATH => ("memory_char_limit", 2200),
            USER_PATH => ("user_char_limit", 1375),
            _ => return None,
        };
        Some(config::read(&self.0.path).ok().and_then(|config| config["memory"][key].as_u64()).unwrap_or(default))
    }

    pub(crate) fn lock(&self, path: &str) -> io::Result<Option<std::fs::File>> {
        [NOTES_PATH, USER_PATH].contains(&path).then(|| self.0.lock(&format!("{path}.lock"))).transpose()
    }

    /// Writes a file, and returns its new version.
    pub fn write(&self, path: &str, content: &str, version: Option<&str>) -> io::Result<String> {
        let path = markdown_path(path)?;
        let lock = self.lock(&path)?;
        // Hermes refuses to edit its files if they have padded or empty entries.
        let tidy = lock.as_ref().map(|_| split_parts(content).join(SEPARATOR)).filter(|tidy| tidy != content.trim());
        self.0.write_text(&path, tidy.as_deref().unwrap_or(content), version, text::encode_like)
    }

    pub fn remove(&self, path: &str) -> io::Result<()> {
        let path = markdown_path(path)?;
        let _lock = self.lock(&path)?;
        self.0.open_file(&path).and_then(|_| self.0.remove(&path))
    }

    pub fn notes(&self) -> io::Result<String> {
        Ok(optional(self.read(NOTES_PATH))?.map(|text| text.content).unwrap_or_default())
    }

    fn change_notes(&self, change: impl FnOnce(&mut Vec<String>) -> io::Result<()>) -> io::Result<()> {
        let _lock = self.lock(NOTES_PATH)?;
        let mut parts = split_parts(&self.notes()?);
        change(&mut parts)?;
        self.0.write(NOTES_PATH, parts.join(SEPARATOR).as_bytes())
    }

    /// The text to store for a new entry, and the entry that it will be read as.
    pub fn entry_for(text: &str, is_correction: bool) -> io::Result<(String, MemoryEntry)> {
        let [part] = &split_parts(text)[..] else {
            return Err(invalid(problem::bad_memory_text()));
        };
        let part = if is_correction && !parse_entry(part).is_correction {
            format!("{CORRECTION_PREFIX} {part}")
        } else {
            part.clone()
        };
        Ok((part.clone(), parse_entry(&part)))
    }

    pub fn add_entry(&self, part: &str) -> io::Result<()> {
        self.change_notes(|parts| {
            if !parts.iter().any(|known| known == part) {
                parts.push(part.to_owned());
            }
            let size = parts.join(SEPARATOR).chars().count() as u64;
            let limit = self.limit(NOTES_PATH).unwrap_or(u64::MAX);
            if size > limit { Err(invalid(problem::memory_full(size, limit))) } else { Ok(()) }
        })
    }

    pub fn remove_entry(&self, id: &str) -> io::Result<()> {
        self.change_notes(|parts| match parts.extract_if(.., |part| parse_entry(part).id == id).count() {
            0 => Err(io::Error::new(io::ErrorKind::NotFound, problem::no_such_pattern())),
            _ => Ok(()),
        })
    }

    pub fn search(&self, words: &str) -> Vec<LineHit> {
        let Some(wanted) = SearchWords::new(words, false) else { return Vec::new() };
        let hits = |found: FileInfo| {
            Some(wanted.hits(&found.path, &self.read(&found.path).ok()?.content).take(MAX_HITS).collect::<Vec<_>>())
        };
        self.files().into_iter().filter_map(hits).flatten().take(MAX_HITS).collect()
    }
}
