//! A card on the board.

mod agent_mark;
mod card;
mod dependencies;
mod details;
mod sort_key;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::agent_mark::{AgentMark, AgentTurn};
pub(super) use self::card::present;
pub use self::card::{Card, CardEdit, Priority};
pub use self::dependencies::closes_cycle;
pub use self::details::{CardAttachment, CardDetails, ChecklistItem, DetailCommand};
pub use self::sort_key::SortKey;
use crate::aggregate::{aggregate, trimmed_name};
use crate::chat::run::Attachment;
use crate::event::{events, same_fields};
use crate::{CommandError, DispatchId, Language, SessionKey, StreamId, TaskId, localized, problem};

/// Beyond this, adding one to a position would not change it.
const MAX_POSITION: f64 = 1e15;
/// How many of people's latest comments a card's agent is given.
const COMMENTS_IN_GOAL: usize = 10;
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

impl Column {
    pub const ALL: [Self; 5] = [Self::Backlog, Self::Todo, Self::InProgress, Self::Review, Self::Done];

    pub fn name(self, language: Language) -> String {
        match self {
            Self::Backlog => localized!(language, "Backlog"),
            Self::Todo => localized!(language, "To Do"),
            Self::InProgress => localized!(language, "In Progress"),
            Self::Review => localized!(language, "Review"),
            Self::Done => localized!(language, "Done"),
        }
    }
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
        /// `turn` is set if an agent wrote it. With `sends_back`, it was sent to the card's agent.
        "task.commented" text("text") => Commented { text: String, turn: Option<AgentTurn>, sends_back: bool },
        "task.dependency_added" => DependencyAdded { on: TaskId },
        "task.dependency_removed" => DependencyRemoved { on: TaskId },
        "task.item_added" text("text") => ItemAdded { item: u32, text: String },
        "task.item_reworded" text("text") => ItemReworded { item: u32, text: String },
        "task.item_checked" text("text") => ItemChecked { item: u32, text: String, done: bool },
        "task.item_removed" text("text") => ItemRemoved { item: u32, text: String },
        "task.attached" text("file.name", "file.contentType") => Attached { attachment: u32, file: Attachment },
        /// The file's content is deleted with it.
        "task.detached" text("name") => Detached { attachment: u32, name: String },
        /// With `is_new`, an agent made all the card's events so far. Otherwise it made the move just before this one.
        "task.marked" => Marked { turn: AgentTurn, mark: AgentMark, is_new: bool },
        /// Its column could not start it. It is tried again after the card's next change.
        "task.start_refused" text("reason") => StartRefused { reason: String },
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
    Detail(DetailCommand),
    Mark {
        turn: AgentTurn,
        mark: AgentMark,
        is_new: bool,
    },
    RefuseStart(String),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Task {
    pub card: Card,
    pub details: CardDetails,
    pub dispatch: Option<DispatchId>,
    /// People's latest comments, oldest first.
    comments: Vec<String>,
    /// The latest id that an item or an attachment was given.
    last_id: u32,
    /// What `last_id` was when a step last began.
    last_id_at_link: u32,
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

    /// The prompt that the card's assignee is given.
    pub fn goal(&self) -> String {
        let Card { title, description, source_links, .. } = &self.card;
        let item = |item: &ChecklistItem| format!("- [{}] {}", if item.done { 'x' } else { ' ' }, item.text);
        let checklist: Vec<_> = self.details.checklist.iter().map(item).collect();
        let mut goal = format!("{title}\n\n{description}\n\n{}", source_links.join("\n"));
        for (heading, text) in [("Checklist", checklist.join("\n")), ("Comments", self.comments.join("\n\n"))] {
            if !text.is_empty() {
                goal = format!("{}\n\n{heading}:\n\n{text}", goal.trim_end());
            }
        }
        goal
    }

    /// The files that go with a step's prompt. A step that is continued gets only those that are new to it.
    pub fn files_for_step(&self, is_continued: bool) -> Vec<Attachment> {
        let is_sent = |attachment: &&CardAttachment| !is_continued || attachment.id > self.last_id_at_link;
        let files = self.details.attachments.iter().filter(is_sent).map(|attachment| attachment.file.clone());
        // A redaction may have taken a file's content.
        files.filter(|file| !file.blob.as_str().is_empty()).collect()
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
            (C::Detail(command), _) => return self.details.decide(command, self.last_id + 1),
            (C::Mark { turn, mark, is_new }, _) => Some(E::Marked { turn, mark, is_new }),
            (C::RefuseStart(reason), _) => Some(E::StartRefused { reason }),
        };
        Ok(event.into_iter().collect())
    }

    fn evolve(&mut self, event: TaskEvent) {
        match &event {
            TaskEvent::ItemAdded { item: id, .. } | TaskEvent::Attached { attachment: id, .. } => self.last_id = *id,
            TaskEvent::Linked { .. } => self.last_id_at_link = self.last_id,
            TaskEvent::Commented { text, turn: None, .. } => {
                self.comments.push(text.clone());
                self.comments.drain(..self.comments.len().saturating_sub(COMMENTS_IN_GOAL));
            }
            _ => {}
        }
        match event {
            TaskEvent::Created { card, column, order, .. } => {
                self.card = card;
                self.placement = Some((column, order));
            }
            TaskEvent::Edited { edit } => self.card.apply(edit),
            TaskEvent::Moved { column, order, .. } => self.placement = Some((column, order)),
            TaskEvent::Linked { dispatch, .. } => self.dispatch = Some(dispatch),
            TaskEvent::Deleted {} => self.placement = None,
            other => self.details.apply(other),
        }
    }
}
