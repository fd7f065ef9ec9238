//! A card on the board.

mod card;
mod sort_key;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::card::{Card, CardEdit, Priority};
pub use self::sort_key::SortKey;
use crate::aggregate::{aggregate, trimmed_name};
use crate::event::{events, same_fields};
use crate::{CommandError, DispatchId, SessionKey, StreamId, TaskId, problem};

/// Beyond this, adding one to a position would not change it.
const MAX_POSITION: f64 = 1e15;
pub(crate) const REVIEW_TITLE_LENGTH: usize = 128;

/// The title of the card that holds a dispatch's result.
pub fn review_title(goal: &str) -> String {
    "Review: ".chars().chain(goal.lines().next().unwrap_or_default().chars()).take(REVIEW_TITLE_LENGTH).collect()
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
pub struct CardSource {
    pub source_type: SourceType,
    #[schema(required)]
    pub source_id: Option<String>,
    pub created_by: String,
}

events! {
    pub enum TaskEvent, TaskEventType {
        "task.created"
            text(
                "card.title", "card.description", "card.assignee", "card.tags", "card.sourceLinks",
                "provenance.createdBy", "provenance.sourceId"
            )
            safe("card.dueDate")
            upcast(same_fields)
            => Created { card: Card, column: Column, order: SortKey, provenance: CardSource },
        "task.edited"
            text("edit.title", "edit.description", "edit.assignee", "edit.tags", "edit.sourceLinks")
            safe("edit.dueDate")
            upcast(same_fields)
            => Edited { edit: CardEdit },
        "task.moved" => Moved { from: Column, column: Column, order: SortKey },
        /// Links the card to the dispatch that works on it, or to the dispatch whose result it presents for review.
        "task.linked" => Linked { dispatch: DispatchId, session_key: Option<SessionKey> },
        "task.deleted" => Deleted {},
    }
}

#[derive(Debug, Clone)]
pub enum TaskCommand {
    Create {
        card: CardEdit,
        column: Column,
        order: SortKey,
        source: CardSource,
    },
    Edit(CardEdit),
    /// If `order` is `None`, the card keeps its sort key.
    Move {
        column: Column,
        order: Option<SortKey>,
    },
    Link {
        dispatch: DispatchId,
        session_key: Option<SessionKey>,
    },
    /// Records an edit that changes nothing. An import uses it to keep the time of the last change.
    Touch,
    Delete,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Task {
    pub card: Card,
    pub dispatch: Option<DispatchId>,
    /// `None` before it is created, and after it is deleted.
    placement: Option<(Column, SortKey)>,
}

aggregate!(Task, "task", TaskCommand, TaskEvent);

impl Task {
    pub fn stream(id: &TaskId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::thing_not_found("Task"))
    }

    pub fn column(&self) -> Result<Column, CommandError> {
        self.placement.as_ref().map(|(column, _)| *column).ok_or_else(Self::not_found)
    }

    fn decide(&self, command: TaskCommand) -> Result<Vec<TaskEvent>, CommandError> {
        use {TaskCommand as C, TaskEvent as E};
        let event = match (command, &self.placement) {
            (C::Create { card: edit, column, order, source }, _) => {
                let mut card = Card::default();
                card.apply(card.changes(edit)?);
                if card.title.is_empty() {
                    return Err(card::title_required());
                }
                let created_by =
                    trimmed_name("createdBy", Some(source.created_by), 200)?.unwrap_or_else(|| "user".into());
                let source =
                    CardSource { created_by, source_id: trimmed_name("sourceId", source.source_id, 200)?, ..source };
                Some(E::Created { card, column, order, provenance: source })
            }
            (_, None) => return Err(Self::not_found()),
            (C::Edit(edit), _) => {
                let edit = self.card.changes(edit)?;
                (edit != CardEdit::default()).then_some(E::Edited { edit })
            }
            (C::Move { order: Some(order), .. }, _) if order.position().abs() > MAX_POSITION => {
                return Err(CommandError::Invalid(problem::position_out_of_range(format!("{MAX_POSITION:e}"))));
            }
            (C::Move { column, order }, Some((source, old))) => {
                let order = order.unwrap_or_else(|| old.clone());
                (column != *source || order != *old).then_some(E::Moved { from: *source, column, order })
            }
            (C::Link { dispatch, session_key }, _) => Some(E::Linked { dispatch, session_key }),
            (C::Touch, _) => Some(E::Edited { edit: CardEdit::default() }),
            (C::Delete, _) => Some(E::Deleted {}),
        };
        Ok(event.into_iter().collect())
    }

    fn evolve(&mut self, event: TaskEvent) {
        match event {
            TaskEvent::Created { card, column, order, .. } => {
                self.card = card;
                self.placement = Some((column, order));
            }
            TaskEvent::Edited { edit } => self.card.apply(edit),
            TaskEvent::Moved { column, order, .. } => self.placement = Some((column, order)),
            TaskEvent::Linked { dispatch, .. } => self.dispatch = Some(dispatch),
            TaskEvent::Deleted {} => self.placement = None,
        }
    }
}
