//! The whole log and its blobs as JSON Lines, and back.

use std::borrow::Cow;
use std::io::{BufRead, Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use studio_domain::redaction::blobs_in;
use studio_domain::{Event, Position};

use crate::appender::LOCK;
use crate::chain::{Record, Verification, Verifier};
use crate::side::{INSERT_REFERENCES, reference};
use crate::sql::{Arg, Sql, Tx};
use crate::{Error, Metadata, Result, SecretKey, Store};

const FORMAT: &str = "hermes-studio";
const VERSION: u32 = 1;
/// The largest attachment fits, in Base64.
const MAX_LINE: u64 = 128 << 20;
const BATCH_EVENTS: usize = 1000;
const BATCH_BYTES: usize = 4 << 20;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Line<'a> {
    Export {
        format: Cow<'a, str>,
        version: u32,
    },
    Event(Box<Record<'a>>),
    Blob {
        hash: Cow<'a, str>,
        base64: Cow<'a, str>,
    },
    Secret {
        id: Cow<'a, str>,
        value: Cow<'a, str>,
    },
    /// Without it, the file was cut short.
    End(Contents),
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    pub events: i64,
    /// Of the last event.
    pub hash: String,
    pub blobs: u64,
    pub secrets: u64,
}

pub enum Restored {
    Now(Contents),
    /// The log has all of it already.
    Before,
}

impl Store {
    /// It reads one snapshot, so it works beside a running server.
    pub async fn export(
        &self,
        out: &mut impl Write,
        with_secrets: bool,
        progress: impl Fn(Position),
    ) -> Result<Verification> {
        let (mut snapshot, mut contents) = (self.log.snapshot().await?, Contents::default());
        let mut write = |line: Line| {
            serde_json::to_writer(&mut *out, &line).map_err(std::io::Error::from)?;
            out.write_all(b"\n")
        };
        let mut verifier = Verifier::default();
        write(Line::Export { format: FORMAT.into(), version: VERSION })?;
        while let rows @ [_, ..] = &snapshot.query(&Record::page(Position(contents.events))).await?[..] {
            for row in rows {
                let record = Record::of(row)?;
                verifier.read(&record);
                (contents.events, contents.hash) = (record.position, record.hash.to_string());
                write(Line::Event(record.into()))?;
            }
            progress(Position(contents.events));
        }
        let mut last = String::new();
        let next =
            |after: &str| Sql::new("SELECT hash, bytes FROM blobs WHERE hash > $1 ORDER BY hash LIMIT 1").bind(after);
        while let Some(row) = snapshot.query(&next(&last)).await?.pop() {
            (last, contents.blobs) = (row.get(0)?, contents.blobs + 1);
            write(Line::Blob {
                hash: last.as_str().into(),
                base64: BASE64_STANDARD.encode(row.get::<&[u8]>(1)?).into(),
            })?;
        }
        let secrets = Sql::new(self.select_secrets()).push("ORDER BY id");
        for row in if with_secrets { snapshot.query(&secrets).await? } else { Vec::new() } {
            contents.secrets += 1;
            write(Line::Secret { id: row.get::<&str>(0)?.into(), value: self.secret_key.value_of(&row)?.into() })?;
        }
        write(Line::End(contents))?;
        Ok(verifier.finish())
    }

    /// All of an export into an empty log, or none of it. Every hash is checked on the way.
    pub async fn restore(&self, mut export: impl BufRead) -> Result<Restored> {
        let mut tx =
            self.log_writer.begin(&format!("SET LOCAL idle_in_transaction_session_timeout = 0; {LOCK}")).await?;
        let is_empty = tx.query(&Sql::new("SELECT 1 FROM events LIMIT 1")).await?.is_empty();
        let mut restoring = Restoring { tx: is_empty.then_some((&mut tx, &self.secret_key)), ..Restoring::default() };
        let (mut bytes, mut line) = (Vec::new(), 0);
        while (&mut export).take(MAX_LINE).read_until(b'\n', &mut bytes)? > 0 {
            line += 1;
            if !bytes.trim_ascii().is_empty() {
                restoring.take(line, &bytes).await?;
            }
            bytes.clear();
        }
        let contents = restoring.finish(line).await?;
        if is_empty {
            tx.commit().await?;
            self.feed.bell().notify_one();
            return Ok(Restored::Now(contents));
        }
        match self.hash_at(Position(contents.events)).await? {
            Some(hash) if hash == contents.hash => Ok(Restored::Before),
            _ => Err(Error::NotEmpty),
        }
    }
}

#[derive(Default)]
struct Restoring<'a> {
    /// Without one, the file is only checked.
    tx: Option<(&'a mut Tx, &'a SecretKey)>,
    /// Of the first line, which the events follow.
    start: Option<u64>,
    verifier: Verifier,
    seen: Contents,
    /// They come in order, so one that is there twice is counted once.
    last_blob: String,
    has_ended: bool,
    rows: Vec<Vec<serde_json::Value>>,
    references: Vec<Vec<serde_json::Value>>,
    row_bytes: usize,
}

