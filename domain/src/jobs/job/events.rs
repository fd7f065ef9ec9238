//! The events of a job and of its runs. In stored events, a job run is called a `firing`.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::spec::JobSpec;
use crate::event::events;
use crate::gate::mode::Mode;
use crate::{DispatchId, JobRunId, Millis, NodeId, SessionKey};

/// A job from before there were modes ran unconfined, and goes on doing so until the user chooses another mode.
fn with_full_mode(mut old: Value) -> Value {
    if let Some(terms) = old.get_mut("terms").and_then(Value::as_object_mut) {
        terms.insert("mode".into(), Mode::Full.as_str().into());
    }
    old
}

events! {
    pub enum JobEvent, JobEventType {
        /// A job that is not `listed` exists only to carry one run that was requested directly.
        "job.created"
            text("terms.name", "terms.prompt", "terms.script", "terms.skills")
            safe("terms.backend", "terms.deliver", "terms.model", "terms.schedule.expr", "terms.timezone")
            upcast(with_full_mode)
            => Created {
                #[serde(rename = "terms")]
                spec: JobSpec,
                runner: JobRunner,
                listed: bool,
                next: Option<Millis>,
            },
        "job.changed"
            text("terms.name", "terms.prompt", "terms.script", "terms.skills")
            safe("terms.backend", "terms.deliver", "terms.model", "terms.schedule.expr", "terms.timezone")
            upcast(with_full_mode)
            => Changed { #[serde(rename = "terms")] spec: JobSpec, next: Option<Millis> },
        "job.paused" => Paused {},
        "job.resumed" => Resumed { next: Option<Millis> },
        "job.deleted" => Deleted {},
        /// A run has been started. A null `due` means that a person asked for it. Only `node` may run the job's script.
        "job.fired" => Fired {
            #[serde(rename = "firing")] job_run: JobRunId,
            due: Option<Millis>,
            late: bool,
            next: Option<Millis>,
            node: NodeId,
        },
        /// `count` due times in a row were skipped, of which `due` is the last.
        "job.skipped" => Skipped { due: Millis, count: u64, reason: SkipReason, next: Option<Millis> },
        /// An overdue run waits until the previous run has ended.
        "job.postponed" => Postponed { due: Millis },
        /// The system clock was set back, which had left the job's next due time too far ahead.
        "job.rescheduled" => Rescheduled { next: Millis },
        "job.began" => Began { #[serde(rename = "firing")] job_run: JobRunId, work: JobRunWork },
        /// The run is being stopped. It will end with this outcome, unless its work completes first.
        "job.halted" => Halted { #[serde(rename = "firing")] job_run: JobRunId, outcome: JobRunOutcome },
        /// The run has ended. `error` is set only if no chat run records the error. `channels` lists the channels that
        /// the result is to be delivered to.
        "job.settled"
            text("error")
            safe("channels")
            => RunEnded {
                #[serde(rename = "firing")] job_run: JobRunId,
                outcome: JobRunOutcome,
                error: Option<String>,
                channels: Vec<String>,
            },
        /// The run succeeded, but something that it asked to do was not allowed, or one of its steps was skipped.
        "job.left_incomplete" => LeftIncomplete { #[serde(rename = "firing")] job_run: JobRunId },
        /// The run succeeded, and said that it had nothing to report. It is recorded together with `job.settled`.
        "job.stayed_silent" => StayedSilent { #[serde(rename = "firing")] job_run: JobRunId },
        /// The run's dispatch is being retried, so the run will end and be delivered once more.
        "job.reopened"
            => Reopened { #[serde(rename = "firing")] job_run: JobRunId, dispatch: DispatchId, node: NodeId },
        /// This many parts of a long message have been sent to the channel.
        "job.delivery_advanced"
            safe("channel")
            => DeliveryAdvanced { #[serde(rename = "firing")] job_run: JobRunId, channel: String, parts: usize },
        "job.delivery_deferred"
            text("error")
            safe("channel")
            => DeliveryDeferred {
                #[serde(rename = "firing")] job_run: JobRunId,
                channel: String,
                error: String,
                until: Millis,
            },
        "job.delivery_failed"
            text("error")
            safe("channel")
            => DeliveryFailed { #[serde(rename = "firing")] job_run: JobRunId, channel: String, error: String },
        "job.delivery_retried"
            safe("channel")
            => DeliveryRetried { #[serde(rename = "firing")] job_run: JobRunId, channel: String },
        "job.delivered" safe("channel") => Delivered { #[serde(rename = "firing")] job_run: JobRunId, channel: String },
        /// The state that the gateway reports for a job on its own scheduler.
        "job.sighted"
            text("sighting.deliveryError")
            safe("sighting.madeFor")
            => GatewayStateObserved { #[serde(rename = "sighting")] observed: GatewayJobState },
        /// The gateway has been asked to run the job now.
        "job.triggered" => Triggered {},
        /// A run that the gateway's scheduler made has been imported.
        "job.recounted" text("run.error", "run.output") => GatewayRunImported { run: GatewayRun },
        /// The job has moved from the gateway's scheduler to Studio's.
        "job.moved" => Moved { next: Option<Millis> },
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = JobRunner)]
pub enum JobRunner {
    #[default]
    Studio,
    Gateway,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = SkipReason)]
pub enum SkipReason {
    /// Studio was down.
    Missed,
    /// The run before it had not ended.
    Overlap,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = JobOutcome)]
pub enum JobRunOutcome {
    Success,
    Failure,
    Timeout,
    Cancelled,
}

/// What carries out a job run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum JobRunWork {
    /// A chat run, which has the same id as the job run.
    Run {
        session_key: SessionKey,
    },
    Dispatch {
        id: DispatchId,
    },
}

/// The state of a job on the gateway's scheduler.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GatewayJobState {
    pub next: Option<Millis>,
    pub runs: u64,
    pub delivery_error: Option<String>,
    /// The gateway's default model when the job was made. It refuses to run the job on another.
    #[serde(rename = "madeFor")]
    pub original_model: Option<String>,
    /// The job has finished all its runs, and the gateway has removed it.
    pub gone: bool,
}

/// A run that the gateway's scheduler made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GatewayRun {
    pub started_at: Millis,
    pub ended_at: Millis,
    pub error: Option<String>,
    /// The session that the run's conversation was imported into.
    pub session_key: Option<SessionKey>,
    /// The run's output, if it had no conversation.
    pub output: Option<String>,
}

impl GatewayRun {
    pub fn outcome(&self) -> JobRunOutcome {
        if self.error.is_some() { JobRunOutcome::Failure } else { JobRunOutcome::Success }
    }
}
