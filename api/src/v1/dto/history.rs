//! Turns in 1.20's shapes: a flat list of messages, and the active run.

use serde::Serialize;
use serde_json::Value;
use studio_domain::chat::output;
use studio_domain::chat::run::Attachment;
use studio_domain::{CallId, Millis, Position, RunId, SessionKey};
use studio_projections::chat::messages::{MessageRow, ToolCall, message_id};
use studio_projections::chat::runs::RunStatus;
use studio_projections::chat::turns::Turn;
use utoipa::ToSchema;

use crate::http::format;
use crate::routes::chat::dto::turn::Author;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub id: String,
    /// `user`, `assistant`, `tool`, or `system` for a summary.
    role: &'static str,
    content: Vec<Part>,
    text: String,
    timestamp: Millis,
    created_at: String,
    session_key: SessionKey,
    run_id: RunId,
    #[serde(rename = "__historyIndex")]
    pub index: usize,
    /// The position of its run's request in the log.
    position: Position,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stream_tool_calls: Vec<StreamToolCall>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attachments: Vec<Attachment>,
    /// Who wrote a `user` message, if there is more than one person.
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<Author>,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "type")]
pub enum Part {
    #[serde(rename = "text")]
    Text { text: String },
    #[serde(rename = "thinking")]
    Thinking { thinking: String },
    #[serde(rename = "toolCall", rename_all = "camelCase")]
    ToolCall {
        id: CallId,
        name: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        arguments: Option<Value>,
        /// What the model wrote, if that was not a JSON object.
        #[serde(skip_serializing_if = "Option::is_none")]
        partial_json: Option<String>,
    },
    #[serde(rename = "tool_result", rename_all = "camelCase")]
    ToolResult { tool_call_id: CallId, tool_name: String, text: String },
}

impl Part {
    pub fn of(reasoning: &str, text: &str) -> Vec<Self> {
        let thinking = (!reasoning.is_empty()).then(|| Self::Thinking { thinking: reasoning.to_owned() });
        thinking.into_iter().chain((!text.is_empty()).then(|| Self::Text { text: text.to_owned() })).collect()
    }

    fn call(ToolCall { id, name, arguments, .. }: &ToolCall) -> Self {
        let partial_json = match arguments {
            Value::Object(_) => None,
            Value::String(written) => Some(written.clone()),
            other => Some(other.to_string()),
        };
        let arguments = partial_json.is_none().then(|| arguments.clone());
        Self::ToolCall { id: id.clone(), name: name.clone(), arguments, partial_json }
    }
}

#[derive(Serialize, ToSchema)]
struct StreamToolCall {
    id: CallId,
    name: String,
    args: Value,
    /// `calling`, `complete` or `error`.
    phase: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<String>,
}

impl From<&ToolCall> for StreamToolCall {
    fn from(call: &ToolCall) -> Self {
        let outcome = call.outcome.as_ref();
        Self {
            id: call.id.clone(),
            name: call.name.clone(),
            args: call.arguments.clone(),
            phase: outcome.map_or("calling", |outcome| if outcome.failed { "error" } else { "complete" }),
            result: outcome.map(|outcome| outcome.result.clone()),
        }
    }
}

/// Oldest first.
pub fn messages(turn: &Turn) -> Vec<Message> {
    turn.messages.iter().filter(|_| !turn.run.writes_title).flat_map(|row| flatten(turn, row)).collect()
}

/// A message, followed by one for each of its tools' results.
fn flatten(turn: &Turn, row: &MessageRow) -> Vec<Message> {
    let id = message_id(row.run_id.as_str(), row.number);
    let message = |id, role, content, text: &str, at| Message {
        id,
        role,
        content,
        text: text.to_owned(),
        timestamp: at,
        created_at: format::iso(at),
        session_key: turn.run.session_key.clone(),
        run_id: row.run_id.clone(),
        index: 0,
        position: turn.run.position,
        stream_tool_calls: Vec::new(),
        attachments: Vec::new(),
        author: Author::of(turn).filter(|_| role == "user"),
    };
    // In a history, 1.20 marks every call that is over as complete, and gives its result as a message.
    let listed = |call: &ToolCall| {
        let phase = if call.outcome.is_some() || turn.run.ended_at.is_some() { "complete" } else { "calling" };
        StreamToolCall { phase, result: None, ..call.into() }
    };
    let content = Part::of(&row.reasoning, &row.text).into_iter().chain(row.tools.iter().map(Part::call)).collect();
    let role = match (row.number, turn.run.summary_through) {
        (0, Some(_)) => return Vec::new(),
        (_, Some(_)) => "system",
        (0, None) => "user",
        (_, None) => "assistant",
    };
    let main_message = Message {
        stream_tool_calls: row.tools.iter().map(listed).collect(),
        attachments: row.attachments.clone(),
        ..message(id.clone(), role, content, &row.text, row.created_at)
    };
    let results = (1..).zip(&row.tools).filter_map(|(number, call)| {
        let outcome = call.outcome.as_ref()?;
        let tool_call_id = call.id.clone();
        let tool_name = call.name.clone();
        let text = outcome.result.clone();
        let content = vec![Part::ToolResult { tool_call_id, tool_name, text }];
        Some(message(format!("{id}.{number}"), "tool", content, &outcome.result, outcome.at))
    });
    [main_message].into_iter().chain(results).collect()
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ActiveRun {
    run_id: RunId,
    session_key: SessionKey,
    friendly_id: SessionKey,
    /// `accepted` while it is queued, then `active`.
    status: &'static str,
    created_at: Millis,
    updated_at: Millis,
    last_event_at: Millis,
    assistant_text: String,
    thinking_text: String,
    tool_calls: Vec<StreamToolCall>,
    lifecycle_events: Vec<LifecycleEvent>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct LifecycleEvent {
    text: String,
    emoji: &'static str,
    timestamp: Millis,
    is_error: bool,
}

impl From<Turn> for ActiveRun {
    fn from(turn: Turn) -> Self {
        let run = &turn.run;
        let replies = turn.replies();
        let last_event_at = replies.iter().map(|reply| reply.updated_at).fold(run.updated_at, Millis::max);
        let lifecycle_events = turn.approvals.iter().map(|approval| LifecycleEvent {
            text: format!("Asked to run: {}", approval.question.action),
            emoji: "✋",
            timestamp: approval.requested_at,
            is_error: approval.delivery_error.is_some(),
        });
        Self {
            run_id: run.id.clone(),
            session_key: run.session_key.clone(),
            friendly_id: run.session_key.clone(),
            status: if run.status == RunStatus::Queued { "accepted" } else { "active" },
            created_at: run.requested_at,
            updated_at: last_event_at,
            last_event_at,
            assistant_text: turn.output(),
            thinking_text: output::join(replies.iter().map(|reply| reply.reasoning.as_str())),
            tool_calls: replies.iter().flat_map(|reply| &reply.tools).map(StreamToolCall::from).collect(),
            lifecycle_events: lifecycle_events.collect(),
        }
    }
}