impl Restoring<'_> {
    async fn take(&mut self, line: u64, bytes: &[u8]) -> Result<()> {
        let damaged = |why: String| Error::Damaged { line, why };
        let read = serde_json::from_slice(bytes);
        match (self.start, read) {
            (None, Ok(Line::Export { format, version: VERSION })) if format == FORMAT => self.start = Some(line),
            (None, Ok(Line::Export { format, version })) if format == FORMAT => {
                return Err(damaged(format!(
                    "this is format {version}, from a newer Hermes Studio; upgrade to read it"
                )));
            }
            (None, _) => return Err(damaged("this is not an export of Hermes Studio".into())),
            (_, Err(error)) => return Err(damaged(format!("it cannot be read from column {}", error.column()))),
            (_, Ok(Line::Export { .. })) => return Err(damaged("another export begins here".into())),
            _ if self.has_ended => return Err(damaged("it comes after the export's last line".into())),
            (_, Ok(Line::Event(record))) => {
                self.verifier.read(&record);
                if let Some(position) = self.verifier.broken {
                    return Err(damaged(format!("event {position} is altered, missing or out of place")));
                }
                let payload: serde_json::Value =
                    serde_json::from_str(&record.payload).map_err(|_| damaged("its payload is not JSON".into()))?;
                Event::decode(&record.stream_type, &record.event_type, &record.event_version, &payload)
                    .map_err(|error| damaged(error.to_string()))?;
                serde_json::from_str::<Metadata>(&record.metadata)
                    .map_err(|error| damaged(format!("its metadata: {error}")))?;
                (self.seen.events, self.seen.hash) = (record.position, record.hash.to_string());
                let blobs = blobs_in(&record.event_type, &payload);
                self.references.extend(blobs.map(|blob| reference(&blob, Position(record.position))));
                self.rows.push(record.cells());
                self.row_bytes += bytes.len();
                if self.rows.len() >= BATCH_EVENTS || self.row_bytes >= BATCH_BYTES {
                    self.flush().await?;
                }
            }
            (_, Ok(Line::Blob { hash, base64 })) => {
                let blob =
                    BASE64_STANDARD.decode(&*base64).ok().filter(|blob| hex::encode(Sha256::digest(blob)) == hash);
                let blob = blob.ok_or_else(|| damaged("this blob is not the one that its hash names".into()))?;
                self.seen.blobs += u64::from(*hash > *self.last_blob);
                self.last_blob = hash.to_string();
                self.run(
                    Sql::new("INSERT INTO blobs (hash, bytes) VALUES ($1, $2) ON CONFLICT DO NOTHING")
                        .bind(&*hash)
                        .bind(Arg::Bytes(blob.into())),
                )
                .await?;
            }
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

    async fn run(&mut self, sql: Sql) -> Result<()> {
        if let Some((tx, _)) = &mut self.tx {
            tx.query(&sql).await?;
        }
        Ok(())
    }

    async fn flush(&mut self) -> Result<()> {
        let (rows, references) = (std::mem::take(&mut self.rows), std::mem::take(&mut self.references));
        self.row_bytes = 0;
        if let Some((tx, _)) = &mut self.tx {
            tx.write(&Record::insert(tx.engine()), rows).await?;
            tx.write(INSERT_REFERENCES, references).await?;
        }
        Ok(())
    }

    async fn finish(mut self, line: u64) -> Result<Contents> {
        let Some(start) = self.start.filter(|_| self.has_ended) else {
            return Err(Error::Damaged { line: line.max(1), why: "the file ends before the export does".into() });
        };
        self.flush().await?;
        // Only now is it known that no redaction vouches for a changed payload.
        match self.verifier.finish().first_bad {
            Some(bad) => Err(Error::Damaged {
                line: start + bad.0.unsigned_abs(),
                why: format!("the payload of event {bad} is altered"),
            }),
            None => Ok(self.seen),
        }
    }
}
