//! A folder that paths cannot leave, by `..`, by being absolute or through a link.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use cap_std::fs::Dir;

use crate::{digest, text};

/// Larger files are not opened as text.
pub const MAX_TEXT_BYTES: u64 = 5 << 20;
const MAX_DEPTH: usize = 32;

pub struct Root {
    dir: Dir,
    pub path: PathBuf,
    /// Whether a link at this path, from this root, may lead anywhere.
    pub(crate) follows: fn(&Path, &str) -> bool,
    /// Files and folders inside it that are out of reach too, with links resolved.
    closed: Vec<PathBuf>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    /// From the root, with `/` between its parts.
    pub path: String,
    pub is_folder: bool,
    pub size: u64,
    pub modified: SystemTime,
}

impl Found {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

pub struct Text {
    pub content: String,
    /// Differs whenever the file's bytes do.
    pub version: String,
}

pub(crate) fn invalid(why: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, why.into())
}

/// A relative path in its plain form. It is empty for the root itself.
pub fn relative(path: &str) -> io::Result<String> {
    let part = |component| match component {
        Component::Normal(name) if !path.contains('\0') => Some(Ok(std::ffi::OsStr::to_string_lossy(name))),
        Component::CurDir => None,
        _ => Some(Err(invalid(format!("path: {path:.200} is outside the folder that it must be in")))),
    };
    Ok(Path::new(path).components().filter_map(part).collect::<io::Result<Vec<_>>>()?.join("/"))
}

/// Says which path an error is about.
pub(crate) fn about(path: &str) -> impl Fn(io::Error) -> io::Error {
    move |error| match (error.kind(), error.raw_os_error()) {
        // Only cap-std's own refusal has no code.
        (ErrorKind::PermissionDenied, None) => {
            invalid(format!("path: {path:.200} leads outside the folder that it must be in"))
        }
        (ErrorKind::NotFound, _) => io::Error::new(ErrorKind::NotFound, format!("{path:.200} does not exist")),
        (kind, _) => io::Error::new(kind, format!("{path:.200}: {error}")),
    }
}

/// By [`Root::files_under`].
pub(crate) fn is_passed_over(name: &str) -> bool {
    name.starts_with('.') || matches!(name, "node_modules" | "__pycache__" | "venv")
}

pub(crate) fn or_dot(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}

pub(crate) fn optional<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// With links resolved, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let resolve = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}

fn holds_secrets(path: &str) -> io::Error {
    let why = format!("path: {path:.200} holds Studio's or Hermes's own files, which are not opened from here");
    io::Error::new(ErrorKind::PermissionDenied, why)
}

impl Root {
    pub fn open(path: &Path) -> io::Result<Self> {
        let dir = Dir::open_ambient_dir(path, cap_std::ambient_authority()).map_err(about(&path.to_string_lossy()))?;
        Ok(Self { dir, path: std::path::absolute(path)?, follows: |_, _| false, closed: Vec::new() })
    }

    /// Keeps paths out of those of these files and folders that are inside the root.
    pub fn without(self, closed: &[PathBuf]) -> Self {
        let root = resolved(&self.path);
        let closed = closed.iter().map(|path| resolved(path)).filter(|path| path.starts_with(&root) && *path != root);
        Self { closed: closed.collect(), ..self }
    }

    pub(crate) fn is_closed(&self, path: &str) -> bool {
        !self.closed.is_empty()
            && resolved(&self.path.join(path)).ancestors().any(|it| self.closed.iter().any(|closed| closed == it))
    }

    /// The folder that a path cannot leave, and the path within it: the root, or where a followed link leads.
    fn confined(&self, path: &str) -> io::Result<(Dir, PathBuf)> {
        if self.is_closed(path) {
            return Err(holds_secrets(path));
        }
        let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
        let is_link = |start: &str| (self.follows)(&self.path, start) && self.path.join(start).is_symlink();
        let Some(end) = ends.rev().find(|end| is_link(&path[..*end])) else {
            return Ok((self.dir.try_clone()?, or_dot(path).into()));
        };
        let target = self.path.join(&path[..end]).canonicalize().map_err(about(path))?;
        let (folder, rest) = match (target.parent(), target.file_name()) {
            (Some(folder), Some(name)) if end == path.len() && !target.is_dir() => (folder, name.into()),
            _ => (target.as_path(), or_dot(path[end..].trim_start_matches('/')).into()),
        };
        Ok((Dir::open_ambient_dir(folder, cap_std::ambient_authority()).map_err(about(path))?, rest))
    }

