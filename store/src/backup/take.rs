//! Writing a backup. It gets its name only after it has been read back and checked.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use studio_domain::Position;
use studio_domain::storage::backups::BackupReason;
use tokio::task::block_in_place;

use super::{BUFFER_BYTES, BackupFacts, BackupFile, BackupFolder, Blocking, FORMAT, Format, Header, VERSION};
use crate::export::Snapshot;
use crate::migrations::{LATEST_SCHEMA, schema_version};
use crate::open::file_error;
use crate::secrets::select_secrets;
use crate::sql::{Db, Sql};
use crate::{Error, Result, SecretKey, Store, now};

const SPARED_BYTES: u64 = 100_000_000;

#[derive(Clone, Copy)]
pub enum BackupTarget<'a> {
    In(&'a BackupFolder),
    /// An earlier backup at this path is replaced. Any other file is left alone.
    At(&'a Path),
}

impl<T: Write> Write for Blocking<T> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        block_in_place(|| self.0.write(bytes))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        block_in_place(|| self.0.flush())
    }
}

/// Stops short of filling its disk, which the log may be on too.
struct SparingFile<'a>(&'a File);

impl Write for SparingFile<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        // Some network file systems give no size.
        let disk = rustix::fs::fstatvfs(self.0).ok().filter(|disk| disk.f_blocks > 0);
        if disk.is_some_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) < SPARED_BYTES) {
            return Err(rustix::io::Errno::NOSPC.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.0.flush()
    }
}

impl Snapshot {
    async fn facts(&mut self, reason: BackupReason) -> Result<BackupFacts> {
        const FACTS: &str = "SELECT id, (SELECT coalesce(max(position), 0) FROM events), \
            coalesce((SELECT hash FROM events ORDER BY position DESC LIMIT 1), '') FROM instance";
        let row = self.tx.query(&Sql::new(FACTS)).await?.pop().ok_or(sqlx::Error::RowNotFound)?;
        let (instance, head, head_hash) = (row.get(0)?, Position(row.get(1)?), row.get(2)?);
        Ok(BackupFacts { taken_at: now(), reason, instance, head, head_hash })
    }

    async fn header(&mut self, key: &SecretKey, reason: BackupReason) -> Result<Header> {
        const TOKENS: &str = "SELECT hash, login_id, user_id, purpose, expires_at FROM login_tokens \
            WHERE purpose IN ('api', 'share_link')";
        let facts = self.facts(reason).await?;
        let secrets = self.tx.query(&select_secrets(self.schema_version)).await?;
        let secrets = secrets.iter().map(|row| key.stored_in(row)).collect::<Result<_>>()?;
        let mut tokens = Vec::new();
        if self.schema_version >= 3 {
            for row in self.tx.query(&Sql::new(TOKENS)).await? {
                tokens.push((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?));
            }
        }
        let key = if let SecretKey::InFile(file) = key { file.read()? } else { None };
        Ok(Header { format: Format { format: FORMAT.into(), version: VERSION }, facts, key, secrets, tokens })
    }
}

async fn write(mut snapshot: Snapshot, header: &Header, file: &File, progress: impl Fn(Position)) -> Result<()> {
    let mut out =
        BufWriter::with_capacity(BUFFER_BYTES, Blocking(GzEncoder::new(SparingFile(file), Compression::new(3))));
    writeln!(out, "{}", serde_json::to_string(header)?)?;
    if let Some(position) = snapshot.export(&mut out, None, progress).await?.first_bad {
        return Err(Error::BrokenChain(position));
    }
    let Blocking(encoder) = out.into_inner().map_err(|error| error.into_error())?;
    let SparingFile(file) = block_in_place(|| encoder.finish())?;
    Ok(tokio::fs::File::from_std(file.try_clone()?).sync_all().await?)
}

pub(super) async fn take(
    log: &Db,
    key: &SecretKey,
    target: BackupTarget<'_>,
    reason: BackupReason,
    progress: impl Fn(Position),
) -> Result<BackupFile> {
    let mut snapshot = Snapshot::take(log).await?;
    let header = snapshot.header(key, reason).await?;
    let (folder, path) = match target {
        BackupTarget::In(folder) => (folder.clone(), folder.path_for(&header.facts)),
        BackupTarget::At(path) if path.exists() && (!path.is_file() || super::describe(path).is_err()) => {
            return Err(Error::WouldOverwrite(path.to_owned()));
        }
        BackupTarget::At(path) => (BackupFolder(std::path::absolute(path)?.with_file_name("")), path.to_owned()),
    };
    let partial = folder.begin_file()?;
    write(snapshot, &header, partial.as_file(), progress).await.map_err(|error| match error {
        Error::Io(error) => file_error(&folder.0)(error),
        other => other,
    })?;
    super::check(partial.reopen()?).await?;
    let file = partial.persist(&path).map_err(|failed| file_error(&path)(failed.error))?;
    File::open(&folder.0).and_then(|folder| folder.sync_all()).map_err(file_error(&folder.0))?;
    Ok(BackupFile { path, bytes: file.metadata()?.len(), facts: header.facts })
}

/// Takes a backup if the database is about to be migrated.
pub(crate) async fn back_up_before_upgrade(log: &Db, key: &SecretKey, folder: &BackupFolder) -> Result<()> {
    if !(1..LATEST_SCHEMA).contains(&schema_version(log).await?) {
        return Ok(());
    }
    let work = async {
        let BackupFacts { head_hash, reason, .. } = Snapshot::take(log).await?.facts(BackupReason::Upgrade).await?;
        // A service whose migration fails is started again and again, and must not fill the disk.
        let is_the_same = |backup: &BackupFile| backup.facts.reason == reason && backup.facts.head_hash == head_hash;
        if !head_hash.is_empty() && !folder.list()?.iter().any(is_the_same) {
            tracing::info!("taking a backup before the database is upgraded");
            let backup = take(log, key, BackupTarget::In(folder), reason, drop).await?;
            tracing::info!("the backup is {}", backup.path.display());
        }
        Ok(())
    };
    match work.await {
        // Such a log could not be restored, and must still open.
        Err(error @ (Error::BrokenChain(_) | Error::DamagedBackup(_))) => {
            tracing::warn!("the database is upgraded without a backup: {error}");
            Ok(())
        }
        taken => taken.map_err(|error| Error::NoBackupBeforeUpgrade(Box::new(error))),
    }
}

impl Store {
    /// It reads one snapshot, so it works beside a running server.
    pub async fn back_up(
        &self,
        target: BackupTarget<'_>,
        reason: BackupReason,
        progress: impl Fn(Position),
    ) -> Result<BackupFile> {
        take(&self.log, &self.secret_key, target, reason, progress).await
    }
}
