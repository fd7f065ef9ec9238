//! Backups. A backup is one gzip file: a line with its header, and then an export.

mod folder;
mod restore;
mod take;

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use flate2::read::GzDecoder;
use serde::{Deserialize, Serialize};
use studio_domain::storage::backups::BackupReason;
use studio_domain::{Millis, Position};
use tokio::task::block_in_place;

pub use self::folder::BackupFolder;
pub use self::restore::{OnOtherLog, RESTORE_MARK, Restored};
pub use self::take::BackupTarget;
pub(crate) use self::take::back_up_before_upgrade;
use crate::export::read_export;
use crate::open::file_error;
use crate::secrets::StoredSecret;
use crate::{Error, Result};

const FORMAT: &str = "hermes-studio-backup";
const VERSION: u32 = 1;
const MAX_HEADER_BYTES: u64 = 64 << 20;
const BUFFER_BYTES: usize = 256 << 10;

/// What a backup says of itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BackupFacts {
    pub taken_at: Millis,
    pub reason: BackupReason,
    pub instance: String,
    pub head: Position,
    pub head_hash: String,
}

#[derive(Debug, Clone)]
pub struct BackupFile {
    pub path: std::path::PathBuf,
    pub bytes: u64,
    pub facts: BackupFacts,
}

impl BackupFile {
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

#[derive(Serialize, Deserialize)]
struct Format {
    format: String,
    version: u32,
}

/// What an export leaves out.
#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(flatten)]
    format: Format,
    #[serde(flatten)]
    facts: BackupFacts,
    /// The content of `secret.key`. A key that was given as a setting is not here.
    key: Option<String>,
    secrets: Vec<StoredSecret>,
    /// The hash, id, user, purpose and end of each API token and each link to a chat.
    tokens: Vec<(String, String, String, String, i64)>,
}

/// Reads or writes without holding up other tasks.
struct Blocking<T>(T);

impl<T: Read> Read for Blocking<T> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        block_in_place(|| self.0.read(buffer))
    }
}

/// Returns the header, and the export that follows it.
fn open(file: impl Read) -> Result<(Header, impl BufRead)> {
    let mut text = BufReader::with_capacity(BUFFER_BYTES, Blocking(GzDecoder::new(file)));
    let mut line = Vec::new();
    (&mut text).take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).map_err(|_| Error::NotABackup)?;
    match serde_json::from_slice(&line) {
        Ok(Format { format, version: VERSION }) if format == FORMAT => Ok((serde_json::from_slice(&line)?, text)),
        Ok(Format { format, version }) if format == FORMAT => Err(Error::NewerBackup(version)),
        _ => Err(Error::NotABackup),
    }
}

/// Reads a backup to its end, and checks the hash of every event and blob.
pub async fn check(file: impl Read) -> Result<BackupFacts> {
    let (header, export) = open(file)?;
    read_export(export, None).await.map_err(as_damaged)?;
    Ok(header.facts)
}

fn as_damaged(error: Error) -> Error {
    match error {
        Error::Io(error) => Error::UnreadableBackup(error),
        Error::Damaged { why, .. } => Error::DamagedBackup(why),
        other => other,
    }
}

/// Reads only the header.
fn describe(path: &Path) -> Result<BackupFile> {
    let file = File::open(path).map_err(file_error(path))?;
    Ok(BackupFile { path: path.to_owned(), bytes: file.metadata()?.len(), facts: open(file)?.0.facts })
}
