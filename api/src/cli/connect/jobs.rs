//! The command `jobs`. A job is given by its id or its name.

use anyhow::Result;
use serde_json::{Value, json};

use super::Shown;
use super::fields::{cost, text, time};
use super::sessions::Limit;
use crate::cli::remote::{Remote, segment};

#[derive(Default, clap::Subcommand)]
pub enum Action {
    /// List the jobs, newest first
    #[default]
    List,
    /// List a job's latest runs, newest first
    Runs {
        job: String,
        #[command(flatten)]
        limit: Limit,
    },
    /// Run a job now
    Run { job: String },
    /// Stop a job's current run
    Stop { job: String },
    /// Keep a job from running on its schedule
    Pause { job: String },
    /// Let a paused job run on its schedule again
    Resume { job: String },
}

pub(super) async fn act(remote: &Remote, action: &Action) -> Result<Shown> {
    let id_of = async |job: &str| anyhow::Ok(segment(&remote.id_of("hermes-jobs", job).await?));
    let (job, verb, done) = match action {
        Action::List => {
            let row = |job: &Value| {
                let [id, state, schedule, last, name] =
                    ["id", "state", "schedule_display", "lastOutcome", "name"].map(|field| text(&job[field]));
                [id, state, schedule, time(&job["next_run_at"]), last, name]
            };
            let header = ["JOB", "STATE", "SCHEDULE", "NEXT", "LAST", "NAME"];
            return Ok(Shown::table(remote.list("hermes-jobs", "jobs").await?, header, row, "There are no jobs yet."));
        }
        Action::Runs { job, limit: Limit { limit } } => {
            let runs = remote.list(&format!("hermes-runs?limit={limit}&jobId={}", id_of(job).await?), "runs").await?;
            let row = |run: &Value| {
                let outcome = text(if run["error"].is_null() { &run["output"] } else { &run["error"] });
                [text(&run["id"]), time(&run["startedAt"]), text(&run["status"]), cost(&run["costUsd"]), outcome]
            };
            return Ok(Shown::table(runs, ["RUN", "STARTED", "STATUS", "COST", "RESULT"], row, "It has not run yet."));
        }
        Action::Run { job } => (job, "run", "Started."),
        Action::Stop { job } => (job, "stop", "Any run of it is being stopped."),
        Action::Pause { job } => (job, "pause", "Paused."),
        Action::Resume { job } => (job, "resume", "Resumed."),
    };
    let reply = remote.post(&format!("hermes-jobs/{}?action={verb}", id_of(job).await?), &json!({})).await?;
    Ok(Shown::text(reply, done.into()))
}
