//! The schedule of backups, and how the last ones went.

use serde::{Deserialize, Serialize};
use studio_domain::storage::backups::{BackupEvent, BackupReason, BackupSchedule, Backups, ScheduledTry};
use studio_domain::{Aggregate, Event, Millis, Position};

use crate::framework::projection::Column;
use crate::{DecodedEvent, Projection, Reader, Result};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BackupsRow {
    pub schedule: Option<BackupSchedule>,
    pub last_scheduled: Option<ScheduledTry>,
    /// Someone has asked for a backup, which has not been taken yet.
    pub is_requested: bool,
    /// Set if the last backup failed.
    pub failure: Option<BackupFailure>,
    position: Position,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BackupFailure {
    /// The first of the failures in a row.
    pub since: (Position, Millis),
    pub error: String,
}

impl BackupsRow {
    pub fn next_due(&self, now: Millis) -> Option<Millis> {
        Some(self.schedule?.next_due(self.last_scheduled, now))
    }

    fn end_try(&mut self, reason: BackupReason, at: Millis, failure: Option<BackupFailure>) {
        match reason {
            BackupReason::Scheduled => self.last_scheduled = Some(ScheduledTry { at, has_failed: failure.is_some() }),
            _ => self.is_requested = false,
        }
        self.failure = failure;
    }
}

impl Projection for BackupsRow {
    const NAME: &str = "backups";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &[Backups::TYPE];
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Backups(event) = event else { return row };
        let mut row = row.unwrap_or(Self { position: entry.position, ..Self::default() });
        let at = entry.recorded_at;
        match event {
            BackupEvent::Scheduled { schedule } => {
                row.schedule = *schedule;
                row.last_scheduled.take_if(|last| last.has_failed);
                row.failure = None;
            }
            BackupEvent::Requested {} => row.is_requested = true,
            BackupEvent::Taken { reason, .. } => row.end_try(*reason, at, None),
            BackupEvent::Failed { reason, error } => {
                let since = row.failure.as_ref().map_or((entry.position, at), |failure| failure.since);
                row.end_try(*reason, at, Some(BackupFailure { since, error: error.clone() }));
            }
            // The backup was taken while its own request was open.
            BackupEvent::Restored { .. } => row.is_requested = false,
            BackupEvent::Deleted { .. } => {}
        }
        Some(row)
    }
}

impl Reader<'_> {
    pub async fn backups(&self) -> Result<BackupsRow> {
        Ok(self.get(&Backups::stream().id).await?.unwrap_or_default())
    }
}
