//! A card on the board.

mod card;
mod order;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use card::{Card, Edit, Priority};
pub use order::Order;

use crate::aggregate::{aggregate, name};
use crate::event::events;
use crate::{DispatchId, Refusal, SessionKey, StreamId, TaskId};

/// Beyond this, adding one to a position would not change it.
const MAX_POSITION: f64 = 1e15;
pub(crate) const REVIEW_TITLE: usize = 128;

/// Of the card for a dispatch's result.
pub fn review_title(goal: &str) -> String {
    "Review: ".chars().chain(goal.lines().next().unwrap_or_default().chars()).take(REVIEW_TITLE).collect()
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Column {
    #[default]
    Backlog,
    Todo,
    InProgress,
    Review,
    Done,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SourceType {
    #[default]
    Manual,
    Conductor,
    Crew,
}

/// Where a card came from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Provenance {
    pub source_type: SourceType,
    #[schema(required)]
    pub source_id: Option<String>,
    pub created_by: String,
}

events! {
    pub enum TaskEvent {
        "task.created"
            text("card.title", "card.description", "card.assignee", "card.tags", "card.sourceLinks", "provenance.createdBy", "provenance.sourceId")
            => Created { card: Card, column: Column, order: Order, provenance: Provenance },
        "task.edited" text("edit.title", "edit.description", "edit.assignee", "edit.tags", "edit.sourceLinks")
            => Edited { edit: Edit },
        "task.moved" => Moved { from: Column, column: Column, order: Order },
        /// The dispatch that works on it, or whose result it is there to review.
        "task.linked" => Linked { dispatch: DispatchId, session_key: Option<SessionKey> },
        "task.deleted" => Deleted {},
    }
}

#[derive(Debug, Clone)]
pub enum TaskCommand {
    Create {
        card: Edit,
        column: Column,
        order: Order,
        from: Provenance,
    },
    Edit(Edit),
    /// Without an order, the card keeps its own.
    Move {
        column: Column,
        order: Option<Order>,
    },
    Link {
        dispatch: DispatchId,
        session_key: Option<SessionKey>,
    },
    /// Tells of a change that an import knows only the time of.
    Touch,
    Delete,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Task {
    pub card: Card,
    pub dispatch: Option<DispatchId>,
    /// `None` before it is created, and after it is deleted.
    place: Option<(Column, Order)>,
}

aggregate!(Task, "task", TaskCommand, TaskEvent);

impl Task {
    pub fn stream(id: &TaskId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> Refusal {
        Refusal::NotFound("Task not found".into())
    }

    pub fn column(&self) -> Result<Column, Refusal> {
        self.place.as_ref().map(|(column, _)| *column).ok_or_else(Self::not_found)
    }

    fn decide(&self, command: TaskCommand) -> Result<Vec<TaskEvent>, Refusal> {
        use {TaskCommand as C, TaskEvent as E};
        let event = match (command, &self.place) {
            (C::Create { card: written, column, order, from }, _) => {
                let mut card = Card::default();
                card.apply(card.changes(written)?);
                if card.title.is_empty() {
                    return Err(card::title_required());
                }
                let created_by = name("createdBy", Some(from.created_by), 200)?.unwrap_or_else(|| "user".into());
                let from = Provenance { created_by, source_id: name("sourceId", from.source_id, 200)?, ..from };
                Some(E::Created { card, column, order, provenance: from })
            }
            (_, None) => return Err(Self::not_found()),
            (C::Edit(edit), _) => {
                Some(self.card.changes(edit)?).filter(|edit| *edit != Edit::default()).map(|edit| E::Edited { edit })
            }
            (C::Move { order: Some(order), .. }, _) if order.position().abs() > MAX_POSITION => {
                return Err(Refusal::Invalid(format!("position must be within {MAX_POSITION:e} of zero")));
            }
            (C::Move { column, order }, Some((from, old))) => {
                let order = order.unwrap_or_else(|| old.clone());
                (column != *from || order != *old).then_some(E::Moved { from: *from, column, order })
            }
            (C::Link { dispatch, session_key }, _) => Some(E::Linked { dispatch, session_key }),
            (C::Touch, _) => Some(E::Edited { edit: Edit::default() }),
            (C::Delete, _) => Some(E::Deleted {}),
        };
        Ok(event.into_iter().collect())
    }

    fn evolve(&mut self, event: TaskEvent) {
        match event {
            TaskEvent::Created { card, column, order, .. } => (self.card, self.place) = (card, Some((column, order))),
            TaskEvent::Edited { edit } => self.card.apply(edit),
            TaskEvent::Moved { column, order, .. } => self.place = Some((column, order)),
            TaskEvent::Linked { dispatch, .. } => self.dispatch = Some(dispatch),
            TaskEvent::Deleted {} => self.place = None,
        }
    }
}
