//! A folder that paths cannot escape from, whether by `..`, by being absolute, or through a link.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use cap_std::fs::Dir;
use studio_domain::{Problem, problem};

use super::text;
use crate::digest;

/// Larger files are not opened as text.
pub const MAX_TEXT_BYTES: u64 = 5 << 20;
const MAX_DEPTH: usize = 32;

pub struct Root {
    dir: Dir,
    pub path: PathBuf,
    /// Given the root and a path in it, whether a link at that path may lead outside the root.
    pub(crate) may_follow_link: fn(&Path, &str) -> bool,
    /// Files and folders inside the root that are also out of reach, with links resolved.
    excluded: Vec<PathBuf>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct FileInfo {
    /// Relative to the root, with `/` between its parts.
    pub path: String,
    pub is_folder: bool,
    pub size: u64,
    pub modified: SystemTime,
}

impl FileInfo {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

pub struct Text {
    pub content: String,
    /// Differs whenever the file's bytes do.
    pub version: String,
}

pub(crate) fn invalid(problem: Problem) -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, problem)
}

/// Normalises a relative path, and refuses any other. The result is empty for the root itself.
pub fn normalize_relative(path: &str) -> io::Result<String> {
    let part = |component| match component {
        Component::Normal(name) if !path.contains('\0') => Some(Ok(std::ffi::OsStr::to_string_lossy(name))),
        Component::CurDir => None,
        _ => Some(Err(invalid(problem::outside_folder(format!("{path:.200}")).about("path")))),
    };
    Ok(Path::new(path).components().filter_map(part).collect::<io::Result<Vec<_>>>()?.join("/"))
}

/// Adds the path to an I/O error.
pub(crate) fn naming_path(path: &str) -> impl Fn(io::Error) -> io::Error {
    move |error| match (error.kind(), error.raw_os_error()) {
        // Only cap-std's own refusal has no OS error code.
        (ErrorKind::PermissionDenied, None) => {
            invalid(problem::leads_outside_folder(format!("{path:.200}")).about("path"))
        }
        (ErrorKind::NotFound, _) => {
            io::Error::new(ErrorKind::NotFound, problem::does_not_exist(format!("{path:.200}")))
        }
        (kind, _) => io::Error::new(kind, format!("{path:.200}: {error}")),
    }
}

/// Whether [`Root::files_under`] skips a file or folder with this name.
pub(crate) fn is_skipped_in_walks(name: &str) -> bool {
    name.starts_with('.') || matches!(name, "node_modules" | "__pycache__" | "venv")
}

pub(crate) fn or_dot(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}

/// Turns "not found" into `None`.
pub fn optional<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// The path with links resolved, as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
    let resolve = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}

fn holds_secrets(path: &str) -> io::Error {
    io::Error::new(ErrorKind::PermissionDenied, problem::holds_secrets(format!("{path:.200}")).about("path"))
}

impl Root {
    pub fn open(path: &Path) -> io::Result<Self> {
        let dir =
            Dir::open_ambient_dir(path, cap_std::ambient_authority()).map_err(naming_path(&path.to_string_lossy()))?;
        Ok(Self { dir, path: std::path::absolute(path)?, may_follow_link: |_, _| false, excluded: Vec::new() })
    }

    /// Makes these files and folders unreachable, if they are inside the root.
    pub fn excluding(self, excluded: &[PathBuf]) -> Self {
        let root = resolved(&self.path);
        let excluded =
            excluded.iter().map(|path| resolved(path)).filter(|path| path.starts_with(&root) && *path != root);
        Self { excluded: excluded.collect(), ..self }
    }

    pub(crate) fn is_excluded(&self, path: &str) -> bool {
        !self.excluded.is_empty()
            && resolved(&self.path.join(path))
                .ancestors()
                .any(|ancestor| self.excluded.iter().any(|excluded| excluded == ancestor))
    }

    /// The folder that a path cannot leave, and the path within it. That folder is the root, or the target of a
    /// followed link.
    fn confined(&self, path: &str) -> io::Result<(Dir, PathBuf)> {
        if self.is_excluded(path) {
            return Err(holds_secrets(path));
        }
        let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
        let is_link = |start: &str| (self.may_follow_link)(&self.path, start) && self.path.join(start).is_symlink();
        let Some(end) = ends.rev().find(|end| is_link(&path[..*end])) else {
            return Ok((self.dir.try_clone()?, or_dot(path).into()));
        };
        let target = self.path.join(&path[..end]).canonicalize().map_err(naming_path(path))?;
        let (folder, rest) = match (target.parent(), target.file_name()) {
            (Some(folder), Some(name)) if end == path.len() && !target.is_dir() => (folder, name.into()),
            _ => (target.as_path(), or_dot(path[end..].trim_start_matches('/')).into()),
        };
        Ok((Dir::open_ambient_dir(folder, cap_std::ambient_authority()).map_err(naming_path(path))?, rest))
    }

