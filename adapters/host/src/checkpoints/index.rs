//! What a mirror knows of each path.

use std::collections::HashMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::AtomicU32;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use studio_domain::BlobHash;
use studio_domain::projects::checkpoint::{EntryKind, FileVersion};

pub(super) type Index = HashMap<String, Indexed>;

/// What the file system says about a path. While this stays the same, so does the content.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stat {
    pub kind: EntryKind,
    pub mode: u32,
    pub size: u64,
    pub inode: u64,
    /// Times are in nanoseconds since the Unix epoch.
    pub modified: i64,
    /// No program can set this time back.
    pub changed: i64,
    pub born: i64,
}

pub(super) fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i64
}

impl Stat {
    /// A folder's times change with its entries, which are compared themselves.
    pub const FOLDER: Self =
        Self { kind: EntryKind::Folder, mode: 0, size: 0, inode: 0, modified: 0, changed: 0, born: 0 };

    /// `None` for a pipe, a socket or a device.
    pub fn of(metadata: &Metadata) -> Option<Self> {
        let (kind, mode) = match metadata.file_type() {
            kind if kind.is_dir() => return Some(Self::FOLDER),
            kind if kind.is_symlink() => (EntryKind::Link, 0),
            kind if kind.is_file() => (EntryKind::File, metadata.mode() & 0o777),
            _ => return None,
        };
        let time = |seconds: i64, nanoseconds: i64| seconds.saturating_mul(1_000_000_000).saturating_add(nanoseconds);
        let changed = time(metadata.ctime(), metadata.ctime_nsec());
        Some(Self {
            kind,
            mode,
            size: metadata.len(),
            inode: metadata.ino(),
            modified: time(metadata.mtime(), metadata.mtime_nsec()),
            changed,
            born: metadata.created().map_or(changed, nanoseconds),
        })
    }

    pub fn stamp(&self) -> String {
        format!("{:x}.{:x}.{:x}", self.inode, self.modified, self.changed)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Indexed {
    pub stat: Stat,
    pub hash: Option<BlobHash>,
    /// The version in the log that the file's later versions are patches to.
    pub base: Option<BlobHash>,
    /// It was read so soon after a write that another write could have left its times as they are.
    pub is_racy: bool,
    /// The number of the last walk that found it.
    #[serde(skip)]
    pub last_seen: AtomicU32,
}

impl Indexed {
    pub fn version(&self) -> FileVersion {
        FileVersion::new(self.stat.kind, self.stat.mode, self.stat.size, self.hash.clone())
    }
}
