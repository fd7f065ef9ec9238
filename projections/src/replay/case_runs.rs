//! The case runs of each suite's run, with their results.

use serde::{Deserialize, Serialize};
use studio_domain::replay::case_run::{CaseResult, CaseRun, CaseRunEvent};
use studio_domain::replay::suite_run::CaseOnVariant;
use studio_domain::{Aggregate, CaseId, Event, Position, RunId, SuiteRunId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseRunRow {
    pub suite_run: SuiteRunId,
    pub number: usize,
    pub of: CaseOnVariant,
    pub replay: Option<RunId>,
    pub judges: Vec<RunId>,
    pub result: Option<CaseResult>,
    pub position: Position,
}

impl CaseRunRow {
    /// Whether this is its replay, or one of its judgements.
    pub fn has_turn(&self, run: &RunId) -> bool {
        self.replay.iter().chain(&self.judges).any(|own| own == run)
    }
}

impl Projection for CaseRunRow {
    const NAME: &str = "case_runs";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &[CaseRun::TYPE];
    const COLUMNS: &[Column<Self>] = &[
        Column::Text("suite_run", |row| Some(row.suite_run.as_str())),
        Column::Text("case_id", |row| Some(row.of.case_id.as_str())),
    ];
    const INDEXES: &[&str] = &["suite_run", "case_id, position"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::CaseRun(event) = event.clone() else { return row };
        Some(match event {
            CaseRunEvent::Began { suite_run, number, of, replay } => {
                Self { suite_run, number, of, replay, judges: Vec::new(), result: None, position: entry.position }
            }
            CaseRunEvent::JudgeAsked { run } => {
                let mut row = row?;
                row.judges.push(run);
                row
            }
            CaseRunEvent::Checked { result } => Self { result: Some(result), ..row? },
        })
    }
}

impl Reader<'_> {
    /// By number.
    pub async fn case_runs_in(&self, suite_run: &SuiteRunId) -> Result<Vec<CaseRunRow>> {
        let mut rows: Vec<CaseRunRow> =
            self.select(Select::new(Page::ALL).where_in("suite_run", Some(vec![suite_run.to_string()]))).await?;
        rows.sort_by_key(|row| row.number);
        Ok(rows)
    }

    /// Newest first.
    pub async fn case_runs_of(&self, case: &CaseId, page: Page) -> Result<Vec<CaseRunRow>> {
        self.select(Select::new(page).where_in("case_id", Some(vec![case.to_string()]))).await
    }
}
