//! The agent's memory and identity: Markdown files in its home.

use std::cmp::Reverse;
use std::io;
use std::path::Path;

use crate::lines::{Hit, MAX_HITS, Wanted};
use crate::root::{Found, Root, Text, invalid, optional, relative};
use crate::{config, digest, text};

pub const NOTES: &str = "memories/MEMORY.md";
pub const USER: &str = "memories/USER.md";
pub const PERSONA: &str = "persona.md";
pub const AT_THE_TOP: [&str; 4] = ["MEMORY.md", "SOUL.md", PERSONA, "CLAUDE.md"];
pub const FOLDERS: [&str; 2] = ["memory", "memories"];
const SEPARATOR: &str = "\n§\n";
const CORRECTION: &str = "CORRECTION:";
const MAX_FILES: usize = 10_000;

pub struct Memory(pub Root);

/// One of the parts that Hermes keeps its notes in.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// It follows from the text.
    pub id: String,
    pub text: String,
    pub is_correction: bool,
}

fn parts(text: &str) -> Vec<String> {
    let mut parts = vec![Vec::new()];
    for line in text.lines() {
        match parts.last_mut() {
            Some(part) if line.trim() != "§" => part.push(line),
            _ => parts.push(Vec::new()),
        }
    }
    parts.iter().map(|lines| lines.join("\n").trim().to_owned()).filter(|part| !part.is_empty()).collect()
}

fn entry(part: &str) -> Entry {
    let rest = part.split_at_checked(CORRECTION.len()).filter(|(start, _)| start.eq_ignore_ascii_case(CORRECTION));
    let text = rest.map_or(part, |(_, rest)| rest.trim()).to_owned();
    Entry { id: digest(part.as_bytes())[..16].to_owned(), text, is_correction: rest.is_some() }
}

pub fn entries(text: &str) -> Vec<Entry> {
    let mut seen = std::collections::HashSet::new();
    parts(text).iter().map(|part| entry(part)).filter(|entry| seen.insert(entry.id.clone())).collect()
}

/// The entries `now`, without those that a change added and with those that it removed. `None` if one that it added
/// has been reworded or removed since.
pub(crate) fn without_change(before: &str, after: &str, now: &str) -> Option<String> {
    let (before, after, mut now) = (parts(before), parts(after), parts(now));
    for added in after.iter().filter(|part| !before.contains(part)) {
        now.remove(now.iter().position(|part| part == added)?);
    }
    for (place, removed) in before.iter().enumerate() {
        if !after.contains(removed) && !now.contains(removed) {
            now.insert(place.min(now.len()), removed.clone());
        }
    }
    Some(now.join(SEPARATOR))
}

pub fn is_markdown(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".md")
}

pub fn checked(path: &str) -> io::Result<String> {
    match relative(path.trim())? {
        path if path.is_empty() => Err(invalid("path is required")),
        path if !is_markdown(&path) => Err(invalid("path must end in .md")),
        path => Ok(path),
    }
}

impl Memory {
    pub fn in_home(home: &Path) -> io::Result<Self> {
        crate::tracked::open_home(home).map(Self)
    }

    /// Those at the top of the home, and then the others with the newest first.
    pub fn files(&self) -> Vec<Found> {
        let mut inside: Vec<_> = FOLDERS.iter().flat_map(|folder| self.0.files_under(folder, MAX_FILES)).collect();
        inside.retain(|found| is_markdown(&found.path));
        inside.sort_by_key(|found| Reverse(found.modified));
        AT_THE_TOP
            .iter()
            .filter_map(|path| self.0.find(path).ok())
            .filter(|found| !found.is_folder)
            .chain(inside)
            .collect()
    }

    pub fn read(&self, path: &str) -> io::Result<Text> {
        self.0.read_text(&checked(path)?)
    }

    /// In characters, for the two files that Hermes itself keeps.
    pub fn limit(&self, path: &str) -> Option<u64> {
        let (key, usual) = match path {
            NOTES => ("memory_char_limit", 2200),
            USER => ("user_char_limit", 1375),
            _ => return None,
        };
        Some(config::read(&self.0.path).ok().and_then(|config| config["memory"][key].as_u64()).unwrap_or(usual))
    }

    pub(crate) fn lock(&self, path: &str) -> io::Result<Option<std::fs::File>> {
        [NOTES, USER].contains(&path).then(|| self.0.lock(&format!("{path}.lock"))).transpose()
    }

    /// Gives the new version.
    pub fn write(&self, path: &str, content: &str, version: Option<&str>) -> io::Result<String> {
        let path = checked(path)?;
        let lock = self.lock(&path)?;
        // Hermes refuses to edit its files if they have padded or empty entries.
        let tidy = lock.as_ref().map(|_| parts(content).join(SEPARATOR)).filter(|tidy| tidy != content.trim());
        self.0.write_text(&path, tidy.as_deref().unwrap_or(content), version, text::encode_like)
    }

    pub fn remove(&self, path: &str) -> io::Result<()> {
        let path = checked(path)?;
        let _held = self.lock(&path)?;
        self.0.file(&path).and_then(|_| self.0.remove(&path))
    }

    pub fn notes(&self) -> io::Result<String> {
        Ok(optional(self.read(NOTES))?.map(|text| text.content).unwrap_or_default())
    }

    fn change_notes(&self, change: impl FnOnce(&mut Vec<String>) -> io::Result<()>) -> io::Result<()> {
        let _held = self.lock(NOTES)?;
        let mut parts = parts(&self.notes()?);
        change(&mut parts)?;
        self.0.write(NOTES, parts.join(SEPARATOR).as_bytes())
    }

    /// The entry that adding this makes.
    pub fn entry_for(text: &str, is_correction: bool) -> io::Result<(String, Entry)> {
        let [part] = &parts(text)[..] else {
            return Err(invalid("text is required, and cannot have a line with only §"));
        };
        let part =
            if is_correction && !entry(part).is_correction { format!("{CORRECTION} {part}") } else { part.clone() };
        Ok((part.clone(), entry(&part)))
    }

    pub fn add_entry(&self, part: &str) -> io::Result<()> {
        self.change_notes(|parts| {
            parts.extend((!parts.iter().any(|known| known == part)).then(|| part.to_owned()));
            match (parts.join(SEPARATOR).chars().count() as u64, self.limit(NOTES).unwrap_or(u64::MAX)) {
                (size, limit) if size > limit => Err(invalid(format!(
                    "the agent's notes would have {size} characters, and memory.memory_char_limit is {limit}; shorten them or raise it"
                ))),
                _ => Ok(()),
            }
        })
    }

    pub fn remove_entry(&self, id: &str) -> io::Result<()> {
        self.change_notes(|parts| match parts.extract_if(.., |part| entry(part).id == id).count() {
            0 => {
                Err(io::Error::new(io::ErrorKind::NotFound, "there is no such pattern; the agent may have changed it"))
            }
            _ => Ok(()),
        })
    }

    pub fn search(&self, words: &str) -> Vec<Hit> {
        let Some(wanted) = Wanted::new(words, false) else { return Vec::new() };
        let hits = |found: Found| {
            Some(wanted.hits(&found.path, &self.read(&found.path).ok()?.content).take(MAX_HITS).collect::<Vec<_>>())
        };
        self.files().into_iter().filter_map(hits).flatten().take(MAX_HITS).collect()
    }
}
