//! The calls that a turn has made through the gate. A turn that is started again is answered from this record until the
//! record ends, so nothing runs twice and nothing is paid for twice. Only the run's owner writes to this stream.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::aggregate::aggregate;
use crate::approvals::approval::CallRef;
use crate::chat::run::RunCost;
use crate::event::events;
use crate::replay::matching::{ComparedFile, ReplayAnswer};
use crate::{BlobHash, CommandError, RunId, SessionKey, StreamId};

/// Counts the times that a turn has been started at its gateway, from 1.
pub type AttemptNumber = u32;

/// A call's place in its turn, which is the same in every attempt. `3` is the third model call, `3.0` the first tool
/// that it asked for, `3.0/1` the first subagent of that tool, and `3.0/1/2` that subagent's second model call.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
pub struct CallKey(pub String);

impl CallKey {
    /// For a model call of the turn's own agent, the step that it is. A compaction counts as the step that follows it.
    pub fn step(&self) -> Option<u32> {
        let compacted_after = || self.0.strip_prefix('c')?.split_once('.')?.0.parse::<u32>().ok();
        self.0.parse().ok().or_else(|| Some(compacted_after()? + 1))
    }

    /// The subagent that makes this tool call. `None` for the turn's own agent.
    pub fn subagent(&self) -> Option<Self> {
        let call = self.script().unwrap_or_else(|| self.clone());
        call.0.rsplit_once('/').map(|(subagent, _)| Self(subagent.to_owned()))
    }

    /// Whether the call belongs to Hermes's review of the turn, as `review/1.0` does.
    pub fn is_of_review(&self) -> bool {
        self.0.starts_with("review/")
    }

    /// For a call that a script makes, such as `3.0/s1`, the call that runs the script.
    pub fn script(&self) -> Option<Self> {
        self.0.rsplit_once("/s").map(|(script, _)| Self(script.to_owned()))
    }
}

impl fmt::Display for CallKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CallPurpose {
    /// The agent's next step.
    Step,
    /// Hermes summarises the conversation so that it fits the model's window.
    Compaction,
    /// A tool uses a model, for example to describe an image. Only its usage is known.
    Tool,
    /// After its reply, Hermes looks for what to keep in its memory and skills.
    Review,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PartKind {
    Tools,
    System,
    /// Every other field of the request, such as the model and the temperature.
    Settings,
    Message,
}

/// One part of a request to the model. The blob is its JSON.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestPart {
    pub kind: PartKind,
    pub blob: BlobHash,
}

/// A request, as what it changes in the last one that the same agent made for the same purpose.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestChange {
    /// How many of that request's first parts this one begins with.
    pub kept: usize,
    pub added: Vec<RequestPart>,
}

/// A model's reply as Hermes received it. The blob is its JSON.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredReply {
    pub blob: BlobHash,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SubagentOutcome {
    Completed,
    Failed,
}

