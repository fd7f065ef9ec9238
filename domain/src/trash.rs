//! A file or a folder that was deleted or replaced, and can be put back. Its contents are on disk, in no event.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{Millis, Refusal, StreamId, TrashId};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
pub const KEPT_DAYS: u32 = 30;
/// Of one profile's trash.
pub const MAX_BYTES: u64 = 1_000_000_000;
pub const MAX_ITEMS: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = TrashReason)]
pub enum Reason {
    Deleted,
    Replaced,
}

/// The folder that a path starts from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = TrashArea)]
pub enum Area {
    Workspace,
    Home,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = TrashedFile)]
pub struct Item {
    pub area: Area,
    pub path: String,
    pub reason: Reason,
    pub is_folder: bool,
    pub bytes: u64,
}

events! {
    pub enum TrashEvent {
        /// `lineage` names the profile across renamings.
        "trash.added" text("item.path") => Added { lineage: String, item: Item },
        "trash.restored" => Restored {},
        /// It is deleted for good.
        "trash.purged" => Purged {},
    }
}

/// The disk keeps the state, so each event is told once it has happened.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct TrashEntry;

aggregate!(TrashEntry, "trash", TrashEvent, TrashEvent);

impl TrashEntry {
    pub fn stream(id: &TrashId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> Refusal {
        Refusal::NotFound("there is no such item in the trash".into())
    }

    fn decide(&self, happened: TrashEvent) -> Result<Vec<TrashEvent>, Refusal> {
        Ok(vec![happened])
    }

    fn evolve(&mut self, _: TrashEvent) {}
}

pub fn is_expired(added: Millis, now: Millis) -> bool {
    added + DAY * KEPT_DAYS <= now
}

/// Whether each item stays, of those given with the newest first, each as its time and its bytes.
/// On its first day an item takes no room, so that a large deletion can be undone and pushes nothing else out.
pub fn staying(items: &[(Millis, u64)], now: Millis) -> Vec<bool> {
    let (mut bytes_left, mut items_left) = (MAX_BYTES, MAX_ITEMS);
    let stays = |(added, bytes): &(Millis, u64)| {
        if now < *added + DAY {
            return true;
        }
        let fits = !is_expired(*added, now) && *bytes <= bytes_left && items_left > 0;
        if fits {
            (bytes_left, items_left) = (bytes_left - bytes, items_left - 1);
        }
        fits
    };
    items.iter().map(stays).collect()
}
