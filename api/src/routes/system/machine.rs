//! The machine that Studio runs on.

use axum::Json;
use serde::Serialize;
use studio_runtime::Context;
use studio_runtime::backends::connection::{Mode, monitor};
use studio_runtime::host::system::health::MachineLoad;
use studio_runtime::system::machine;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_system_health => Admin))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SystemHealth {
    ok: bool,
    cpu: Cpu,
    memory: Memory,
    /// The disk with the database if that is SQLite, and otherwise the one with the Hermes home.
    #[schema(required)]
    disk: Option<Disk>,
    uptime_seconds: u64,
    gateway: Reachable,
    store: Reachable,
}

#[derive(Serialize, ToSchema)]
struct Reachable {
    ok: bool,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Cpu {
    load_percent: f32,
    cores: usize,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Memory {
    total_mb: u64,
    used_mb: u64,
    used_percent: u64,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Disk {
    total_gb: u64,
    used_gb: u64,
    used_percent: u64,
}

/// The processor's, memory's and disk's load
#[utoipa::path(get, path = "/api/system-health", tag = "System", responses((status = OK, body = SystemHealth)))]
async fn get_system_health(ctx: Context) -> Result<Json<SystemHealth>> {
    let MachineLoad { cpu_percent, cores, memory, disk, uptime_seconds } = machine::load(&ctx).await?;
    let percent = |(used, total): (u64, u64)| used / (total / 100).max(1);
    Ok(Json(SystemHealth {
        ok: true,
        cpu: Cpu { load_percent: cpu_percent.round(), cores },
        memory: Memory { total_mb: memory.1 >> 20, used_mb: memory.0 >> 20, used_percent: percent(memory) },
        disk: disk.map(|disk| Disk { total_gb: disk.1 >> 30, used_gb: disk.0 >> 30, used_percent: percent(disk) }),
        uptime_seconds,
        gateway: Reachable { ok: monitor::default_connection(&ctx).await.mode() != Mode::Disconnected },
        store: Reachable { ok: ctx.log().head().await.is_ok() },
    }))
}
