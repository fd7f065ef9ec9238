//! 1.20's `events.db`, which has the last week of what happened to cards. Its other events are pieces of chats.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use studio_domain::Millis;
use studio_domain::teams::task::{Column, SourceType};

pub const FILE: &str = "events.db";

#[derive(Default)]
pub struct LegacyEvents {
    /// By card.
    pub cards: BTreeMap<String, CardHistory>,
    /// How many there are of any other kind.
    pub others: usize,
}

#[derive(Default)]
pub struct CardHistory {
    pub created: Option<(Millis, String, SourceType)>,
    pub moves: Vec<(Millis, Column)>,
    pub deleted_at: Option<Millis>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Payload {
    task_id: String,
    title: Option<String>,
    #[serde(default, deserialize_with = "super::shapes::lenient_enum")]
    source_type: SourceType,
    #[serde(default, deserialize_with = "super::shapes::lenient_enum")]
    column: Option<Column>,
}

pub fn read(path: &Path) -> Result<LegacyEvents> {
    let connection = studio_runtime::open_read_only(&std::path::absolute(path)?)?;
    let mut statement =
        connection.prepare("SELECT seq, event_type, payload, CAST(ts AS INTEGER) FROM events ORDER BY seq")?;
    let mut rows = statement.query([])?;
    let mut events = LegacyEvents::default();
    while let Some(row) = rows.next()? {
        let number: i64 = row.get(0)?;
        let kind: String = row.get(1)?;
        let at = Millis(row.get(3)?);
        if !["task.created", "task.moved", "task.deleted"].contains(&kind.as_str()) {
            events.others += 1;
            continue;
        }
        let json = studio_runtime::without_lone_surrogates(row.get_ref(2)?.as_str()?);
        let payload: Payload = serde_json::from_str(&json).with_context(|| format!("event {number}"))?;
        let card = events.cards.entry(payload.task_id).or_default();
        match kind.as_str() {
            "task.created" => card.created = Some((at, payload.title.unwrap_or_default(), payload.source_type)),
            "task.moved" => card.moves.extend(payload.column.map(|column| (at, column))),
            _ => card.deleted_at = Some(at),
        }
    }
    Ok(events)
}