    /// Like [`Self::confined`], but if the path is a link it refers to the link itself and not to its target.
    pub(crate) fn confined_parent(&self, path: &str) -> io::Result<(Dir, PathBuf)> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        if self.excluded.iter().any(|excluded| excluded.starts_with(resolved(&self.path.join(folder)).join(name))) {
            return Err(holds_secrets(path));
        }
        self.confined(folder).map(|(dir, folder)| (dir, folder.join(name)))
    }

    pub(crate) fn make_executable(&self, path: &str) -> io::Result<()> {
        let (dir, inner_path) = self.confined(path)?;
        dir.set_permissions(inner_path, cap_std::fs::PermissionsExt::from_mode(0o755))
    }

    pub fn create(path: &Path) -> io::Result<Self> {
        std::fs::create_dir_all(path).map_err(naming_path(&path.to_string_lossy()))?;
        Self::open(path)
    }

    pub fn info(&self, path: &str) -> io::Result<FileInfo> {
        let (dir, inner_path) = self.confined(path)?;
        let metadata = dir.metadata(inner_path).map_err(naming_path(path))?;
        Ok(FileInfo {
            path: path.to_owned(),
            is_folder: metadata.is_dir(),
            size: metadata.len(),
            modified: metadata.modified()?.into_std(),
        })
    }

    /// A folder's entries, in no order. A link that leads nowhere, or outside the root, is left out.
    pub fn children(&self, folder: &str) -> io::Result<Vec<FileInfo>> {
        let mut found = Vec::new();
        let (dir, inner_path) = self.confined(folder)?;
        for entry in dir.read_dir(inner_path).map_err(naming_path(folder))?.flatten() {
            let Ok(metadata) = entry.metadata() else { continue };
            let name = entry.file_name();
            let path = format!("{folder}/{}", name.to_string_lossy()).trim_start_matches('/').to_owned();
            found.extend(match metadata.modified() {
                _ if self.is_excluded(&path) => None,
                Ok(modified) if !metadata.is_symlink() => Some(FileInfo {
                    path,
                    is_folder: metadata.is_dir(),
                    size: metadata.len(),
                    modified: modified.into_std(),
                }),
                _ => self.info(&path).ok(),
            });
        }
        Ok(found)
    }

    /// How many links [`Self::children`] leaves out.
    pub fn unreachable_links(&self, folder: &str) -> io::Result<usize> {
        let (dir, inner_path) = self.confined(folder)?;
        let links = dir.read_dir(inner_path).map_err(naming_path(folder))?.flatten();
        let links = links.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
        let path = |entry: cap_std::fs::DirEntry| format!("{folder}/{}", entry.file_name().to_string_lossy());
        Ok(links.map(path).filter(|path| self.info(path.trim_start_matches('/')).is_err()).count())
    }

    /// The first `limit` files beneath a folder, if it exists. Hidden files are left out, and linked folders are not
    /// entered.
    pub fn files_under(&self, folder: &str, limit: usize) -> Vec<FileInfo> {
        let mut files = Vec::new();
        let mut folders = vec![(folder.to_owned(), 0)];
        while files.len() < limit
            && let Some((folder, depth)) = folders.pop()
        {
            for found in self.children(&folder).unwrap_or_default() {
                let is_link =
                    || self.path.join(&found.path).is_symlink() && !(self.may_follow_link)(&self.path, &found.path);
                match found.name() {
                    name if is_skipped_in_walks(name) => {}
                    _ if !found.is_folder => files.push(found),
                    _ if depth < MAX_DEPTH && !is_link() => folders.push((found.path, depth + 1)),
                    _ => {}
                }
            }
        }
        files.truncate(limit);
        files
    }

    pub fn open_file(&self, path: &str) -> io::Result<std::fs::File> {
        let (dir, inner_path) = self.confined(path)?;
        // Opening a pipe would wait for ever.
        if !dir.metadata(&inner_path).map_err(naming_path(path))?.is_file() {
            return Err(invalid(problem::not_a_file(format!("{path:.200}")).about("path")));
        }
        Ok(dir.open(inner_path).map_err(naming_path(path))?.into_std())
    }

    pub fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.open_file(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            return Err(io::Error::new(
                ErrorKind::FileTooLarge,
                problem::file_too_large(format!("{path:.200}"), limit >> 10, "kB"),
            ));
        }
        Ok(bytes)
    }

    pub fn read_text(&self, path: &str) -> io::Result<Text> {
        let bytes = self.read(path, MAX_TEXT_BYTES)?;
        let content = text::decode(&bytes)
            .ok_or_else(|| io::Error::new(ErrorKind::InvalidData, problem::not_text(format!("{path:.200}"))))?;
        Ok(Text { content, version: digest(&bytes) })
    }

    /// Writes a text, and returns the file's new version. `encode` is given the old bytes. With `version`, it writes
    /// only if the file has not changed since. An empty `version` means that the file must not exist.
    pub fn write_text(
        &self,
        path: &str,
        content: &str,
        version: Option<&str>,
        encode: fn(&[u8], &str) -> Vec<u8>,
    ) -> io::Result<String> {
        let old = match self.read(path, MAX_TEXT_BYTES) {
            Err(error) if error.kind() == ErrorKind::FileTooLarge && version.is_none() => None,
            read => optional(read)?,
        };
        match version {
            Some("") if old.is_some() => return Err(io::Error::other(problem::exists_already(format!("{path:.200}")))),
            Some(known) if old.as_deref().map(digest).unwrap_or_default() != known => {
                return Err(io::Error::other(problem::file_changed(format!("{path:.200}"))));
            }
            _ => {}
        }
        let bytes = encode(&old.unwrap_or_default(), content);
        self.write(path, &bytes).map(|()| digest(&bytes))
    }

    /// Writes by renaming a temporary file, so that a reader never sees half a file. The file keeps its permissions,
    /// and a link keeps pointing at it.
    pub fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        let (dir, inner_path) = self.confined(path)?;
        let write = || {
            let target = optional(dir.canonicalize(&inner_path))?.unwrap_or(inner_path);
            let folder = target.parent().unwrap_or(Path::new(""));
            if !folder.as_os_str().is_empty() {
                dir.create_dir_all(folder)?;
            }
            let temporary = folder.join(format!(".studio-{:016x}.tmp", rand::random::<u64>()));
            let finish = |mut file: cap_std::fs::File| {
                if let Ok(old) = dir.metadata(&target) {
                    file.set_permissions(old.permissions())?;
                }
                file.write_all(bytes)?;
                file.sync_all()?;
                dir.rename(&temporary, &dir, &target)
            };
            finish(dir.create(&temporary)?).or_else(|error| dir.remove_file(&temporary).and(Err(error)))
        };
        write().map_err(naming_path(path))
    }

    /// Removes a file or a folder. For a link, it removes the link and not its target.
    pub fn remove(&self, path: &str) -> io::Result<()> {
        if path.is_empty() {
            return Err(invalid(problem::is_required("path")));
        }
        let (dir, inner_path) = self.confined_parent(path)?;
        let is_folder = dir.symlink_metadata(&inner_path).map_err(naming_path(path))?.is_dir();
        if is_folder { dir.remove_dir_all(inner_path) } else { dir.remove_file(inner_path) }.map_err(naming_path(path))
    }

    /// Whether anything is at the path. A link counts, wherever it leads.
    pub fn has(&self, path: &str) -> io::Result<bool> {
        let (dir, inner_path) = self.confined_parent(path)?;
        Ok(optional(dir.symlink_metadata(inner_path)).map_err(naming_path(path))?.is_some())
    }

    pub fn make_folder(&self, path: &str) -> io::Result<()> {
        let (dir, inner_path) = self.confined(path)?;
        dir.create_dir_all(inner_path).map_err(naming_path(path))
    }

    /// Renames a file or a folder. It fails if something is already at `to`.
    pub fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        if from.is_empty() || to.is_empty() || to.starts_with(&format!("{from}/")) {
            return Err(invalid(problem::bad_move()));
        }
        let (old_dir, old) = self.confined_parent(from)?;
        let (new_dir, new) = self.confined_parent(to)?;
        old_dir.symlink_metadata(&old).map_err(naming_path(from))?;
        if optional(new_dir.symlink_metadata(&new)).map_err(naming_path(to))?.is_some() {
            return Err(io::Error::new(ErrorKind::AlreadyExists, problem::exists_already(format!("{to:.200}"))));
        }
        self.make_folder(to.rsplit_once('/').map_or("", |(folder, _)| folder))?;
        old_dir.rename(old, &new_dir, new).map_err(naming_path(to))
    }

    /// Takes the lock that Hermes uses for a file, waiting up to five seconds. Dropping the result releases it.
    pub(crate) fn lock(&self, lock: &str) -> io::Result<std::fs::File> {
        self.make_folder(lock.rsplit_once('/').map_or("", |(folder, _)| folder))?;
        let (dir, inner_path) = self.confined(lock)?;
        let file = dir
            .open_with(inner_path, cap_std::fs::OpenOptions::new().append(true).create(true))
            .map_err(naming_path(lock))?
            .into_std();
        for _ in 0..500 {
            match file.try_lock() {
                Err(std::fs::TryLockError::WouldBlock) => std::thread::sleep(std::time::Duration::from_millis(10)),
                outcome => return outcome.map(|()| file).map_err(io::Error::from),
            }
        }
        Err(io::Error::other(problem::file_locked(lock)))
    }
}
