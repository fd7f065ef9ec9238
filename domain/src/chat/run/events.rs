//! The events of a run.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::prompt::Prompt;
use crate::approvals::approval::{ApprovalPrompt, Decision, Verdict};
use crate::event::{events, same_fields};
use crate::gate::question::QuestionPrompt;
use crate::gate::record::CallKey;
use crate::spending::budget::BudgetHold;
use crate::spending::pricing::PriceSource;
use crate::{AgentId, ApprovalId, ContextUse, EventType, Millis, NodeId, Position, Price, Problem, QuestionId, Usage};

events! {
    pub enum RunEvent, RunEventType {
        /// The user's message. This event is also the outbox entry from which a node picks up the run.
        "run.requested"
            text(
                "prompt.text", "prompt.instructions", "prompt.attachments.name", "prompt.history.content",
                "prompt.skills"
            )
            safe("backend", "model", "prompt.attachments.contentType")
            upcast(same_fields)
            => Requested { prompt: Prompt, backend: String, model: Option<String> },
        /// A budget holds a run that is queued or parked. It stays so until it is released, and then goes to the back of the queue.
        "run.held" safe("hold.unpricedModel") upcast(same_fields) => Held { hold: BudgetHold },
        "run.released" => Released {},
        "run.started" => Started { node: NodeId },
        /// Recorded before the prompt is sent. From here on the turn may have run, so it is never sent again.
        "run.prepared"
            text("bookmark.place")
            safe("bookmark.backendSession", "bookmark.source", "packing.shelf")
            => Prepared {
                #[serde(rename = "bookmark")] recovery_point: RecoveryPoint,
                #[serde(rename = "packing")] recipe: PromptRecipe,
            },
        "run.submitted" safe("backendRun") => Submitted { backend_run: String },
        "run.taken_over" => TakenOver { node: NodeId },
        /// The turn goes through the gate, in this folder. It is recorded together with `run.prepared`.
        "run.gated" text("folder") => Gated { folder: String },
        /// The turn has left its gateway and has no owner. It goes on later from its record.
        "run.parked" => Parked { cause: ParkCause },
        "run.resumed" => Resumed { node: NodeId },
        /// A message for the running turn. `steer` counts the run's such messages from 0.
        "steer.sent" text("text") => SteerSent { steer: usize, text: String },
        /// The model gets it with the model call `call`, just before it writes the message numbered `message`.
        "steer.delivered" safe("call") => SteerDelivered { steer: usize, call: CallKey, message: u32 },
        "question.asked"
            text("prompt.text", "prompt.choices")
            safe("prompt.call")
            => QuestionAsked { question_id: QuestionId, prompt: QuestionPrompt, expires_at: Option<Millis> },
        "question.answered" text("answer") => QuestionAnswered { question_id: QuestionId, answer: String },
        "question.expired" => QuestionExpired { question_id: QuestionId },
        /// The turn ended while the question waited.
        "question.cancelled" => QuestionCancelled { question_id: QuestionId },
        /// The turn is the last that one message can lead to in a room. These agents were mentioned, and do not answer.
        "run.chain_stopped" => ChainStopped { unanswered: Vec<AgentId> },
        "run.stop_requested" => StopRequested {},
        "run.completed"
            safe("spend.expectedModel", "spend.model", "spend.provider")
            upcast(add_price_source)
            => Completed { spend: Option<RunCost> },
        "run.failed"
            text("error")
            safe("spend.expectedModel", "spend.model", "spend.provider")
            upcast(add_price_source)
            => Failed { cause: FailureCause, error: String, spend: Option<RunCost> },
        "run.cancelled"
            safe("spend.expectedModel", "spend.model", "spend.provider")
            upcast(add_price_source)
            => Cancelled { spend: Option<RunCost> },
        /// The turn was cut off, and how far it got is not known.
        "run.interrupted"
            text("error")
            safe("spend.expectedModel", "spend.model", "spend.provider")
            upcast(add_price_source)
            => Interrupted { cause: FailureCause, error: String, spend: Option<RunCost> },
        /// `answered` is true if a grant or a rule decided. The decision then follows at once, and nobody is asked.
        "approval.requested"
            text("question.action", "question.reason", "question.folder", "question.gate.diff", "question.gate.paths")
            safe("question.mark", "question.patterns", "question.tool", "question.gate.key", "question.gate.subagent")
            upcast(same_fields, same_fields, same_fields)
            => ApprovalRequested {
                approval_id: ApprovalId,
                question: ApprovalPrompt,
                expires_at: Option<Millis>,
                answered: bool,
            },
        "approval.decided"
            text("decision.pattern", "decision.reason")
            upcast(same_fields, same_fields)
            => ApprovalDecided { approval_id: ApprovalId, decision: Decision },
        "approval.delivery_failed" text("error") => ApprovalDeliveryFailed { approval_id: ApprovalId, error: String },
        "approval.retried" => ApprovalRetried { approval_id: ApprovalId },
        "approval.delivered" => ApprovalDelivered { approval_id: ApprovalId, verdict: Verdict },
        "approval.expired" => ApprovalExpired { approval_id: ApprovalId },
        /// The turn was stopped or lost while the request waited.
        "approval.cancelled" => ApprovalCancelled { approval_id: ApprovalId },
    }
}

