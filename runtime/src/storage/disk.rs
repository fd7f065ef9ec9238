//! What uses the disk.

use std::collections::BTreeMap;

use serde::Serialize;
use studio_domain::EventType;
use studio_domain::chat::run::RunEventType;
use studio_domain::gate::record::RecordEventType;
use studio_domain::hermes::revision::RevisionEventType;
use studio_domain::projects::checkpoint::CheckpointEventType;
use studio_domain::teams::task::TaskEventType;
use studio_host::system::health::disk_space;
use tokio::task::block_in_place;
use utoipa::ToSchema;

use super::backups;
use crate::projects::checkpoints::storage;
use crate::{Context, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DiskPart {
    /// The log, with its indexes.
    Events,
    Attachments,
    /// What was sent to models, and their replies.
    ModelCalls,
    /// The changed files, and this node's copies of the folders.
    Checkpoints,
    Revisions,
    /// The projections.
    Views,
    /// Room in SQLite's files that is empty or holds its journals.
    Spare,
    Backups,
}

pub struct DiskUse {
    pub parts: BTreeMap<DiskPart, u64>,
    /// On the disk of the data folder.
    pub free_bytes: Option<u64>,
}

fn part_of_blobs(named_by: &str) -> DiskPart {
    match EventType(named_by) {
        RunEventType::Requested | TaskEventType::Attached => DiskPart::Attachments,
        RecordEventType::ModelCallStarted | RecordEventType::ModelCallFinished => DiskPart::ModelCalls,
        CheckpointEventType::Recorded => DiskPart::Checkpoints,
        RevisionEventType::Recorded => DiskPart::Revisions,
        _ => DiskPart::Events,
    }
}

pub async fn measure(ctx: &Context) -> Result<DiskUse> {
    let size = ctx.store().size().await?;
    let all_blobs: u64 = size.blob_bytes.iter().map(|(_, bytes)| bytes).sum();
    let mut parts = BTreeMap::from([
        (DiskPart::Events, size.log_bytes.saturating_sub(all_blobs)),
        (DiskPart::Checkpoints, storage::mirror_bytes(ctx).await?),
        (DiskPart::Views, size.view_bytes),
        (DiskPart::Spare, size.spare_bytes),
        (DiskPart::Backups, backups::list(ctx).unwrap_or_default().iter().map(|backup| backup.bytes).sum()),
    ]);
    for (named_by, bytes) in &size.blob_bytes {
        *parts.entry(part_of_blobs(named_by)).or_default() += bytes;
    }
    parts.retain(|_, bytes| *bytes > 0);
    let space = block_in_place(|| disk_space(&ctx.config().data_folder));
    Ok(DiskUse { parts, free_bytes: space.map(|(used, total)| total - used) })
}
