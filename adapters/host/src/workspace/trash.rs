//! Where deleted and replaced files are kept. Each item is a folder named by its id, which holds the file under its own
//! name.

use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cap_std::fs::Dir;
use studio_domain::problem;

use crate::fs::root::{Root, invalid, naming_path, optional};
use crate::fs::text;

pub const IN_HOME: &str = "trash/files";
/// For a workspace without a Hermes home.
pub const IN_WORKSPACE: &str = ".studio-trash";
const MAX_SEARCHED_BYTES: u64 = 50 << 20;

/// The trash's folder, which is created with the first item.
#[derive(Clone)]
pub struct Trash(pub PathBuf);

pub struct TreeSize {
    pub is_folder: bool,
    pub bytes: u64,
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// Links are not followed.
fn files_in(path: &Path) -> impl Iterator<Item = ignore::DirEntry> + use<> {
    let walk = (!path.is_symlink()).then(|| ignore::WalkBuilder::new(path).standard_filters(false).build());
    walk.into_iter().flatten().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
}

fn remove_tree(dir: &Dir, path: &Path) -> io::Result<()> {
    if dir.symlink_metadata(path)?.is_dir() { dir.remove_dir_all(path) } else { dir.remove_file(path) }
}

fn copy_tree(from: &Dir, old: &Path, to: &Dir, new: &Path) -> io::Result<()> {
    let metadata = from.symlink_metadata(old)?;
    if metadata.is_symlink() {
        to.symlink_contents(from.read_link_contents(old)?, new)
    } else if metadata.is_dir() {
        to.create_dir(new)?;
        for entry in from.read_dir(old)? {
            let name = entry?.file_name();
            copy_tree(from, &old.join(&name), to, &new.join(&name))?;
        }
        to.set_permissions(new, metadata.permissions())
    } else if metadata.is_file() {
        from.copy(old, to, new).and_then(|_| to.open(new)?.sync_all())
    } else {
        // A socket or a pipe has no content to copy.
        Ok(())
    }
}

/// Moves a file or folder. Between file systems, the original is removed only once the copy is complete.
fn move_tree(from: &Dir, old: &Path, to: &Dir, new: &Path) -> io::Result<()> {
    match from.rename(old, to, new) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            if let Err(error) = copy_tree(from, old, to, new) {
                optional(remove_tree(to, new))?;
                return Err(error);
            }
            remove_tree(from, old)
        }
        outcome => outcome,
    }
}

/// Some tools make their folders read-only, and the contents of such a folder cannot be removed.
fn make_removable(folder: &Path) -> io::Result<()> {
    std::fs::set_permissions(folder, std::fs::Permissions::from_mode(0o700))?;
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            make_removable(&entry.path())?;
        }
    }
    Ok(())
}

