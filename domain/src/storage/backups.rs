//! When backups are taken, and what became of each. The backups themselves are files.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::fact_stream;
use crate::event::events;
use crate::{CommandError, Millis, Position, StreamId, problem};

const HOUR: Duration = Duration::from_secs(3600);
const MAX_KEPT: u32 = 1000;
const RETRY_AFTER_FAILURE: Duration = Duration::from_secs(15 * 60);
/// How long a backup stays that Studio took by itself before an upgrade or a restore.
const PRECAUTION_LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum BackupReason {
    Manual,
    Scheduled,
    /// Taken before a migration.
    Upgrade,
    /// Taken of a log before a restore replaced it.
    Restore,
}

impl BackupReason {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Manual => "manual",
            Self::Scheduled => "scheduled",
            Self::Upgrade => "upgrade",
            Self::Restore => "restore",
        }
    }

    /// When Studio deletes such a backup, whatever others there are.
    pub fn expiry(self, taken_at: Millis) -> Option<Millis> {
        matches!(self, Self::Upgrade | Self::Restore).then(|| taken_at + PRECAUTION_LIFETIME)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum BackupInterval {
    Hour,
    Day,
    Week,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct BackupSchedule {
    pub every: BackupInterval,
    /// How many scheduled backups stay, from 1 to 1,000. Older ones are deleted after each new one.
    pub keep: u32,
}

/// The last time that the schedule took a backup, or tried to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScheduledTry {
    pub at: Millis,
    pub has_failed: bool,
}

impl BackupSchedule {
    pub fn checked(self) -> Result<Self, CommandError> {
        if (1..=MAX_KEPT).contains(&self.keep) {
            Ok(self)
        } else {
            Err(CommandError::Invalid(problem::not_from_to("keep", 1, MAX_KEPT)))
        }
    }

    /// A last try that lies far in the future was timed by a wrong clock, and does not count.
    pub fn next_due(self, last: Option<ScheduledTry>, now: Millis) -> Millis {
        let interval = match self.every {
            BackupInterval::Hour => HOUR,
            BackupInterval::Day => 24 * HOUR,
            BackupInterval::Week => 7 * 24 * HOUR,
        };
        let last = last.filter(|last| last.at <= now + HOUR);
        last.map_or(now, |last| last.at + if last.has_failed { RETRY_AFTER_FAILURE } else { interval })
    }
}

events! {
    pub enum BackupEvent, BackupEventType {
        /// With no `schedule`, it has been turned off.
        "backup.scheduled" => Scheduled { schedule: Option<BackupSchedule> },
        "backup.requested" => Requested {},
        /// It has been read back and checked. It holds the log up to `head`.
        "backup.taken" safe("file") => Taken { file: String, reason: BackupReason, head: Position },
        "backup.failed" text("error") => Failed { reason: BackupReason, error: String },
        "backup.deleted" safe("file") => Deleted { file: String },
        /// The events before this one came from a backup, and the work that was under way in it has been stopped.
        "backup.restored" => Restored { taken_at: Millis },
    }
}

fact_stream!(Backups, "backups", BackupEvent);

impl Backups {
    pub fn stream() -> StreamId<Self> {
        StreamId::new("backups", None)
    }
}
