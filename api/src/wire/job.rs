//! Jobs and their runs. The names that 1.20 had from the gateway keep their underscores.

use serde::{Deserialize, Serialize};
use studio_domain::budget::Hold;
use studio_domain::dispatch::Strategy;
use studio_domain::job::{self, CatchUp, Outcome, Runner, Schedule, Skip, Terms, Work};
use studio_domain::{
    AgentId, CrewId, DispatchId, FiringId, JobId, Millis, Position, Refusal, RunId, SessionKey, Usage,
};
use studio_projections::channels::ChannelRow;
use studio_projections::firings::{Account, DeliveryStatus, FiringRow};
use studio_projections::jobs::JobRow;
use studio_projections::runs::RunStatus;
use studio_projections::waiting::Wait;
use studio_runtime::version_of;
use utoipa::ToSchema;

use super::{iso, null_as_empty, present};

#[derive(Serialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum JobSchedule {
    Cron {
        expr: String,
        display: String,
        /// The same times, with uneven steps as lists.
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
        let display = schedule.written(zone);
        match schedule.clone() {
            Schedule::Cron { expr } => Self::Cron { plain: job::spelt_out(&expr), expr, display },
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
    /// It has no further time.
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
    /// To send with a change.
    version: String,
    name: String,
    prompt: String,
    schedule: JobSchedule,
    /// As `schedule` takes it.
    schedule_display: String,
    timezone: String,
    #[serde(rename = "catchUp")]
    catch_up: CatchUp,
    runner: Runner,
    enabled: bool,
    state: JobState,
    /// Why it is not moving, while it is open and is not.
    #[serde(rename = "waitingFor", skip_serializing_if = "Option::is_none")]
    waiting_for: Option<Wait>,
    next_run_at: Option<String>,
    last_run_at: Option<String>,
    last_run_success: Option<bool>,
    #[serde(rename = "lastOutcome")]
    last_outcome: Option<Outcome>,
    /// Its last run succeeded without something that it was to do.
    #[serde(rename = "lastIncomplete")]
    last_incomplete: bool,
    created_at: String,
    updated_at: String,
    deliver: Vec<String>,
    skills: Vec<String>,
    repeat: Repeat,
    run_count: u64,
    /// Those that were given up, and have not been retried.
    delivery_failures: u64,
    #[serde(serialize_with = "crate::language::optional_error")]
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
    /// The gateway's default model, if that has changed since this job was made there. It then refuses to run it.
    #[serde(rename = "driftedTo", skip_serializing_if = "Option::is_none")]
    drifted_to: Option<String>,
}

impl Job {
    pub fn new(
        JobRow { id, job, created_at, updated_at, last_run_at, .. }: JobRow,
        drifted_to: Option<String>,
        waiting_for: Option<Wait>,
    ) -> Result<Self, Refusal> {
        let terms = job.terms()?.clone();
        let state = match job {
            job::Job { running: Some(_), .. } => JobState::Running,
            job::Job { paused: true, .. } => JobState::Paused,
            job::Job { next: None, .. } => JobState::Completed,
            _ => JobState::Scheduled,
        };
        Ok(Self {
            id,
            version: version_of(&terms),
            schedule: JobSchedule::new(&terms.schedule, terms.zone()),
            schedule_display: terms.schedule.written(terms.zone()),
            name: terms.name,
            prompt: terms.prompt,
            timezone: terms.timezone,
            catch_up: terms.catch_up,
            runner: job.runner,
            enabled: !job.paused,
            state,
            waiting_for,
            next_run_at: job.next.map(iso),
            last_run_at: last_run_at.map(iso),
            last_run_success: job.last_outcome.map(|outcome| outcome == Outcome::Success),
            last_outcome: job.last_outcome,
            last_incomplete: job.last_incomplete,
            created_at: iso(created_at),
            updated_at: iso(updated_at),
            deliver: terms.deliver,
            skills: terms.skills,
            repeat: Repeat { times: terms.repeat, completed: job.runs },
            run_count: job.runs,
            delivery_failures: job.delivery_failures + u64::from(job.sighting.delivery_error.is_some()),
            last_delivery_error: job.delivery_error.map(|(_, error)| error).or(job.sighting.delivery_error),
            pre_run_script: terms.script,
            timeout_seconds: terms.timeout_seconds,
            backend: terms.backend,
            model: terms.model,
            agent: terms.agent,
            crew: terms.crew,
            strategy: terms.strategy,
            drifted_to,
        })
    }
}

#[derive(Clone, Deserialize, ToSchema)]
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
#[derive(Clone, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct JobFields {
    /// By default, the start of the prompt.
    name: Option<String>,
    prompt: Option<String>,
    /// Five cron fields, `every 30m`, or a time.
    pub schedule: Option<String>,
    /// An IANA name. By default the Hermes home's, or else the machine's.
    timezone: Option<String>,
    catch_up: Option<CatchUp>,
    /// Only for a new job.
    pub runner: Option<Runner>,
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
    /// As it was read. If there has been a change since, the reply is 409.
    pub version: Option<String>,
}

