//! The facts of a job's life. A firing is one run of it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Terms;
use crate::event::events;
use crate::{DispatchId, FiringId, Millis, NodeId, SessionKey};

events! {
    pub enum JobEvent {
        /// One that is not `listed` only carries a run that was asked for directly.
        "job.created" text("terms.name", "terms.prompt", "terms.script", "terms.skills")
            => Created { terms: Terms, runner: Runner, listed: bool, next: Option<Millis> },
        "job.changed" text("terms.name", "terms.prompt", "terms.script", "terms.skills") => Changed { terms: Terms, next: Option<Millis> },
        "job.paused" => Paused {},
        "job.resumed" => Resumed { next: Option<Millis> },
        "job.deleted" => Deleted {},
        /// Without `due`, a person asked for it. Only `node` may run the job's script.
        "job.fired" => Fired { firing: FiringId, due: Option<Millis>, late: bool, next: Option<Millis>, node: NodeId },
        /// `count` due times in a row, of which `due` is the last.
        "job.skipped" => Skipped { due: Millis, count: u64, reason: Skip, next: Option<Millis> },
        /// A late time waits for the end of the run before it.
        "job.postponed" => Postponed { due: Millis },
        /// The clock was set back, which had left its next time too far off.
        "job.rescheduled" => Rescheduled { next: Millis },
        "job.began" => Began { firing: FiringId, work: Work },
        /// It will end with this outcome, unless its work completes first.
        "job.halted" => Halted { firing: FiringId, outcome: Outcome },
        /// `error` is given where no run has it. `channels` is the outbox of its deliveries.
        "job.settled" text("error") => Settled { firing: FiringId, outcome: Outcome, error: Option<String>, channels: Vec<String> },
        /// It has succeeded without something that it asked to do, or without a step that was skipped.
        "job.left_incomplete" => LeftIncomplete { firing: FiringId },
        /// Its dispatch is being retried, so it is settled and delivered once more.
        "job.reopened" => Reopened { firing: FiringId, dispatch: DispatchId, node: NodeId },
        /// The channel has this many parts of a long message.
        "job.delivery_advanced" => DeliveryAdvanced { firing: FiringId, channel: String, parts: usize },
        "job.delivery_deferred" text("error") => DeliveryDeferred { firing: FiringId, channel: String, error: String, until: Millis },
        "job.delivery_failed" text("error") => DeliveryFailed { firing: FiringId, channel: String, error: String },
        "job.delivery_retried" => DeliveryRetried { firing: FiringId, channel: String },
        "job.delivered" => Delivered { firing: FiringId, channel: String },
        /// What the gateway says of a job on its own scheduler.
        "job.sighted" text("sighting.deliveryError") => Sighted { sighting: Sighting },
        /// The gateway has been asked to run it now.
        "job.triggered" => Triggered {},
        /// A run that the gateway has had.
        "job.recounted" text("run.error", "run.output") => Recounted { run: PastRun },
        /// From here on it is Studio's to run.
        "job.moved" => Moved { next: Option<Millis> },
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = JobRunner)]
pub enum Runner {
    #[default]
    Studio,
    Gateway,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = SkipReason)]
pub enum Skip {
    /// Studio was down.
    Missed,
    /// The run before it had not ended.
    Overlap,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = JobOutcome)]
pub enum Outcome {
    Success,
    Failure,
    Timeout,
    Cancelled,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Work {
    /// The run has the firing's id.
    Run {
        session_key: SessionKey,
    },
    Dispatch {
        id: DispatchId,
    },
}

/// How a job stands at the gateway.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sighting {
    pub next: Option<Millis>,
    pub runs: u64,
    pub delivery_error: Option<String>,
    /// The gateway's default model when the job was made. It refuses to run the job on another.
    pub made_for: Option<String>,
    /// It has run its course, and the gateway has dropped it.
    pub gone: bool,
}

/// A run that the gateway's scheduler made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PastRun {
    pub started_at: Millis,
    pub ended_at: Millis,
    pub error: Option<String>,
    /// Its conversation, as imported.
    pub session_key: Option<SessionKey>,
    /// If it had no conversation.
    pub output: Option<String>,
}

impl PastRun {
    pub fn outcome(&self) -> Outcome {
        if self.error.is_some() { Outcome::Failure } else { Outcome::Success }
    }
}
