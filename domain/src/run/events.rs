//! The facts of a run's life.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{Decision, Prompt, Question, Verdict};
use crate::budget::Hold;
use crate::event::{events, same_fields};
use crate::pricing::PriceSource;
use crate::{ApprovalId, ContextUse, Millis, NodeId, Position, Price, Usage};

events! {
    pub enum RunEvent {
        /// The user's message, and the outbox entry that makes some node run it.
        "run.requested" text("prompt.text", "prompt.instructions", "prompt.attachments.name", "prompt.history.content", "prompt.skills")
            => Requested { prompt: Prompt, backend: String, model: Option<String> },
        /// It stays queued until it is released, and then goes to the back of the queue.
        "run.held" upcast(same_fields) => Held { hold: Hold },
        "run.released" => Released {},
        "run.started" => Started { node: NodeId },
        /// Written before the prompt leaves. From here on the turn may have run, and is never sent again.
        "run.prepared" text("bookmark.place") => Prepared { bookmark: Bookmark, packing: Packing },
        "run.submitted" => Submitted { backend_run: String },
        "run.taken_over" => TakenOver { node: NodeId },
        "run.stop_requested" => StopRequested {},
        "run.completed" upcast(add_price_source) => Completed { spend: Option<Spend> },
        "run.failed" text("error") upcast(add_price_source) => Failed { cause: Cause, error: String, spend: Option<Spend> },
        "run.cancelled" upcast(add_price_source) => Cancelled { spend: Option<Spend> },
        /// The turn was cut off, and how far it got is not known.
        "run.interrupted" text("error") upcast(add_price_source) => Interrupted { cause: Cause, error: String, spend: Option<Spend> },
        /// If a grant or a rule has `answered`, the decision follows at once and nobody is asked.
        "approval.requested" text("question.action", "question.reason", "question.folder") upcast(same_fields)
            => ApprovalRequested { approval_id: ApprovalId, question: Question, expires_at: Option<Millis>, answered: bool },
        "approval.decided" text("decision.pattern") upcast(same_fields) => ApprovalDecided { approval_id: ApprovalId, decision: Decision },
        "approval.delivery_failed" text("error") => ApprovalDeliveryFailed { approval_id: ApprovalId, error: String },
        "approval.retried" => ApprovalRetried { approval_id: ApprovalId },
        "approval.delivered" => ApprovalDelivered { approval_id: ApprovalId, verdict: Verdict },
        "approval.expired" => ApprovalExpired { approval_id: ApprovalId },
        /// Its turn was stopped or lost while it waited.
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
    pub const ENDINGS: [&str; 4] = ["run.completed", "run.failed", "run.cancelled", "run.interrupted"];

    /// How the run ended, if this is its last event.
    pub fn ending(&self) -> Option<(Outcome, Option<&Spend>)> {
        let failure = |cause: &Cause, error: &String| Failure { cause: *cause, message: error.clone() };
        match self {
            Self::Completed { spend } => Some((Outcome::Completed, spend.as_ref())),
            Self::Cancelled { spend } => Some((Outcome::Cancelled, spend.as_ref())),
            Self::Failed { cause, error, spend } => Some((Outcome::Failed(failure(cause, error)), spend.as_ref())),
            Self::Interrupted { cause, error, spend } => {
                Some((Outcome::Interrupted(failure(cause, error)), spend.as_ref()))
            }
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

/// Where a backend stood before a turn: enough to find the turn there after a crash.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "protocol", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Bookmark {
    Gateway {
        backend_session: String,
        after_message: i64,
        counters: Usage,
    },
    /// A plain completion leaves nothing behind.
    Completions,
    Acp {
        backend_session: String,
        /// Its folder and its MCP servers.
        place: String,
        /// It has been told the turns that it did not have itself.
        has_history: bool,
        counters: Usage,
    },
    CommandLine {
        source: String,
    },
}

/// All that it takes to put together again what was sent for a turn.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Packing {
    /// The history is as it stood here.
    pub until: Position,
    pub history_bytes: usize,
    /// The folder where the agent finds attachments, if it is on this machine.
    pub shelf: Option<String>,
    /// What the Hermes home added to its instructions. Erasure finds blobs by this field's name.
    pub blob: Option<crate::BlobHash>,
}

/// What a turn used, with the price at the time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Spend {
    pub usage: Usage,
    pub price_source: PriceSource,
    pub price: Option<Price>,
    /// In place of a price.
    pub reported_usd: Option<f64>,
    /// The model that answered, where the backend says.
    pub model: Option<String>,
    /// What the model was called before it answered, or the backend's id if it had no name. A budget knows it by this.
    pub expected_model: Option<String>,
    pub provider: Option<String>,
    pub context: ContextUse,
}

impl Spend {
    /// `None` if the model had no price.
    pub fn cost_usd(&self) -> Option<f64> {
        self.reported_usd.or_else(|| Some(self.price?.cost_usd(self.usage)))
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Completed,
    Cancelled,
    Failed(Failure),
    Interrupted(Failure),
}

impl Outcome {
    /// Whether a total leaves out what a turn cost: its model had no price, or it was sent and told no usage.
    pub fn is_uncosted(&self, spend: Option<&Spend>, was_sent: bool) -> bool {
        spend.map_or(was_sent && !matches!(self, Self::Failed(_)), |spend| spend.cost_usd().is_none())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
}

impl Failure {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into() }
    }
}

/// The kind of a failure, for programs and for translation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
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
    /// These four are of a backend that is a program on this machine.
    Disabled,
    CommandNotFound,
    WorkdirNotFound,
    ScriptNotFound,
    Internal,
}
