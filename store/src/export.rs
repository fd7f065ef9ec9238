//! Exporting the whole log and its blobs as JSON Lines, and restoring them.

use std::borrow::Cow;
use std::io::{BufRead, Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use studio_domain::history::redaction::blobs_in;
use studio_domain::{Event, Position};

use crate::blob_patches::{apply_chain, select_chain};
use crate::blobs::{INSERT_REFERENCES, reference_row};
use crate::migrations::schema_version;
use crate::read::chain::{ChainRecord, Verifier};
use crate::secrets::select_secrets;
use crate::sql::{Arg, Db, Sql, Tx};
use crate::write::appender::APPEND_LOCK;
use crate::{Error, Metadata, Result, SecretKey, Store, Verification};

const FORMAT: &str = "hermes-studio";
const VERSION: u32 = 1;
/// Large enough for the largest attachment in Base64.
const MAX_LINE_BYTES: u64 = 128 << 20;
const BATCH_EVENTS: usize = 1000;
const BATCH_BYTES: usize = 4 << 20;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Line<'a> {
    Export {
        format: Cow<'a, str>,
        version: u32,
    },
    Event(Box<ChainRecord<'a>>),
    Blob {
        hash: Cow<'a, str>,
        base64: Cow<'a, str>,
    },
    Secret {
        id: Cow<'a, str>,
        value: Cow<'a, str>,
    },
    /// The last line. A file that lacks it was cut short.
    End(ExportSummary),
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct ExportSummary {
    pub events: i64,
    /// The hash of the last event.
    pub hash: String,
    pub blobs: u64,
    pub secrets: u64,
}

/// The outcome of [`Store::import`].
pub enum Imported {
    Added(ExportSummary),
    /// The log already had everything in the export.
    AlreadyPresent,
}

/// The log as it was at one moment, while a server may go on writing. Its schema may be an older one.
pub(crate) struct Snapshot {
    pub tx: Tx,
    pub schema_version: i64,
}

impl Snapshot {
    pub async fn take(log: &Db) -> Result<Self> {
        Ok(Self { schema_version: schema_version(log).await?, tx: log.snapshot().await? })
    }

    /// Writes the export, and verifies the chain on the way. With a key, it includes the secrets.
    pub async fn export(
        &mut self,
        out: &mut impl Write,
        key: Option<&SecretKey>,
        progress: impl Fn(Position),
    ) -> Result<Verification> {
        let mut summary = ExportSummary::default();
        let mut write = |line: Line| {
            serde_json::to_writer(&mut *out, &line).map_err(std::io::Error::from)?;
            out.write_all(b"\n")
        };
        let mut verifier = Verifier::default();
        write(Line::Export { format: FORMAT.into(), version: VERSION })?;
        while let rows @ [_, ..] = &self.tx.query(&ChainRecord::page(Position(summary.events))).await?[..] {
            for row in rows {
                let record = ChainRecord::from_row(row)?;
                verifier.read(&record);
                summary.events = record.position;
                summary.hash = record.hash.to_string();
                write(Line::Event(record.into()))?;
            }
            progress(Position(summary.events));
        }
        let mut last_hash = String::new();
        while let Some((hash, bytes)) = self.blob_after(&last_hash).await? {
            summary.blobs += 1;
            write(Line::Blob { hash: hash.as_str().into(), base64: BASE64_STANDARD.encode(bytes).into() })?;
            last_hash = hash;
        }
        if let Some(key) = key {
            for row in self.tx.query(&select_secrets(self.schema_version).push("ORDER BY id")).await? {
                summary.secrets += 1;
                write(Line::Secret { id: row.get::<&str>(0)?.into(), value: key.value_of(&row)?.into() })?;
            }
        }
        write(Line::End(summary))?;
        Ok(verifier.finish())
    }

    async fn blob_after(&mut self, hash: &str) -> Result<Option<(String, Vec<u8>)>> {
        let is_patch = match self.schema_version {
            4.. => "(SELECT count(*) FROM blob_patches WHERE blob_patches.hash = blobs.hash)",
            _ => "CAST(0 AS BIGINT)",
        };
        let next = format!("SELECT hash, bytes, {is_patch} FROM blobs WHERE hash > $1 ORDER BY hash LIMIT 1");
        let Some(row) = self.tx.query(&Sql::new(next).bind(hash)).await?.pop() else { return Ok(None) };
        let hash: String = row.get(0)?;
        let bytes = match row.get::<i64>(2)? {
            0 => row.get(1)?,
            _ => apply_chain(&hash, &self.tx.query(&select_chain(&hash)).await?)?.unwrap_or_default(),
        };
        Ok(Some((hash, bytes)))
    }
}

/// Begins a write that may wait for a slow file.
pub(crate) async fn begin_loading(log_writer: &Db) -> Result<Tx> {
    log_writer.begin(&format!("SET LOCAL idle_in_transaction_session_timeout = 0; {APPEND_LOCK}")).await
}

/// Checks every hash of an export. With a transaction, it also inserts what it reads.
pub(crate) async fn read_export(mut export: impl BufRead, tx: Option<(&mut Tx, &SecretKey)>) -> Result<ExportSummary> {
    let mut restorer = Restorer { tx, ..Restorer::default() };
    let mut bytes = Vec::new();
    let mut line = 0;
    while (&mut export).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)? > 0 {
        line += 1;
        if !bytes.trim_ascii().is_empty() {
            restorer.read_line(line, &bytes).await?;
        }
        bytes.clear();
        // Checking alone never waits, and would keep its thread from all other tasks.
        tokio::task::coop::consume_budget().await;
    }
    restorer.finish(line).await
}

impl Store {
    /// Writes the export, and verifies the chain on the way. It works beside a running server.
    pub async fn export(
        &self,
        out: &mut impl Write,
        with_secrets: bool,
        progress: impl Fn(Position),
    ) -> Result<Verification> {
        Snapshot::take(&self.log).await?.export(out, with_secrets.then_some(&self.secret_key), progress).await
    }

    /// Loads an export into an empty log, either completely or not at all.
    pub async fn import(&self, export: impl BufRead) -> Result<Imported> {
        let mut tx = begin_loading(&self.log_writer).await?;
        let is_empty = tx.query(&Sql::new("SELECT 1 FROM events LIMIT 1")).await?.is_empty();
        let summary = read_export(export, is_empty.then_some((&mut tx, &self.secret_key))).await?;
        if is_empty {
            tx.commit().await?;
            self.feed.waker().notify_one();
            return Ok(Imported::Added(summary));
        }
        match self.hash_at(Position(summary.events)).await? {
            Some(hash) if hash == summary.hash => Ok(Imported::AlreadyPresent),
            _ => Err(Error::NotEmpty),
        }
    }
}

#[derive(Default)]
struct Restorer<'a> {
    /// `None` if the file is only being checked.
    tx: Option<(&'a mut Tx, &'a SecretKey)>,
    /// The line number of the export's header, which the events follow.
    header_line: Option<u64>,
    verifier: Verifier,
    seen: ExportSummary,
    /// The hash of the previous blob. Blobs come in order of hash, so a repeated one is counted once.
    last_blob: String,
    has_ended: bool,
    rows: Vec<Vec<serde_json::Value>>,
    references: Vec<Vec<serde_json::Value>>,
    row_bytes: usize,
}

