//! The message that reports a job run, and the channels that get it.

use serde_json::json;
use studio_domain::jobs::job::{JobRunOutcome, LOCAL_CHANNEL};
use studio_domain::problem::translate;
use studio_domain::{JobRunId, Language, localized};
use studio_messaging::Notification;
use studio_projections::jobs::job_list::JobRow;
use studio_projections::jobs::job_runs::JobRunRow;

use crate::{Context, Result};

/// What a job is asked to reply when it has nothing to deliver.
pub(crate) const SILENCE: &str = "[SILENT]";
/// A longer report is cut, because a chat accepts only about one message a second.
const MAX_REPORT_CHARS: usize = 20_000;

/// The channels to notify of a run. An entry that matches no channel is kept, so that its delivery fails visibly.
pub(crate) async fn channels_for(
    ctx: &Context,
    row: &JobRow,
    job_run: &JobRunId,
    outcome: JobRunOutcome,
) -> Result<Vec<String>> {
    let mut entries = row.job.spec().map(|spec| spec.deliver.clone()).unwrap_or_default();
    entries.retain(|entry| entry != LOCAL_CHANNEL && outcome != JobRunOutcome::Cancelled);
    if entries.is_empty() {
        return Ok(entries);
    }
    let reader = ctx.read().await?.without_timeout();
    if outcome == JobRunOutcome::Success
        && let Some(job_run) = reader.get::<JobRunRow>(job_run.as_str()).await?
        && reader.job_run_summary(&job_run).await?.is_silent()
    {
        return Ok(Vec::new());
    }
    let mut channels = reader.channels().await?;
    channels.retain(|channel| entries.iter().any(|entry| channel.matches_entry(entry)));
    entries.retain(|entry| !channels.iter().any(|channel| channel.matches_entry(entry)));
    Ok(channels.iter().rev().map(|channel| channel.id.to_string()).chain(entries).collect())
}

pub(crate) async fn notification_for(ctx: &Context, job_run: &JobRunRow, language: Language) -> Result<Notification> {
    let reader = ctx.read().await?.without_timeout();
    let summary = reader.job_run_summary(job_run).await?;
    let job = reader.get::<JobRow>(job_run.job.as_str()).await?;
    let name = job.as_ref().map_or("", |row| row.job.name());
    let title: String =
        name.chars().flat_map(|c| "\\*_`[]<>~".contains(c).then_some('\\').into_iter().chain([c])).collect();
    let mut parts = match job_run.outcome {
        Some(JobRunOutcome::Timeout) => {
            vec![localized!(language, "**{title}** was stopped at its time limit.", title)]
        }
        Some(JobRunOutcome::Failure) => vec![
            localized!(language, "**{title}** failed.", title),
            translate(summary.error.as_deref().unwrap_or_default(), language),
        ],
        _ => vec![format!("**{title}**"), summary.report.chars().take(MAX_REPORT_CHARS).collect()],
    };
    let is_cut =
        job_run.outcome == Some(JobRunOutcome::Success) && summary.report.chars().nth(MAX_REPORT_CHARS).is_some();
    if is_cut {
        parts.push(localized!(language, "… The rest is in Hermes Studio."));
    }
    parts.extend(summary.unanswered.iter().map(|action| {
        let action = format!("{action:.300}");
        localized!(language, "Nobody approved this in time, so it was not done: {action}", action)
    }));
    parts.extend(summary.denied.iter().map(|action| {
        let action = format!("{action:.300}");
        localized!(language, "This was denied, so it was not done: {action}", action)
    }));
    parts.extend(summary.skipped.iter().map(|title| {
        let title = format!("{title:.300}");
        localized!(language, "This step was skipped: {title}", title)
    }));
    parts.retain(|part| !part.is_empty());
    let markdown = parts.join("\n\n");
    let data = json!({
        "event": "job.finished",
        "job": { "id": job_run.job, "name": name },
        "run": {
            "id": job_run.id,
            "status": job_run.outcome,
            "dueAt": job_run.due,
            "startedAt": job_run.started_at,
            "endedAt": job_run.ended_at,
            "output": summary.output,
            "error": summary.error,
            "unanswered": summary.unanswered,
            "denied": summary.denied,
            "retries": job_run.retries,
            "usage": summary.usage,
            "costUsd": summary.spent.usd,
            "uncostedRuns": summary.spent.uncosted_runs,
        },
        "text": markdown,
    });
    // A retried run gets a new id, because a receiver drops a notification whose id it has seen.
    let id = if job_run.retries == 0 { job_run.id.to_string() } else { format!("{}.{}", job_run.id, job_run.retries) };
    Ok(Notification { id, markdown, data })
}
