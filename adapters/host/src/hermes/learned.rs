//! What the agent has learned: its memory, its identity and its skills. A copy of them can be changed and tried, without
//! touching the home.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use studio_domain::replay::proposal::{LearningStore, PendingChange};

use super::memory::Memory;
use super::tracked::MAX_SKILL_FILES;
use super::{config, skills};
use crate::fs::root::{MAX_TEXT_BYTES, Root, optional};

fn paths_in(home: &Memory) -> impl Iterator<Item = String> + use<> {
    home.files().into_iter().chain(home.0.files_under(skills::FOLDER, MAX_SKILL_FILES)).map(|file| file.path)
}

/// Makes `copy` a new folder with the home's learned files. Links are followed, so that no change to it reaches the home.
pub fn copy(home: &Path, copy: &Path) -> io::Result<()> {
    optional(std::fs::remove_dir_all(copy))?;
    std::fs::create_dir_all(copy)?;
    let home = Memory::in_home(home)?;
    for path in paths_in(&home) {
        // What is too large or unreadable is of no use to the agent either.
        let Ok(content) = home.0.read(&path, MAX_TEXT_BYTES) else { continue };
        std::fs::create_dir_all(copy.join(&path).parent().unwrap_or(copy))?;
        std::fs::write(copy.join(&path), content)?;
    }
    Ok(())
}

/// Gives a copy the home's config, which says which skills are switched off and where others are.
pub fn link_config(home: &Path, copy: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(std::path::absolute(home.join(config::FILE))?, copy.join(config::FILE))
}

/// Sets a file of a copy, or with `None` removes it.
pub fn put(copy: &Path, path: &str, content: Option<&[u8]>) -> io::Result<()> {
    let copy = Root::open(copy)?;
    match content {
        Some(content) => copy.write(path, content).map(drop),
        None => optional(copy.remove(path)).map(drop),
    }
}

/// A file that differs between two copies. A side is `None` where there is no such file.
pub struct DifferentFile {
    pub path: String,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

/// Hermes gives a home without a `SOUL.md` its default one, so only the memories and the skills are compared.
pub fn differences(before: &Path, after: &Path) -> io::Result<Vec<DifferentFile>> {
    let homes = [Memory::in_home(before)?, Memory::in_home(after)?];
    let paths: BTreeSet<_> = homes.iter().flat_map(paths_in).filter(|path| path.contains('/')).collect();
    let different = |path: String| {
        let [before, after] = homes.each_ref().map(|home| home.0.read(&path, MAX_TEXT_BYTES).ok());
        (before != after).then_some(DifferentFile { path, before, after })
    };
    Ok(paths.into_iter().filter_map(different).collect())
}

/// Hermes keeps a change here while `write_approval` is on for its store.
fn pending_folder(home: &Path, store: LearningStore) -> PathBuf {
    home.join("pending").join(store.name())
}

fn pending_file(home: &Path, change: &PendingChange) -> PathBuf {
    pending_folder(home, change.store).join(format!("{}.json", change.id))
}

pub fn pending_changes(home: &Path) -> io::Result<Vec<PendingChange>> {
    let mut changes = Vec::new();
    for store in LearningStore::ALL {
        for entry in optional(std::fs::read_dir(pending_folder(home, store)))?.into_iter().flatten() {
            let name = entry?.file_name();
            let id = name.to_str().and_then(|name| name.strip_suffix(".json"));
            changes.extend(id.map(|id| PendingChange { store, id: id.to_owned() }));
        }
    }
    Ok(changes)
}

/// Hermes's own line about a pending change. `None` if the change has gone, or is unreadable to Hermes too.
pub fn summary_of(home: &Path, change: &PendingChange) -> Option<String> {
    #[derive(Deserialize)]
    struct Pending {
        summary: String,
    }
    Some(serde_json::from_slice::<Pending>(&std::fs::read(pending_file(home, change)).ok()?).ok()?.summary)
}

pub fn discard(home: &Path, change: &PendingChange) -> io::Result<()> {
    optional(std::fs::remove_file(pending_file(home, change))).map(drop)
}
