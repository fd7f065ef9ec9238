//! What a card has beside its fields: dependencies, a checklist, attachments and comments.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{AgentTurn, TaskEvent};
use crate::aggregate::{check_length, trimmed_name};
use crate::chat::run::Attachment;
use crate::{CommandError, TaskId, problem};

const MAX_COMMENT: usize = 10_000;
const MAX_COMMENTS: usize = 1000;
const MAX_DEPENDENCIES: usize = 50;
const MAX_ITEM: usize = 500;
const MAX_ITEMS: usize = 100;
const MAX_ATTACHMENTS: usize = 20;
const MAX_ATTACHMENT_MB: usize = 10;
const MAX_FILE_NAME: usize = 255;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ChecklistItem {
    pub id: u32,
    pub text: String,
    pub done: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CardAttachment {
    pub id: u32,
    #[serde(flatten)]
    pub file: Attachment,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CardDetails {
    /// The cards that are to be done before this one.
    pub depends_on: Vec<TaskId>,
    pub checklist: Vec<ChecklistItem>,
    pub attachments: Vec<CardAttachment>,
    pub comment_count: usize,
}

#[derive(Debug, Clone)]
pub enum DetailCommand {
    Comment {
        text: String,
        turn: Option<AgentTurn>,
        sends_back: bool,
    },
    /// The caller has checked that this closes no cycle.
    AddDependency(TaskId),
    RemoveDependency(TaskId),
    AddItem(String),
    ChangeItem {
        item: u32,
        text: Option<String>,
        done: Option<bool>,
    },
    RemoveItem(u32),
    Attach(Attachment),
    Detach(u32),
}

fn required_text(text: String, limit: usize) -> Result<String, CommandError> {
    trimmed_name("text", Some(text), limit)?.ok_or(CommandError::Invalid(problem::is_required("text")))
}

fn require_room(what: &str, count: usize, limit: usize) -> Result<(), CommandError> {
    if count < limit { Ok(()) } else { Err(CommandError::Conflict(problem::card_is_full(limit, what))) }
}

impl CardDetails {
    pub fn attachment(&self, id: u32) -> Result<&Attachment, CommandError> {
        let found = self.attachments.iter().find(|attachment| attachment.id == id);
        found.map(|attachment| &attachment.file).ok_or(CommandError::NotFound(problem::no_such_attachment()))
    }

    fn item(&self, id: u32) -> Result<&ChecklistItem, CommandError> {
        self.checklist.iter().find(|item| item.id == id).ok_or(CommandError::NotFound(problem::no_such_thing("item")))
    }

    /// `new_id` is one that no item or attachment of the card has ever had.
    pub(super) fn decide(&self, command: DetailCommand, new_id: u32) -> Result<Vec<TaskEvent>, CommandError> {
        use {DetailCommand as C, TaskEvent as E};
        Ok(match command {
            C::Comment { text, turn, sends_back } => {
                require_room("comments", self.comment_count, MAX_COMMENTS)?;
                vec![E::Commented { text: required_text(text, MAX_COMMENT)?, turn, sends_back }]
            }
            C::AddDependency(on) if self.depends_on.contains(&on) => Vec::new(),
            C::AddDependency(on) => {
                require_room("dependencies", self.depends_on.len(), MAX_DEPENDENCIES)?;
                vec![E::DependencyAdded { on }]
            }
            C::RemoveDependency(on) => {
                Vec::from_iter(self.depends_on.contains(&on).then_some(E::DependencyRemoved { on }))
            }
            C::AddItem(text) => {
                require_room("checklist items", self.checklist.len(), MAX_ITEMS)?;
                vec![E::ItemAdded { item: new_id, text: required_text(text, MAX_ITEM)? }]
            }
            C::ChangeItem { item, text, done } => {
                let old = self.item(item)?;
                let text = text.map_or_else(|| Ok(old.text.clone()), |text| required_text(text, MAX_ITEM))?;
                let reworded = (text != old.text).then(|| E::ItemReworded { item, text: text.clone() });
                let checked = done.filter(|done| *done != old.done).map(|done| E::ItemChecked { item, text, done });
                reworded.into_iter().chain(checked).collect()
            }
            C::RemoveItem(item) => vec![E::ItemRemoved { item, text: self.item(item)?.text.clone() }],
            C::Attach(file) => {
                self.check_new_file(&file)?;
                vec![E::Attached { attachment: new_id, file }]
            }
            C::Detach(attachment) => vec![E::Detached { attachment, name: self.attachment(attachment)?.name.clone() }],
        })
    }

    fn check_new_file(&self, file: &Attachment) -> Result<(), CommandError> {
        require_room("attachments", self.attachments.len(), MAX_ATTACHMENTS)?;
        check_length("an attachment's name", &file.name, MAX_FILE_NAME)?;
        check_length("an attachment's contentType", &file.content_type, MAX_FILE_NAME)?;
        if file.size > MAX_ATTACHMENT_MB << 20 {
            return Err(CommandError::Invalid(problem::file_too_large(&file.name, MAX_ATTACHMENT_MB, "MB")));
        }
        match self.attachments.iter().find(|known| known.file.blob == file.blob) {
            Some(known) => Err(CommandError::Conflict(problem::attached_already(&known.file.name))),
            None => Ok(()),
        }
    }

    pub fn apply(&mut self, event: TaskEvent) {
        use TaskEvent as E;
        match event {
            E::Commented { .. } => self.comment_count += 1,
            E::DependencyAdded { on } => self.depends_on.push(on),
            E::DependencyRemoved { on } => self.depends_on.retain(|known| *known != on),
            E::ItemAdded { item, text } => self.checklist.push(ChecklistItem { id: item, text, done: false }),
            E::ItemReworded { item, text } => self.change_item(item, |item| item.text = text),
            E::ItemChecked { item, done, .. } => self.change_item(item, |item| item.done = done),
            E::ItemRemoved { item, .. } => self.checklist.retain(|known| known.id != item),
            E::Attached { attachment, file } => self.attachments.push(CardAttachment { id: attachment, file }),
            E::Detached { attachment, .. } => self.attachments.retain(|known| known.id != attachment),
            _ => {}
        }
    }

    fn change_item(&mut self, id: u32, change: impl FnOnce(&mut ChecklistItem)) {
        if let Some(item) = self.checklist.iter_mut().find(|item| item.id == id) {
            change(item);
        }
    }
}
