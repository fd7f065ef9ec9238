//! Budgets, and how much of each is used.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::UserId;
use studio_domain::spending::budget::{Budget, BudgetEvent, BudgetLimit, BudgetScope, BudgetUsage};
use studio_domain::{Aggregate, BudgetId, CrewId, Event, JobId, Millis, Position, SessionKey};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::projects::project_list::ProjectRow;
use crate::teams::dispatches::DispatchRow;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BudgetRow {
    pub id: BudgetId,
    #[serde(rename = "cap")]
    pub budget_limit: BudgetLimit,
    pub deleted: bool,
    pub created_at: Millis,
    /// The last warning or exhaustion since the limit was set.
    pub alert: Option<BudgetAlert>,
    position: Position,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct BudgetAlert {
    /// When the period that it is about began.
    pub since: Millis,
    pub raised: (Position, Millis),
}

pub struct BudgetStatus {
    pub budget: BudgetRow,
    /// When the budget's current period began.
    pub since: Millis,
    pub spent: BudgetUsage,
}

impl Projection for BudgetRow {
    const NAME: &str = "budgets";
    const VERSION: i64 = 5;
    const STREAMS: &[&str] = &[Budget::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Int("deleted", |row| row.deleted.into())];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        match event.clone() {
            Event::Budget(BudgetEvent::Created { budget_limit }) => Some(Self {
                id: BudgetId::new(&entry.stream_id),
                budget_limit,
                deleted: false,
                created_at: entry.occurred_at(),
                alert: None,
                position: entry.position,
            }),
            Event::Budget(BudgetEvent::Changed { budget_limit }) => Some(Self { budget_limit, alert: None, ..row? }),
            Event::Budget(BudgetEvent::Warned { since } | BudgetEvent::Exhausted { since }) => {
                Some(Self { alert: Some(BudgetAlert { since, raised: (entry.position, entry.occurred_at()) }), ..row? })
            }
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

    /// The name of the budget's session, crew, mission, job, project or user. `None` if that no longer exists.
    pub async fn scope_name(&self, budget_limit: &BudgetLimit) -> Result<Option<String>> {
        let id = budget_limit.scope_id.as_deref().unwrap_or_default();
        Ok(match budget_limit.scope {
            BudgetScope::Global | BudgetScope::Replays => None,
            BudgetScope::User => self.user(&UserId::new(id)).await?.map(|row| row.user.name),
            BudgetScope::Job => self.job(&JobId::new(id)).await?.map(|row| row.job.name().to_owned()),
            BudgetScope::Session => self.session(&SessionKey::new(id)).await?.map(|row| row.name().to_owned()),
            BudgetScope::Project => self.get::<ProjectRow>(id).await?.map(|row| row.spec.name),
            BudgetScope::Crew => self.crew(&CrewId::new(id)).await?.map(|row| row.spec.name),
            BudgetScope::Mission => {
                self.get::<DispatchRow>(id).await?.filter(|row| row.spec.mission().is_some()).map(|row| row.spec.goal)
            }
        })
    }

    /// A budget counts all that it covers, whoever reads it.
    pub async fn budget_status(&self, budget: BudgetRow) -> Result<BudgetStatus> {
        let since = budget.budget_limit.period_start(self.time().await?);
        Ok(BudgetStatus { spent: self.unrestricted().spent_within(&budget.budget_limit, since).await?, since, budget })
    }
}
