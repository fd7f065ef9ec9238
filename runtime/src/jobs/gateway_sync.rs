//! Keeps the gateway's jobs and their runs in the log, where they stay after the gateway has dropped them.

use std::time::{Duration, SystemTime};

use studio_agents::{Gateway, GatewayJob, ListedSession};
use studio_domain::backends::backend;
use studio_domain::chat::run;
use studio_domain::jobs::job::{GatewayJobState, GatewayRun, Job, JobCommand, JobRunner, Schedule};
use studio_domain::{Actor, JobId, Millis, Problem, problem};
use studio_host::hermes::cron;
use studio_projections::jobs::job_list::JobRow;
use studio_store::{Change, CommandOrigin, Loaded, now};

use super::commands;
use crate::backends::connection::monitor;
use crate::backends::import;
use crate::cluster::leader;
use crate::effects::run_blocking;
use crate::{Context, Error, Result};

const INTERVAL: Duration = Duration::from_secs(3);
/// A run's file and its status are written within this of its conversation's last message.
const RESULT_DELAY: Duration = Duration::from_secs(30);

pub(crate) async fn run_gateway_sync(ctx: Context) {
    let watch = || async {
        loop {
            if let Ok(gateway) = job_gateway(&ctx).await {
                let _held = ctx.state().gateway_jobs.lock().await;
                // A gateway that does not answer is not an error here. The connection's status reports it.
                if let Ok(listed) = gateway.jobs().await {
                    sync_all(&ctx, &gateway, &listed).await?;
                }
            }
            tokio::time::sleep(INTERVAL).await;
        }
    };
    leader::run_as_leader(&ctx, "watcher of the gateway's jobs", watch).await;
}

pub(crate) fn unavailable(failure: run::Failure) -> Error {
    Error::Unavailable(Problem::from_text(failure.message))
}

pub(crate) async fn job_gateway(ctx: &Context) -> Result<Gateway> {
    let connection = monitor::default_connection(ctx).await;
    if let Some(problem) = &connection.probe.problem {
        return Err(unavailable(problem.clone()));
    }
    if !connection.probe.jobs {
        return Err(Error::Unavailable(problem::no_scheduler(&connection.address)));
    }
    Ok(Gateway::new(connection.endpoint.clone().map_err(unavailable)?, &connection.probe))
}

async fn sync_all(ctx: &Context, gateway: &Gateway, listed: &[GatewayJob]) -> Result<()> {
    let known_jobs = ctx.read().await?.jobs_at_gateway().await?;
    let dropped = known_jobs.into_iter().filter(|row| listed.iter().all(|job| job.id() != row.id));
    let jobs: Vec<_> =
        listed.iter().map(|job| (job.id(), Some(job))).chain(dropped.map(|row| (row.id, None))).collect();
    for (id, gateway_job) in jobs {
        let decide = |mut change: Change| async {
            let mut job = commands::load_job(ctx, &mut change, &id).await?;
            match gateway_job {
                // A move was cut short, and left the job paused there.
                Some(gateway_job)
                    if job.spec.is_some() && job.runner == JobRunner::Studio && gateway_job.is_paused() =>
                {
                    gateway.delete_job(&id).await.map_err(unavailable)?;
                }
                Some(gateway_job) => sync_job(ctx, &mut change, &mut job, gateway, gateway_job).await?,
                None => mark_missing(ctx, &mut change, &mut job, gateway, &id).await?,
            }
            Ok::<_, Error>(change)
        };
        if let Err(error) = ctx.store().commit(&CommandOrigin::new(Actor::external("gateway")), decide).await {
            tracing::warn!("the gateway's job {id} could not be read: {error}");
        }
    }
    Ok(())
}

pub(crate) async fn sync_job(
    ctx: &Context,
    change: &mut Change,
    job: &mut Loaded<Job>,
    gateway: &Gateway,
    gateway_job: &GatewayJob,
) -> Result<()> {
    let Some(spec) = gateway_job.spec(commands::default_zone(ctx).await?) else { return Ok(()) };
    change
        .decide(
            job,
            JobCommand::SyncFromGateway { spec, paused: gateway_job.is_paused(), observed: gateway_job.observed() },
        )
        .await?;
    if let Some(last) = gateway_job.last_run().filter(|(at, _)| *at > job.imported_through) {
        for run in past_runs(ctx, gateway, &gateway_job.id(), job.imported_through, Some(last)).await? {
            change.decide(job, JobCommand::ImportGatewayRun(run)).await?;
        }
    }
    Ok(())
}

