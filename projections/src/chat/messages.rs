//! The messages of each run, with the tools that each message called.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use studio_domain::chat::output::{Output, OutputEvent};
use studio_domain::chat::run::{Attachment, Run, RunEvent};
use studio_domain::{Aggregate, CallId, Event, Millis, Position, RunId, SessionKey};

use crate::framework::projection::Column;
use crate::{DecodedEvent, Projection};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MessageRow {
    pub session_key: Option<SessionKey>,
    pub run_id: RunId,
    /// 0 is the user's prompt, and the rest are the assistant's.
    pub number: u32,
    pub position: Position,
    pub created_at: Millis,
    pub updated_at: Millis,
    pub text: String,
    /// How many deltas `text` holds, so that a client knows which live delta comes next.
    pub parts: u32,
    pub complete: bool,
    pub reasoning: String,
    pub reasoning_parts: u32,
    pub attachments: Vec<Attachment>,
    pub tools: Vec<ToolCall>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: CallId,
    pub name: String,
    pub arguments: Value,
    pub started_at: Millis,
    pub outcome: Option<ToolOutcome>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolOutcome {
    pub result: String,
    pub failed: bool,
    pub at: Millis,
}

pub fn message_id(run: &str, number: u32) -> String {
    format!("{run}.{number}")
}

fn message_number(event: &Event) -> Option<u32> {
    use OutputEvent as E;
    match event {
        Event::Run(RunEvent::Requested { .. }) => Some(0),
        Event::Output(
            E::Delta { message, .. }
            | E::Reasoned { message, .. }
            | E::Completed { message, .. }
            | E::ToolStarted { message, .. }
            | E::ToolFinished { message, .. },
        ) => Some(*message),
        _ => None,
    }
}

impl Projection for MessageRow {
    const NAME: &str = "messages";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[Run::TYPE, Output::TYPE];
    const COLUMNS: &[Column<Self>] = &[
        Column::Text("run_id", |row| Some(row.run_id.as_str())),
        Column::Text("session_key", |row| row.session_key.as_ref().map(SessionKey::as_str)),
        Column::Int("number", |row| row.number.into()),
        Column::Int("created_at", |row| row.created_at.0),
        Column::Int("tool_calls", |row| row.tools.len() as i64),
    ];
    const INDEXES: &[&str] = &["run_id"];

    fn position(&self) -> Position {
        self.position
    }

    fn key(decoded: &DecodedEvent) -> Option<String> {
        Some(message_id(&decoded.entry.stream_id, message_number(&decoded.event)?))
    }

    fn reduce(row: Option<Self>, decoded: &DecodedEvent) -> Option<Self> {
        let number = message_number(&decoded.event)?;
        let at = decoded.entry.occurred_at();
        let mut row = row.unwrap_or_else(|| Self {
            session_key: decoded.session(),
            run_id: RunId::new(&decoded.entry.stream_id),
            number,
            position: decoded.entry.position,
            created_at: at,
            updated_at: at,
            text: String::new(),
            parts: 0,
            complete: false,
            reasoning: String::new(),
            reasoning_parts: 0,
            attachments: Vec::new(),
            tools: Vec::new(),
        });
        row.updated_at = at;
        match decoded.event.clone() {
            Event::Run(RunEvent::Requested { prompt, .. }) => {
                row.text = prompt.text;
                row.attachments = prompt.attachments;
                row.complete = true;
            }
            Event::Output(OutputEvent::Delta { part, text, .. }) => {
                row.text.push_str(&text);
                row.parts = part + 1;
            }
            Event::Output(OutputEvent::Reasoned { part, text, .. }) => {
                row.reasoning.push_str(&text);
                row.reasoning_parts = part + 1;
            }
            Event::Output(OutputEvent::Completed { text, .. }) => {
                row.text = text;
                row.complete = true;
            }
            Event::Output(OutputEvent::ToolStarted { call_id, name, arguments, .. }) => {
                row.tools.push(ToolCall { id: call_id, name, arguments, started_at: at, outcome: None });
            }
            Event::Output(OutputEvent::ToolFinished { call_id, result, failed, .. }) => {
                if let Some(call) = row.tools.iter_mut().find(|call| call.id == call_id) {
                    call.outcome = Some(ToolOutcome { result, failed, at });
                }
            }
            _ => {}
        }
        Some(row)
    }
}
