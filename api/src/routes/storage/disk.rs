//! What uses the disk.

use axum::Json;
use serde::Serialize;
use studio_runtime::Context;
use studio_runtime::storage::disk::{self, DiskPart};
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_disk_use => Admin))
}

#[derive(Serialize, ToSchema)]
struct DiskShare {
    part: DiskPart,
    bytes: u64,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DiskUse {
    ok: bool,
    /// Those that take any room.
    parts: Vec<DiskShare>,
    /// On the disk of this node's data folder.
    #[schema(required)]
    free_bytes: Option<u64>,
}

/// Measure what uses the disk
#[utoipa::path(get, path = "/api/disk", tag = "Storage", responses((status = OK, body = DiskUse)))]
async fn get_disk_use(ctx: Context) -> Result<Json<DiskUse>> {
    let disk::DiskUse { parts, free_bytes } = disk::measure(&ctx).await?;
    let parts = parts.into_iter().map(|(part, bytes)| DiskShare { part, bytes }).collect();
    Ok(Json(DiskUse { ok: true, parts, free_bytes }))
}