impl Trash {
    /// The folder of an item. An id may come from an imported log, so it is not trusted to be a plain name.
    fn item_folder(&self, id: &str) -> io::Result<PathBuf> {
        if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-') {
            return Err(invalid(problem::bad_trash_id(format!("{id:.60}"))));
        }
        Ok(self.0.join(id))
    }

    fn add(&self, id: &str, path: &str, fill: impl FnOnce(&Dir, &Path) -> io::Result<()>) -> io::Result<TreeSize> {
        let folder = self.item_folder(id)?;
        let name = Path::new(name_of(path));
        std::fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&folder)
            .map_err(naming_path(&self.0.to_string_lossy()))?;
        if let Err(error) = fill(&Dir::open_ambient_dir(&folder, cap_std::ambient_authority())?, name) {
            // This fails if the folder is not empty. It then holds the only complete copy of a folder that could be
            // removed only in part.
            std::fs::remove_dir(&folder).ok();
            return Err(naming_path(path)(error));
        }
        let item = folder.join(name);
        let bytes = files_in(&item).filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum();
        Ok(TreeSize { is_folder: !item.is_symlink() && item.is_dir(), bytes })
    }

    /// Moves a file or folder to the trash. For a link, it moves the link and not its target.
    pub fn move_in(&self, id: &str, root: &Root, path: &str) -> io::Result<TreeSize> {
        if path.is_empty() {
            return Err(invalid(problem::is_required("path")));
        }
        let (dir, old) = root.confined_parent(path)?;
        dir.symlink_metadata(&old).map_err(naming_path(path))?;
        self.add(id, path, |folder, name| move_tree(&dir, &old, folder, name))
    }

    /// Copies a file that is about to be overwritten. It is not moved, so that the original keeps its permissions and
    /// its links.
    pub fn copy_in(&self, id: &str, root: &Root, path: &str) -> io::Result<TreeSize> {
        let mut old = root.open_file(path)?;
        self.add(id, path, |folder, name| {
            let mut copy = folder.create(name)?.into_std();
            let copied = io::copy(&mut old, &mut copy)
                .and_then(|_| copy.set_permissions(old.metadata()?.permissions()))
                .and_then(|()| copy.sync_all());
            copied.or_else(|error| folder.remove_file(name).and(Err(error)))
        })
    }

    /// Where the item's contents are.
    pub fn find(&self, id: &str) -> io::Result<PathBuf> {
        let first =
            optional(std::fs::read_dir(self.item_folder(id)?))?.and_then(|mut entries| entries.next()).transpose()?;
        let gone = || io::Error::new(ErrorKind::NotFound, problem::trash_contents_gone(self.0.display()));
        first.map(|entry| entry.path()).ok_or_else(gone)
    }

    /// Restores an item to `path`. It fails if something is already there.
    pub fn move_out(&self, id: &str, root: &Root, path: &str) -> io::Result<()> {
        let item = self.find(id)?;
        let folder = self.item_folder(id)?;
        if root.has(path)? {
            return Err(io::Error::new(ErrorKind::AlreadyExists, problem::exists_already(format!("{path:.200}"))));
        }
        root.make_folder(path.rsplit_once('/').map_or("", |(parent, _)| parent))?;
        let from = Dir::open_ambient_dir(&folder, cap_std::ambient_authority())?;
        let (to, new) = root.confined_parent(path)?;
        move_tree(&from, Path::new(item.file_name().unwrap_or_default()), &to, &new).map_err(naming_path(path))?;
        std::fs::remove_dir(folder)
    }

    pub fn purge(&self, id: &str) -> io::Result<()> {
        let folder = self.item_folder(id)?;
        match optional(std::fs::remove_dir_all(&folder)) {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                make_removable(&folder).and_then(|()| std::fs::remove_dir_all(&folder))
            }
            outcome => outcome.map(drop),
        }
    }

    /// Each item's id, with the time at which it was added.
    pub fn ids(&self) -> io::Result<Vec<(String, SystemTime)>> {
        let entries = optional(std::fs::read_dir(&self.0))?.into_iter().flatten().flatten();
        let dated = entries
            .filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.metadata().ok()?.modified().ok()?)));
        Ok(dated.filter(|(id, _)| self.item_folder(id).is_ok()).collect())
    }

    /// Whether the start of any of the item's files holds one of `texts`.
    pub fn holds(&self, id: &str, texts: &[String]) -> io::Result<bool> {
        let matches = |file: ignore::DirEntry| {
            let mut bytes = Vec::new();
            std::fs::File::open(file.path())
                .and_then(|file| file.take(MAX_SEARCHED_BYTES).read_to_end(&mut bytes))
                .is_ok()
                && text::holds_any(&bytes, texts)
        };
        Ok(files_in(&self.item_folder(id)?).any(matches))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_for_another_file_system_has_the_folders_the_modes_and_the_links() {
        let folder = tempfile::tempdir().unwrap();
        let at = |path: &str| folder.path().join(path);
        std::fs::create_dir_all(at("old/empty")).unwrap();
        std::fs::write(at("old/run.sh"), "true").unwrap();
        std::fs::set_permissions(at("old/run.sh"), std::fs::Permissions::from_mode(0o750)).unwrap();
        std::os::unix::fs::symlink(at("nowhere"), at("old/link")).unwrap();
        let dir = Dir::open_ambient_dir(folder.path(), cap_std::ambient_authority()).unwrap();
        copy_tree(&dir, Path::new("old"), &dir, Path::new("new")).unwrap();
        assert!(at("new/empty").is_dir());
        assert_eq!(std::fs::read_to_string(at("new/run.sh")).unwrap(), "true");
        assert_eq!(at("new/run.sh").metadata().unwrap().permissions().mode() & 0o777, 0o750);
        assert_eq!(at("new/link").read_link().unwrap(), at("nowhere"));
    }

    #[test]
    fn an_id_cannot_name_a_place_outside_the_trash() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(folder.path().join("trash")).unwrap();
        for id in ["", "..", "../trash", "a/b"] {
            assert_eq!(Trash(folder.path().join("trash")).purge(id).unwrap_err().kind(), ErrorKind::InvalidInput);
        }
    }
}
