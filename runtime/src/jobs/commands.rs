//! Commands on jobs.

use studio_domain::backends::backend;
use studio_domain::chat::run;
use studio_domain::gate::mode::Mode;
use studio_domain::jobs::channel::ChannelKind;
use studio_domain::jobs::job::{
    self, CatchUp, Job, JobCommand, JobEvent, JobEventType, JobRunOutcome, JobRunner, JobSpec, LOCAL_CHANNEL, Schedule,
    Tz,
};
use studio_domain::teams::dispatch::Strategy;
use studio_domain::{AgentId, CommandError, CrewId, Event, JobId, JobRunId, ProjectId, problem};
use studio_host::hermes::cron;
use studio_host::hermes::home::HermesHome;
use studio_projections::jobs::job_list::JobRow;
use studio_projections::jobs::job_runs::{DeliveryStatus, JobRunRow};
use studio_store::{Change, CommandOrigin, Commit, Loaded, new_id, now};

use super::gateway_commands::{self, GatewayJobCommand};
use super::{gateway_sync, runner};
use crate::effects::run_blocking;
use crate::gate::confinement;
use crate::projects::placement;
use crate::version::{require_version, version_of};
use crate::{Context, Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobAction {
    Pause,
    Resume,
    Run,
    /// Ends the run that is under way.
    Stop,
    /// Moves the job from the gateway's scheduler to Studio's.
    Move,
}

/// `None` leaves a field as it is. A blank text clears a field that is optional.
#[derive(Clone, Default)]
pub struct JobChanges {
    pub name: Option<String>,
    pub prompt: Option<String>,
    /// Five cron fields, an interval such as `every 30m`, or a time.
    pub schedule: Option<String>,
    pub timezone: Option<String>,
    pub catch_up: Option<CatchUp>,
    /// It can be chosen only for a new job.
    pub runner: Option<JobRunner>,
    pub deliver: Option<Vec<String>>,
    pub skills: Option<Vec<String>>,
    pub repeat: Option<Option<u64>>,
    pub script: Option<String>,
    pub timeout_seconds: Option<u64>,
    pub backend: Option<String>,
    pub model: Option<String>,
    pub agent: Option<String>,
    pub crew: Option<String>,
    pub strategy: Option<Strategy>,
    pub mode: Option<Option<Mode>>,
    pub wait_seconds: Option<Option<u64>>,
    pub project: Option<String>,
    /// The version that the edit began from.
    pub version: Option<String>,
}

impl JobChanges {
    fn applied_to(&self, old: JobSpec) -> Result<JobSpec, CommandError> {
        let new = self.clone();
        let zone = new.timezone.map_or(Ok(old.zone()), |name| job::parse_timezone(&name))?;
        Ok(JobSpec {
            name: new.name.unwrap_or(old.name),
            prompt: new.prompt.unwrap_or(old.prompt),
            schedule: new.schedule.map_or(Ok(old.schedule), |text| Schedule::parse(&text, zone, now()))?,
            timezone: zone.name().to_owned(),
            catch_up: new.catch_up.unwrap_or(old.catch_up),
            deliver: new.deliver.unwrap_or(old.deliver),
            skills: new.skills.unwrap_or(old.skills),
            repeat: new.repeat.unwrap_or(old.repeat),
            script: set_or_clear(new.script, old.script, String::from),
            timeout_seconds: new.timeout_seconds.unwrap_or(old.timeout_seconds),
            backend: set_or_clear(new.backend, old.backend, String::from),
            model: set_or_clear(new.model, old.model, String::from),
            agent: set_or_clear(new.agent, old.agent, AgentId::new),
            crew: set_or_clear(new.crew, old.crew, CrewId::new),
            strategy: new.strategy.unwrap_or(old.strategy),
            mode: new.mode.unwrap_or(old.mode),
            wait_seconds: new.wait_seconds.unwrap_or(old.wait_seconds),
            project: set_or_clear(new.project, old.project, ProjectId::new),
        })
    }
}

fn set_or_clear<T>(new: Option<String>, old: Option<T>, from_text: fn(String) -> T) -> Option<T> {
    match new {
        None => old,
        Some(text) if text.trim().is_empty() => None,
        Some(text) => Some(from_text(text)),
    }
}

/// Makes a job's new spec from its old one.
pub(super) trait JobEdit: Fn(JobSpec) -> Result<JobSpec, CommandError> + Sync {}
impl<F: Fn(JobSpec) -> Result<JobSpec, CommandError> + Sync> JobEdit for F {}

/// The time zone of a job that names none. As in Hermes, it is the home's, or else the machine's.
pub async fn default_zone(ctx: &Context) -> Result<Tz> {
    let home = ctx.config().hermes_home.clone();
    let names = run_blocking(move || Ok([HermesHome::read(&home).timezone(), cron::local_zone()])).await?;
    Ok(names.iter().flatten().find_map(|name| job::parse_timezone(name).ok()).unwrap_or(Tz::UTC))
}
/// Loads a job from its projection, which avoids replaying the events of all its runs.
pub(crate) async fn load_job(ctx: &Context, change: &mut Change, id: &JobId) -> Result<Loaded<Job>> {
    let row = ctx.read().await?.get::<JobRow>(id.as_str()).await?;
    let (job, version) = row.map(|row| (row.job, row.version)).unwrap_or_default();
    Ok(change.assume(Job::stream(id), job, version))
}
pub(crate) async fn execute(ctx: &Context, origin: &CommandOrigin, id: &JobId, command: JobCommand) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut job = load_job(ctx, &mut change, id).await?;
        change.decide(&mut job, command.clone()).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn create(ctx: &Context, origin: &CommandOrigin, mut fields: JobChanges) -> Result<Commit> {
    // A new job needs a schedule. An empty one is refused when it is parsed.
    fields.schedule.get_or_insert_default();
    let draft = |blank| fields.applied_to(blank);
    let blank = JobSpec::new(String::new(), Schedule::Once { at: now() }, default_zone(ctx).await?);
    if fields.runner.unwrap_or_default() == JobRunner::Gateway {
        return gateway_commands::run_command(ctx, origin, GatewayJobCommand::Create(&blank, &draft)).await;
    }
    let decide = |mut change: Change| async {
        let spec = check_references(ctx, draft(blank.clone())?, &blank).await?;
        let mut job = change.create(Job::stream(&JobId::new(new_id())));
        change.decide(&mut job, JobCommand::Create { spec, listed: true, now: now() }).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn change(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &JobId,
    changes: &JobChanges,
    enabled: Option<bool>,
) -> Result<Commit> {
    let version = changes.version.as_deref();
    let row = ctx.read().await?.job(id).await?;
    if let (Some(row), Some(wanted)) = (&row, changes.runner)
        && wanted != row.job.runner
    {
        let how = if wanted == JobRunner::Studio { "POST it with action=move" } else { "create another" };
        return Err(CommandError::Invalid(problem::runner_fixed(how)).into());
    }
    if let Some(row) = row.filter(|row| row.job.is_at_gateway()) {
        let known = row.job.spec()?;
        let checked = |at_gateway: JobSpec| -> Result<JobSpec, CommandError> {
            require_version(version, &version_of(&at_gateway.clone().keeping_redactions_of(known)), "job")?;
            changes.applied_to(at_gateway)
        };
        return gateway_commands::run_command(ctx, origin, GatewayJobCommand::Change(id, &checked, enabled)).await;
    }
    let decide = |mut change: Change| async {
        let mut job = load_studio_job(ctx, &mut change, id).await?;
        require_version(version, &version_of(job.spec()?), "job")?;
        let spec = check_references(ctx, changes.applied_to(job.spec()?.clone())?, job.spec()?).await?;
        change.decide(&mut job, JobCommand::Change { spec, now: now() }).await?;
        if let Some(enabled) = enabled {
            change
                .decide(&mut job, if enabled { JobCommand::Resume { now: now() } } else { JobCommand::Pause })
                .await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn act(ctx: &Context, origin: &CommandOrigin, id: &JobId, action: JobAction) -> Result<Commit> {
    if is_at_gateway(ctx, id).await? {
        return gateway_commands::run_command(ctx, origin, GatewayJobCommand::Act(id, action)).await;
    }
    let decide = |mut change: Change| async {
        let mut job = match action {
            JobAction::Move => load_job(ctx, &mut change, id).await?,
            _ => load_studio_job(ctx, &mut change, id).await?,
        };
        let command = match action {
            JobAction::Pause => JobCommand::Pause,
            JobAction::Resume => JobCommand::Resume { now: now() },
            JobAction::Run => {
                JobCommand::RunNow { job_run: JobRunId::new(new_id()), node: ctx.state().node_id.clone() }
            }
            JobAction::Stop => {
                return runner::stop_work(&mut change, &mut job, JobRunOutcome::Cancelled).await.map(|()| change);
            }
            // The gateway has already dropped the job, so only Studio's record of it changes.
            JobAction::Move => JobCommand::Move {
                spec: gateway_commands::spec_for_studio(ctx, job.spec()?.clone(), None).await?,
                next: None,
            },
        };
        change.decide(&mut job, command).await?;
        Ok::<_, Error>(change)
    };
    let commit = ctx.store().commit(origin, decide).await?;
    runner::start_now(ctx, &commit).await?;
    Ok(commit)
}

/// Deletes a job. A run that is under way is stopped, and past runs stay. If the gateway is unreachable, only Studio's
/// record is deleted, and the job reappears when the gateway is back.
pub async fn delete(ctx: &Context, origin: &CommandOrigin, id: &JobId) -> Result<Commit> {
    if is_at_gateway(ctx, id).await? && gateway_sync::job_gateway(ctx).await.is_ok() {
        return gateway_commands::run_command(ctx, origin, GatewayJobCommand::Delete(id)).await;
    }
    let decide = |mut change: Change| async {
        let mut job = load_job(ctx, &mut change, id).await?;
        runner::stop_work(&mut change, &mut job, JobRunOutcome::Cancelled).await?;
        change.decide(&mut job, JobCommand::Delete).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// Runs a prompt once. The run has a job's time limit and history, but appears in no list of jobs.
pub async fn run_once(ctx: &Context, origin: &CommandOrigin, input: &str) -> Result<Commit> {
    if input.trim().is_empty() {
        return Err(CommandError::Invalid(problem::is_required("input")).into());
    }
    let decide = |mut change: Change| async {
        let spec = JobSpec::new(input.to_owned(), Schedule::Once { at: now() }, Tz::UTC);
        let mut job = change.create(Job::stream(&JobId::new(new_id())));
        change.decide(&mut job, JobCommand::Create { spec, listed: false, now: now() }).await?;
        change
            .decide(
                &mut job,
                JobCommand::RunNow { job_run: JobRunId::new(new_id()), node: ctx.state().node_id.clone() },
            )
            .await?;
        Ok::<_, Error>(change)
    };
    let commit = ctx.store().commit(origin, decide).await?;
    runner::start_now(ctx, &commit).await?;
    Ok(commit)
}

/// The job run that a command started, if it started one.
pub fn started_run(commit: &Commit) -> Option<JobRunId> {
    match commit.find(JobEventType::Fired)?.event() {
        Ok(Event::Job(JobEvent::Fired { job_run, .. })) => Some(job_run),
        _ => None,
    }
}

/// Tries again the deliveries of a run that were given up.
pub async fn retry_deliveries(ctx: &Context, origin: &CommandOrigin, id: &JobRunId) -> Result<Commit> {
    let row = || async {
        let row = ctx.read().await?.get::<JobRunRow>(id.as_str()).await?;
        Ok::<_, Error>(row.ok_or_else(run::Run::not_found)?)
    };
    let decide = |mut change: Change| async {
        let mut job = load_job(ctx, &mut change, &row().await?.job).await?;
        for failed in row().await?.deliveries.into_iter().filter(|delivery| delivery.status == DeliveryStatus::Failed) {
            let retried = JobEvent::DeliveryRetried { job_run: id.clone(), channel: failed.channel };
            change.decide(&mut job, JobCommand::Record(retried)).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

async fn is_at_gateway(ctx: &Context, id: &JobId) -> Result<bool> {
    Ok(ctx.read().await?.job(id).await?.is_some_and(|row| row.job.is_at_gateway()))
}

async fn load_studio_job(ctx: &Context, change: &mut Change, id: &JobId) -> Result<Loaded<Job>> {
    let job = load_job(ctx, change, id).await?;
    job.spec()?;
    if job.runner == JobRunner::Gateway {
        return Err(CommandError::Conflict(problem::job_finished_at_gateway()).into());
    }
    Ok(job)
}

/// Checks that the changed fields name things that exist, and replaces channels' names by their ids.
async fn check_references(ctx: &Context, spec: JobSpec, old: &JobSpec) -> Result<JobSpec> {
    let mut spec = spec.validated()?;
    let reader = ctx.read().await?;
    placement::check_new_choice(ctx, spec.project.as_ref(), old.project.as_ref()).await?;
    if (&spec.backend, &spec.model, &spec.agent) != (&old.backend, &old.model, &old.agent) {
        runner::resolve_target(ctx, &spec).await?;
    }
    if spec.crew.is_none() && (spec.mode, &spec.backend) != (old.mode, &old.backend) {
        confinement::require_enforceable(ctx, spec.backend.as_deref().unwrap_or(backend::DEFAULT), spec.mode).await?;
    }
    if let Some(crew) = spec.crew.as_ref().filter(|_| spec.crew != old.crew)
        && reader.crew(crew).await?.is_none()
    {
        return Err(
            CommandError::Invalid(problem::no_such_crew(format!("{:.60}", crew.as_str())).about("crewId")).into()
        );
    }
    let channels = reader.channels().await?;
    for entry in spec.deliver.iter_mut().filter(|entry| !old.deliver.contains(entry)) {
        let lower = entry.to_lowercase();
        let named = channels
            .iter()
            .find(|channel| channel.id.as_str() == lower || channel.destination.name.to_lowercase() == lower);
        *entry = match named {
            _ if lower == LOCAL_CHANNEL || ChannelKind::from_name(&lower).is_some() => lower,
            Some(channel) => channel.id.to_string(),
            None => {
                let problem = problem::unknown_channel(&entry, "telegram, discord, slack, signal and webhook");
                return Err(CommandError::Invalid(problem.about("deliver")).into());
            }
        };
    }
    Ok(spec)
}