impl JobFields {
    pub fn applied_to(&self, old: Terms) -> Result<Terms, Refusal> {
        fn or<T>(given: Option<String>, old: Option<T>, new: fn(String) -> T) -> Option<T> {
            given.map_or(old, |given| Some(given).filter(|given| !given.trim().is_empty()).map(new))
        }
        let given = self.clone();
        let zone = given.timezone.map_or(Ok(old.zone()), |name| job::zone(&name))?;
        Ok(Terms {
            name: given.name.unwrap_or(old.name),
            prompt: given.prompt.unwrap_or(old.prompt),
            schedule: given
                .schedule
                .map_or(Ok(old.schedule), |text| Schedule::parse(&text, zone, studio_store::now()))?,
            timezone: zone.name().to_owned(),
            catch_up: given.catch_up.unwrap_or(old.catch_up),
            deliver: given.deliver.map_or(old.deliver, Vec::from),
            skills: given.skills.map_or(old.skills, Vec::from),
            repeat: given.repeat.unwrap_or(old.repeat),
            script: or(given.script, old.script, String::from),
            timeout_seconds: given.timeout_seconds.unwrap_or(old.timeout_seconds),
            backend: or(given.backend_override, old.backend, String::from),
            model: or(given.model, old.model, String::from),
            agent: or(given.agent_id, old.agent, AgentId::new),
            crew: or(given.crew_id, old.crew, CrewId::new),
            strategy: given.strategy.unwrap_or(old.strategy),
        })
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
    /// A channel's id, or a kind of which there was none.
    channel: String,
    /// Null if there is no such channel now.
    name: Option<String>,
    status: DeliveryStatus,
    #[serde(serialize_with = "crate::language::optional_error")]
    error: Option<String>,
    next_attempt_at: Option<Millis>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct JobRun {
    id: FiringId,
    job_id: JobId,
    job_name: String,
    runner: Runner,
    status: JobRunStatus,
    /// Null if a person asked for it, or the gateway ran it.
    due_at: Option<Millis>,
    /// Studio was down when it was due.
    late: bool,
    skip_reason: Option<Skip>,
    /// How many due times it stands for. After a long outage, the oldest share one entry.
    skipped: u64,
    started_at: Millis,
    ended_at: Option<Millis>,
    duration_ms: Option<i64>,
    tokens: u64,
    usage: Usage,
    cost_usd: Option<f64>,
    /// Turns whose cost is not known, and that the cost here leaves out.
    uncosted_runs: u64,
    output: String,
    #[serde(serialize_with = "crate::language::optional_error")]
    error: Option<String>,
    /// What it asked approval for, and did not do as nobody answered.
    unanswered: Vec<String>,
    /// The same, for what was denied.
    denied: Vec<String>,
    /// It succeeded without those, or without a step that was skipped.
    incomplete: bool,
    held_by: Option<Hold>,
    session_key: Option<SessionKey>,
    run_id: Option<RunId>,
    dispatch_id: Option<DispatchId>,
    deliveries: Vec<Delivery>,
    /// For `before`.
    position: Position,
}

impl JobRun {
    pub fn new(row: FiringRow, account: Account, job_name: String, channels: &[ChannelRow]) -> Self {
        let status = match (row.outcome, account.underway) {
            _ if row.skipped.is_some() => JobRunStatus::Skipped,
            (Some(Outcome::Success), _) => JobRunStatus::Success,
            (Some(Outcome::Failure), _) => JobRunStatus::Failure,
            (Some(Outcome::Timeout), _) => JobRunStatus::Timeout,
            (Some(Outcome::Cancelled), _) => JobRunStatus::Cancelled,
            (None, Some(RunStatus::Queued)) => JobRunStatus::Queued,
            (None, Some(RunStatus::WaitingForApproval)) => JobRunStatus::WaitingForApproval,
            (None, _) => JobRunStatus::Running,
        };
        let delivery = |owed: studio_projections::firings::Delivery| Delivery {
            name: channels.iter().find(|it| it.id.as_str() == owed.channel).map(|it| it.destination.name.clone()),
            next_attempt_at: (owed.status == DeliveryStatus::Pending).then_some(owed.not_before),
            channel: owed.channel,
            status: owed.status,
            error: owed.error,
        };
        let (session_key, dispatch_id) = match row.work {
            Some(Work::Run { session_key: session }) => (Some(session), None),
            Some(Work::Dispatch { id }) => (None, Some(id)),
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
            tokens: account.spent.tokens,
            usage: account.usage,
            cost_usd: account.spent.usd,
            uncosted_runs: account.spent.uncosted_runs,
            incomplete: row.outcome == Some(Outcome::Success) && account.is_incomplete(),
            output: account.output,
            error: account.error,
            unanswered: account.unanswered,
            denied: account.denied,
            held_by: account.hold,
            session_key,
            run_id: account.run,
            dispatch_id,
            deliveries: row.deliveries.into_iter().map(delivery).collect(),
            position: row.position,
        }
    }
}
