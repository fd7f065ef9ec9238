//! What Studio and its plugin say to each other. `plugin/src/hermes_studio_plugin` has the other side.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use studio_domain::Problem;
use studio_domain::Usage;
use studio_domain::approvals::approval::CallRef;
use studio_domain::chat::run::{Failure, FailureCause, RunOutcome};
use studio_domain::gate::record::{CallKey, CallPurpose, PartKind, SubagentOutcome};
use studio_domain::gate::sandbox::{ProfileFolders, SandboxSpec};
use studio_domain::gate::tool_call::ToolCall;
use studio_domain::replay::request_texts::TextRole;

use crate::gateway::{follow, transcript};

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GateStatus {
    /// Why the gateway's tools cannot be confined, if they cannot.
    pub no_sandbox: Option<String>,
    pub folders: ProfileFolders,
    /// The profile's default model.
    pub model: Option<String>,
}

/// What went wrong in each trial, if anything did.
#[derive(Debug, Deserialize)]
pub struct GateDiagnosis {
    pub gate: Option<String>,
    pub sandbox: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnSetup {
    pub folder: PathBuf,
    /// Studio's binary, in case it is on the gateway's machine.
    pub launcher: PathBuf,
    /// A model of the provider, in place of the default one.
    pub model: Option<String>,
    /// For what Hermes itself runs between calls: `git`, which obeys a config that the agent can write, and the session's shell.
    pub sandbox: Option<SandboxSpec>,
    /// Whether `sandbox` holds from the start. Otherwise it holds from the first confined call.
    pub is_confined: bool,
    /// Where the agent's `MEMORY.md` and `USER.md` are, if they are not the home's own.
    pub memory_folder: Option<PathBuf>,
    /// The attempt ends when Studio has not listened for this long.
    pub patience_seconds: u64,
    /// Set for a turn that must leave no trace in the Hermes home.
    pub replay: Option<ReplaySetup>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReplaySetup {
    /// The agent gets no tools, and no system prompt but the turn's instructions.
    pub is_bare: bool,
    /// Where its memory, identity and skills are, if they are not the home's own.
    pub learned_folder: Option<PathBuf>,
    pub edit: Option<EditSetup>,
}

/// From the model call `step` on, `text` replaces the message of this role that `later` more of them followed then.
#[derive(Debug, Serialize)]
pub struct EditSetup {
    pub step: u32,
    pub role: TextRole,
    pub later: usize,
    pub text: String,
}

#[derive(Debug, Deserialize)]
pub struct NumberedMessage {
    pub number: u64,
    pub message: GateMessage,
}

/// `ModelCall` and `ToolCall` wait for an answer. The others are reports.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum GateMessage {
    /// `offset` is the number of bytes of the message's text that come before this.
    Text {
        message: u32,
        offset: usize,
        text: String,
    },
    Reasoning {
        message: u32,
        offset: usize,
        text: String,
    },
    MessageComplete {
        message: u32,
        text: String,
        reasoning: Option<String>,
    },
    ModelCall(ModelCall),
    ModelReply(ModelReply),
    ModelFailed {
        key: CallKey,
        error: String,
    },
    ToolCall(ToolCall),
    ToolResult(ToolResult),
    /// A call that never came to the gate, such as one of a tool that does not exist.
    RejectedCall {
        call: CallRef,
        tool: String,
        arguments: Value,
        result: String,
    },
    SubagentStarted {
        subagent: CallKey,
        parent: Option<CallKey>,
        call: CallRef,
        goal: String,
    },
    SubagentFinished {
        subagent: CallKey,
        outcome: SubagentOutcome,
    },
    Ended(AttemptEnding),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelCall {
    pub key: CallKey,
    pub subagent: Option<CallKey>,
    pub purpose: CallPurpose,
    pub model: String,
    /// The number of the message that the agent writes next.
    pub message: u32,
    /// How many of the turn's steering messages the request has.
    pub steers: usize,
    pub repeated_failure: Option<RepeatedFailure>,
    /// Left out while the plugin expects the record to have the reply.
    pub request: Option<Request>,
}

#[derive(Debug, Deserialize)]
pub struct RepeatedFailure {
    pub tool: String,
    pub times: u32,
}

/// See [`studio_domain::gate::record::RequestChange`].
#[derive(Debug, Deserialize)]
pub struct Request {
    pub kept: usize,
    pub added: Vec<Part>,
}

#[derive(Debug, Deserialize)]
pub struct Part {
    pub kind: PartKind,
    pub json: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelReply {
    pub key: CallKey,
    pub subagent: Option<CallKey>,
    pub purpose: CallPurpose,
    /// The model that was called.
    pub model: String,
    /// Hermes has fallen back from the turn's model to this one.
    #[serde(default)]
    pub is_fallback: bool,
    /// The reply as JSON, from which the plugin can make it again.
    pub reply: Option<String>,
    pub usage: Option<Usage>,
    /// What the provider charged, if it says.
    pub cost_usd: Option<f64>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    pub key: CallKey,
    pub subagent: Option<CallKey>,
    /// Set for the agent's own call.
    pub own_call: Option<CallRef>,
    pub tool: String,
    /// A text, or an object if it has an image.
    pub result: Value,
    /// Where the call left the shell.
    pub folder: Option<String>,
}

/// Whether a tool's result tells of a failure.
pub fn is_failed_result(text: &str) -> bool {
    transcript::is_failure(text)
}

impl ToolResult {
    /// The result as the transcript shows it.
    pub fn text(&self) -> String {
        match &self.result["text_summary"] {
            Value::Null => transcript::text_of(&self.result),
            summary => transcript::text_of(summary),
        }
    }

    pub fn has_failed(&self) -> bool {
        transcript::is_failure(&self.text())
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AttemptEnding {
    Completed,
    OutOfCalls,
    Failed(String),
    /// Something other than Studio's stop cut it short, such as the gateway's shutdown.
    Interrupted,
    Stopped,
}

impl AttemptEnding {
    /// `None` if the turn can go on in another attempt.
    pub fn outcome(self) -> Option<RunOutcome> {
        Some(match self {
            Self::Completed => RunOutcome::Completed,
            Self::OutOfCalls => follow::out_of_calls(),
            Self::Failed(error) => RunOutcome::Failed(Failure::new(FailureCause::Provider, Problem::from_text(error))),
            Self::Stopped => RunOutcome::Cancelled,
            Self::Interrupted => return None,
        })
    }
}

#[derive(Debug, Serialize)]
#[serde(tag = "do", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum GateAnswer {
    /// Ask again, with the request or the call's details. Finding out whether Hermes would waive an approval can cost a
    /// model call, so that is done only `with_waiver`.
    Elaborate {
        with_waiver: bool,
    },
    /// Add these messages from the user to the request, and ask again.
    Steer {
        texts: Vec<String>,
    },
    /// `may_review` lets Hermes review its memory and skills, if this call gives the turn's last reply.
    CallModel {
        may_review: bool,
    },
    /// Do not make this call of the review, and end the turn with the reply that it has.
    EndReview,
    UseReply {
        reply: String,
    },
    RunTool {
        sandbox: Option<SandboxSpec>,
    },
    /// For a replay: run the tool with `copy` in the place of the turn's folder.
    RunInCopy {
        sandbox: SandboxSpec,
        copy: PathBuf,
    },
    /// For a replay: read the skills, without counting that as a use of one.
    ReadSkills,
    /// `is_recorded` means that the tool gave this result in an earlier attempt, and left the shell in `folder`.
    UseResult {
        result: Value,
        is_recorded: bool,
        folder: Option<String>,
    },
}
