//! A run's events as 1.20 passed them on from the gateway.

use std::collections::BTreeMap;

use axum::response::sse;
use serde_json::{Value, json};
use studio_domain::output::{self, OutputEvent};
use studio_domain::run::{Outcome, RunEvent};
use studio_domain::{Event, Usage, job};
use studio_projections::firings::Account;
use studio_store::Entry;

use crate::error::Result;

pub struct Narrator {
    run: String,
    /// By message.
    said: BTreeMap<u32, String>,
    pub has_ended: bool,
}

impl Narrator {
    pub fn new(run: String) -> Self {
        Self { run, said: BTreeMap::new(), has_ended: false }
    }

    pub fn tell(&mut self, entry: &Entry) -> Result<Option<sse::Event>> {
        let data = match entry.event()? {
            Event::Output(OutputEvent::Delta { message, text, .. }) => {
                self.said.entry(message).or_default().push_str(&text);
                json!({ "event": "message.delta", "delta": text })
            }
            // A backend that does not stream gives a message only whole.
            Event::Output(OutputEvent::Completed { message, text }) => {
                let before = self.said.insert(message, text.clone()).unwrap_or_default();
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
                    Outcome::Completed => ("run.completed", None),
                    Outcome::Cancelled => ("run.cancelled", None),
                    Outcome::Failed(failure) | Outcome::Interrupted(failure) => ("run.failed", Some(failure.message)),
                };
                let said = output::join(self.said.values().map(String::as_str));
                self.ending(name, said, error, spend.map(|spend| spend.usage).unwrap_or_default())
            }
            _ => return Ok(None),
        };
        Ok(Some(self.frame(entry, data)))
    }

    /// For a job's run that had no run of its own.
    pub fn close(&mut self, entry: &Entry, outcome: job::Outcome, account: Account) -> sse::Event {
        let name = match outcome {
            job::Outcome::Success => "run.completed",
            job::Outcome::Failure => "run.failed",
            _ => "run.cancelled",
        };
        let data = self.ending(name, account.output, account.error, account.usage);
        self.frame(entry, data)
    }

    fn ending(&mut self, name: &str, output: String, error: Option<String>, usage: Usage) -> Value {
        self.has_ended = true;
        let (total, out) = (usage.total(), usage.output_tokens);
        let usage = json!({ "input_tokens": total.saturating_sub(out), "output_tokens": out, "total_tokens": total });
        let mut data = json!({ "event": name, "output": output, "usage": usage });
        error.into_iter().for_each(|error| data["error"] = json!(error));
        data
    }

    /// Clients read it with `onmessage`.
    fn frame(&self, entry: &Entry, mut data: Value) -> sse::Event {
        data["run_id"] = json!(self.run);
        data["timestamp"] = json!(entry.occurred_at().0 as f64 / 1000.0);
        sse::Event::default().event("message").id(entry.position.to_string()).data(data.to_string())
    }
}
