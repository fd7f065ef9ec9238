//! The log as 1.20's chat events. An entry gives one event at most, so a position is a cursor here too.

use std::collections::HashMap;

use axum::response::sse;
use serde::Deserialize;
use serde_json::{Value, json};
use studio_domain::chat::output::{Output, OutputEvent, OutputEventType};
use studio_domain::chat::run::{RecoveryPoint, RunEvent, RunEventType, RunOutcome};
use studio_domain::teams::task::TaskEvent;
use studio_domain::{AgentId, Aggregate, Event, Millis, Position, SessionKey};
use studio_projections::chat::messages::message_id;
use studio_runtime::Context;
use studio_runtime::log::{Entry, Filter};
use studio_runtime::teams::agents;
use utoipa::ToSchema;

use super::history::Part;
use crate::http::error::Result;

const MAX_RESULT: usize = 4000;

/// 1.20's code and its manual name the events differently.
#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EventNaming {
    #[default]
    Code,
    Manual,
}

pub struct ChatEvent {
    pub position: Position,
    pub at: Millis,
    pub name: &'static str,
    pub payload: Value,
}

impl ChatEvent {
    fn new(entry: &Entry, name: &'static str, mut payload: Value) -> Self {
        payload["sessionKey"] = json!(entry.subject.as_ref().map_or("all", SessionKey::as_str));
        payload["runId"] = json!(entry.run_id());
        Self { position: entry.position, at: entry.recorded_at, name, payload }
    }

    pub fn started(entry: &Entry) -> Self {
        Self::new(entry, "started", json!({ "friendlyId": entry.subject }))
    }

    /// Translates an entry without looking at the rest of its run. The result therefore lacks a finished call's `args`
    /// and the whole `message`.
    pub fn from_entry_alone(entry: &Entry) -> Option<Self> {
        let mut event = RunProgress::default()
            .advance(entry)
            .ok()
            .flatten()
            .filter(|_| entry.event_type != OutputEventType::Completed)?;
        if event.name == "done" {
            event.payload.as_object_mut()?.remove("message");
        }
        Some(event)
    }

    pub fn is_last(&self) -> bool {
        matches!(self.name, "done" | "error")
    }

    pub fn frame(&self, names: EventNaming) -> sse::Event {
        let name = match (names, self.name) {
            (EventNaming::Manual, "message") => "message_start",
            (EventNaming::Manual, "chunk") => "content_delta",
            (EventNaming::Manual, "tool") if self.payload["phase"] == "start" => "tool_use",
            (EventNaming::Manual, "tool") => "tool_result",
            (EventNaming::Manual, "approval") => "approval_required",
            (EventNaming::Manual, "done") => "content_end",
            (_, name) => name,
        };
        sse::Event::default().event(name).data(self.payload.to_string())
    }
}

/// 1.20 has one growing text for a whole turn, so each run's output so far is kept until it ends.
pub struct LegacyChatEvents {
    ctx: Context,
    runs: HashMap<String, RunProgress>,
}

#[derive(Default)]
struct RunProgress {
    output: Output,
    reasoning: String,
    is_portable: bool,
    agent: Option<AgentId>,
}

impl LegacyChatEvents {
    pub fn new(ctx: &Context) -> Self {
        Self { ctx: ctx.clone(), runs: HashMap::new() }
    }

    pub async fn translate(&mut self, entry: &Entry) -> Result<Option<ChatEvent>> {
        if entry.run_id().is_none() {
            return Ok(ChatEvent::from_entry_alone(entry));
        }
        let mut run = match self.runs.remove(&entry.stream_id) {
            Some(run) => run,
            None if entry.event_type == RunEventType::Requested => RunProgress::default(),
            None => self.replay_run(entry).await?,
        };
        let mut event = run.advance(entry)?;
        if let Some((approval, id)) = event.as_mut().filter(|event| event.name == "approval").zip(run.agent.as_ref())
            && let Some(name) = agents::name_of(&self.ctx, id).await?
        {
            approval.payload["agentId"] = json!(id);
            approval.payload["agentName"] = json!(name);
        }
        if !event.as_ref().is_some_and(ChatEvent::is_last) {
            self.runs.insert(entry.stream_id.clone(), run);
        }
        Ok(event)
    }

