//! Backups and their schedule.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::storage::backups::{BackupReason, BackupSchedule};
use studio_domain::{Millis, Position};
use studio_runtime::Context;
use studio_runtime::log::backup::BackupFile;
use studio_runtime::log::now;
use studio_runtime::storage::backups;
use studio_runtime::version::version_of;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_backups => Admin, request_backup => Admin))
        .routes(routes!(schedule_backups => Admin))
        .routes(routes!(delete_backup => Admin))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Backup {
    /// The name of its file.
    name: String,
    taken_at: Millis,
    reason: BackupReason,
    bytes: u64,
    /// It holds the log up to here.
    head: Position,
    /// When Studio deletes it, if it was taken before an upgrade or a restore.
    #[schema(required)]
    expires_at: Option<Millis>,
}

impl From<&BackupFile> for Backup {
    fn from(file @ BackupFile { facts, bytes, .. }: &BackupFile) -> Self {
        Self {
            name: file.name(),
            taken_at: facts.taken_at,
            reason: facts.reason,
            bytes: *bytes,
            head: facts.head,
            expires_at: facts.reason.expiry(facts.taken_at),
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct BackupList {
    ok: bool,
    folder: String,
    /// The backups that are in the folder now, newest first. `at` does not change them.
    backups: Vec<Backup>,
    #[schema(required)]
    schedule: Option<BackupSchedule>,
    /// Send this back with a new schedule, so that it cannot overwrite a newer one.
    version: String,
    #[schema(required)]
    next_at: Option<Millis>,
    is_under_way: bool,
    /// Why the last backup failed, or why the folder cannot be read.
    #[serde(serialize_with = "crate::http::language::optional_error")]
    #[schema(required)]
    error: Option<String>,
}

/// List the backups, with their schedule
#[utoipa::path(get, path = "/api/backups", tag = "Storage", params(AsOfQuery), responses((status = OK, body = BackupList)))]
async fn list_backups(ctx: Context, as_of: AsOf) -> Result<Json<BackupList>> {
    let row = as_of.reader(&ctx).await?.backups().await?;
    let files = backups::list(&ctx);
    let next_at = row.next_due(now());
    Ok(Json(BackupList {
        ok: true,
        folder: ctx.config().backups.0.display().to_string(),
        backups: files.iter().flatten().map(Backup::from).collect(),
        schedule: row.schedule,
        version: version_of(&row.schedule),
        next_at,
        is_under_way: row.is_requested || (as_of.0.is_none() && next_at.is_some_and(|due| due <= now())),
        error: row.failure.map(|failure| failure.error).or(files.err().map(|error| error.to_string())),
    }))
}

/// Ask for a backup
///
/// The reply comes at once. The event `backup.taken` or `backup.failed` follows.
#[utoipa::path(post, path = "/api/backups", tag = "Storage", responses((status = OK, body = Acknowledged)))]
async fn request_backup(ctx: Context, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(backups::request(&ctx, &command.origin).await?.position, OK))
}

#[derive(Deserialize, ToSchema)]
struct BackupScheduleFields {
    /// Null turns it off.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required)]
    schedule: Option<BackupSchedule>,
    version: Option<String>,
}

/// Set the schedule of backups
///
/// If one is due by the new schedule, it is taken at once.
#[utoipa::path(
    put, path = "/api/backup-schedule", tag = "Storage",
    request_body = BackupScheduleFields, responses((status = OK, body = Acknowledged)),
)]
async fn schedule_backups(ctx: Context, command: Command<BackupScheduleFields>) -> Result<Committed<Acknowledged>> {
    let BackupScheduleFields { schedule, version } = &command.body;
    Ok(Committed(backups::set_schedule(&ctx, &command.origin, *schedule, version.as_deref()).await?.position, OK))
}

/// Delete a backup
#[utoipa::path(
    delete, path = "/api/backups/{name}", tag = "Storage",
    params(("name" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn delete_backup(ctx: Context, Path(name): Path<String>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(backups::delete(&ctx, &command.origin, &name).await?.position, OK))
}
