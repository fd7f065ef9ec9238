//! Budgets, and how much of each is used.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::budget::{BudgetEvent, Cap, Scope, Spent};
use studio_domain::{BudgetId, CrewId, Event, JobId, Millis, Position, SessionKey};

use crate::dispatches::DispatchRow;
use crate::projection::Column;
use crate::select::Select;
use crate::{Fact, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BudgetRow {
    pub id: BudgetId,
    pub cap: Cap,
    pub deleted: bool,
    pub created_at: Millis,
    position: Position,
}

pub struct Standing {
    pub budget: BudgetRow,
    /// When its period began.
    pub since: Millis,
    pub spent: Spent,
}

impl Projection for BudgetRow {
    const NAME: &str = "budgets";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &["budget"];
    const COLUMNS: &[Column<Self>] = &[Column::Int("deleted", |row| row.deleted.into())];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, Fact { entry, event }: &Fact) -> Option<Self> {
        match event.clone() {
            Event::Budget(BudgetEvent::Created { cap }) => Some(Self {
                id: BudgetId::new(&entry.stream_id),
                cap,
                deleted: false,
                created_at: entry.occurred_at(),
                position: entry.position,
            }),
            Event::Budget(BudgetEvent::Changed { cap }) => Some(Self { cap, ..row? }),
            Event::Budget(BudgetEvent::Deleted {}) => Some(Self { deleted: true, ..row? }),
            _ => row,
        }
    }
}

impl Reader<'_> {
    /// Newest first.
    pub async fn budgets(&self) -> Result<Vec<BudgetRow>> {
        self.select(Select::new(Page::ALL).equal("deleted", json!(0))).await
    }

    /// What its session, crew, mission or job goes by. `None` if there is no such thing now.
    pub async fn scope_name(&self, cap: &Cap) -> Result<Option<String>> {
        let id = cap.scope_id.as_deref().unwrap_or_default();
        Ok(match cap.scope {
            Scope::Global => None,
            Scope::Job => self.job(&JobId::new(id)).await?.map(|row| row.job.name().to_owned()),
            Scope::Session => self.session(&SessionKey::new(id)).await?.map(|row| row.name().to_owned()),
            Scope::Crew => self.crew(&CrewId::new(id)).await?.map(|row| row.charter.name),
            Scope::Mission => {
                self.get::<DispatchRow>(id).await?.filter(|row| row.order.mission().is_some()).map(|row| row.order.goal)
            }
        })
    }

    pub async fn standing(&self, budget: BudgetRow) -> Result<Standing> {
        let since = budget.cap.since(self.time().await?);
        Ok(Standing { spent: self.spent_within(&budget.cap, since).await?, since, budget })
    }
}
