//! The cases of each suite.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::replay::case::{Case, CaseEvent, CaseSpec};
use studio_domain::replay::purpose::TestPurpose;
use studio_domain::{Aggregate, CaseId, Event, Position, RunId, SessionKey, SuiteId};

use crate::chat::sessions::SessionRow;
use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseRow {
    pub id: CaseId,
    pub suite: SuiteId,
    /// The turn that it replays, and that turn's session.
    pub run: RunId,
    pub session_key: SessionKey,
    pub spec: CaseSpec,
    deleted: bool,
    /// The position of the last change to its checks. Results from before that are not compared with later ones.
    pub checks_changed: Position,
    position: Position,
    /// It came from a file, and not from a chat. This is filled in when the row is read.
    #[serde(skip)]
    pub is_imported: bool,
}

impl Projection for CaseRow {
    const NAME: &str = "cases";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &[Case::TYPE];
    const COLUMNS: &[Column<Self>] =
        &[Column::Text("suite", |row| Some(row.suite.as_str())), Column::Int("deleted", |row| row.deleted.into())];
    const INDEXES: &[&str] = &["suite"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, decoded @ DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        Some(match event.clone() {
            Event::Case(CaseEvent::Saved { suite, run, spec }) => Self {
                id: CaseId::new(&entry.stream_id),
                suite,
                run,
                session_key: decoded.session()?,
                spec,
                deleted: false,
                checks_changed: entry.position,
                position: entry.position,
                is_imported: false,
            },
            Event::Case(CaseEvent::Changed { spec }) => {
                let row = row?;
                Self {
                    checks_changed: if spec.checks == row.spec.checks { row.checks_changed } else { entry.position },
                    spec,
                    ..row
                }
            }
            _ => Self { deleted: true, ..row? },
        })
    }
}

impl Reader<'_> {
    /// Oldest first. A case outlasts the deletion of its chat, but not its erasure.
    async fn unerased_cases(&self, select: Select) -> Result<Vec<CaseRow>> {
        let rows: Vec<CaseRow> = self.select(select.equal("deleted", json!(0))).await?;
        let keys = rows.iter().map(|row| row.session_key.to_string()).collect();
        let sessions =
            self.unrestricted().in_the_present().await?.by_id(keys, |row: &SessionRow| row.key.to_string()).await?;
        let with_session = |row: CaseRow| {
            let session = sessions.get(row.session_key.as_str()).filter(|session| !session.erased)?;
            Some(CaseRow { is_imported: matches!(session.test_purpose, Some(TestPurpose::ImportedCase { .. })), ..row })
        };
        Ok(rows.into_iter().rev().filter_map(with_session).collect())
    }

    pub async fn cases_of(&self, suite: &SuiteId) -> Result<Vec<CaseRow>> {
        self.unerased_cases(Select::new(Page::ALL).where_in("suite", Some(vec![suite.to_string()]))).await
    }

    /// The cases of all the suites that have not been deleted.
    pub async fn cases_in_suites(&self) -> Result<Vec<CaseRow>> {
        let suites = self.suites().await?.iter().map(|suite| suite.id.to_string()).collect();
        self.unerased_cases(Select::new(Page::ALL).where_in("suite", Some(suites))).await
    }

    pub async fn case(&self, id: &CaseId) -> Result<Option<CaseRow>> {
        Ok(self.unerased_cases(Select::new(Page::ALL).where_in("id", Some(vec![id.to_string()]))).await?.pop())
    }
}
