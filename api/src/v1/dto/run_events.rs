//! A run's events as 1.20 passed them on from the gateway.

use std::collections::BTreeMap;

use axum::response::sse;
use serde_json::{Value, json};
use studio_domain::chat::output::{self, OutputEvent};
use studio_domain::chat::run::{RunEvent, RunOutcome};
use studio_domain::jobs::job;
use studio_domain::{Event, Usage};
use studio_projections::jobs::job_runs::JobRunSummary;
use studio_runtime::log::Entry;

use crate::http::error::Result;

pub struct LegacyRunEvents {
    run: String,
    /// The text so far, by message number.
    texts: BTreeMap<u32, String>,
    pub has_ended: bool,
}

impl LegacyRunEvents {
    pub fn new(run: String) -> Self {
        Self { run, texts: BTreeMap::new(), has_ended: false }
    }

    pub fn translate(&mut self, entry: &Entry) -> Result<Option<sse::Event>> {
        let data = match entry.event()? {
            Event::Output(OutputEvent::Delta { message, text, .. }) => {
                self.texts.entry(message).or_default().push_str(&text);
                json!({ "event": "message.delta", "delta": text })
            }
            // A backend that does not stream gives a message only whole.
            Event::Output(OutputEvent::Completed { message, text }) => {
                let before = self.texts.insert(message, text.clone()).unwrap_or_default();
                let Some(rest) = text.strip_prefix(&before).filter(|rest| !rest.is_empty()) else { return Ok(None) };
                json!({ "event": "message.delta", "delta": rest })
            }
            Event::Output(OutputEvent::ToolStarted { name, arguments, .. }) => {
                json!({ "event": "tool.started", "name": name, "tool": name, "input": arguments })
            }
            Event::Output(OutputEvent::ToolFinished { name, result, failed, .. }) => {
                json!({ "event": "tool.completed", "name": name, "tool": name, "output": result, "failed": failed })
            }
            Event::Run(RunEvent::ApprovalRequested { approval_id, question, answered: false, .. }) => {
                json!({ "event": "approval.request", "approval_id": approval_id, "command": question.action })
            }
            Event::Run(ref event) if let Some((outcome, spend)) = event.ending() => {
                let (name, error) = match outcome {
                    RunOutcome::Completed => ("run.completed", None),
                    RunOutcome::Cancelled => ("run.cancelled", None),
                    RunOutcome::Failed(failure) | RunOutcome::Interrupted(failure) => {
                        ("run.failed", Some(failure.message))
                    }
                };
                let texts = output::join(self.texts.values().map(String::as_str));
                self.ending(name, texts, error, spend.map(|spend| spend.usage).unwrap_or_default())
            }
            _ => return Ok(None),
        };
        Ok(Some(self.frame(entry, data)))
    }

    /// For a job's run that had no run of its own.
    pub fn job_run_ending(&mut self, entry: &Entry, outcome: job::JobRunOutcome, summary: JobRunSummary) -> sse::Event {
        let name = match outcome {
            job::JobRunOutcome::Success => "run.completed",
            job::JobRunOutcome::Failure => "run.failed",
            _ => "run.cancelled",
        };
        let data = self.ending(name, summary.output, summary.error, summary.usage);
        self.frame(entry, data)
    }

    fn ending(&mut self, name: &str, output: String, error: Option<String>, usage: Usage) -> Value {
        self.has_ended = true;
        let total = usage.total();
        let output_tokens = usage.output_tokens;
        let input_tokens = total.saturating_sub(output_tokens);
        let usage = json!({ "input_tokens": input_tokens, "output_tokens": output_tokens, "total_tokens": total });
        let mut data = json!({ "event": name, "output": output, "usage": usage });
        if let Some(error) = error {
            data["error"] = json!(error);
        }
        data
    }

    /// Every frame is named `message`, because clients read them with `onmessage`.
    fn frame(&self, entry: &Entry, mut data: Value) -> sse::Event {
        data["run_id"] = json!(self.run);
        data["timestamp"] = json!(entry.occurred_at().0 as f64 / 1000.0);
        sse::Event::default().event("message").id(entry.position.to_string()).data(data.to_string())
    }
}
