//! The agent's tools that Studio itself carries out: those for cards, and the search of chats.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::teams::task::{Column, Priority};

pub const READING_TOOLS: [&str; 3] = ["card_list", "card_read", "chat_search"];
pub const CHANGING_TOOLS: [&str; 3] = ["card_create", "card_move", "card_comment"];

/// A `card` is an id or a whole title. Without one, it is the card that the turn works on.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(tag = "tool", content = "arguments", rename_all = "snake_case")]
pub enum StudioToolCall {
    CardList { column: Option<Column>, query: Option<String> },
    CardRead { card: Option<String> },
    CardCreate(NewCard),
    CardMove { card: Option<String>, column: Column },
    CardComment { card: Option<String>, text: String },
    ChatSearch { query: String },
}

/// An agent chooses neither a card's mode nor its project.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct NewCard {
    pub title: String,
    pub description: Option<String>,
    pub column: Option<Column>,
    pub priority: Option<Priority>,
    pub assignee: Option<String>,
    pub due_date: Option<String>,
    pub checklist: Option<Vec<String>>,
    pub depends_on: Option<Vec<String>>,
}

pub fn is_studio_tool(tool: &str) -> bool {
    READING_TOOLS.contains(&tool) || CHANGING_TOOLS.contains(&tool)
}

impl StudioToolCall {
    pub fn parse(tool: &str, arguments: &Value) -> serde_json::Result<Self> {
        serde_json::from_value(json!({ "tool": tool, "arguments": arguments }))
    }
}
