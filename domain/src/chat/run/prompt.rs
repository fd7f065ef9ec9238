//! What a person asks for in one turn.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::check_length;
use crate::chat::room::RoomTurn;
use crate::gate::mode::Mode;
use crate::teams::dispatch::StepContext;
use crate::{AgentId, BlobHash, CommandError, Position, RunId, problem};

pub(super) const MAX_TEXT: usize = 1_000_000;
const MAX_ATTACHMENTS: usize = 20;
const MAX_ATTACHMENT_BYTES: usize = 50 * 1024 * 1024;
const MAX_SKILLS: usize = 100;
const MAX_SKILL_ID: usize = 1000;
const MAX_FILE_NAME: usize = 255;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Prompt {
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// The agent whose persona answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<AgentId>,
    /// Extra system text for this turn alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    /// The names of the skills whose full text is sent with the turn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<String>,
    /// Earlier turns that the caller keeps itself. They are sent in place of the session's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<HistoryMessage>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    /// Makes this a request to summarise the turns up to this position. `text` then says what to focus on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary_through: Option<Position>,
    /// The summary is to be the session's title. It then stands in for no turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub writes_title: bool,
    /// Nobody sent it: it is a replay, a judgement or a case from a file.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_test: bool,
    /// The run that this prompt was copied from. Erasing that run erases this copy too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub redoes: Option<RunId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "briefing")]
    pub step_context: Option<StepContext>,
    /// The agent's requests are approved without asking a person, unless a rule says otherwise.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub auto_approve: bool,
    /// The mode that the turn's crew, card, mission, job or bot asks for. A mode that the session has chosen comes first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub room: Option<RoomTurn>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    pub name: String,
    pub content_type: String,
    pub size: usize,
    pub blob: BlobHash,
}

impl Attachment {
    pub fn is_image(&self) -> bool {
        Self::is_image_type(&self.content_type)
    }

    /// Whether this is an image type that both models and browsers can show, and that cannot contain a script.
    pub fn is_image_type(content_type: &str) -> bool {
        matches!(content_type, "image/png" | "image/jpeg" | "image/gif" | "image/webp")
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct HistoryMessage {
    pub role: MessageRole,
    pub content: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MessageRole {
    User,
    Assistant,
    System,
}

impl Prompt {
    pub fn check(&self) -> Result<(), CommandError> {
        if self.text.trim().is_empty() && self.attachments.is_empty() && self.summary_through.is_none() {
            return Err(CommandError::Invalid(problem::required("message")));
        }
        check_length("message", &self.text, MAX_TEXT)?;
        check_length("thinking", self.instructions.as_deref().unwrap_or_default(), MAX_TEXT)?;
        check_length(
            "history",
            &self.history.iter().map(|message| message.content.as_str()).collect::<String>(),
            MAX_TEXT,
        )?;
        if self.temperature.is_some_and(|temperature| !(0.0..=2.0).contains(&temperature)) {
            return Err(CommandError::Invalid(problem::not_between("temperature", 0, 2)));
        }
        if self.skills.len() > MAX_SKILLS {
            return Err(CommandError::Invalid(problem::too_many_items("skills", self.skills.len(), MAX_SKILLS)));
        }
        self.skills.iter().try_for_each(|skill| check_length("skills", skill, MAX_SKILL_ID))?;
        if self.attachments.len() > MAX_ATTACHMENTS {
            return Err(CommandError::Invalid(problem::too_many_attachments(MAX_ATTACHMENTS)));
        }
        for Attachment { name, content_type, size, .. } in &self.attachments {
            check_length("an attachment's name", name, MAX_FILE_NAME)?;
            check_length("an attachment's contentType", content_type, MAX_FILE_NAME)?;
            if *size > MAX_ATTACHMENT_BYTES {
                return Err(CommandError::Invalid(problem::file_too_large(name, 50, "MB")));
            }
        }
        Ok(())
    }
}
