//! A throwaway copy of a folder, which is made from its checkpoints.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use parking_lot::Mutex;
use studio_domain::projects::checkpoint::{EntryKind, FileVersion, is_same};

use super::mirror::read_content;
use super::restore::{stat_at, version_at};
use super::walk::Tree;
use crate::fs::root::normalize_relative;

/// No checkpoint has these, and little can be run without them.
const DEPENDENCY_FOLDERS: [&str; 3] = ["node_modules", ".venv", "venv"];

/// Adds to a copy in which nothing has run yet. Links must be added last, so that nothing is written through one.
pub fn add(copy: &Path, path: &str, version: &FileVersion, content: &[u8]) -> io::Result<()> {
    let path = copy.join(normalize_relative(path)?);
    match version.kind {
        EntryKind::Folder => std::fs::create_dir_all(path),
        EntryKind::Link => symlink(OsStr::from_bytes(content), path),
        EntryKind::File => {
            std::fs::create_dir_all(path.parent().unwrap_or(copy))?;
            std::fs::OpenOptions::new().write(true).create_new(true).mode(version.mode).open(path)?.write_all(content)
        }
    }
}

/// The folder's installed dependencies. An agent can have put a link in the place of one, which does not count.
pub fn dependencies_of(folder: &Path) -> Vec<PathBuf> {
    let is_real = |path: &PathBuf| path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
    DEPENDENCY_FOLDERS.iter().map(|name| folder.join(name)).filter(is_real).collect()
}

pub fn link_dependencies(folder: &Path, copy: &Path) -> io::Result<()> {
    let link =
        |real: PathBuf| Some((copy.join(real.file_name()?), real)).filter(|(link, _)| link.symlink_metadata().is_err());
    dependencies_of(folder).into_iter().filter_map(link).try_for_each(|(link, real)| symlink(real, link))
}

/// The files that a copy has otherwise than `versions` say, or lacks. Each comes with whether it is there.
pub fn changed_files(copy: &Path, versions: &BTreeMap<String, FileVersion>) -> io::Result<Vec<(String, bool)>> {
    let found = Mutex::new(BTreeSet::new());
    let tree = Tree {
        folder: copy.to_owned(),
        skipped: DEPENDENCY_FOLDERS.map(|name| copy.join(name)).into(),
        max_bytes: u64::MAX,
    };
    tree.walk(versions.len(), |path, _| found.lock().extend([path.to_owned()]))?;
    let is_file = |version: &&FileVersion| !version.is_folder();
    let changed = |path: String| {
        let (before, now) = (versions.get(&path).filter(is_file), version_at(copy, &path));
        // The mode of a new file is cut by the umask. A file whose content was not kept was never in the copy.
        let now = now
            .as_ref()
            .filter(is_file)
            .map(|now| FileVersion { mode: before.map_or(now.mode, |it| it.mode), ..now.clone() });
        let was_left_out = now.is_none() && before.is_some_and(|before| before.content_hash().is_none());
        (!was_left_out && !is_same(before, now.as_ref())).then(|| (path, now.is_some()))
    };
    let mut paths = found.into_inner();
    paths.extend(versions.keys().cloned());
    Ok(paths.into_iter().filter_map(changed).collect())
}

/// `None` if it is too large. No link is followed.
pub fn content_in(copy: &Path, path: &str) -> Option<Vec<u8>> {
    read_content(&Dir::open_ambient_dir(copy, cap_std::ambient_authority()).ok()?, path, &stat_at(copy, path)?)
}