fn add_price_source(mut old: Value) -> Value {
    if let Some(spend) = old.get_mut("spend").filter(|spend| spend.is_object()) {
        spend["priceSource"] = if spend["price"]["blended"] == true { "blended" } else { "user" }.into();
    }
    old
}

impl RunEvent {
    pub const ENDINGS: [EventType<'static>; 4] =
        [RunEventType::Completed, RunEventType::Failed, RunEventType::Cancelled, RunEventType::Interrupted];

    /// The events after which a run may be working again, so that its time limit moves.
    pub const STARTS_OF_WORK: [EventType<'static>; 7] = [
        RunEventType::Started,
        RunEventType::Resumed,
        RunEventType::ApprovalDelivered,
        RunEventType::ApprovalExpired,
        RunEventType::ApprovalCancelled,
        RunEventType::QuestionAnswered,
        RunEventType::QuestionExpired,
    ];

    /// How the run ended, if this is its last event.
    pub fn ending(&self) -> Option<(RunOutcome, Option<&RunCost>)> {
        let failure = |cause: &FailureCause, error: &String| Failure { cause: *cause, message: error.clone() };
        match self {
            Self::Completed { spend } => Some((RunOutcome::Completed, spend.as_ref())),
            Self::Cancelled { spend } => Some((RunOutcome::Cancelled, spend.as_ref())),
            Self::Failed { cause, error, spend } => Some((RunOutcome::Failed(failure(cause, error)), spend.as_ref())),
            Self::Interrupted { cause, error, spend } => {
                Some((RunOutcome::Interrupted(failure(cause, error)), spend.as_ref()))
            }
            _ => None,
        }
    }

    pub fn question_id(&self) -> Option<&QuestionId> {
        match self {
            Self::QuestionAsked { question_id, .. }
            | Self::QuestionAnswered { question_id, .. }
            | Self::QuestionExpired { question_id }
            | Self::QuestionCancelled { question_id } => Some(question_id),
            _ => None,
        }
    }

    pub fn approval_id(&self) -> Option<&ApprovalId> {
        match self {
            Self::ApprovalRequested { approval_id, .. }
            | Self::ApprovalDecided { approval_id, .. }
            | Self::ApprovalDeliveryFailed { approval_id, .. }
            | Self::ApprovalRetried { approval_id }
            | Self::ApprovalDelivered { approval_id, .. }
            | Self::ApprovalCancelled { approval_id }
            | Self::ApprovalExpired { approval_id } => Some(approval_id),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ParkCause {
    /// The turn waits for a person or a budget, and has given up its place.
    Waiting,
    /// Its gateway was lost in the middle of its work.
    GatewayLost,
}

/// The state of a backend before a turn. It is enough to find the turn there after a crash.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "protocol", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum RecoveryPoint {
    Gateway {
        backend_session: String,
        after_message: i64,
        counters: Usage,
    },
    /// A plain completions server keeps no state to recover from.
    Completions,
    Acp {
        backend_session: String,
        /// The backend session's folder and MCP servers.
        #[serde(rename = "place")]
        environment: String,
        /// The agent has been sent the earlier turns that it did not run itself.
        has_history: bool,
        counters: Usage,
    },
    CommandLine {
        source: String,
    },
}

/// Everything that is needed to rebuild what was sent for a turn.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PromptRecipe {
    /// The history was read as of this position.
    pub until: Position,
    pub history_bytes: usize,
    /// The folder where the agent finds attachments, if it is on this machine.
    #[serde(rename = "shelf")]
    pub attachment_dir: Option<String>,
    /// The instructions that the Hermes home added. Erasure finds blobs by this field's name, so it must stay `blob`.
    pub blob: Option<crate::BlobHash>,
}

/// What a turn used, with the price at the time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunCost {
    pub usage: Usage,
    pub price_source: PriceSource,
    pub price: Option<Price>,
    /// The cost that the backend reported, or the sum of calls at different prices. It is used instead of `price`.
    pub reported_usd: Option<f64>,
    /// The model that answered, if the backend reports it.
    pub model: Option<String>,
    /// The model's name before the turn ran, or the backend's id if there was none. Budgets identify the model by this
    /// name.
    pub expected_model: Option<String>,
    pub provider: Option<String>,
    pub context: ContextUse,
}

impl RunCost {
    /// For a turn that was only written down, and that no model has made.
    pub fn nothing() -> Self {
        Self {
            usage: Usage::default(),
            price_source: PriceSource::Local,
            price: None,
            reported_usd: Some(0.0),
            model: None,
            expected_model: None,
            provider: None,
            context: ContextUse::default(),
        }
    }

