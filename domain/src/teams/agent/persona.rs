//! Who an agent is, and how it looks.

use serde::{Deserialize, Serialize};

use crate::aggregate::trimmed_name;
use crate::chat::session::MAX_MODEL;
use crate::gate::mode::Mode;
use crate::{CommandError, problem};

const MAX_NAME: usize = 40;
/// One emoji can be ten characters.
pub(crate) const MAX_EMOJI: usize = 16;
const MAX_WORD: usize = 100;
pub(crate) const MAX_PROMPT: usize = 50_000;
pub const MAX_TAGS: usize = 10;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Colour {
    #[default]
    Blue,
    Purple,
    Orange,
    Emerald,
    Amber,
    Cyan,
    Yellow,
    Red,
    Pink,
    Indigo,
    Teal,
    Lime,
    Rose,
    Violet,
    Sky,
    Green,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Persona {
    pub name: String,
    pub emoji: String,
    pub colour: Colour,
    pub role: String,
    pub prompt: String,
    /// Overrides the backend's default model.
    pub model: Option<String>,
    /// The agent's specialties.
    pub tags: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
}

/// `None` leaves a field as it is, and a blank text gives it its default.
#[derive(Debug, Clone, Default)]
pub struct PersonaEdit {
    pub name: Option<String>,
    pub emoji: Option<String>,
    pub colour: Option<Colour>,
    pub role: Option<String>,
    pub prompt: Option<String>,
    pub model: Option<String>,
    pub tags: Option<Vec<String>>,
    pub mode: Option<Option<Mode>>,
}

impl Persona {
    pub fn new(edit: PersonaEdit) -> Result<Self, CommandError> {
        let name = trimmed_name("name", edit.name, MAX_NAME)?.ok_or_else(name_required)?;
        Self { name, ..Self::default() }.edited(PersonaEdit { name: None, ..edit })
    }

    pub(super) fn edited(self, edit: PersonaEdit) -> Result<Self, CommandError> {
        let text = |field, new: Option<String>, old: String, limit| match new {
            Some(_) => trimmed_name(field, new, limit),
            None => Ok((!old.is_empty()).then_some(old)),
        };
        Ok(Self {
            name: text("name", edit.name, self.name, MAX_NAME)?.ok_or_else(name_required)?,
            emoji: text("emoji", edit.emoji, self.emoji, MAX_EMOJI)?.unwrap_or_else(|| "🤖".into()),
            colour: edit.colour.unwrap_or(self.colour),
            role: text("roleLabel", edit.role, self.role, MAX_WORD)?.unwrap_or_else(|| "Custom Agent".into()),
            prompt: text("systemPrompt", edit.prompt, self.prompt, MAX_PROMPT)?.unwrap_or_default(),
            model: text("model", edit.model, self.model.unwrap_or_default(), MAX_MODEL)?,
            tags: edit.tags.map_or(Ok(self.tags), clean_tags)?,
            mode: edit.mode.unwrap_or(self.mode),
        })
    }

    /// The system text that makes the model act as this persona.
    pub fn instructions(&self) -> String {
        let Self { name, role, prompt, .. } = self;
        format!("In this conversation your name is {name}, and your role is: {role}.\n\n{prompt}").trim_end().to_owned()
    }
}

fn name_required() -> CommandError {
    CommandError::Invalid(problem::is_required("name"))
}

/// Trims the tags, and drops those that are empty or repeated.
pub(crate) fn clean_tags(written: Vec<String>) -> Result<Vec<String>, CommandError> {
    let mut tags = Vec::new();
    for tag in written {
        let Some(tag) = trimmed_name("tags", Some(tag), MAX_WORD)?.filter(|tag| !tags.contains(tag)) else { continue };
        if tags.len() == MAX_TAGS {
            return Err(CommandError::Invalid(problem::too_many_tags(MAX_TAGS, &tag).about("tags")));
        }
        tags.push(tag);
    }
    Ok(tags)
}
