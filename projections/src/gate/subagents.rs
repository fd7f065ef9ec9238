//! Each subagent of a turn, with its tool calls and its cost.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use studio_domain::chat::run::RunCost;
use studio_domain::gate::record::{CallKey, Record, RecordEvent, SubagentOutcome};
use studio_domain::{Aggregate, CallId, Event, Millis, Position, RunId};

use crate::chat::messages::{ToolCall, ToolOutcome};
use crate::framework::projection::Column;
use crate::{DecodedEvent, Projection};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SubagentRow {
    pub run_id: RunId,
    pub key: CallKey,
    /// The subagent that started it. `None` if the turn's own agent did.
    pub parent: Option<CallKey>,
    /// The agent's own call that it works for.
    pub message: u32,
    pub call_id: CallId,
    pub position: Position,
    pub goal: String,
    pub outcome: Option<SubagentOutcome>,
    pub started_at: Millis,
    pub ended_at: Option<Millis>,
    pub tools: Vec<ToolCall>,
    /// Its calls that have been requested, and may not run yet.
    pub waiting_calls: Vec<CallKey>,
    pub spend: Option<RunCost>,
}

impl Projection for SubagentRow {
    const NAME: &str = "subagents";
    const VERSION: i64 = 3;
    const STREAMS: &[&str] = &[Record::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Text("run_id", |row| Some(row.run_id.as_str()))];
    const INDEXES: &[&str] = &["run_id"];

    fn position(&self) -> Position {
        self.position
    }

    fn key(decoded: &DecodedEvent) -> Option<String> {
        use RecordEvent as E;
        let Event::Record(event) = &decoded.event else { return None };
        let subagent = match event {
            E::SubagentStarted { subagent, .. } | E::SubagentFinished { subagent, .. } => subagent.clone(),
            E::ModelCallFinished { subagent, .. }
            | E::CallRequested { subagent, .. }
            | E::CallFinished { subagent, .. } => subagent.clone()?,
            E::CallAllowed { key, .. } => key.subagent()?,
            _ => return None,
        };
        Some(format!("{}.{subagent}", decoded.entry.stream_id))
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Record(event) = event else { return row };
        let at = entry.occurred_at();
        if let RecordEvent::SubagentStarted { subagent, parent, call, goal } = event.clone() {
            return Some(Self {
                run_id: RunId::new(&entry.stream_id),
                key: subagent,
                parent,
                message: call.message,
                call_id: call.id,
                position: entry.position,
                goal,
                outcome: None,
                started_at: at,
                ended_at: None,
                tools: Vec::new(),
                waiting_calls: Vec::new(),
                spend: None,
            });
        }
        let mut row = row?;
        row.spend = event.added_to(row.spend);
        match event.clone() {
            RecordEvent::CallRequested { key, tool, arguments, .. } => {
                row.waiting_calls.push(key.clone());
                row.tools.push(ToolCall {
                    id: CallId::new(key.0),
                    name: tool,
                    arguments,
                    started_at: at,
                    outcome: None,
                });
            }
            RecordEvent::CallAllowed { key, .. } => row.waiting_calls.retain(|waiting| *waiting != key),
            RecordEvent::CallFinished { key, result, failed, .. } => {
                row.waiting_calls.retain(|waiting| *waiting != key);
                if let Some(call) = row.tools.iter_mut().find(|call| call.id.as_str() == key.0) {
                    let result = match result.unwrap_or_default() {
                        Value::String(text) => text,
                        with_image => with_image["text_summary"].as_str().unwrap_or_default().to_owned(),
                    };
                    call.outcome = Some(ToolOutcome { result, failed, at });
                }
            }
            RecordEvent::SubagentFinished { outcome, .. } => {
                row.outcome = Some(outcome);
                row.ended_at = Some(at);
            }
            _ => {}
        }
        Some(row)
    }
}
