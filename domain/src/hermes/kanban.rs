//! What Studio can ask of Hermes's own kanban boards. Their state is in Hermes's files, and not in the log.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::trimmed_name;
use crate::{CommandError, problem};

const MAX_TITLE: usize = 500;
const MAX_PROFILE: usize = 64;
/// A text is one argument of a program, which can have 128 kB.
const MAX_TEXT: usize = 20_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum KanbanAction {
    Create,
    Comment,
    Assign,
    Promote,
    Block,
    Unblock,
    Complete,
    Archive,
}

#[derive(Debug, Clone, Deserialize, ToSchema)]
pub struct NewKanbanCard {
    pub title: String,
    pub description: Option<String>,
    /// A Hermes profile. Hermes's dispatcher runs a ready card that has one, outside Studio's gate.
    pub assignee: Option<String>,
}

#[derive(Debug, Clone, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum KanbanChange {
    Comment {
        text: String,
    },
    /// Without an assignee, it takes the card from the one that it has.
    Assign {
        assignee: Option<String>,
    },
    Promote,
    Block,
    Unblock,
    Complete,
    Archive,
}

fn argument(field: &str, text: Option<String>, limit: usize) -> Result<Option<String>, CommandError> {
    match trimmed_name(field, text, limit)? {
        Some(text) if text.contains('\0') => Err(CommandError::Invalid(problem::holds_nul(field))),
        text => Ok(text),
    }
}

fn required_argument(field: &str, text: String, limit: usize) -> Result<String, CommandError> {
    argument(field, Some(text), limit)?.ok_or(CommandError::Invalid(problem::is_required(field)))
}

impl NewKanbanCard {
    pub fn validated(self) -> Result<Self, CommandError> {
        Ok(Self {
            title: required_argument("title", self.title, MAX_TITLE)?,
            description: argument("description", self.description, MAX_TEXT)?,
            assignee: argument("assignee", self.assignee, MAX_PROFILE)?,
        })
    }
}

impl KanbanChange {
    pub fn validated(self) -> Result<Self, CommandError> {
        Ok(match self {
            Self::Comment { text } => Self::Comment { text: required_argument("text", text, MAX_TEXT)? },
            Self::Assign { assignee } => Self::Assign { assignee: argument("assignee", assignee, MAX_PROFILE)? },
            other => other,
        })
    }

    pub fn action(&self) -> KanbanAction {
        match self {
            Self::Comment { .. } => KanbanAction::Comment,
            Self::Assign { .. } => KanbanAction::Assign,
            Self::Promote => KanbanAction::Promote,
            Self::Block => KanbanAction::Block,
            Self::Unblock => KanbanAction::Unblock,
            Self::Complete => KanbanAction::Complete,
            Self::Archive => KanbanAction::Archive,
        }
    }
}