    /// The same, for a link itself and not what it points at.
    pub(crate) fn holder(&self, path: &str) -> io::Result<(Dir, PathBuf)> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        if self.closed.iter().any(|closed| closed.starts_with(resolved(&self.path.join(folder)).join(name))) {
            return Err(holds_secrets(path));
        }
        self.confined(folder).map(|(dir, folder)| (dir, folder.join(name)))
    }

    pub(crate) fn make_executable(&self, path: &str) -> io::Result<()> {
        let (dir, place) = self.confined(path)?;
        dir.set_permissions(place, cap_std::fs::PermissionsExt::from_mode(0o755))
    }

    pub fn create(path: &Path) -> io::Result<Self> {
        std::fs::create_dir_all(path).map_err(about(&path.to_string_lossy()))?;
        Self::open(path)
    }

    pub fn find(&self, path: &str) -> io::Result<Found> {
        let (dir, place) = self.confined(path)?;
        let facts = dir.metadata(place).map_err(about(path))?;
        Ok(Found {
            path: path.to_owned(),
            is_folder: facts.is_dir(),
            size: facts.len(),
            modified: facts.modified()?.into_std(),
        })
    }

    /// In no order. A link that leads nowhere, or outside, is left out.
    pub fn children(&self, folder: &str) -> io::Result<Vec<Found>> {
        let (mut found, (dir, place)) = (Vec::new(), self.confined(folder)?);
        for entry in dir.read_dir(place).map_err(about(folder))?.flatten() {
            let Ok((name, facts)) = entry.metadata().map(|facts| (entry.file_name(), facts)) else { continue };
            let path = format!("{folder}/{}", name.to_string_lossy()).trim_start_matches('/').to_owned();
            found.extend(match facts.modified() {
                _ if self.is_closed(&path) => None,
                Ok(modified) if !facts.is_symlink() => {
                    Some(Found { path, is_folder: facts.is_dir(), size: facts.len(), modified: modified.into_std() })
                }
                _ => self.find(&path).ok(),
            });
        }
        Ok(found)
    }

    /// How many links [`Self::children`] leaves out.
    pub fn unreachable_links(&self, folder: &str) -> io::Result<usize> {
        let (dir, place) = self.confined(folder)?;
        let links = dir.read_dir(place).map_err(about(folder))?.flatten();
        let links = links.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
        let path = |entry: cap_std::fs::DirEntry| format!("{folder}/{}", entry.file_name().to_string_lossy());
        Ok(links.map(path).filter(|path| self.find(path.trim_start_matches('/')).is_err()).count())
    }

    /// The first `limit` files beneath a folder, if that exists. Hidden ones are left out, and linked folders are not entered.
    pub fn files_under(&self, folder: &str, limit: usize) -> Vec<Found> {
        let (mut files, mut folders) = (Vec::new(), vec![(folder.to_owned(), 0)]);
        while files.len() < limit
            && let Some((folder, depth)) = folders.pop()
        {
            for found in self.children(&folder).unwrap_or_default() {
                let is_link = || self.path.join(&found.path).is_symlink() && !(self.follows)(&self.path, &found.path);
                match found.name() {
                    name if is_passed_over(name) => {}
                    _ if !found.is_folder => files.push(found),
                    _ if depth < MAX_DEPTH && !is_link() => folders.push((found.path, depth + 1)),
                    _ => {}
                }
            }
        }
        files.truncate(limit);
        files
    }

    pub fn file(&self, path: &str) -> io::Result<std::fs::File> {
        let (dir, place) = self.confined(path)?;
        // Opening a pipe would wait for ever.
        if !dir.metadata(&place).map_err(about(path))?.is_file() {
            return Err(invalid(format!("path: {path:.200} is not a file")));
        }
        Ok(dir.open(place).map_err(about(path))?.into_std())
    }

    pub fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.file(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            return Err(io::Error::new(
                ErrorKind::FileTooLarge,
                format!("{path:.200} is larger than the limit of {} kB", limit >> 10),
            ));
        }
        Ok(bytes)
    }

    pub fn read_text(&self, path: &str) -> io::Result<Text> {
        let bytes = self.read(path, MAX_TEXT_BYTES)?;
        let content = text::decode(&bytes)
            .ok_or_else(|| io::Error::new(ErrorKind::InvalidData, format!("{path:.200} is not a text file")))?;
        Ok(Text { content, version: digest(&bytes) })
    }

    /// `encode` is given the old bytes. With `version`, only if the file has not changed since; an empty one means that
    /// there is no such file.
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
            Some("") if old.is_some() => Err(io::Error::other(format!("{path:.200} exists already")))?,
            Some(known) if old.as_deref().map(digest).unwrap_or_default() != known => {
                Err(io::Error::other(format!("{path:.200} has changed since it was read")))?;
            }
            _ => {}
        }
        let bytes = encode(&old.unwrap_or_default(), content);
        self.write(path, &bytes).map(|()| digest(&bytes))
    }

    /// By rename, so that half a file is never there. It keeps its permissions, and a link goes on pointing at it.
    pub fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        let (dir, place) = self.confined(path)?;
        let write = || {
            let target = optional(dir.canonicalize(&place))?.unwrap_or(place);
            let folder = target.parent().unwrap_or(Path::new(""));
            if !folder.as_os_str().is_empty() {
                dir.create_dir_all(folder)?;
            }
            let draft = folder.join(format!(".studio-{:016x}.tmp", rand::random::<u64>()));
            let finish = |mut file: cap_std::fs::File| {
                if let Ok(old) = dir.metadata(&target) {
                    file.set_permissions(old.permissions())?;
                }
                file.write_all(bytes)?;
                file.sync_all()?;
                dir.rename(&draft, &dir, &target)
            };
            finish(dir.create(&draft)?).or_else(|error| dir.remove_file(&draft).and(Err(error)))
        };
        write().map_err(about(path))
    }

    /// A link is removed, and not what it points at.
    pub fn remove(&self, path: &str) -> io::Result<()> {
        if path.is_empty() {
            return Err(invalid("path is required"));
        }
        let (dir, place) = self.holder(path)?;
        let is_folder = dir.symlink_metadata(&place).map_err(about(path))?.is_dir();
        if is_folder { dir.remove_dir_all(place) } else { dir.remove_file(place) }.map_err(about(path))
    }

    /// A link counts, wherever it leads.
    pub fn has(&self, path: &str) -> io::Result<bool> {
        let (dir, place) = self.holder(path)?;
        Ok(optional(dir.symlink_metadata(place)).map_err(about(path))?.is_some())
    }

    pub fn make_folder(&self, path: &str) -> io::Result<()> {
        let (dir, place) = self.confined(path)?;
        dir.create_dir_all(place).map_err(about(path))
    }

    /// Nothing is replaced.
    pub fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        if from.is_empty() || to.is_empty() || to.starts_with(&format!("{from}/")) {
            return Err(invalid("from and to must be two paths, the second not inside the first"));
        }
        let ((old_dir, old), (new_dir, new)) = (self.holder(from)?, self.holder(to)?);
        old_dir.symlink_metadata(&old).map_err(about(from))?;
        if optional(new_dir.symlink_metadata(&new)).map_err(about(to))?.is_some() {
            return Err(io::Error::new(ErrorKind::AlreadyExists, format!("{to:.200} exists already")));
        }
        self.make_folder(to.rsplit_once('/').map_or("", |(folder, _)| folder))?;
        old_dir.rename(old, &new_dir, new).map_err(about(to))
    }

    /// Holds the lock that Hermes takes on a file, until the result is dropped.
    pub(crate) fn lock(&self, lock: &str) -> io::Result<std::fs::File> {
        self.make_folder(lock.rsplit_once('/').map_or("", |(folder, _)| folder))?;
        let (dir, place) = self.confined(lock)?;
        let file = dir
            .open_with(place, cap_std::fs::OpenOptions::new().append(true).create(true))
            .map_err(about(lock))?
            .into_std();
        for _ in 0..500 {
            match file.try_lock() {
                Err(std::fs::TryLockError::WouldBlock) => std::thread::sleep(std::time::Duration::from_millis(10)),
                outcome => return outcome.map(|()| file).map_err(io::Error::from),
            }
        }
        Err(io::Error::other(format!("another program has held {lock} for five seconds; try again")))
    }
}
