//! The files of a Hermes home that have revisions: memory, skills and the config.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::memory::{self, Memory};
use crate::root::{MAX_TEXT_BYTES, Root, optional};
use crate::{config, secrets, skills, text};

const MAX_SKILL_FILES: usize = 10_000;
const MAX_SKILL_FILE_BYTES: u64 = 256 << 10;

/// A file as it was last looked at.
#[derive(Clone)]
pub struct Sighting {
    size: u64,
    pub modified: SystemTime,
    /// `None` if it cannot have a revision: it is too large, is not text, or has secrets that cannot be told from the rest.
    pub content: Option<Arc<[u8]>>,
}

/// By path.
pub type Sightings = HashMap<String, Sighting>;

pub fn is_tracked(path: &str) -> bool {
    match path.split_once('/') {
        _ if path.split('/').any(|part| part.starts_with('.')) => false,
        Some((folder, _)) => {
            folder == skills::FOLDER || (memory::FOLDERS.contains(&folder) && memory::is_markdown(path))
        }
        None => path == config::FILE || memory::AT_THE_TOP.contains(&path),
    }
}

/// People keep these in a synced folder or among their dotfiles, and Hermes follows the links.
pub(crate) fn open_home(home: &Path) -> io::Result<Root> {
    let mut root = Root::open(home)?;
    root.follows = |home, path| match path.split('/').collect::<Vec<_>>()[..] {
        [name] if memory::AT_THE_TOP.contains(&name) => {
            home.join(name).canonicalize().is_ok_and(|target| memory::is_markdown(&target.to_string_lossy()))
        }
        [name] => name == skills::FOLDER || memory::FOLDERS.contains(&name),
        [skills::FOLDER, _] | [skills::FOLDER, _, _] => home.join(path).join(skills::MANIFEST).is_file(),
        _ => false,
    };
    Ok(root)
}

fn content(memory: &Memory, path: &str) -> Option<Arc<[u8]>> {
    if path == config::FILE {
        let text = crate::home::read_text(&memory.0.path.join(path)).ok()??;
        return secrets::withheld(&text).map(|text| text.into_bytes().into());
    }
    if !memory::is_markdown(path) && secrets::is_credentials_file(path) {
        return None;
    }
    let limit = if memory::is_markdown(path) { MAX_TEXT_BYTES } else { MAX_SKILL_FILE_BYTES };
    memory.0.read(path, limit).ok().filter(|bytes| text::decode(bytes).is_some()).map(Into::into)
}

/// What a revision of the file would hold now. `None` if there is no such file.
pub fn current(home: &Path, path: &str) -> io::Result<Option<Arc<[u8]>>> {
    let unreadable = || io::Error::other(format!("{path:.200} as it is now cannot be compared with its revisions"));
    let memory = Memory::in_home(home)?;
    home.join(path).exists().then(|| content(&memory, path).ok_or_else(unreadable)).transpose()
}

/// The files that are not as `known` has them, with `None` for one that has gone. One that was written
/// within `settling` is left for the next look.
pub fn changes(home: &Path, known: &Sightings, settling: Duration) -> io::Result<Vec<(String, Option<Sighting>)>> {
    let memory = Memory::in_home(home)?;
    let files = memory.files().into_iter().chain(memory.0.files_under(skills::FOLDER, MAX_SKILL_FILES));
    let mut stamps: HashMap<_, _> = files.map(|file| (file.path, (file.size, file.modified))).collect();
    // Unlike the others, the config is often a link to somewhere else.
    if let Some(facts) = optional(std::fs::metadata(home.join(config::FILE)))? {
        stamps.insert(config::FILE.into(), (facts.len(), facts.modified()?));
    }
    // A folder that cannot be read lists nothing, but its files have not gone.
    let is_unreadable =
        |path: &str| memory.0.find(path).is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied);
    let has_gone = |path: &&String| !stamps.contains_key(*path) && !is_unreadable(path);
    let mut changes: Vec<_> = known.keys().filter(has_gone).map(|path| (path.clone(), None)).collect();
    for (path, (size, modified)) in stamps {
        let is_known = known.get(&path).is_some_and(|seen| (seen.size, seen.modified) == (size, modified));
        if !is_known && !modified.elapsed().is_ok_and(|age| age < settling) {
            let content = content(&memory, &path);
            changes.push((path, Some(Sighting { size, modified, content })));
        }
    }
    changes.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(changes)
}

/// Makes a file what a revision has, or with `None` removes it. Gives the config's secrets that this has lost.
pub fn restore(home: &Path, path: &str, content: Option<&[u8]>, may_lose: &[String]) -> io::Result<Vec<String>> {
    let memory = Memory::in_home(home)?;
    let _held = memory.lock(path)?;
    match content {
        Some(bytes) if path == config::FILE => config::put_back(home, &String::from_utf8_lossy(bytes), may_lose),
        None if path == config::FILE => Err(io::Error::other("that would remove the config, and its secrets with it")),
        Some(bytes) => {
            let is_lost_script = bytes.starts_with(b"#!") && memory.0.find(path).is_err();
            memory.0.write(path, bytes)?;
            if is_lost_script { memory.0.make_executable(path) } else { Ok(()) }.map(|()| Vec::new())
        }
        None => optional(memory.0.remove(path)).map(|_| Vec::new()),
    }
}

/// In the unified format, without its header.
pub fn diff(before: &str, after: &str) -> String {
    let ended =
        |text: &str| if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") };
    let (before, after) = (ended(before), ended(after));
    similar::TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_lines(&before, &after)
        .unified_diff()
        .to_string()
}
