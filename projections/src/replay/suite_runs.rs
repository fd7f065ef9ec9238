//! The runs of each suite.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::replay::purpose::Learned;
use studio_domain::replay::suite_run::{SuiteRun, SuiteRunCause, SuiteRunEvent, SuiteRunSpec, SuiteRunStatus};
use studio_domain::{Aggregate, Event, Millis, Position, ProposalId, SuiteId, SuiteRunId, UserId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SuiteRunRow {
    pub id: SuiteRunId,
    pub spec: SuiteRunSpec,
    pub state: SuiteRun,
    /// Whose run it is. Its replays have their rights, and count towards their budget.
    pub user: UserId,
    /// Who began its bisection.
    pub bisected_by: Option<UserId>,
    pub correlation_id: String,
    pub position: Position,
    pub started_at: Millis,
    pub ended: Option<(Position, Millis)>,
}

impl SuiteRunRow {
    pub fn is_running(&self) -> bool {
        self.state.status == SuiteRunStatus::Running
    }
}

impl Projection for SuiteRunRow {
    const NAME: &str = "suite_runs";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &[SuiteRun::TYPE];
    const COLUMNS: &[Column<Self>] = &[
        Column::Text("suite", |row| Some(row.spec.suite.as_str())),
        Column::Int("open", |row| (row.is_running() || row.state.open_bisection().is_some()).into()),
        Column::Int("of_present", |row| (row.spec.learned() == Learned::Now).into()),
        Column::Int("regressed", |row| (!row.state.regressions.is_empty()).into()),
        Column::Text("proposal", |row| match &row.spec.cause {
            SuiteRunCause::Proposal { proposal } => Some(proposal.as_str()),
            _ => None,
        }),
    ];
    const INDEXES: &[&str] = &["suite, position", "open", "regressed, position", "proposal"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::SuiteRun(event) = event else { return row };
        let mut row = match event {
            SuiteRunEvent::Started { spec } => {
                return Some(Self {
                    id: SuiteRunId::new(&entry.stream_id),
                    spec: spec.clone(),
                    state: SuiteRun::default(),
                    user: entry.user(),
                    bisected_by: None,
                    correlation_id: entry.metadata.correlation_id.clone(),
                    position: entry.position,
                    started_at: entry.occurred_at(),
                    ended: None,
                });
            }
            SuiteRunEvent::Stopped {} | SuiteRunEvent::Completed { .. } => {
                Self { ended: Some((entry.position, entry.occurred_at())), ..row? }
            }
            SuiteRunEvent::BisectionBegan { .. } => Self { bisected_by: Some(entry.user()), ..row? },
            _ => row?,
        };
        row.state.apply(event.clone());
        Some(row)
    }
}

impl Reader<'_> {
    /// Newest first, without the runs that try other memory and skills than those of their time.
    pub async fn suite_runs(&self, suite: &SuiteId, page: Page) -> Result<Vec<SuiteRunRow>> {
        self.select(Select::new(page).where_in("suite", Some(vec![suite.to_string()])).equal("of_present", json!(1)))
            .await
    }

    /// Those that are running, or are being bisected.
    pub async fn open_suite_runs(&self) -> Result<Vec<SuiteRunRow>> {
        self.select(Select::new(Page::ALL).equal("open", json!(1))).await
    }

    pub async fn suite_runs_on(&self, proposal: &ProposalId) -> Result<Vec<SuiteRunRow>> {
        self.select(Select::new(Page::ALL).where_in("proposal", Some(vec![proposal.to_string()]))).await
    }

    pub(crate) async fn regressed_suite_runs(&self, page: Page) -> Result<Vec<SuiteRunRow>> {
        self.select(Select::new(page).equal("regressed", json!(1)).equal("of_present", json!(1))).await
    }
}
