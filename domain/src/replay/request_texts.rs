//! The texts in a request to a model, whichever provider's format it has.

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::gate::record::PartKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TextRole {
    System,
    User,
    Assistant,
    /// A tool's result.
    Tool,
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct RequestText {
    pub role: TextRole,
    pub text: String,
}

/// The system prompt, each message that has words, and each tool's result.
pub fn texts_in(kind: PartKind, part: &Value) -> Vec<RequestText> {
    let with_role = |role, content: &Value| RequestText { role, text: words_of(content) };
    let mut texts = Vec::new();
    match (kind, part["role"].as_str()) {
        (PartKind::Tools | PartKind::Settings, _) => {}
        (PartKind::System, _) => texts.push(with_role(TextRole::System, part.get("content").unwrap_or(part))),
        (PartKind::Message, None) => texts.push(with_role(TextRole::Tool, &part["output"])),
        (PartKind::Message, Some("tool")) => texts.push(with_role(TextRole::Tool, &part["content"])),
        (PartKind::Message, Some(role)) => {
            let blocks = part["content"].as_array().into_iter().flatten();
            let results = blocks
                .filter_map(|block| block.get("toolResult").or((block["type"] == "tool_result").then_some(block)));
            texts.extend(results.map(|result| with_role(TextRole::Tool, &result["content"])));
            texts.push(with_role(
                if role == "assistant" { TextRole::Assistant } else { TextRole::User },
                &part["content"],
            ));
        }
    }
    texts.retain(|text| !text.text.trim().is_empty());
    texts
}

fn words_of(content: &Value) -> String {
    match content {
        Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n"),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

/// How many texts with the same role follow the one at `index`. Unlike the index, that is the same in every format, and
/// whatever became of the start of the conversation.
pub fn later_with_same_role(texts: &[RequestText], index: usize) -> Option<(TextRole, usize)> {
    let (edited, later) = texts.get(index..)?.split_first()?;
    Some((edited.role, later.iter().filter(|other| other.role == edited.role).count()))
}
