//! The files of a Hermes home that have revisions: memory, skills and the config.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use studio_domain::problem;

use super::memory::{self, Memory};
use super::{config, home, secrets, skills};
use crate::fs::root::{MAX_TEXT_BYTES, Root, optional};
use crate::fs::text;

pub(super) const MAX_SKILL_FILES: usize = 10_000;
const MAX_SKILL_FILE_BYTES: u64 = 256 << 10;

/// A file as it was when it was last checked.
#[derive(Clone)]
pub struct FileSnapshot {
    size: u64,
    pub modified: SystemTime,
    /// `None` if the file cannot have a revision: it is too large, is not text, or has secrets that cannot be separated
    /// from the rest.
    pub content: Option<Arc<[u8]>>,
}

/// By path.
pub type FileSnapshots = HashMap<String, FileSnapshot>;

pub fn is_tracked(path: &str) -> bool {
    match path.split_once('/') {
        _ if path.split('/').any(|part| part.starts_with('.')) => false,
        Some((folder, _)) => {
            folder == skills::FOLDER || (memory::FOLDERS.contains(&folder) && memory::is_markdown(path))
        }
        None => path == config::FILE || memory::TOP_LEVEL_FILES.contains(&path),
    }
}

/// Opens a home, allowing links for its memory and skills. People keep those in a synced folder or among their
/// dotfiles, and Hermes follows the links.
pub(crate) fn open_home(home: &Path) -> io::Result<Root> {
    let mut root = Root::open(home)?;
    root.may_follow_link = |home, path| match path.split('/').collect::<Vec<_>>()[..] {
        [name] if memory::TOP_LEVEL_FILES.contains(&name) => {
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
        let text = home::read_text(&memory.0.path.join(path)).ok()??;
        return secrets::with_placeholders(&text).map(|text| text.into_bytes().into());
    }
    if !memory::is_markdown(path) && secrets::is_credentials_file(path) {
        return None;
    }
    let limit = if memory::is_markdown(path) { MAX_TEXT_BYTES } else { MAX_SKILL_FILE_BYTES };
    memory.0.read(path, limit).ok().filter(|bytes| text::decode(bytes).is_some()).map(Into::into)
}

/// What a revision of the file would hold now. `None` if there is no such file.
pub fn current(home: &Path, path: &str) -> io::Result<Option<Arc<[u8]>>> {
    let unreadable = || io::Error::other(problem::not_comparable(format!("{path:.200}")));
    let memory = Memory::in_home(home)?;
    home.join(path).exists().then(|| content(&memory, path).ok_or_else(unreadable)).transpose()
}

/// The files that differ from `known`, with `None` for one that has been removed. A file that was written within the
/// last `settling` is left for the next check.
pub fn changes(
    home: &Path,
    known: &FileSnapshots,
    settling: Duration,
) -> io::Result<Vec<(String, Option<FileSnapshot>)>> {
    let memory = Memory::in_home(home)?;
    let files = memory.files().into_iter().chain(memory.0.files_under(skills::FOLDER, MAX_SKILL_FILES));
    let mut stamps: HashMap<_, _> = files.map(|file| (file.path, (file.size, file.modified))).collect();
    // Unlike the others, the config is often a link to somewhere else.
    if let Some(metadata) = optional(std::fs::metadata(home.join(config::FILE)))? {
        stamps.insert(config::FILE.into(), (metadata.len(), metadata.modified()?));
    }
    // A folder that cannot be read lists nothing, but its files have not gone.
    let is_unreadable =
        |path: &str| memory.0.info(path).is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied);
    let has_gone = |path: &&String| !stamps.contains_key(*path) && !is_unreadable(path);
    let mut changes: Vec<_> = known.keys().filter(has_gone).map(|path| (path.clone(), None)).collect();
    for (path, (size, modified)) in stamps {
        let is_known = known.get(&path).is_some_and(|seen| (seen.size, seen.modified) == (size, modified));
        if !is_known && !modified.elapsed().is_ok_and(|age| age < settling) {
            let content = content(&memory, &path);
            changes.push((path, Some(FileSnapshot { size, modified, content })));
        }
    }
    changes.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(changes)
}

/// Sets a file to a revision's content, or with `None` removes it. Returns the config's secrets that this lost.
pub fn restore(home: &Path, path: &str, content: Option<&[u8]>, may_lose: &[String]) -> io::Result<Vec<String>> {
    let memory = Memory::in_home(home)?;
    let _lock = memory.lock(path)?;
    match content {
        Some(bytes) if path == config::FILE => config::restore(home, &String::from_utf8_lossy(bytes), may_lose),
        None if path == config::FILE => Err(io::Error::other(problem::would_remove_config())),
        Some(bytes) => {
            let is_deleted_script = bytes.starts_with(b"#!") && memory.0.info(path).is_err();
            memory.0.write(path, bytes)?;
            if is_deleted_script {
                memory.0.make_executable(path)?;
            }
            Ok(Vec::new())
        }
        None => optional(memory.0.remove(path)).map(|_| Vec::new()),
    }
}

/// A diff in the unified format, without its header.
pub fn diff(before: &str, after: &str) -> String {
    let with_final_newline =
        |text: &str| if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") };
    let before = with_final_newline(before);
    let after = with_final_newline(after);
    similar::TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_lines(&before, &after)
        .unified_diff()
        .to_string()
}