    /// Replays a run's earlier events, for a client that joins in the middle of it.
    async fn replay_run(&self, entry: &Entry) -> Result<RunProgress> {
        let earlier = Filter {
            until: Some(entry.position.previous()),
            subject: entry.subject.clone(),
            stream_id: Some(entry.stream_id.clone()),
            ..Filter::default()
        };
        let mut run = RunProgress::default();
        let mut pages = self.ctx.log().small_pages(earlier).await?;
        while let Some(entries) = pages.next().await? {
            entries.iter().try_for_each(|entry| run.advance(entry).map(drop))?;
        }
        Ok(run)
    }
}

impl RunProgress {
    fn advance(&mut self, entry: &Entry) -> Result<Option<ChatEvent>> {
        let event = match entry.event()? {
            Event::Run(RunEvent::Started { .. }) => return Ok(Some(ChatEvent::started(entry))),
            Event::Run(event) => self.run_event(&entry.stream_id, event),
            Event::Output(event) => self.output_event(event),
            Event::Task(event) => task_event(&entry.stream_id, event),
            _ => None,
        };
        Ok(event.map(|(name, payload)| ChatEvent::new(entry, name, payload)))
    }

    fn run_event(&mut self, run: &str, event: RunEvent) -> Option<(&'static str, Value)> {
        let message =
            |number, role, content| json!({ "id": message_id(run, number), "role": role, "content": content });
        Some(match event {
            RunEvent::Requested { prompt, .. } if prompt.summary_through.is_none() => {
                self.agent = prompt.agent;
                (
                    "user_message",
                    json!({ "message": message(0, "user", Part::of("", &prompt.text)), "source": "studio" }),
                )
            }
            RunEvent::Prepared { recovery_point, .. } => {
                self.is_portable = recovery_point == RecoveryPoint::Completions;
                ("message", json!({ "message": message(1, "assistant", Vec::new()) }))
            }
            RunEvent::ApprovalRequested { approval_id, question, answered: false, .. } => (
                "approval",
                json!({
                    "approvalId": approval_id, "id": approval_id, "action": question.action, "context": question.reason,
                    "agentName": "Hermes", "agentId": "hermes", "source": "hermes",
                }),
            ),
            event => match event.ending()?.0 {
                RunOutcome::Failed(failure) | RunOutcome::Interrupted(failure) => {
                    ("error", json!({ "message": failure.message, "cause": failure.cause }))
                }
                outcome => {
                    let full_message = message(1, "assistant", Part::of(&self.reasoning, &self.output.text()));
                    let stopped = outcome == RunOutcome::Cancelled;
                    ("done", json!({ "state": "complete", "stopped": stopped, "message": full_message }))
                }
            },
        })
    }

    fn output_event(&mut self, event: OutputEvent) -> Option<(&'static str, Value)> {
        let has_text = matches!(event, OutputEvent::Delta { .. } | OutputEvent::Completed { .. });
        let before = if has_text { self.output.text() } else { String::new() };
        self.output.apply(event.clone());
        Some(match event {
            OutputEvent::Delta { .. } | OutputEvent::Completed { .. } => {
                let text = self.output.text();
                match text.strip_prefix(&before) {
                    Some("") => return None,
                    Some(added) => ("chunk", json!({ "text": added })),
                    None => ("chunk", json!({ "text": text, "fullReplace": true })),
                }
            }
            OutputEvent::Reasoned { text, .. } => {
                self.reasoning.push_str(&text);
                ("thinking", json!({ "text": if self.is_portable { &self.reasoning } else { &text } }))
            }
            OutputEvent::ToolStarted { call_id, name, arguments, .. } => {
                ("tool", json!({ "phase": "start", "name": name, "toolCallId": call_id, "args": arguments }))
            }
            OutputEvent::ToolFinished { message, call_id, name, result, failed } => {
                let arguments = self.output.call(message, &call_id).map(|call| &call.arguments);
                let phase = if failed { "error" } else { "complete" };
                let result: String = result.chars().take(MAX_RESULT).collect();
                (
                    "tool",
                    json!({ "phase": phase, "name": name, "toolCallId": call_id, "args": arguments, "result": result }),
                )
            }
            OutputEvent::HandedOver {} => return None,
        })
    }
}

fn task_event(id: &str, event: TaskEvent) -> Option<(&'static str, Value)> {
    Some(match event {
        TaskEvent::Created { card, provenance: source, .. } => {
            ("task.created", json!({ "taskId": id, "title": card.title, "sourceType": source.source_type }))
        }
        TaskEvent::Moved { column, .. } => ("task.moved", json!({ "taskId": id, "column": column })),
        TaskEvent::Deleted {} => ("task.deleted", json!({ "taskId": id })),
        _ => return None,
    })
}
