//! The board.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::teams::task::{self, Card, CardDetails, CardSource, SortKey, Task, TaskEvent};
use studio_domain::{Aggregate, DispatchId, Event, Millis, Position, ProjectId, RunId, SessionKey, TaskId};

use super::card_start::CardStart;
use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TaskRow {
    pub id: TaskId,
    #[serde(flatten)]
    pub card: Card,
    pub details: CardDetails,
    pub start: CardStart,
    pub column: task::Column,
    pub order: SortKey,
    #[serde(rename = "from")]
    pub source: CardSource,
    pub dispatch: Option<DispatchId>,
    pub session_key: Option<SessionKey>,
    pub deleted: bool,
    /// The position of the card's creation.
    pub position: Position,
    /// The position and the time at which it entered its column.
    pub entered: (Position, Millis),
    pub created_at: Millis,
    pub updated_at: Millis,
    /// When it first entered In Progress or Review.
    pub started_at: Option<Millis>,
    /// When the card was moved to Done, as long as it is still there.
    pub done_at: Option<Millis>,
}

fn board_key(project: Option<&ProjectId>) -> &str {
    project.map_or("", ProjectId::as_str)
}

fn in_column(project: Option<&ProjectId>, column: task::Column) -> Select {
    let on_board = Select::new(Page::ALL).equal("board", json!(board_key(project)));
    on_board.equal("lane", json!(column as i64)).equal("deleted", json!(0))
}

impl Projection for TaskRow {
    const NAME: &str = "tasks";
    const VERSION: i64 = 8;
    const STREAMS: &[&str] = &[Task::TYPE];
    const COLUMNS: &[Column<Self>] = &[
        Column::Int("deleted", |row| row.deleted.into()),
        Column::Int("lane", |row| row.column as i64),
        Column::Int("has_dispatch", |row| row.dispatch.is_some().into()),
        Column::Text("board", |row| Some(board_key(row.card.project_id.as_ref()))),
        Column::Text("agent_chain", |row| Some(row.start.mark.as_ref()?.chain.as_str())),
        Column::Int("has_dependencies", |row| (!row.deleted && !row.details.depends_on.is_empty()).into()),
        Column::MaybeInt("done_at", |row| Some(row.done_at?.0)),
        Column::MaybeInt("cycle_ms", |row| Some(row.done_at?.0 - row.started_at.unwrap_or(row.created_at).0)),
    ];
    const INDEXES: &[&str] =
        &["deleted, position", "done_at, cycle_ms", "board, lane, deleted", "agent_chain", "has_dependencies"];
    const BOOKKEEPING: &[&str] = &["start.version"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Task(event) = event else { return row };
        let mut row = match event.clone() {
            TaskEvent::Created { card, column, order, provenance: source } => Self {
                id: TaskId::new(&entry.stream_id),
                card,
                details: CardDetails::default(),
                start: CardStart::new(entry),
                column,
                order,
                source,
                dispatch: None,
                session_key: None,
                deleted: false,
                position: entry.position,
                entered: (entry.position, entry.occurred_at()),
                created_at: entry.occurred_at(),
                updated_at: entry.occurred_at(),
                started_at: None,
                done_at: None,
            },
            TaskEvent::Edited { edit } => {
                let mut row = row?;
                row.card.apply(edit);
                row
            }
            TaskEvent::Moved { from, column, order } if from == column => Self { order, ..row? },
            TaskEvent::Moved { column, order, .. } => {
                let done_at = (column == task::Column::Done).then(|| entry.occurred_at());
                Self { column, order, done_at, entered: (entry.position, entry.occurred_at()), ..row? }
            }
            TaskEvent::Linked { dispatch, session_key } => Self { dispatch: Some(dispatch), session_key, ..row? },
            TaskEvent::Deleted {} => Self { deleted: true, ..row? },
            other => {
                let mut row = row?;
                row.details.apply(other);
                row
            }
        };
        row.start.apply(entry, event, row.dispatch.is_some());
        row.updated_at = entry.occurred_at();
        if matches!(row.column, task::Column::InProgress | task::Column::Review) {
            row.started_at.get_or_insert(row.updated_at);
        }
        Some(row)
    }
}

impl Reader<'_> {
    /// Newest first.
    pub async fn tasks(&self, column: Option<task::Column>) -> Result<Vec<TaskRow>> {
        let lane = json!(column.map(|column| column as i64));
        self.select(Select::new(Page::ALL).of_resources(Task::TYPE).equal("deleted", json!(0)).equal("lane", lane))
            .await
    }

    /// The cards that have been run, or that present a crew's result. Newest first.
    pub async fn tasks_with_dispatch(&self, column: task::Column, page: Page) -> Result<Vec<TaskRow>> {
        let in_column = Select::new(page).equal("deleted", json!(0)).equal("lane", json!(column as i64));
        self.select(in_column.equal("has_dispatch", json!(1))).await
    }

    /// The cards in one column of a project's board, from the top.
    pub async fn tasks_in(&self, project: Option<&ProjectId>, column: task::Column) -> Result<Vec<TaskRow>> {
        let mut rows: Vec<TaskRow> = self.select(in_column(project, column)).await?;
        rows.sort_by(|a, b| a.order.compare(&b.order));
        Ok(rows)
    }

    pub async fn tasks_with_dependencies(&self) -> Result<Vec<TaskRow>> {
        self.select(Select::new(Page::ALL).equal("has_dependencies", json!(1))).await
    }

    /// The cards that `rows` depend on, by id. Deleted ones are among them.
    pub async fn dependencies_of(&self, rows: &[TaskRow]) -> Result<HashMap<String, TaskRow>> {
        let mut ids: Vec<_> = rows.iter().flat_map(|row| &row.details.depends_on).map(ToString::to_string).collect();
        ids.sort_unstable();
        ids.dedup();
        self.by_id(ids, |row: &TaskRow| row.id.to_string()).await
    }

    /// How many cards of the chain that began with this turn have been run. Deleted ones count.
    pub async fn starts_in_chain(&self, chain: &RunId) -> Result<usize> {
        let of_chain = Select::new(Page::ALL).equal("agent_chain", json!(chain)).equal("has_dispatch", json!(1));
        Ok(self.select::<TaskRow>(of_chain).await?.len())
    }

    pub async fn task(&self, id: &TaskId) -> Result<Option<TaskRow>> {
        Ok(self.get::<TaskRow>(id.as_str()).await?.filter(|row| !row.deleted))
    }
}
