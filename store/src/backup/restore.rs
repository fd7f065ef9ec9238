//! Loading a backup into a database, either completely or not at all.

use std::io::Read;

use studio_domain::storage::backups::BackupReason;
use studio_domain::{CommandError, Position, problem};

use super::take::take;
use super::{BackupFacts, BackupFile, BackupFolder, BackupTarget, as_damaged, open};
use crate::export::{begin_loading, read_export};
use crate::open::{DATA_TABLES, OpenPools};
use crate::read::filter::head;
use crate::sql::{DbPools, Sql};
use crate::{Error, Leases, Location, Result, SecretKey};

/// A secret of this id says that the database has been restored, and that the work which was under way in the backup has
/// not been stopped yet. It holds the time of the backup.
pub const RESTORE_MARK: &str = "restore";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnOtherLog {
    Refuse,
    /// It is backed up first.
    Replace,
}

pub struct Restored {
    pub facts: BackupFacts,
    /// The backup of the log that was replaced.
    pub replaced: Option<BackupFile>,
    /// The number of secrets that are encrypted under a key which is neither in the backup nor given.
    pub unreadable_secrets: usize,
}

impl Location {
    pub async fn restore(
        &self,
        key: &SecretKey,
        folder: &BackupFolder,
        file: impl Read,
        on_other_log: OnOtherLog,
    ) -> Result<Restored> {
        let pools = OpenPools::open(self, key, Some(folder)).await?;
        let restored = load(&pools.log, key, folder, file, on_other_log).await;
        pools.close().await;
        restored
    }
}

async fn load(
    log: &DbPools,
    key: &SecretKey,
    folder: &BackupFolder,
    file: impl Read,
    on_other_log: OnOtherLog,
) -> Result<Restored> {
    const INSERT_TOKEN: &str =
        "INSERT INTO login_tokens (hash, login_id, user_id, purpose, expires_at) VALUES ($1, $2, $3, $4, $5)";
    let (header, export) = open(file)?;
    let mut tx = begin_loading(&log.writer).await?;
    if !Leases::new(&log.reader).live_nodes().await?.is_empty() {
        return Err(CommandError::Conflict(problem::database_in_use()).into());
    }
    let has_other_log = head(&log.reader).await? > Position::START;
    if has_other_log && on_other_log == OnOtherLog::Refuse {
        return Err(Error::WouldReplaceLog);
    }
    for table in DATA_TABLES {
        tx.query(&Sql::new(format!("DELETE FROM {table}"))).await?;
    }
    read_export(export, Some((&mut tx, key))).await.map_err(as_damaged)?;

    let earlier_key = header.key.map_or_else(|| key.clone(), SecretKey::Given);
    let mut unreadable_secrets = 0;
    for secret in &header.secrets {
        let readable = key.take_over(secret, &earlier_key)?;
        unreadable_secrets += usize::from(readable.is_none());
        tx.query(&readable.as_ref().unwrap_or(secret).upsert()).await?;
    }
    for (hash, id, user, purpose, expires_at) in &header.tokens {
        let texts = [hash, id, user, purpose].map(String::as_str);
        tx.query(&texts.into_iter().fold(Sql::new(INSERT_TOKEN), Sql::bind).bind(*expires_at)).await?;
    }
    // Passkeys are tied to this id.
    tx.query(&Sql::new("UPDATE instance SET id = $1").bind(header.facts.instance.as_str())).await?;
    tx.query(&key.upsert(RESTORE_MARK, &header.facts.taken_at.0.to_string())?).await?;
    // Until the commit, readers still see the other log.
    let mut replaced = None;
    if has_other_log {
        let taken = take(&log.reader, key, BackupTarget::In(folder), BackupReason::Restore, drop).await;
        replaced = Some(taken.map_err(|error| Error::NoBackupBeforeRestore(Box::new(error)))?);
    }
    tx.commit().await?;
    Ok(Restored { facts: header.facts, replaced, unreadable_secrets })
}
