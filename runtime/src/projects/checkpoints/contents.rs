//! Storing a file's version as blobs, and reading it back.

use std::sync::Arc;

use studio_domain::BlobHash;
use studio_domain::projects::checkpoint::{BlobReference, FileVersion};
use studio_host::checkpoints::mirror::Mirror;
use studio_store::{Change, patch};
use tokio::task::block_in_place;

use crate::{Context, Result};

/// A smaller file is always stored whole.
const MIN_PATCHED_BYTES: u64 = 32 << 10;
/// A patch that is more than this part of its file is not worth having. The file becomes the next base instead.
const MAX_PATCH_SHARE: usize = 8;

/// The version of a path that its next versions are stored as patches to.
pub(super) struct Base {
    pub hash: Option<BlobHash>,
    bytes: Option<Arc<[u8]>>,
}

impl Base {
    pub fn new(hash: Option<BlobHash>) -> Self {
        Self { hash, bytes: None }
    }

    async fn bytes(&mut self, ctx: &Context) -> Result<Option<Arc<[u8]>>> {
        if let (Some(hash), None) = (&self.hash, &self.bytes) {
            self.bytes = ctx.store().blob(hash).await?.map(Arc::from);
        }
        Ok(self.bytes.clone())
    }
}

/// Adds a version's content to a change. A version that the mirror lacks came from the log, which has its content.
pub(super) async fn store(
    ctx: &Context,
    change: &mut Change,
    mirror: &Mirror,
    version: &mut FileVersion,
    base: &mut Base,
) -> Result<()> {
    let Some(hash) = version.content_hash().filter(|_| version.patch.is_none()).cloned() else { return Ok(()) };
    let Some(bytes) = block_in_place(|| mirror.content(&hash))?.map(Arc::<[u8]>::from) else { return Ok(()) };
    if version.size < MIN_PATCHED_BYTES {
        change.put_blob(bytes);
        return Ok(());
    }
    if base.hash.as_ref() != Some(&hash)
        && let Some(base_bytes) = base.bytes(ctx).await?
    {
        let patch = block_in_place(|| patch::make(&base_bytes, &bytes));
        if patch.len() <= bytes.len() / MAX_PATCH_SHARE {
            // The base is put again, in case the checkpoints that hold it are dropped before this one is committed.
            version.base = Some(BlobReference { blob: change.put_blob(base_bytes) });
            version.patch = Some(BlobReference { blob: change.put_blob(patch.into()) });
            return Ok(());
        }
    }
    *base = Base { hash: Some(change.put_blob(bytes.clone())), bytes: Some(bytes) };
    Ok(())
}

/// `None` if the content was not kept, or has been dropped or erased.
pub(crate) async fn load(ctx: &Context, version: &FileVersion) -> Result<Option<Vec<u8>>> {
    let Some(hash) = version.content_hash() else { return Ok(None) };
    let (Some(base), Some(patch)) = (&version.base, &version.patch) else { return Ok(ctx.store().blob(hash).await?) };
    let parts = ctx.store().blob(&base.blob).await?.zip(ctx.store().blob(&patch.blob).await?);
    let bytes = parts.and_then(|(base, patch)| patch::apply(&base, &patch));
    Ok(bytes.filter(|bytes| studio_host::digest(bytes) == hash.as_str()))
}

pub(crate) async fn is_kept(ctx: &Context, version: &FileVersion) -> Result<bool> {
    let store = ctx.store();
    Ok(match (version.content_hash(), &version.base, &version.patch) {
        (None, ..) => version.is_folder(),
        (_, Some(base), Some(patch)) => store.has_blob(&base.blob).await? && store.has_blob(&patch.blob).await?,
        (Some(hash), ..) => store.has_blob(hash).await?,
    })
}
