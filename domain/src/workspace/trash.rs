//! A file or a folder that was deleted or replaced, and can be restored. Its contents are on disk, not in any event.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::fact_stream;
use crate::event::events;
use crate::{CommandError, Millis, StreamId, TrashId, problem};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
pub const KEPT_DAYS: u32 = 30;
/// The limit for one profile's trash.
pub const MAX_BYTES: u64 = 1_000_000_000;
pub const MAX_ITEMS: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = TrashReason)]
pub enum TrashReason {
    Deleted,
    Replaced,
}

/// The folder that a path starts from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = TrashArea)]
pub enum TrashArea {
    Workspace,
    Home,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = TrashedFile)]
pub struct TrashedFile {
    pub area: TrashArea,
    pub path: String,
    pub reason: TrashReason,
    pub is_folder: bool,
    pub bytes: u64,
}

events! {
    pub enum TrashEvent, TrashEventType {
        /// `lineage` identifies the profile even after it is renamed.
        "trash.added" text("item.path") safe("lineage") => Added { lineage: String, item: TrashedFile },
        "trash.restored" => Restored {},
        /// The item has been deleted for good.
        "trash.purged" => Purged {},
    }
}

fact_stream!(
    /// The state lives on disk and not in the log, so each event is recorded after the change has been made.
    TrashEntry, "trash", TrashEvent
);

impl TrashEntry {
    pub fn stream(id: &TrashId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::not_in_trash())
    }
}

pub fn is_expired(added: Millis, now: Millis) -> bool {
    added + DAY * KEPT_DAYS <= now
}

/// Whether to keep each item. `items` holds each one's time and size in bytes, newest first. On its first day an item
/// does not count towards the limits, so that a large deletion can be undone and pushes nothing else out.
pub fn items_to_keep(items: &[(Millis, u64)], now: Millis) -> Vec<bool> {
    let mut bytes_left = MAX_BYTES;
    let mut items_left = MAX_ITEMS;
    let stays = |(added, bytes): &(Millis, u64)| {
        if now < *added + DAY {
            return true;
        }
        let fits = !is_expired(*added, now) && *bytes <= bytes_left && items_left > 0;
        if fits {
            bytes_left -= bytes;
            items_left -= 1;
        }
        fits
    };
    items.iter().map(stays).collect()
}