events! {
    pub enum RecordEvent, RecordEventType {
        /// `number` counts the run's model calls from 1. A call that is tried again keeps its `key`, and gets a new
        /// number.
        "model_call.started"
            safe("key", "subagent", "model")
            => ModelCallStarted {
                number: u32,
                key: CallKey,
                attempt: AttemptNumber,
                subagent: Option<CallKey>,
                purpose: CallPurpose,
                model: String,
                request: RequestChange,
            },
        "model_call.finished"
            safe("subagent", "spend.expectedModel", "spend.model", "spend.provider")
            => ModelCallFinished {
                number: u32,
                subagent: Option<CallKey>,
                purpose: CallPurpose,
                reply: Option<StoredReply>,
                spend: Option<RunCost>,
            },
        "model_call.failed" text("error") => ModelCallFailed { number: u32, error: String },
        /// A call of a subagent or a script. The agent's own calls are `tool.started` events.
        "call.requested"
            text("arguments")
            safe("key", "subagent", "tool")
            => CallRequested { key: CallKey, subagent: Option<CallKey>, tool: String, arguments: Value },
        /// From here on the call may have run, so it is never run again.
        "call.allowed"
            safe("key", "tool")
            => CallAllowed { key: CallKey, attempt: AttemptNumber, tool: String, sandboxed: bool },
        /// `result` is null if the `tool.finished` event just before this one has it. `folder` is where the call left
        /// the shell.
        "call.finished"
            text("result", "folder")
            safe("key", "subagent", "tool")
            => CallFinished {
                key: CallKey,
                subagent: Option<CallKey>,
                tool: String,
                result: Option<Value>,
                failed: bool,
                folder: Option<String>,
            },
        /// Where one of a replay's own calls gets its result. With `needsApproval`, it would have waited for a person
        /// or been refused.
        "call.replayed"
            safe("key")
            => CallReplayed { key: CallKey, call: CallRef, answer: ReplayAnswer, needs_approval: bool },
        /// What a replay has changed in its copy of the folder, if it had one.
        "replay.copy_changed" text("files.path", "files.diff") => CopyChanged { files: Vec<ComparedFile> },
        /// `call` is the agent's own call that the subagent works for.
        "subagent.started"
            text("goal")
            safe("subagent", "parent")
            => SubagentStarted { subagent: CallKey, parent: Option<CallKey>, call: CallRef, goal: String },
        "subagent.finished" safe("subagent") => SubagentFinished { subagent: CallKey, outcome: SubagentOutcome },
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum ModelCallStage {
    Underway(AttemptNumber),
    Failed,
    Replied(Option<StoredReply>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToolCallStage {
    Requested,
    Allowed { attempt: AttemptNumber, sandboxed: bool },
    Finished,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Record {
    /// By number, from 1.
    model_calls: Vec<ModelCallStage>,
    /// The number of each key's latest try.
    numbers: BTreeMap<CallKey, u32>,
    tool_calls: BTreeMap<CallKey, ToolCallStage>,
    /// The calls that only wait for subagents.
    delegations: Vec<CallKey>,
    subagents: BTreeMap<CallKey, Option<SubagentOutcome>>,
    /// For a replay, where its calls got their results, in order.
    pub replayed: Vec<(CallKey, ReplayAnswer)>,
    /// The sum of the model calls' costs.
    pub spend: Option<RunCost>,
}

aggregate!(Record, "record", RecordEvent, RecordEvent);

/// The tool that starts subagents. It has no effect but theirs, so a resumed turn calls it again.
pub const DELEGATE_TOOL: &str = "delegate_task";

impl Record {
    pub fn stream(run: &RunId, session: &SessionKey) -> StreamId<Self> {
        StreamId::new(run.as_str(), Some(session))
    }

    pub fn next_model_call(&self) -> u32 {
        self.model_calls.len() as u32 + 1
    }

    /// The latest try of a model call, with its number.
    pub fn model_call(&self, key: &CallKey) -> Option<(u32, &ModelCallStage)> {
        let number = *self.numbers.get(key)?;
        Some((number, self.model_call_numbered(number)?))
    }

    fn model_call_numbered(&self, number: u32) -> Option<&ModelCallStage> {
        self.model_calls.get(number.checked_sub(1)? as usize)
    }

    pub fn tool_call(&self, key: &CallKey) -> Option<ToolCallStage> {
        self.tool_calls.get(key).copied()
    }

    pub fn model_calls_underway(&self, attempt: AttemptNumber) -> usize {
        self.model_calls.iter().filter(|stage| **stage == ModelCallStage::Underway(attempt)).count()
    }

    /// Whether ending this attempt would lose a reply, or leave a tool's outcome unknown.
    pub fn has_work_underway(&self, attempt: AttemptNumber) -> bool {
        self.model_calls_underway(attempt) > 0 || self.tool_calls_underway(attempt).next().is_some()
    }

    /// Whether a tool has been let run in any attempt, and has no result yet.
    pub fn has_open_tool_call(&self) -> bool {
        self.tool_calls.values().any(|stage| matches!(stage, ToolCallStage::Allowed { .. }))
    }

    /// The calls that this attempt has let run, and that have no result yet.
    pub fn tool_calls_underway(&self, attempt: AttemptNumber) -> impl Iterator<Item = &CallKey> {
        let is_running = move |(key, stage): &(&CallKey, &ToolCallStage)| {
            matches!(stage, ToolCallStage::Allowed { attempt: began_in, .. } if *began_in == attempt)
                && !self.delegations.contains(key)
        };
        self.tool_calls.iter().filter(is_running).map(|(key, _)| key)
    }

    /// The plugin repeats a report until it knows that the report is stored, so a repeat changes nothing.
    fn decide(&self, event: RecordEvent) -> Result<Vec<RecordEvent>, CommandError> {
        use RecordEvent as E;
        let is_new = match &event {
            E::ModelCallStarted { number, .. } => *number == self.next_model_call(),
            E::ModelCallFinished { number, .. } | E::ModelCallFailed { number, .. } => {
                matches!(self.model_call_numbered(*number), Some(ModelCallStage::Underway(_)))
            }
            E::CallRequested { key, .. } => self.tool_call(key).is_none(),
            E::CallAllowed { key, attempt, sandboxed, .. } => {
                let allowed = ToolCallStage::Allowed { attempt: *attempt, sandboxed: *sandboxed };
                self.tool_call(key).is_none_or(|stage| stage != allowed && stage != ToolCallStage::Finished)
            }
            E::CallFinished { key, .. } => self.tool_call(key) != Some(ToolCallStage::Finished),
            E::CallReplayed { key, .. } => self.replayed.iter().all(|(known, _)| known != key),
            E::CopyChanged { .. } => true,
            E::SubagentStarted { subagent, .. } => !self.subagents.contains_key(subagent),
            E::SubagentFinished { subagent, .. } => self.subagents.get(subagent) == Some(&None),
        };
        Ok(Vec::from_iter(is_new.then_some(event)))
    }

    fn evolve(&mut self, event: RecordEvent) {
        use RecordEvent as E;
        self.spend = event.added_to(self.spend.take());
        match event {
            E::ModelCallStarted { number, key, attempt, .. } => {
                self.model_calls.push(ModelCallStage::Underway(attempt));
                self.numbers.insert(key, number);
            }
            E::ModelCallFinished { number, reply, .. } => self.end_model_call(number, ModelCallStage::Replied(reply)),
            E::ModelCallFailed { number, .. } => self.end_model_call(number, ModelCallStage::Failed),
            E::CallRequested { key, .. } => drop(self.tool_calls.insert(key, ToolCallStage::Requested)),
            E::CallAllowed { key, attempt, tool, sandboxed } => {
                if tool == DELEGATE_TOOL {
                    self.delegations.push(key.clone());
                }
                self.tool_calls.insert(key, ToolCallStage::Allowed { attempt, sandboxed });
            }
            E::CallFinished { key, .. } => drop(self.tool_calls.insert(key, ToolCallStage::Finished)),
            E::CallReplayed { key, answer, .. } => self.replayed.push((key, answer)),
            E::CopyChanged { .. } => {}
            E::SubagentStarted { subagent, .. } => drop(self.subagents.insert(subagent, None)),
            E::SubagentFinished { subagent, outcome } => drop(self.subagents.insert(subagent, Some(outcome))),
        }
    }

    fn end_model_call(&mut self, number: u32, ending: ModelCallStage) {
        if let Some(stage) = self.model_calls.get_mut((number as usize).wrapping_sub(1)) {
            *stage = ending;
        }
    }
}

impl RecordEvent {
    /// A turn's cost after this event. The model and the context that it names are those of the agent's last step.
    pub fn added_to(&self, so_far: Option<RunCost>) -> Option<RunCost> {
        let Self::ModelCallFinished { spend: Some(spend), subagent, purpose, .. } = self else { return so_far };
        Some(match so_far {
            Some(so_far) if subagent.is_none() && *purpose == CallPurpose::Step => spend.plus(&so_far),
            Some(so_far) => so_far.plus(spend),
            None => spend.clone(),
        })
    }
}
