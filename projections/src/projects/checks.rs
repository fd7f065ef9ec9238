//! The check at the end of each of a card's turns.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use studio_domain::chat::run::Run;
use studio_domain::projects::check::{Check, CheckStatus};
use studio_domain::{Aggregate, DispatchId, Event, Position, RunId};

use crate::chat::runs::RunRow;
use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckRow {
    pub run_id: RunId,
    pub check: Check,
    position: Position,
}

impl Projection for CheckRow {
    const NAME: &str = "checks";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[Check::TYPE, Run::TYPE];
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn key(DecodedEvent { entry, event }: &DecodedEvent) -> Option<String> {
        (!matches!(event, Event::Run(event) if event.ending().is_none())).then(|| entry.stream_id.clone())
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Check(event) = event else {
            // A crash can end the turn in the middle of its check.
            let mut row = row?;
            if row.check.status == CheckStatus::Running {
                row.check.status = CheckStatus::NotRun;
            }
            return Some(row);
        };
        let new = || Self { run_id: RunId::new(&entry.stream_id), check: Check::default(), position: entry.position };
        let mut row = row.unwrap_or_else(new);
        row.check.apply(event.clone());
        Some(row)
    }
}

impl Reader<'_> {
    /// For each dispatch, how the check of its latest turn went, if that turn had one.
    pub(crate) async fn latest_checks(&self, dispatches: Vec<String>) -> Result<HashMap<DispatchId, CheckStatus>> {
        if dispatches.is_empty() {
            return Ok(HashMap::new());
        }
        let runs: Vec<RunRow> = self.select(Select::new(Page::ALL).where_in("dispatch", Some(dispatches))).await?;
        let latest: HashMap<_, _> = runs.into_iter().rev().filter_map(|run| Some((run.dispatch?, run.id))).collect();
        let ids = latest.values().map(ToString::to_string).collect();
        let checks = self.by_id(ids, |row: &CheckRow| row.run_id.to_string()).await?;
        Ok(latest.into_iter().filter_map(|(id, run)| Some((id, checks.get(run.as_str())?.check.status))).collect())
    }
}
