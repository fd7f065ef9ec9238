//! Jobs and their runs. The field names that 1.20 took from the gateway keep their underscores.

use serde::{Deserialize, Serialize};
use studio_domain::Problem;
use studio_domain::chat::run::FailureCause;
use studio_domain::gate::mode::Mode;
use studio_domain::jobs::job::{self, CatchUp, JobRunOutcome, JobRunWork, JobRunner, Schedule, SkipReason};
use studio_domain::spending::budget::BudgetHold;
use studio_domain::teams::dispatch::Strategy;
use studio_domain::{
    AgentId, CommandError, CrewId, DispatchId, JobId, JobRunId, Millis, Position, ProjectId, RunId, SessionKey, Usage,
};
use studio_projections::chat::runs::RunStatus;
use studio_projections::jobs::channels::ChannelRow;
use studio_projections::jobs::job_list::JobRow;
use studio_projections::jobs::job_runs::{self, DeliveryStatus};
use studio_projections::teams::waiting::WaitReason;
use studio_runtime::jobs::commands::JobChanges;
use studio_runtime::jobs::queries::{JobDetails, JobRunDetails};
use studio_runtime::version::version_of;
use utoipa::ToSchema;

use crate::http::format::{iso, null_as_empty, present};

#[derive(Serialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum JobSchedule {
    Cron {
        expr: String,
        display: String,
        /// The same expression, with uneven steps written out as lists.
        plain: String,
    },
    Interval {
        minutes: u32,
        display: String,
    },
    Once {
        run_at: String,
        display: String,
    },
}

