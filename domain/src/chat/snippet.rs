//! A saved text for the composer. The web app asks for its `{{variables}}` when it is used.

use serde::{Deserialize, Serialize};

use crate::aggregate::{aggregate, trimmed_name};
use crate::event::events;
use crate::{CommandError, SnippetId, StreamId, problem};

const MAX_NAME: usize = 100;
const MAX_TEXT: usize = 50_000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SnippetContent {
    pub name: String,
    pub text: String,
}

events! {
    pub enum SnippetEvent, SnippetEventType {
        "snippet.saved" text("content.name", "content.text") => Saved { content: SnippetContent },
        "snippet.deleted" => Deleted {},
    }
}

#[derive(Debug, Clone)]
pub enum SnippetCommand {
    Save(SnippetContent),
    Delete,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Snippet(Option<SnippetContent>);

aggregate!(Snippet, "snippet", SnippetCommand, SnippetEvent);

impl Snippet {
    pub fn stream(id: &SnippetId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("snippet"))
    }

    pub fn content(&self) -> Result<&SnippetContent, CommandError> {
        self.0.as_ref().ok_or_else(Self::not_found)
    }

    fn decide(&self, command: SnippetCommand) -> Result<Vec<SnippetEvent>, CommandError> {
        let SnippetCommand::Save(SnippetContent { name, text }) = command else {
            return self.content().map(|_| vec![SnippetEvent::Deleted {}]);
        };
        let required = |field, text, limit| {
            trimmed_name(field, Some(text), limit)?.ok_or(CommandError::Invalid(problem::is_required(field)))
        };
        let content =
            SnippetContent { name: required("name", name, MAX_NAME)?, text: required("text", text, MAX_TEXT)? };
        Ok(Vec::from_iter((self.0.as_ref() != Some(&content)).then_some(SnippetEvent::Saved { content })))
    }

    fn evolve(&mut self, event: SnippetEvent) {
        self.0 = match event {
            SnippetEvent::Saved { content } => Some(content),
            SnippetEvent::Deleted {} => None,
        };
    }
}
