//! Putting a path back as it was. No link is followed on the way, so nothing outside the folder, and nothing in `.git`,
//! can be written.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt, PermissionsExt};
use studio_domain::projects::checkpoint::{EntryKind, FileVersion};
use studio_domain::{BlobHash, problem};

use super::index::Stat;
use super::mirror::read_content;
use crate::digest;
use crate::fs::root::{invalid, normalize_relative, optional};

/// The name is always the same, so a restore that is finished after a crash clears away what the first try left.
const TEMPORARY_NAME: &str = ".studio-undo.tmp";

fn is_behind_link(folder: &Path, path: &str) -> bool {
    Path::new(path).ancestors().skip(1).any(|parent| parent != Path::new("") && folder.join(parent).is_symlink())
}

pub(super) fn stat_at(folder: &Path, path: &str) -> Option<Stat> {
    Stat::of(&folder.join(path).symlink_metadata().ok()?).filter(|_| !is_behind_link(folder, path))
}

/// It differs whenever what is at the path has changed. `None` if nothing is there.
pub fn stamp_at(folder: &Path, path: &str) -> Option<String> {
    stat_at(folder, path).map(|stat| stat.stamp())
}

pub fn version_at(folder: &Path, path: &str) -> Option<FileVersion> {
    let stat = stat_at(folder, path)?;
    let content = read_content(&Dir::open_ambient_dir(folder, cap_std::ambient_authority()).ok()?, path, &stat);
    Some(FileVersion::new(stat.kind, stat.mode, stat.size, content.map(|bytes| BlobHash::new(digest(&bytes)))))
}

/// Makes the path hold `version`, or nothing. It fails where that would remove a folder that has something in it.
pub fn put(folder: &Path, path: &str, version: Option<&FileVersion>, content: &[u8]) -> io::Result<()> {
    if normalize_relative(path)? != path || is_behind_link(folder, path) || path.split('/').any(|part| part == ".git") {
        return Err(invalid(problem::leads_outside_folder(path)));
    }
    let dir = Dir::open_ambient_dir(folder, cap_std::ambient_authority())?;
    let is_folder_now = stat_at(folder, path).map(|stat| stat.kind == EntryKind::Folder);
    match (is_folder_now, version.map(FileVersion::is_folder)) {
        (Some(true), None | Some(false)) => dir.remove_dir(path)?,
        (Some(false), None | Some(true)) => dir.remove_file(path)?,
        _ => {}
    }
    let Some(version) = version else { return Ok(()) };
    if version.is_folder() {
        return dir.create_dir_all(path);
    }
    let temporary = Path::new(path).with_file_name(TEMPORARY_NAME);
    if let Some((parent, _)) = path.rsplit_once('/') {
        dir.create_dir_all(parent)?;
    }
    optional(dir.remove_file(&temporary))?;
    let write = || {
        if version.kind == EntryKind::Link {
            dir.symlink_contents(OsStr::from_bytes(content), &temporary)?;
        } else {
            let mut file = dir.open_with(&temporary, OpenOptions::new().write(true).create_new(true).mode(0o600))?;
            file.write_all(content)?;
            file.set_permissions(PermissionsExt::from_mode(version.mode))?;
            file.sync_all()?;
        }
        dir.rename(&temporary, &dir, path)
    };
    write().or_else(|error| optional(dir.remove_file(&temporary)).and(Err(error)))
}
