//! What is written on a card.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::{check_length, trimmed_name};
use crate::gate::mode::Mode;
use crate::{CommandError, ProjectId, problem};

const MAX_TITLE: usize = 500;
const MAX_DESCRIPTION: usize = 100_000;
const MAX_WORD: usize = 200;
const MAX_LINK: usize = 2000;
const MAX_ITEMS: usize = 50;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Priority {
    Low,
    #[default]
    Medium,
    High,
    Critical,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Card {
    pub title: String,
    /// Markdown.
    pub description: String,
    pub priority: Priority,
    #[schema(required)]
    pub assignee: Option<String>,
    pub tags: Vec<String>,
    #[schema(required)]
    pub due_date: Option<String>,
    pub source_links: Vec<String>,
    /// The mode that the card is run in. It is absent for the default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project_id: Option<ProjectId>,
    /// Whether it is run in a worktree of its own. If this is absent, it is wherever its project is a Git repository.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worktree: Option<bool>,
}

/// Changes to a card. A field that is left out stays as it is, and null clears one that may be null.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CardEdit {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<Priority>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub assignee: Option<Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tags: Option<Vec<String>>,
    /// `YYYY-MM-DD`, which a time may follow.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub due_date: Option<Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_links: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub mode: Option<Option<Mode>>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub project_id: Option<Option<ProjectId>>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub worktree: Option<Option<bool>>,
}

/// Deserializes a field that is present, so that null becomes `Some(None)`.
pub(crate) fn present<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(field).map(Some)
}

impl Card {
    pub fn apply(&mut self, edit: CardEdit) {
        let old = std::mem::take(self);
        *self = Self {
            title: edit.title.unwrap_or(old.title),
            description: edit.description.unwrap_or(old.description),
            priority: edit.priority.unwrap_or(old.priority),
            assignee: edit.assignee.unwrap_or(old.assignee),
            tags: edit.tags.unwrap_or(old.tags),
            due_date: edit.due_date.unwrap_or(old.due_date),
            source_links: edit.source_links.unwrap_or(old.source_links),
            mode: edit.mode.unwrap_or(old.mode),
            project_id: edit.project_id.unwrap_or(old.project_id),
            worktree: edit.worktree.unwrap_or(old.worktree),
        };
    }

    /// Trims and validates the edit, and drops the fields that would not change the card.
    pub(super) fn changes(&self, edit: CardEdit) -> Result<CardEdit, CommandError> {
        fn if_new<T: PartialEq>(new: Option<Result<T, CommandError>>, old: &T) -> Result<Option<T>, CommandError> {
            Ok(new.transpose()?.filter(|new| new != old))
        }
        let title = |title| trimmed_name("title", Some(title), MAX_TITLE)?.ok_or_else(title_required);
        let description =
            |text: String| check_length("description", &text, MAX_DESCRIPTION).map(|()| text.trim().to_owned());
        Ok(CardEdit {
            title: if_new(edit.title.map(title), &self.title)?,
            description: if_new(edit.description.map(description), &self.description)?,
            priority: if_new(edit.priority.map(Ok), &self.priority)?,
            assignee: if_new(edit.assignee.map(|who| trimmed_name("assignee", who, MAX_WORD)), &self.assignee)?,
            tags: if_new(edit.tags.map(|tags| clean_list("tags", tags, MAX_WORD)), &self.tags)?,
            due_date: if_new(edit.due_date.map(clean_date), &self.due_date)?,
            source_links: if_new(edit.source_links.map(clean_links), &self.source_links)?,
            mode: if_new(edit.mode.map(Ok), &self.mode)?,
            project_id: if_new(edit.project_id.map(Ok), &self.project_id)?,
            worktree: if_new(edit.worktree.map(Ok), &self.worktree)?,
        })
    }
}

pub(super) fn title_required() -> CommandError {
    CommandError::Invalid(problem::is_required("title"))
}

fn clean_list(field: &str, input: Vec<String>, limit: usize) -> Result<Vec<String>, CommandError> {
    if input.len() > MAX_ITEMS {
        return Err(CommandError::Invalid(problem::too_many_items(field, input.len(), MAX_ITEMS)));
    }
    let mut items = Vec::new();
    for item in input {
        if let Some(item) = trimmed_name(field, Some(item), limit)?
            && !items.contains(&item)
        {
            items.push(item);
        }
    }
    Ok(items)
}

fn clean_links(input: Vec<String>) -> Result<Vec<String>, CommandError> {
    let links = clean_list("sourceLinks", input, MAX_LINK)?;
    let is_web =
        |link: &&String| ["http://", "https://"].iter().any(|start| link.to_ascii_lowercase().starts_with(start));
    match links.iter().find(|link| !is_web(link)) {
        Some(link) => Err(CommandError::Invalid(problem::bad_link(link).about("sourceLinks"))),
        None => Ok(links),
    }
}

impl CardEdit {
    /// Makes an imported card valid by moving each invalid field into the description.
    pub fn made_valid(mut self) -> Self {
        let title = self.title.take().filter(|title| !title.trim().is_empty()).unwrap_or_else(|| "Untitled".into());
        self.title = Some(title.chars().take(MAX_TITLE).collect());
        let due = self.due_date.take_if(|due| clean_date(due.clone()).is_err()).flatten();
        let assignee = self.assignee.take_if(|who| trimmed_name("assignee", who.clone(), MAX_WORD).is_err()).flatten();
        let tags = take_invalid(&mut self.tags, |tag| check_length("tags", tag, MAX_WORD).is_err());
        let sources = take_invalid(&mut self.source_links, |link| clean_links(vec![link.to_owned()]).is_err());
        let labelled = [("Due", due), ("Assignee", assignee), ("Tags", tags), ("Sources", sources)];
        let labelled = labelled.into_iter().filter_map(|(label, text)| Some(format!("{label}: {}", text?)));
        let whole_title = (title.chars().count() > MAX_TITLE).then_some(title);
        let parts = whole_title.into_iter().chain(labelled).chain(self.description.take());
        Self { description: parts.reduce(|all, next| format!("{all}\n\n{next}")), ..self }
    }
}

/// Removes the items that are invalid or over the limit, and returns them as one text.
fn take_invalid(items: &mut Option<Vec<String>>, is_invalid: impl Fn(&str) -> bool) -> Option<String> {
    let items = items.as_mut()?;
    let mut taken: Vec<_> = items.extract_if(.., |item| is_invalid(item)).collect();
    taken.extend(items.drain(MAX_ITEMS.min(items.len())..));
    (!taken.is_empty()).then(|| taken.join(", "))
}

fn clean_date(input: Option<String>) -> Result<Option<String>, CommandError> {
    let Some(date) = trimmed_name("dueDate", input, 40)? else { return Ok(None) };
    let is_time = |rest: &str| {
        let clock =
            rest.strip_prefix(['T', ' ']).and_then(|rest| chrono::NaiveTime::parse_and_remainder(rest, "%H:%M").ok());
        clock.is_some_and(|(_, rest)| rest.chars().all(|c| c.is_ascii_digit() || ":.+-Z".contains(c)))
    };
    match chrono::NaiveDate::parse_and_remainder(&date, "%Y-%m-%d") {
        Ok((_, rest))
            if date.len() - rest.len() == 10 && !date.starts_with('0') && (rest.is_empty() || is_time(rest)) =>
        {
            Ok(Some(date))
        }
        _ => Err(CommandError::Invalid(problem::bad_date(&date).about("dueDate"))),
    }
}
