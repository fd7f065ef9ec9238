//! How much room checkpoints may take, and which of them have lost their contents.

use serde::{Deserialize, Serialize};

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{CommandError, FolderId, Position, StreamId, problem};

const DEFAULT_LIMIT_BYTES: u64 = 4_000_000_000;
const MIN_LIMIT_BYTES: u64 = 1_000_000;
const MAX_LIMIT_BYTES: u64 = 1_000_000_000_000;

events! {
    pub enum StorageEvent, StorageEventType {
        "checkpoints.limited" => Limited { limit_bytes: u64 },
        /// The checkpoints up to `through` no longer hold their contents: those of one folder, or else of all.
        "checkpoints.dropped" => Dropped { through: Position, folder: Option<FolderId> },
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CheckpointStorage {
    pub limit_bytes: u64,
    pub dropped_through: Position,
}

impl Default for CheckpointStorage {
    fn default() -> Self {
        Self { limit_bytes: DEFAULT_LIMIT_BYTES, dropped_through: Position::START }
    }
}

aggregate!(CheckpointStorage, "checkpoint_storage", StorageEvent, StorageEvent);

impl CheckpointStorage {
    pub fn stream() -> StreamId<Self> {
        StreamId::new("storage", None)
    }

    /// A folder's copy may take half of the room, so that its changes fit too.
    pub fn max_folder_bytes(&self) -> u64 {
        self.limit_bytes / 2
    }

    fn decide(&self, event: StorageEvent) -> Result<Vec<StorageEvent>, CommandError> {
        match event {
            StorageEvent::Limited { limit_bytes } if !(MIN_LIMIT_BYTES..=MAX_LIMIT_BYTES).contains(&limit_bytes) => {
                Err(CommandError::Invalid(problem::not_from_to("limitBytes", MIN_LIMIT_BYTES, MAX_LIMIT_BYTES)))
            }
            StorageEvent::Limited { limit_bytes } if limit_bytes == self.limit_bytes => Ok(Vec::new()),
            event => Ok(vec![event]),
        }
    }

    fn evolve(&mut self, event: StorageEvent) {
        match event {
            StorageEvent::Limited { limit_bytes } => self.limit_bytes = limit_bytes,
            StorageEvent::Dropped { through, folder: None } => self.dropped_through = through,
            StorageEvent::Dropped { .. } => {}
        }
    }
}
