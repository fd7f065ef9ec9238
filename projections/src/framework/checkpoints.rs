//! How far each consumer of the log has got. A projection's checkpoint commits with its rows.

use std::collections::BTreeMap;

use serde_json::json;
use studio_domain::Position;
use studio_store::sql::{Row, Sql};

use crate::Result;

pub(crate) const CREATE: &str = "CREATE TABLE IF NOT EXISTS checkpoints \
    (name TEXT PRIMARY KEY, version BIGINT NOT NULL, position BIGINT NOT NULL, hash TEXT NOT NULL, halted TEXT)";
pub(crate) const SELECT: &str = "SELECT name, version, position, hash, halted FROM checkpoints";

pub(crate) type Checkpoints = BTreeMap<String, Checkpoint>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkpoint {
    pub version: i64,
    pub position: Position,
    /// The log's hash at `position`. If it differs, the log was replaced and the rows belong to another.
    pub hash: String,
    /// Why the event after `position` could not be applied.
    pub halted: Option<String>,
}

impl Checkpoint {
    pub(crate) fn start(version: i64) -> Self {
        Self { version, position: Position::START, hash: String::new(), halted: None }
    }
}

pub(crate) fn save<'a>(checkpoints: impl IntoIterator<Item = (&'a str, &'a Checkpoint)>) -> Sql {
    const SAVE: &str = "INSERT INTO checkpoints \
        SELECT value ->> 0, CAST(value ->> 1 AS BIGINT), CAST(value ->> 2 AS BIGINT), value ->> 3, value ->> 4 \
        FROM {rows} WHERE true ON CONFLICT (name) DO UPDATE \
        SET version = excluded.version, position = excluded.position, hash = excluded.hash, halted = excluded.halted";
    let cells = |(name, Checkpoint { version, position, hash, halted }): (_, &_)| {
        vec![json!(name), json!(version), json!(position), json!(hash), json!(halted)]
    };
    Sql::with_rows(SAVE, checkpoints.into_iter().map(cells))
}

pub(crate) fn parse(rows: &[Row]) -> Result<Checkpoints> {
    let checkpoint = |row: &Row| {
        let position = Position(row.get(2)?);
        Ok((row.get(0)?, Checkpoint { version: row.get(1)?, position, hash: row.get(3)?, halted: row.get(4)? }))
    };
    rows.iter().map(checkpoint).collect()
}
