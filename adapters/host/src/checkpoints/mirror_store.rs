//! Where one process keeps its mirrors.

use std::fs::{DirBuilder, File, TryLockError};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use studio_domain::{FolderId, Position};

use super::mirror::Mirror;
use crate::fs::root::optional;

/// Nodes can share a data folder, so each takes the first numbered folder that no other has locked.
pub struct MirrorStore {
    folder: PathBuf,
    _lock: File,
}

pub struct StoredMirror {
    pub id: FolderId,
    pub bytes: u64,
    pub last_used: SystemTime,
}

impl MirrorStore {
    pub fn claim(parent: &Path) -> io::Result<Self> {
        let mut number = 0_u32;
        loop {
            let folder = parent.join(number.to_string());
            DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
            let lock = File::create(folder.join("lock"))?;
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => number += 1,
                locked => return locked.map(|()| Self { folder, _lock: lock }).map_err(io::Error::from),
            }
        }
    }

    fn file(&self, id: &FolderId) -> PathBuf {
        self.folder.join(format!("{id}.db"))
    }

    /// A mirror that is missing or damaged starts empty.
    pub fn open(&self, id: &FolderId) -> io::Result<Mirror> {
        Mirror::open(&self.file(id)).or_else(|_| self.remove(id).and_then(|()| Mirror::open(&self.file(id))))
    }

    /// The log's position when the mirror was made.
    pub fn began(&self, id: &FolderId) -> Option<Position> {
        Mirror::began(&self.file(id))
    }

    pub fn remove(&self, id: &FolderId) -> io::Result<()> {
        optional(std::fs::remove_file(self.file(id)))?;
        optional(std::fs::remove_file(self.file(id).with_extension("db-journal"))).map(drop)
    }

    /// The one that was used longest ago comes first.
    pub fn list(&self) -> io::Result<Vec<StoredMirror>> {
        let stored = |entry: std::fs::DirEntry| {
            let id = FolderId::new(entry.file_name().to_str()?.strip_suffix(".db")?);
            let metadata = entry.metadata().ok()?;
            Some(StoredMirror { id, bytes: metadata.len(), last_used: metadata.modified().ok()? })
        };
        let mut mirrors: Vec<_> = std::fs::read_dir(&self.folder)?.flatten().filter_map(stored).collect();
        mirrors.sort_by_key(|mirror| mirror.last_used);
        Ok(mirrors)
    }

    /// Removes the mirrors that nodes which are no longer running have left in the same data folder.
    pub fn remove_abandoned(&self) -> io::Result<()> {
        for entry in std::fs::read_dir(self.folder.parent().unwrap_or(&self.folder))?.flatten() {
            if let Some(lock) = File::open(entry.path().join("lock")).ok().filter(|lock| lock.try_lock().is_ok()) {
                let other = Self { folder: entry.path(), _lock: lock };
                other.list()?.iter().try_for_each(|mirror| other.remove(&mirror.id))?;
            }
        }
        Ok(())
    }
}
