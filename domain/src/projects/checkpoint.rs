//! What has changed in a folder since its last checkpoint, and who changed it. Only changed files are in the log. The
//! folder as it was at any time is the folder as it is now, with the later checkpoints taken back.

use serde::{Deserialize, Serialize};

use crate::aggregate::fact_stream;
use crate::event::events;
use crate::{BlobHash, FolderId, RunId, SessionKey, StreamId, UndoId};

/// A larger file is named among the changes, but its content is not kept.
pub const MAX_FILE_BYTES: u64 = 10 << 20;
/// A folder with more files and folders than this, not counting ignored ones, has no checkpoints.
pub const MAX_ENTRIES: usize = 200_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    File,
    /// A symbolic link. Its content is its target.
    Link,
    Folder,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlobReference {
    pub blob: BlobHash,
}

/// What is at a path.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileVersion {
    pub kind: EntryKind,
    /// A file's permission bits.
    pub mode: u32,
    pub size: u64,
    /// The content's hash. It is `None` for a folder and for content that was not kept, and empty once it is erased.
    pub blob: Option<BlobHash>,
    /// If these two are set, the content is stored as a patch to an earlier version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<BlobReference>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patch: Option<BlobReference>,
}

impl FileVersion {
    pub fn new(kind: EntryKind, mode: u32, size: u64, blob: Option<BlobHash>) -> Self {
        Self { kind, mode, size, blob, base: None, patch: None }
    }

    pub fn is_folder(&self) -> bool {
        self.kind == EntryKind::Folder
    }

    pub fn content_hash(&self) -> Option<&BlobHash> {
        self.blob.as_ref().filter(|hash| !hash.as_str().is_empty())
    }
}

/// Whether a path is known to have the same in both. Content that was not kept equals nothing.
pub fn is_same(one: Option<&FileVersion>, other: Option<&FileVersion>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) if one.kind == other.kind => {
            one.is_folder() || (one.mode == other.mode && one.content_hash().is_some() && one.blob == other.blob)
        }
        (one, other) => one.is_none() && other.is_none(),
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileChange {
    /// Relative to the folder.
    pub path: String,
    pub before: Option<FileVersion>,
    pub after: Option<FileVersion>,
    /// Someone else may have made this change.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uncertain: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "kind", content = "id", rename_all = "snake_case")]
pub enum ChangeAuthor {
    Turn(RunId),
    Undo(UndoId),
    /// A person, or a program that no turn started.
    Other,
}

events! {
    pub enum CheckpointEvent, CheckpointEventType {
        /// Studio has read the whole folder. What changed since the checkpoint before this one is not known.
        "checkpoint.began" => Began {},
        /// A large checkpoint is several of these.
        "checkpoint.recorded"
            text("folder", "files.path")
            => Recorded { folder: String, author: ChangeAuthor, files: Vec<FileChange> },
    }
}

fact_stream!(Checkpoints, "checkpoints", CheckpointEvent);

impl Checkpoints {
    /// A turn's changes are filed under its session, so that erasing the session reaches them.
    pub fn stream(folder: &FolderId, changed_in: Option<&SessionKey>) -> StreamId<Self> {
        StreamId::new(folder.as_str(), changed_in)
    }
}
