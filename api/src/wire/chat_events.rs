//! The log as 1.20's chat events. An entry gives one event at most, so a position is a cursor here too.

use std::collections::HashMap;

use axum::response::sse;
use serde::Deserialize;
use serde_json::{Value, json};
use studio_domain::agent::{Agent, built_in};
use studio_domain::output::{Output, OutputEvent};
use studio_domain::run::{Bookmark, Outcome, RunEvent};
use studio_domain::task::TaskEvent;
use studio_domain::{AgentId, Aggregate, Event, Millis, Position, SessionKey};
use studio_projections::messages::message_id;
use studio_store::{Entry, Filter, Store};
use utoipa::ToSchema;

use super::history::Part;
use crate::error::Result;

const MAX_RESULT: usize = 4000;

/// 1.20's code and its manual name the events differently.
#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Names {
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

    /// An entry without the rest of its run, and so without a call's `args` at its end or a whole `message`.
    pub fn alone(entry: &Entry) -> Option<Self> {
        let mut event =
            SoFar::default().advance(entry).ok().flatten().filter(|_| entry.event_type != "message.completed")?;
        if event.name == "done" {
            event.payload.as_object_mut()?.remove("message");
        }
        Some(event)
    }

    pub fn is_last(&self) -> bool {
        matches!(self.name, "done" | "error")
    }

    pub fn frame(&self, names: Names) -> sse::Event {
        let name = match (names, self.name) {
            (Names::Manual, "message") => "message_start",
            (Names::Manual, "chunk") => "content_delta",
            (Names::Manual, "tool") if self.payload["phase"] == "start" => "tool_use",
            (Names::Manual, "tool") => "tool_result",
            (Names::Manual, "approval") => "approval_required",
            (Names::Manual, "done") => "content_end",
            (_, name) => name,
        };
        sse::Event::default().event(name).data(self.payload.to_string())
    }
}

/// 1.20 has one growing text for a whole turn, so each run's output so far is kept until it ends.
pub struct Translator {
    store: Store,
    runs: HashMap<String, SoFar>,
}

#[derive(Default)]
struct SoFar {
    output: Output,
    reasoning: String,
    is_portable: bool,
    agent: Option<AgentId>,
}

impl Translator {
    pub fn new(store: &Store) -> Self {
        Self { store: store.clone(), runs: HashMap::new() }
    }

    pub async fn translate(&mut self, entry: &Entry) -> Result<Option<ChatEvent>> {
        if entry.run_id().is_none() {
            return Ok(ChatEvent::alone(entry));
        }
        let mut run = match self.runs.remove(&entry.stream_id) {
            Some(run) => run,
            None if entry.event_type == "run.requested" => SoFar::default(),
            None => self.recall(entry).await?,
        };
        let mut event = run.advance(entry)?;
        if let Some((asking, id)) = event.as_mut().filter(|event| event.name == "approval").zip(run.agent.as_ref())
            && let Some(name) = self.name_of(id).await?
        {
            (asking.payload["agentId"], asking.payload["agentName"]) = (json!(id), json!(name));
        }
        if !event.as_ref().is_some_and(ChatEvent::is_last) {
            self.runs.insert(entry.stream_id.clone(), run);
        }
        Ok(event)
    }

    async fn name_of(&self, id: &AgentId) -> Result<Option<String>> {
        Ok(match built_in().find(|(known, _)| known == id) {
            Some((_, persona)) => Some(persona.name),
            None => self.store.load(Agent::stream(id)?).await?.persona().map(|persona| persona.name.clone()),
        })
    }

    /// For a client that joins in the middle of a run.
    async fn recall(&self, entry: &Entry) -> Result<SoFar> {
        let earlier = Filter {
            until: Some(entry.position.previous()),
            subject: entry.subject.clone(),
            stream_id: Some(entry.stream_id.clone()),
            ..Filter::default()
        };
        let (mut run, mut pages) = (SoFar::default(), self.store.small_pages(earlier));
        while let Some(entries) = pages.next().await? {
            entries.iter().try_for_each(|entry| run.advance(entry).map(drop))?;
        }
        Ok(run)
    }
}

impl SoFar {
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
            RunEvent::Prepared { bookmark, .. } => {
                self.is_portable = bookmark == Bookmark::Completions;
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
                Outcome::Failed(failure) | Outcome::Interrupted(failure) => {
                    ("error", json!({ "message": failure.message, "cause": failure.cause }))
                }
                outcome => {
                    let whole = message(1, "assistant", Part::of(&self.reasoning, &self.output.text()));
                    ("done", json!({ "state": "complete", "stopped": outcome == Outcome::Cancelled, "message": whole }))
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
                let (phase, result) = (if failed { "error" } else { "complete" }, result.chars().take(MAX_RESULT));
                let result: String = result.collect();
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
        TaskEvent::Created { card, provenance: from, .. } => {
            ("task.created", json!({ "taskId": id, "title": card.title, "sourceType": from.source_type }))
        }
        TaskEvent::Moved { column, .. } => ("task.moved", json!({ "taskId": id, "column": column })),
        TaskEvent::Deleted {} => ("task.deleted", json!({ "taskId": id })),
        TaskEvent::Edited { .. } | TaskEvent::Linked { .. } => return None,
    })
}