impl JobSchedule {
    pub fn new(schedule: &Schedule, zone: job::Tz) -> Self {
        let display = schedule.to_text(zone);
        match schedule.clone() {
            Schedule::Cron { expr } => Self::Cron { plain: job::expand_uneven_steps(&expr), expr, display },
            Schedule::Interval { minutes } => Self::Interval { minutes, display },
            Schedule::Once { at } => Self::Once { run_at: iso(at), display },
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum JobState {
    Scheduled,
    Running,
    Paused,
    /// It will not run again.
    Completed,
}

#[derive(Serialize, ToSchema)]
struct Repeat {
    #[schema(required)]
    times: Option<u64>,
    completed: u64,
}

#[derive(Serialize, ToSchema)]
pub struct Job {
    id: JobId,
    /// Send this back with a change, so that the change cannot overwrite a newer one.
    version: String,
    name: String,
    prompt: String,
    schedule: JobSchedule,
    /// The schedule as text, in the form that a change accepts.
    schedule_display: String,
    timezone: String,
    #[serde(rename = "catchUp")]
    catch_up: CatchUp,
    runner: JobRunner,
    enabled: bool,
    state: JobState,
    /// What it is waiting for, if it is open and not making progress.
    #[serde(rename = "waitingFor", skip_serializing_if = "Option::is_none")]
    waiting_for: Option<WaitReason>,
    next_run_at: Option<String>,
    last_run_at: Option<String>,
    last_run_success: Option<bool>,
    #[serde(rename = "lastOutcome")]
    last_outcome: Option<JobRunOutcome>,
    /// Its last run succeeded, but left something undone.
    #[serde(rename = "lastIncomplete")]
    last_incomplete: bool,
    /// For a last run that succeeded: the tool's name, for each call that failed without having been denied.
    #[serde(rename = "lastFailedTools")]
    last_failed_tools: Vec<String>,
    created_at: String,
    updated_at: String,
    deliver: Vec<String>,
    skills: Vec<String>,
    repeat: Repeat,
    run_count: u64,
    /// How many deliveries were given up, and have not been retried.
    delivery_failures: u64,
    #[serde(serialize_with = "crate::http::language::optional_error")]
    last_delivery_error: Option<String>,
    pre_run_script: Option<String>,
    #[serde(rename = "timeoutSeconds")]
    timeout_seconds: u64,
    #[serde(rename = "backendOverride")]
    backend: Option<String>,
    model: Option<String>,
    #[serde(rename = "agentId")]
    agent: Option<AgentId>,
    #[serde(rename = "crewId")]
    crew: Option<CrewId>,
    strategy: Strategy,
    /// Null for the default.
    #[schema(required)]
    mode: Option<Mode>,
    #[serde(rename = "projectId", skip_serializing_if = "Option::is_none")]
    project_id: Option<ProjectId>,
    #[serde(rename = "waitSeconds")]
    wait_seconds: Option<u64>,
    /// The gateway's default model, if that has changed since this job was made there. It then refuses to run it.
    #[serde(rename = "driftedTo", skip_serializing_if = "Option::is_none")]
    drifted_to: Option<String>,
}

impl Job {
    pub fn new(
        JobDetails { row, drifted_to, waiting_for, last_failed_tools }: JobDetails,
    ) -> Result<Self, CommandError> {
        let JobRow { id, job, created_at, updated_at, last_run_at, .. } = row;
        let spec = job.spec()?.clone();
        let state = match job {
            job::Job { running: Some(_), .. } => JobState::Running,
            job::Job { paused: true, .. } => JobState::Paused,
            job::Job { next: None, .. } => JobState::Completed,
            _ => JobState::Scheduled,
        };
        Ok(Self {
            id,
            version: version_of(&spec),
            schedule: JobSchedule::new(&spec.schedule, spec.zone()),
            schedule_display: spec.schedule.to_text(spec.zone()),
            name: spec.name,
            prompt: spec.prompt,
            timezone: spec.timezone,
            catch_up: spec.catch_up,
            runner: job.runner,
            enabled: !job.paused,
            state,
            waiting_for,
            next_run_at: job.next.map(iso),
            last_run_at: last_run_at.map(iso),
            last_run_success: job.last_outcome.map(|outcome| outcome == JobRunOutcome::Success),
            last_outcome: job.last_outcome,
            last_incomplete: job.last_incomplete,
            last_failed_tools,
            created_at: iso(created_at),
            updated_at: iso(updated_at),
            deliver: spec.deliver,
            skills: spec.skills,
            repeat: Repeat { times: spec.repeat, completed: job.runs },
            run_count: job.runs,
            delivery_failures: job.delivery_failures + u64::from(job.observed.delivery_error.is_some()),
            last_delivery_error: job.delivery_error.map(|(_, error)| error).or(job.observed.delivery_error),
            pre_run_script: spec.script,
            timeout_seconds: spec.timeout_seconds,
            backend: spec.backend,
            model: spec.model,
            agent: spec.agent,
            crew: spec.crew,
            strategy: spec.strategy,
            mode: spec.mode,
            project_id: spec.project.clone(),
            wait_seconds: spec.wait_seconds,
            drifted_to,
        })
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(untagged, expecting = "a list of texts, or one text with commas")]
enum TextList {
    Many(Vec<String>),
    One(String),
}

impl From<TextList> for Vec<String> {
    fn from(names: TextList) -> Self {
        match names {
            TextList::Many(names) => names,
            TextList::One(names) => names.split(',').map(str::to_owned).collect(),
        }
    }
}

/// A field that is left out stays as it is. Null clears one that can be empty.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct JobFields {
    /// By default, the start of the prompt.
    name: Option<String>,
    prompt: Option<String>,
    /// Five cron fields, `every 30m`, or a time.
    schedule: Option<String>,
    /// An IANA name. By default the Hermes home's, or else the machine's.
    timezone: Option<String>,
    catch_up: Option<CatchUp>,
    /// Only for a new job.
    runner: Option<JobRunner>,
    /// `local`, channels by id or name, or kinds, each of which stands for all its channels.
    deliver: Option<TextList>,
    skills: Option<TextList>,
    /// How many runs it has in all.
    #[serde(default, deserialize_with = "present")]
    repeat: Option<Option<u64>>,
    /// Shell commands, or the name of a file in the Hermes home's `scripts`. What it prints is added to the prompt.
    #[serde(default, rename = "pre_run_script", deserialize_with = "null_as_empty")]
    script: Option<String>,
    timeout_seconds: Option<u64>,
    #[serde(default, deserialize_with = "null_as_empty")]
    backend_override: Option<String>,
    #[serde(default, deserialize_with = "null_as_empty")]
    model: Option<String>,
    #[serde(default, deserialize_with = "null_as_empty")]
    agent_id: Option<String>,
    /// The prompt is then the task that this crew is dispatched with.
    #[serde(default, deserialize_with = "null_as_empty")]
    crew_id: Option<String>,
    strategy: Option<Strategy>,
    /// Null for the default.
    #[serde(default, deserialize_with = "present")]
    mode: Option<Option<Mode>>,
    /// The project that it works in, or empty or null for none.
    #[serde(default, rename = "projectId", deserialize_with = "null_as_empty")]
    #[schema(required = false)]
    project_id: Option<String>,
    /// How long a run may wait for an approval or an answer. Its wait also ends when the job is next due.
    #[serde(default, deserialize_with = "present")]
    wait_seconds: Option<Option<u64>>,
    /// The `version` that was last read. If it has changed since, the reply is 409.
    version: Option<String>,
}

impl From<JobFields> for JobChanges {
    fn from(fields: JobFields) -> Self {
        Self {
            name: fields.name,
            prompt: fields.prompt,
            schedule: fields.schedule,
            timezone: fields.timezone,
            catch_up: fields.catch_up,
            runner: fields.runner,
            deliver: fields.deliver.map(Vec::from),
            skills: fields.skills.map(Vec::from),
            repeat: fields.repeat,
            script: fields.script,
            timeout_seconds: fields.timeout_seconds,
            backend: fields.backend_override,
            model: fields.model,
            agent: fields.agent_id,
            crew: fields.crew_id,
            strategy: fields.strategy,
            mode: fields.mode,
            project: fields.project_id,
            wait_seconds: fields.wait_seconds,
            version: fields.version,
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum JobRunStatus {
    Queued,
    Running,
    WaitingForApproval,
    Success,
    Failure,
    Timeout,
    Cancelled,
    Skipped,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Delivery {
    /// A channel's id, or a kind for which there was no channel.
    channel: String,
    /// Null if there is no such channel now.
    name: Option<String>,
    status: DeliveryStatus,
    #[serde(serialize_with = "crate::http::language::optional_error")]
    error: Option<String>,
    next_attempt_at: Option<Millis>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct JobRun {
    id: JobRunId,
    job_id: JobId,
    job_name: String,
    runner: JobRunner,
    status: JobRunStatus,
    /// Null if a person asked for it, or the gateway ran it.
    due_at: Option<Millis>,
    /// Studio was down when it was due.
    late: bool,
    skip_reason: Option<SkipReason>,
    /// How many due times it stands for. After a long outage, the oldest share one entry.
    skipped: u64,
    started_at: Millis,
    ended_at: Option<Millis>,
    duration_ms: Option<i64>,
    tokens: u64,
    usage: Usage,
    cost_usd: Option<f64>,
    /// How many turns have an unknown cost. The cost here leaves them out.
    uncosted_runs: u64,
    output: String,
    #[serde(serialize_with = "crate::http::language::optional_error")]
    error: Option<String>,
    /// The code of `error`. It is null if the error is in a backend's own words.
    error_code: Option<&'static str>,
    cause: Option<FailureCause>,
    /// The tool's name, for each call that failed without having been denied.
    failed_tools: Vec<String>,
    /// The actions that were not done because nobody answered the request for approval.
    unanswered: Vec<String>,
    /// The actions that were not done because they were denied.
    denied: Vec<String>,
    /// It succeeded, but an action was unanswered or denied, or a step was skipped.
    incomplete: bool,
    /// It succeeded and said that it had nothing to report, so nothing was delivered.
    silent: bool,
    held_by: Option<BudgetHold>,
    session_key: Option<SessionKey>,
    run_id: Option<RunId>,
    dispatch_id: Option<DispatchId>,
    deliveries: Vec<Delivery>,
    /// Its position in the log, which `before` takes.
    position: Position,
}

impl JobRun {
    pub fn new(JobRunDetails { row, summary, job_name }: JobRunDetails, channels: &[ChannelRow]) -> Self {
        let status = match (row.outcome, summary.open_status) {
            _ if row.skipped.is_some() => JobRunStatus::Skipped,
            (Some(JobRunOutcome::Success), _) => JobRunStatus::Success,
            (Some(JobRunOutcome::Failure), _) => JobRunStatus::Failure,
            (Some(JobRunOutcome::Timeout), _) => JobRunStatus::Timeout,
            (Some(JobRunOutcome::Cancelled), _) => JobRunStatus::Cancelled,
            (None, Some(RunStatus::Queued)) => JobRunStatus::Queued,
            (None, Some(RunStatus::WaitingForApproval)) => JobRunStatus::WaitingForApproval,
            (None, _) => JobRunStatus::Running,
        };
        let delivery = |delivery: job_runs::Delivery| Delivery {
            name: channels
                .iter()
                .find(|channel| channel.id.as_str() == delivery.channel)
                .map(|channel| channel.destination.name.clone()),
            next_attempt_at: (delivery.status == DeliveryStatus::Pending).then_some(delivery.not_before),
            channel: delivery.channel,
            status: delivery.status,
            error: delivery.error,
        };
        let (session_key, dispatch_id) = match row.work {
            Some(JobRunWork::Run { session_key: session }) => (Some(session), None),
            Some(JobRunWork::Dispatch { id }) => (None, Some(id)),
            None => (None, None),
        };
        Self {
            id: row.id,
            job_id: row.job,
            job_name,
            runner: row.runner,
            status,
            due_at: row.due,
            late: row.late,
            skip_reason: row.skipped.map(|(reason, _)| reason),
            skipped: row.skipped.map_or(0, |(_, count)| count),
            started_at: row.started_at,
            ended_at: row.ended_at,
            duration_ms: row.ended_at.map(|end| end.0 - row.started_at.0),
            tokens: summary.spent.tokens,
            usage: summary.usage,
            cost_usd: summary.spent.usd,
            uncosted_runs: summary.spent.uncosted_runs,
            incomplete: row.outcome == Some(JobRunOutcome::Success) && summary.is_incomplete(),
            silent: row.outcome == Some(JobRunOutcome::Success) && summary.is_silent(),
            output: summary.output,
            error_code: summary.error.as_ref().and_then(|error| Problem::from_text(error).code()),
            failed_tools: summary.failed_tools,
            cause: summary.cause,
            error: summary.error,
            unanswered: summary.unanswered,
            denied: summary.denied,
            held_by: summary.hold,
            session_key,
            run_id: summary.run,
            dispatch_id,
            deliveries: row.deliveries.into_iter().map(delivery).collect(),
            position: row.position,
        }
    }
}
