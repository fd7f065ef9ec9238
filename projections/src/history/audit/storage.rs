//! The sentences for backups and retention.

use studio_domain::storage::backups::{BackupEvent, BackupInterval, BackupSchedule};
use studio_domain::storage::retention::{ExpiredCounts, RetentionEvent, RetentionPolicy};

use super::sentence::{Language, localized};

pub fn backup(event: &BackupEvent, language: Language) -> String {
    match event {
        BackupEvent::Scheduled { schedule: None } => localized!(language, "turned scheduled backups off"),
        BackupEvent::Scheduled { schedule: Some(BackupSchedule { every, keep }) } => match every {
            BackupInterval::Hour => localized!(language, "scheduled hourly backups (kept: {keep})", keep),
            BackupInterval::Day => localized!(language, "scheduled daily backups (kept: {keep})", keep),
            BackupInterval::Week => localized!(language, "scheduled weekly backups (kept: {keep})", keep),
        },
        BackupEvent::Requested {} => localized!(language, "asked for a backup"),
        BackupEvent::Taken { file, .. } => localized!(language, "took and checked the backup {file}", file),
        BackupEvent::Failed { .. } => localized!(language, "could not take a backup"),
        BackupEvent::Deleted { file } => localized!(language, "deleted the backup {file}", file),
        BackupEvent::Restored { .. } => localized!(language, "restored the log from a backup"),
    }
}

pub fn retention(event: &RetentionEvent, language: Language) -> String {
    match event {
        RetentionEvent::Set { policy } if policy.is_off() => localized!(language, "turned retention off"),
        RetentionEvent::Set { policy: RetentionPolicy { chat_days, model_request_days, checkpoint_days } } => {
            let [chats, requests, checkpoints] = [chat_days, model_request_days, checkpoint_days]
                .map(|days| days.map_or("∞".to_owned(), |days| days.to_string()));
            localized!(
                language,
                "set the days to keep (chats: {chats}, model requests: {requests}, checkpoints: {checkpoints})",
                chats,
                requests,
                checkpoints
            )
        }
        RetentionEvent::Applied { erased: ExpiredCounts { chats, model_requests: requests, checkpoints } } => {
            localized!(
                language,
                "erased what was past its age (chats: {chats}, model requests: {requests}, checkpoints: {checkpoints})",
                chats,
                requests,
                checkpoints
            )
        }
    }
}
