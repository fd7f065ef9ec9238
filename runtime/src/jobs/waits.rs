//! How long a job's turn may wait.

use std::time::Duration;

use studio_domain::Millis;
use studio_domain::chat::run::{Run, RunCommand};
use studio_domain::jobs::job::{self, Job, JobRunOutcome, JobRunWork};
use studio_projections::chat::runs::RunRow;
use studio_projections::jobs::job_list::JobRow;
use studio_projections::jobs::job_runs::JobRunRow;
use studio_store::{Change, Loaded, now};

use super::runner;
use crate::{Context, Result};

/// When a wait that the run begins now ends. Only a job's turn has such a deadline.
pub(crate) async fn deadline_for(ctx: &Context, run: &RunRow) -> Result<Option<Millis>> {
    Ok(job_of(ctx, run).await?.and_then(|row| row.job.wait_deadline(now())))
}

async fn job_of(ctx: &Context, run: &RunRow) -> Result<Option<JobRow>> {
    if run.dispatch.is_none() && run.session_key != job::session_of(run.id.as_str()) {
        return Ok(None);
    }
    let reader = ctx.read().await?.without_timeout();
    let job_run = match &run.dispatch {
        Some(dispatch) => reader.job_run_of_dispatch(dispatch).await?,
        None => reader.get::<JobRunRow>(run.id.as_str()).await?,
    };
    let Some(job_run) = job_run else { return Ok(None) };
    Ok(reader.get::<JobRow>(job_run.job.as_str()).await?)
}

/// Stops the job runs whose turn a budget has held for as long as the job lets it wait.
pub(crate) async fn end_long_holds(ctx: &Context, open_runs: &[RunRow]) -> Result<()> {
    for run in open_runs.iter().filter(|run| run.hold.is_some() && !run.stop_requested) {
        let Some(row) = job_of(ctx, run).await? else { continue };
        let limit = row.job.spec.as_ref().and_then(|spec| spec.wait_seconds).map(Duration::from_secs);
        if limit.is_some_and(|limit| run.updated_at + limit <= now()) {
            runner::time_out(ctx, &row).await?;
        }
    }
    Ok(())
}

/// Stops a job run that is still waiting when the job is due again, so that the new run is not skipped for it.
pub(super) async fn make_way_for_due_run(
    ctx: &Context,
    change: &mut Change,
    job: &mut Loaded<Job>,
    now: Millis,
) -> Result<()> {
    let (Some(running), Some(due)) = (job.running.clone(), job.due().filter(|due| *due <= now)) else { return Ok(()) };
    let is_its_own = |run: &RunRow| match &running.work {
        Some(JobRunWork::Dispatch { id }) => run.dispatch.as_ref() == Some(id),
        _ => run.id.as_str() == running.job_run.as_str(),
    };
    // The wait's own deadline is this same moment, and may have been acted on first.
    let waits = |run: &RunRow| {
        run.wait.is_some() || (run.parked.is_some() && run.hold.is_some()) || run.expired_at >= Some(due)
    };
    let mut runs = ctx.read().await?.open_runs(None).await?;
    runs.retain(|run| run.is_gated && is_its_own(run) && waits(run));
    for run in &runs {
        change.execute(Run::stream(&run.id, &run.session_key), RunCommand::Expire { now }).await?;
    }
    if runs.is_empty() { Ok(()) } else { runner::stop_work(change, job, JobRunOutcome::Timeout).await }
}