/// Records that the gateway no longer lists a job. Either the job has had its last run, or somebody deleted it there.
async fn mark_missing(
    ctx: &Context,
    change: &mut Change,
    job: &mut Loaded<Job>,
    gateway: &Gateway,
    id: &JobId,
) -> Result<()> {
    if !job.is_at_gateway() {
        return Ok(());
    }
    let spec = job.spec()?.clone();
    let runs = past_runs(ctx, gateway, id, job.imported_through, None).await?;
    let count = job.runs + runs.len() as u64;
    let limit = spec.repeat.unwrap_or(u64::MAX);
    // A remote gateway leaves no trace of a run that failed before its conversation began.
    let is_finished = matches!(spec.schedule, Schedule::Once { at } if at <= now() || !runs.is_empty());
    let observed = GatewayJobState { runs: count.min(limit), gone: true, ..GatewayJobState::default() };
    let last = if is_finished || count >= limit {
        JobCommand::SyncFromGateway { spec, paused: false, observed }
    } else {
        JobCommand::Delete
    };
    for command in runs.into_iter().map(JobCommand::ImportGatewayRun).chain([last]) {
        change.decide(job, command).await?;
    }
    Ok(())
}

/// The job's runs that ended after `after`. The gateway has three records of a run, and any of them can be missing: the
/// conversation has the tokens, while the output file and the job's `last` status have the error.
async fn past_runs(
    ctx: &Context,
    gateway: &Gateway,
    id: &JobId,
    after: Millis,
    last: Option<(Millis, Option<String>)>,
) -> Result<Vec<GatewayRun>> {
    let until = last.as_ref().map_or(Millis(i64::MAX), |(at, _)| *at);
    let mut runs = Vec::new();
    let mut conversations = gateway.job_conversations(id, after).await.map_err(unavailable)?;
    conversations.retain(|listed| listed.started_at() <= until);
    conversations.sort_by_key(ListedSession::started_at);
    for listed in &conversations {
        let session = Some(import::import_conversation(ctx, backend::DEFAULT, gateway, listed).await?);
        runs.push(GatewayRun {
            started_at: listed.started_at(),
            ended_at: listed.active_at(),
            error: None,
            session_key: session,
            output: None,
        });
    }
    let home = ctx.config().hermes_home.clone();
    let job = id.to_string();
    let epoch = SystemTime::UNIX_EPOCH;
    let mut files = run_blocking(move || Ok(cron::outputs(&home, &job, epoch + Millis(0).until(after)))).await?;
    files.sort_by_key(|file| file.written);
    for file in files {
        let at = Millis(0) + file.written.duration_since(epoch).unwrap_or_default();
        if at <= until {
            add_result(&mut runs, at, file.result.map(Some));
        }
    }
    if let Some((at, error)) = last {
        add_result(&mut runs, at, error.map_or(Ok(None), Err));
    }
    runs.sort_by_key(|run| run.ended_at);
    Ok(runs)
}

/// Adds an output or an error that was written at `at` to the run that ended then, or as a new run if there is none.
fn add_result(runs: &mut Vec<GatewayRun>, at: Millis, result: Result<Option<String>, String>) {
    let (output, error) = match result {
        Ok(output) => (output, None),
        Err(error) => (None, Some(error)),
    };
    let candidates = runs.iter_mut().filter(|run| run.started_at <= at && at <= run.ended_at + RESULT_DELAY);
    match candidates.max_by_key(|run| run.started_at) {
        Some(run) => {
            run.ended_at = at;
            run.error = error.or(run.error.take());
        }
        None => runs.push(GatewayRun { started_at: at, ended_at: at, error, session_key: None, output }),
    }
}

/// The gateway's default model, if that has changed since the job was made. It then refuses to run the job.
pub(super) async fn model_drift(ctx: &Context, row: &JobRow) -> Option<String> {
    let original_model = row.job.observed.original_model.as_ref()?;
    monitor::default_connection(ctx).await.home_model().filter(|model| !model.eq_ignore_ascii_case(original_model))
}
