//! The rules of a board's columns. Each project has a board, and the cards without a project share one.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::task::{Column, present};
use crate::aggregate::aggregate;
use crate::event::events;
use crate::{CommandError, Language, ProjectId, StreamId, problem};

const MAX_LIMIT: u32 = 1000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ColumnRule {
    /// How many cards the column takes.
    #[schema(required)]
    pub limit: Option<u32>,
    /// Each card that has never been run starts once its dependencies are done.
    pub starts_cards: bool,
}

/// Changes to a column's rule. A field that is left out stays as it is.
#[derive(Debug, Clone, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ColumnEdit {
    /// The project whose board it is. Without it, the board of the cards that have no project.
    pub project_id: Option<ProjectId>,
    /// From 1 to 1000, or null for no limit.
    #[serde(default, deserialize_with = "present")]
    pub limit: Option<Option<u32>>,
    pub starts_cards: Option<bool>,
}

events! {
    pub enum BoardEvent, BoardEventType {
        "board.limit_set" => LimitSet { project: Option<ProjectId>, column: Column, limit: Option<u32> },
        "board.self_start_set" => SelfStartSet { project: Option<ProjectId>, column: Column, starts_cards: bool },
    }
}

impl BoardEvent {
    pub fn project(&self) -> Option<&ProjectId> {
        let (Self::LimitSet { project, .. } | Self::SelfStartSet { project, .. }) = self;
        project.as_ref()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Board {
    rules: [ColumnRule; Column::ALL.len()],
}

aggregate!(Board, "board", (Column, ColumnEdit), BoardEvent);

impl Board {
    pub fn stream(project: Option<&ProjectId>) -> StreamId<Self> {
        StreamId::new(project.map_or("no-project", ProjectId::as_str), None)
    }

    pub fn rule(&self, column: Column) -> ColumnRule {
        self.rules[column as usize]
    }

    pub fn column_full(column: Column, limit: u32) -> CommandError {
        CommandError::Conflict(problem::column_full(column.name(Language::English), limit))
    }

    fn decide(&self, (column, edit): (Column, ColumnEdit)) -> Result<Vec<BoardEvent>, CommandError> {
        let (old, project) = (self.rule(column), edit.project_id);
        let limit = edit.limit.filter(|limit| *limit != old.limit);
        let starts_cards = edit.starts_cards.filter(|starts_cards| *starts_cards != old.starts_cards);
        if limit.flatten().is_some_and(|limit| !(1..=MAX_LIMIT).contains(&limit)) {
            return Err(CommandError::Invalid(problem::out_of_range("limit", MAX_LIMIT)));
        } else if limit.is_some() && column == Column::Done {
            return Err(CommandError::Invalid(problem::done_has_no_limit()));
        } else if starts_cards.is_some() && matches!(column, Column::Review | Column::Done) {
            return Err(CommandError::Invalid(problem::column_cannot_start()));
        }
        let limit = limit.map(|limit| BoardEvent::LimitSet { project: project.clone(), column, limit });
        let self_start = starts_cards.map(|starts_cards| BoardEvent::SelfStartSet { project, column, starts_cards });
        Ok(limit.into_iter().chain(self_start).collect())
    }

    pub fn evolve(&mut self, event: BoardEvent) {
        match event {
            BoardEvent::LimitSet { column, limit, .. } => self.rules[column as usize].limit = limit,
            BoardEvent::SelfStartSet { column, starts_cards, .. } => {
                self.rules[column as usize].starts_cards = starts_cards;
            }
        }
    }
}
