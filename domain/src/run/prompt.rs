//! What a person asks for in one turn.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::within;
use crate::dispatch::Briefing;
use crate::{AgentId, BlobHash, Position, Refusal, RunId};

const MAX_TEXT: usize = 1_000_000;
const MAX_ATTACHMENTS: usize = 20;
const MAX_ATTACHMENT_BYTES: usize = 50 * 1024 * 1024;
const MAX_FILE_NAME: usize = 255;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Prompt {
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// Whose persona answers it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<AgentId>,
    /// Extra system text for this turn alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    /// The names of skills that it is given in full.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<String>,
    /// Earlier turns that the caller keeps itself. They are sent in place of the session's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<Utterance>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    /// It asks for a summary of the turns up to this one, with `text` as what to dwell on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary_through: Option<Position>,
    /// The run whose prompt this was made from. It is erased with that one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub redoes: Option<RunId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub briefing: Option<Briefing>,
    /// What the agent asks is allowed without a person, unless a rule says otherwise.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub auto_approve: bool,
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

    /// Whether it is a kind that models and browsers both show, and that cannot hold a script.
    pub fn is_image_type(content_type: &str) -> bool {
        matches!(content_type, "image/png" | "image/jpeg" | "image/gif" | "image/webp")
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Utterance {
    pub role: Role,
    pub content: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    User,
    Assistant,
    System,
}

impl Prompt {
    pub(super) fn check(&self) -> Result<(), Refusal> {
        if self.text.trim().is_empty() && self.attachments.is_empty() && self.summary_through.is_none() {
            return Err(Refusal::Invalid("message required".into()));
        }
        within("message", &self.text, MAX_TEXT)?;
        within("thinking", self.instructions.as_deref().unwrap_or_default(), MAX_TEXT)?;
        within("history", &self.history.iter().map(|said| said.content.as_str()).collect::<String>(), MAX_TEXT)?;
        if self.temperature.is_some_and(|temperature| !(0.0..=2.0).contains(&temperature)) {
            return Err(Refusal::Invalid("temperature must be between 0 and 2".into()));
        }
        if self.attachments.len() > MAX_ATTACHMENTS {
            return Err(Refusal::Invalid(format!("a message takes {MAX_ATTACHMENTS} attachments at most")));
        }
        for Attachment { name, content_type, size, .. } in &self.attachments {
            within("an attachment's name", name, MAX_FILE_NAME)?;
            within("an attachment's contentType", content_type, MAX_FILE_NAME)?;
            if *size > MAX_ATTACHMENT_BYTES {
                return Err(Refusal::Invalid(format!("{name} is larger than the limit of 50 MB")));
            }
        }
        Ok(())
    }
}
