//! Reading jobs and their runs, and previewing a schedule.

use studio_domain::jobs::job::{Job, JobSpec, Schedule, Tz};
use studio_domain::{JobId, Millis};
use studio_projections::Reader;
use studio_projections::jobs::job_list::JobRow;
use studio_projections::jobs::job_runs::{JobRunRow, JobRunSummary};
use studio_projections::teams::waiting::WaitReason;

use super::gateway_sync;
use crate::{Context, Result};

pub struct JobDetails {
    pub row: JobRow,
    /// The gateway's default model, if that has changed since the job was created there.
    pub drifted_to: Option<String>,
    pub waiting_for: Option<WaitReason>,
    pub last_failed_tools: Vec<String>,
}

async fn details(ctx: &Context, reader: &Reader<'_>, row: JobRow) -> Result<JobDetails> {
    Ok(JobDetails {
        drifted_to: gateway_sync::model_drift(ctx, &row).await,
        waiting_for: reader.job_wait(&row).await?,
        last_failed_tools: reader.last_failed_tools(&row).await?,
        row,
    })
}

/// The jobs, newest first.
pub async fn list(ctx: &Context, reader: &Reader<'_>, include_paused: bool) -> Result<Vec<JobDetails>> {
    let mut jobs = Vec::new();
    for row in reader.jobs().await? {
        if include_paused || !row.job.paused {
            jobs.push(details(ctx, reader, row).await?);
        }
    }
    Ok(jobs)
}

pub async fn find(ctx: &Context, reader: &Reader<'_>, id: &JobId) -> Result<JobDetails> {
    details(ctx, reader, reader.job(id).await?.ok_or_else(Job::not_found)?).await
}

pub struct JobRunDetails {
    pub row: JobRunRow,
    pub summary: JobRunSummary,
    pub job_name: String,
}

pub async fn run_details(reader: &Reader<'_>, rows: Vec<JobRunRow>) -> Result<Vec<JobRunDetails>> {
    let jobs = reader.jobs_by_id(rows.iter().map(|row| row.job.to_string()).collect()).await?;
    let mut runs = Vec::new();
    for row in rows {
        let summary = reader.job_run_summary(&row).await?;
        let job_name = jobs.get(row.job.as_str()).map_or("", |job| job.job.name()).to_owned();
        runs.push(JobRunDetails { row, summary, job_name });
    }
    Ok(runs)
}

/// The first `count` times at which a job with this schedule would run, if it were created at `from`.
pub fn upcoming_times(schedule: &Schedule, zone: Tz, from: Millis, count: usize) -> Result<Vec<Millis>> {
    let Some(first) = JobSpec::new(String::new(), schedule.clone(), zone).first_due(from)? else {
        return Ok(Vec::new());
    };
    Ok(std::iter::once(first).chain(schedule.times_after(first, zone)).take(count).collect())
}