    /// `None` if the model had no price.
    pub fn cost_usd(&self) -> Option<f64> {
        self.reported_usd.or_else(|| Some(self.price?.cost_usd(self.usage)))
    }

    /// The model, if it used tokens that had no price.
    pub fn unpriced_model(&self) -> Option<&str> {
        self.expected_model.as_deref().filter(|_| self.cost_usd().is_none() && self.usage.total() > 0)
    }

    /// The cost of both, under this one's model. It is unknown if either's is.
    pub fn plus(&self, other: &Self) -> Self {
        let sum = Self { usage: self.usage.plus(other.usage), ..self.clone() };
        match self.cost_usd().zip(other.cost_usd()) {
            None => Self { price_source: PriceSource::Unknown, price: None, reported_usd: None, ..sum },
            Some(_) if self.price == other.price && self.reported_usd.or(other.reported_usd).is_none() => sum,
            Some((ours, theirs)) => Self { price: None, reported_usd: Some(ours + theirs), ..sum },
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RunOutcome {
    Completed,
    Cancelled,
    Failed(Failure),
    Interrupted(Failure),
}

impl RunOutcome {
    /// Whether totals leave out this turn's cost, because its model had no price or because it was sent and reported no
    /// usage.
    pub fn is_uncosted(&self, spend: Option<&RunCost>, was_sent: bool) -> bool {
        spend.map_or(was_sent && !matches!(self, Self::Failed(_)), |spend| spend.cost_usd().is_none())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub cause: FailureCause,
    pub message: String,
}

impl Failure {
    pub fn new(cause: FailureCause, problem: Problem) -> Self {
        Self { cause, message: problem.to_string() }
    }
}

/// The kind of a failure, for programs and for translation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FailureCause {
    Unreachable,
    KeyRefused,
    Full,
    /// The backend turned the request down, or answered with something unexpected.
    Rejected,
    /// The model's provider failed.
    Provider,
    BackendLost,
    StudioRestarted,
    /// The model was cut off, or an imported turn has no final reply.
    Unfinished,
    /// A replay made a call that its record lacks.
    Diverged,
    /// This cause and the next three apply to a backend that is a program on this machine.
    Disabled,
    CommandNotFound,
    WorkdirNotFound,
    ScriptNotFound,
    Internal,
}
