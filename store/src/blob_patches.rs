//! Storing a blob as what it changes in an earlier one. Nothing outside the store can tell: a blob is read whole, and
//! outlives the deletion of the one that it was a patch to.

use std::sync::Arc;

use serde_json::json;
use sha2::{Digest, Sha256};
use studio_domain::BlobHash;

use crate::sql::{Arg, Row, Sql, Tx};
use crate::{Change, Error, Result, patch};

/// A smaller blob is always stored whole.
const MIN_PATCHED_BYTES: usize = 2048;
/// After this many patches in a row, a blob is stored whole again. That bounds the time of a read.
const MAX_DEPTH: i64 = 200;

/// The condition that a row of `blobs` has no part in a patch. The others are deleted by [`delete_unreferenced`].
pub(crate) const HAS_NO_PATCH: &str = "NOT EXISTS (SELECT 1 FROM blob_patches WHERE blob_patches.hash = blobs.hash) \
    AND NOT EXISTS (SELECT 1 FROM blob_patches WHERE base = blobs.hash)";

impl Change {
    /// Like [`Self::put_blob`], for a new version of `earlier`. Comparing the two may take half a second.
    pub fn put_blob_version(&mut self, bytes: Arc<[u8]>, earlier: &[u8]) -> BlobHash {
        const LINK: &str = "INSERT INTO blob_patches SELECT $1, hash, coalesce(depth, 0) + 1 \
            FROM blobs LEFT JOIN blob_patches USING (hash) \
            WHERE hash = $2 AND coalesce(depth, 0) < $3 AND NOT EXISTS (SELECT 1 FROM blobs WHERE hash = $1)";
        const INSERT: &str =
            "INSERT INTO blobs (hash, bytes) SELECT hash, $2 FROM blob_patches WHERE hash = $1 ON CONFLICT DO NOTHING";
        let patch = (bytes.len() >= MIN_PATCHED_BYTES).then(|| patch::make(earlier, &bytes));
        if let Some(patch) = patch.filter(|patch| patch.len() <= bytes.len() / 2) {
            let [hash, base] = [&bytes, earlier].map(|bytes| hex::encode(Sha256::digest(bytes)));
            self.side_writes.push(Sql::new(LINK).bind(hash.as_str()).bind(base.as_str()).bind(MAX_DEPTH));
            self.side_writes.push(Sql::new(INSERT).bind(hash.as_str()).bind(Arg::Bytes(patch.into())));
        }
        // This writes nothing if the patch was stored. The earlier blob may be gone by the time of the commit.
        self.put_blob(bytes)
    }
}

/// Selects the whole blob that a chain of patches begins with, and then each patch up to that of `hash`.
pub(crate) fn select_chain(hash: &str) -> Sql {
    const CHAIN: &str = "WITH RECURSIVE chain (hash, step) AS (SELECT CAST($1 AS TEXT), 0 \
        UNION ALL SELECT base, step + 1 FROM chain JOIN blob_patches USING (hash)) \
        SELECT (SELECT bytes FROM blobs WHERE blobs.hash = chain.hash) FROM chain ORDER BY step DESC";
    Sql::new(CHAIN).bind(hash)
}

/// `None` if there is no such blob.
pub(crate) fn apply_chain(hash: &str, chain: &[Row]) -> Result<Option<Vec<u8>>> {
    let Some((whole, patches)) = chain.split_first() else { return Ok(None) };
    let mut bytes: Option<Vec<u8>> = whole.get(0)?;
    for row in patches {
        let patched = bytes.zip(row.get::<Option<&[u8]>>(0)?).and_then(|(base, step)| patch::apply(&base, step));
        bytes = Some(patched.ok_or_else(|| Error::DamagedBlob(hash.to_owned()))?);
    }
    Ok(bytes)
}

/// Deletes the patches and bases that no event names. A blob that was a patch to one of them is first stored whole.
pub(crate) async fn delete_unreferenced(tx: &mut Tx) -> Result<()> {
    const UNREFERENCED: &str = "SELECT hash FROM (SELECT hash FROM blob_patches UNION SELECT base FROM blob_patches) \
        AS linked WHERE NOT EXISTS (SELECT 1 FROM blob_references WHERE blob_references.hash = linked.hash)";
    const DEPENDENTS: &str = "SELECT hash FROM blob_patches WHERE base IN (SELECT value ->> 0 FROM {rows}) \
        AND EXISTS (SELECT 1 FROM blob_references WHERE blob_references.hash = blob_patches.hash)";
    let mut unreferenced = Vec::new();
    for row in tx.query(&Sql::new(UNREFERENCED)).await? {
        unreferenced.push(vec![json!(row.get::<&str>(0)?)]);
    }
    for row in tx.query(&Sql::with_rows(DEPENDENTS, unreferenced.clone())).await? {
        let hash: &str = row.get(0)?;
        let bytes = apply_chain(hash, &tx.query(&select_chain(hash)).await?)?.unwrap_or_default();
        tx.query(&Sql::new("UPDATE blobs SET bytes = $2 WHERE hash = $1").bind(hash).bind(Arg::Bytes(bytes.into())))
            .await?;
        tx.query(&Sql::new("DELETE FROM blob_patches WHERE hash = $1").bind(hash)).await?;
    }
    for table in ["blobs", "blob_patches"] {
        let delete = format!("DELETE FROM {table} WHERE hash IN (SELECT value ->> 0 FROM {{rows}})");
        tx.write(&delete, unreferenced.clone()).await?;
    }
    Ok(())
}