impl Restorer<'_> {
    async fn read_line(&mut self, line: u64, bytes: &[u8]) -> Result<()> {
        let damaged = |why: String| Error::Damaged { line, why };
        match (self.header_line, serde_json::from_slice(bytes)) {
            (None, Ok(Line::Export { format, version: VERSION })) if format == FORMAT => self.header_line = Some(line),
            (None, Ok(Line::Export { format, version })) if format == FORMAT => {
                return Err(damaged(format!(
                    "this is format {version}, from a newer Hermes Studio; upgrade to read it"
                )));
            }
            (None, _) => {
                return Err(damaged(
                    "this is not an export of Hermes Studio; a backup needs `hermes-studio restore`".into(),
                ));
            }
            (_, Err(error)) => return Err(damaged(format!("it cannot be read from column {}", error.column()))),
            (_, Ok(Line::Export { .. })) => return Err(damaged("another export begins here".into())),
            _ if self.has_ended => return Err(damaged("it comes after the export's last line".into())),
            (_, Ok(Line::Event(record))) => self.restore_event(line, &record, bytes.len()).await?,
            (_, Ok(Line::Blob { hash, base64 })) => self.restore_blob(line, &hash, &base64).await?,
            (_, Ok(Line::Secret { id, value })) => {
                self.seen.secrets += 1;
                if let Some((tx, key)) = &mut self.tx {
                    tx.query(&key.upsert(&id, &value)?).await?;
                }
            }
            (_, Ok(Line::End(stated))) if stated == self.seen => self.has_ended = true,
            (_, Ok(Line::End(_))) => return Err(damaged("some of the lines that it counts are missing".into())),
        }
        Ok(())
    }

    async fn restore_event(&mut self, line: u64, record: &ChainRecord<'_>, line_bytes: usize) -> Result<()> {
        let damaged = |why: String| Error::Damaged { line, why };
        self.verifier.read(record);
        if let Some(position) = self.verifier.broken {
            return Err(damaged(format!("event {position} is altered, missing or out of place")));
        }
        let payload: serde_json::Value =
            serde_json::from_str(&record.payload).map_err(|_| damaged("its payload is not JSON".into()))?;
        Event::decode(&record.stream_type, &record.event_type, &record.event_version, &payload)
            .map_err(|error| damaged(error.to_string()))?;
        serde_json::from_str::<Metadata>(&record.metadata)
            .map_err(|error| damaged(format!("its metadata: {error}")))?;

        self.seen.events = record.position;
        self.seen.hash = record.hash.to_string();
        let blobs = blobs_in(&record.event_type, &payload);
        self.references.extend(blobs.map(|blob| reference_row(&blob, Position(record.position))));
        self.rows.push(record.cells());
        self.row_bytes += line_bytes;
        if self.rows.len() >= BATCH_EVENTS || self.row_bytes >= BATCH_BYTES {
            self.flush().await?;
        }
        Ok(())
    }

    async fn restore_blob(&mut self, line: u64, hash: &str, base64: &str) -> Result<()> {
        let blob = BASE64_STANDARD.decode(base64).ok().filter(|blob| hex::encode(Sha256::digest(blob)) == hash);
        let Some(blob) = blob else {
            return Err(Error::Damaged { line, why: "this blob is not the one that its hash names".into() });
        };
        if hash > self.last_blob.as_str() {
            self.seen.blobs += 1;
        }
        self.last_blob = hash.to_owned();
        if let Some((tx, _)) = &mut self.tx {
            let insert = Sql::new("INSERT INTO blobs (hash, bytes) VALUES ($1, $2) ON CONFLICT DO NOTHING");
            tx.query(&insert.bind(hash).bind(Arg::Bytes(blob.into()))).await?;
        }
        Ok(())
    }

    async fn flush(&mut self) -> Result<()> {
        let rows = std::mem::take(&mut self.rows);
        let references = std::mem::take(&mut self.references);
        self.row_bytes = 0;
        if let Some((tx, _)) = &mut self.tx {
            tx.write(&ChainRecord::insert(tx.engine()), rows).await?;
            tx.write(INSERT_REFERENCES, references).await?;
        }
        Ok(())
    }

    async fn finish(mut self, line: u64) -> Result<ExportSummary> {
        let Some(header_line) = self.header_line.filter(|_| self.has_ended) else {
            return Err(Error::Damaged { line: line.max(1), why: "the file ends before the export does".into() });
        };
        self.flush().await?;
        if let Some((tx, _)) = &mut self.tx {
            // An event still names a blob that it has let go of, as a dropped checkpoint does.
            const DELETE_RELEASED: &str = "DELETE FROM blob_references WHERE NOT EXISTS (SELECT 1 FROM blobs WHERE blobs.hash = blob_references.hash)";
            tx.query(&Sql::new(DELETE_RELEASED)).await?;
        }
        // A changed payload is known to be bad only at the end, when no redaction has accounted for it.
        match self.verifier.finish().first_bad {
            Some(bad) => Err(Error::Damaged {
                line: header_line + bad.0.unsigned_abs(),
                why: format!("the payload of event {bad} is altered"),
            }),
            None => Ok(self.seen),
        }
    }
}
