//! Sentences for the events of cards and columns.

use studio_domain::Language;
use studio_domain::hermes::kanban::KanbanAction;
use studio_domain::problem::translate;
use studio_domain::teams::board::BoardEvent;
use studio_domain::teams::task::{CardEdit, Column, TaskEvent};

use super::sentence::{localized, quote};

pub fn task(event: &TaskEvent, subject: &str, language: Language) -> String {
    let column_name = |column: &Column| column.name(language);
    match event {
        TaskEvent::Created { card, column, .. } => {
            let subject = quote(&card.title, language);
            let column = column_name(column);
            localized!(language, "added {subject} to {column}", subject, column)
        }
        TaskEvent::Edited {
            edit:
                CardEdit {
                    title,
                    description,
                    priority,
                    assignee,
                    tags,
                    due_date,
                    source_links,
                    mode,
                    project_id,
                    worktree,
                },
        } => {
            let fields = [
                title.as_ref().map(|_| localized!(language, "title")),
                description.as_ref().map(|_| localized!(language, "description")),
                priority.map(|_| localized!(language, "priority")),
                assignee.as_ref().map(|_| localized!(language, "assignee")),
                tags.as_ref().map(|_| localized!(language, "tags")),
                due_date.as_ref().map(|_| localized!(language, "due date")),
                source_links.as_ref().map(|_| localized!(language, "links")),
                mode.map(|_| localized!(language, "mode")),
                project_id.as_ref().map(|_| localized!(language, "project")),
                worktree.map(|_| localized!(language, "worktree")),
            ];
            let fields = fields.into_iter().flatten().collect::<Vec<_>>().join(&localized!(language, ", "));
            match fields.as_str() {
                "" => localized!(language, "changed {subject}", subject),
                _ => localized!(language, "changed the {fields} of {subject}", fields, subject),
            }
        }
        TaskEvent::Moved { from, column, .. } => match (column_name(from), column_name(column)) {
            (from, to) if from == to => localized!(language, "moved {subject} within {to}", subject, to),
            (from, to) => localized!(language, "moved {subject} from {from} to {to}", subject, from, to),
        },
        TaskEvent::Linked { .. } => {
            localized!(language, "linked {subject} to the work on it", subject)
        }
        TaskEvent::Deleted {} => localized!(language, "deleted the card {subject}", subject),
        TaskEvent::Commented { sends_back: false, .. } => {
            localized!(language, "commented on {subject}", subject)
        }
        TaskEvent::Commented { .. } => {
            localized!(language, "sent {subject} to its agent with a comment", subject)
        }
        TaskEvent::DependencyAdded { .. } => {
            localized!(language, "made {subject} depend on another card", subject)
        }
        TaskEvent::DependencyRemoved { .. } => {
            localized!(language, "removed a dependency of {subject}", subject)
        }
        TaskEvent::ItemAdded { text, .. } => {
            let item = quote(text, language);
            localized!(language, "added {item} to the checklist of {subject}", item, subject)
        }
        TaskEvent::ItemReworded { text, .. } => {
            let item = quote(text, language);
            localized!(language, "reworded an item of {subject} as {item}", subject, item)
        }
        TaskEvent::ItemChecked { text, done: true, .. } => {
            let item = quote(text, language);
            localized!(language, "ticked {item} on {subject}", item, subject)
        }
        TaskEvent::ItemChecked { text, .. } => {
            let item = quote(text, language);
            localized!(language, "unticked {item} on {subject}", item, subject)
        }
        TaskEvent::ItemRemoved { text, .. } => {
            let item = quote(text, language);
            localized!(language, "removed {item} from the checklist of {subject}", item, subject)
        }
        TaskEvent::Attached { file, .. } => {
            let name = quote(&file.name, language);
            localized!(language, "attached {name} to {subject}", name, subject)
        }
        TaskEvent::Detached { name, .. } => {
            let name = quote(name, language);
            localized!(language, "removed the attachment {name} from {subject}", name, subject)
        }
        TaskEvent::Marked { mark, .. } => {
            let mode = mark.mode.as_str();
            localized!(language, "handled {subject} in the mode {mode}", subject, mode)
        }
        TaskEvent::StartRefused { reason } => {
            let reason = translate(reason, language);
            localized!(language, "did not start {subject}: {reason}", subject, reason)
        }
    }
}

pub fn column(event: &BoardEvent, language: Language) -> String {
    let (BoardEvent::LimitSet { column, .. } | BoardEvent::SelfStartSet { column, .. }) = event;
    let column = column.name(language);
    match event {
        BoardEvent::LimitSet { limit: Some(limit), .. } => {
            localized!(language, "set the limit of {column} to {limit}", column, limit)
        }
        BoardEvent::LimitSet { .. } => localized!(language, "removed the limit of {column}", column),
        BoardEvent::SelfStartSet { starts_cards: true, .. } => {
            localized!(language, "let {column} start its cards", column)
        }
        BoardEvent::SelfStartSet { .. } => {
            localized!(language, "stopped {column} from starting its cards", column)
        }
    }
}

pub fn kanban(board: &str, card: &str, action: KanbanAction, language: Language) -> String {
    let verb = match action {
        KanbanAction::Create => localized!(language, "created"),
        KanbanAction::Comment => localized!(language, "commented on"),
        KanbanAction::Assign => localized!(language, "changed the assignee of"),
        KanbanAction::Promote => localized!(language, "readied"),
        KanbanAction::Block => localized!(language, "blocked"),
        KanbanAction::Unblock => localized!(language, "unblocked"),
        KanbanAction::Complete => localized!(language, "completed"),
        KanbanAction::Archive => localized!(language, "archived"),
    };
    localized!(language, "{verb} the card {card} on Hermes's board {board}", verb, card, board)
}
