//! Retrying a job's run, so that the new result is recorded and delivered as the first was.

use studio_domain::chat::run::Run;
use studio_domain::jobs::job::{JobCommand, JobEvent, JobRunWork};
use studio_domain::{DispatchId, JobRunId};
use studio_projections::jobs::job_runs::{DeliveryStatus, JobRunRow};
use studio_store::{Change, CommandOrigin, Commit};

use super::commands::{self, JobAction};
use super::runner::SCRIPT_HEADING;
use crate::teams::dispatches::retry;
use crate::{Context, Result};

/// A crew's run resumes from the steps that failed. For any other run, the job is run again.
pub async fn retry_job_run(ctx: &Context, origin: &CommandOrigin, id: &JobRunId) -> Result<Commit> {
    let row = ctx.read().await?.get::<JobRunRow>(id.as_str()).await?.ok_or_else(Run::not_found)?;
    match &row.work {
        Some(JobRunWork::Dispatch { id }) => retry::retry(ctx, origin, id, None).await,
        _ => commands::act(ctx, origin, &row.job, JobAction::Run).await,
    }
}

/// If the dispatch belongs to a job run, this reopens that run, and returns `goal` updated to the job's current prompt.
pub(crate) async fn reopen_job_run(
    ctx: &Context,
    change: &mut Change,
    dispatch: &DispatchId,
    goal: &str,
) -> Result<Option<String>> {
    let Some(row) = ctx.read().await?.job_run_of_dispatch(dispatch).await? else { return Ok(None) };
    let mut job = commands::load_job(ctx, change, &row.job).await?;
    // The new result takes the place of one that could not be delivered.
    for failed in row.deliveries.into_iter().filter(|delivery| delivery.status == DeliveryStatus::Failed) {
        let retried = JobEvent::DeliveryRetried { job_run: row.id.clone(), channel: failed.channel };
        change.decide(&mut job, JobCommand::Record(retried)).await?;
    }
    let reopen = JobCommand::Reopen { job_run: row.id, dispatch: dispatch.clone(), node: ctx.state().node_id.clone() };
    change.decide(&mut job, reopen).await?;
    let printed = goal.find(SCRIPT_HEADING).map_or("", |start| &goal[start..]);
    Ok(job.spec().ok().filter(|spec| spec.crew.is_some()).map(|spec| format!("{}{printed}", spec.prompt)))
}
