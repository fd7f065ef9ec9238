//! The command `eval`, which runs a suite in a Studio that is running.

mod report;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::Method;
use serde_json::{Value, json};

use self::report::Results;
use super::Cli;
use super::remote::{MAX_OUTAGE, Remote, RemoteFlags};

const POLL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct EvalFlags {
    /// A suite's name, or a suite's YAML file. A file is imported first, in place of the suite that has its name
    suite: String,
    /// Run it on this model, in place of the suite's own. Give it again for more
    #[arg(long = "model", value_name = "MODEL")]
    models: Vec<String>,
    /// Run it with the agent of this name, in place of the suite's own. Give it again for more
    #[arg(long = "agent", value_name = "AGENT")]
    agents: Vec<String>,
    /// How often each case runs [default: as in the suite]
    #[arg(long)]
    repeats: Option<u32>,
    /// For a file: the project whose folder and check command its new cases use
    #[arg(long)]
    project: Option<String>,
    /// Write the results to this file as JUnit XML
    #[arg(long, value_name = "PATH")]
    junit: Option<PathBuf>,
    /// Print the estimate for a suite that is given by name, and run nothing
    #[arg(long)]
    estimate: bool,
    #[command(flatten)]
    remote: RemoteFlags,
}

/// The suite's id, and the ids of its cases if only some are to be run.
async fn find_suite(remote: &Remote, flags: &EvalFlags) -> Result<(String, Value)> {
    let path = Path::new(&flags.suite);
    if !path.is_file() && !path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml") {
        return Ok((remote.id_of("suites", &flags.suite).await?, Value::Null));
    }
    ensure!(!flags.estimate, "--estimate changes nothing, so it cannot import a file; give the name of a suite");
    let file = std::fs::read(path).with_context(|| format!("{} cannot be read", path.display()))?;
    let project =
        if let Some(name) = &flags.project { Some(("projectId", remote.id_of("projects", name).await?)) } else { None };
    let request = remote.request(Method::POST, "suites/import?replace=true").query(project.as_slice());
    let mut imported = remote.send(request.header("content-type", "application/yaml").body(file)).await?;
    Ok((imported["suite"]["id"].as_str().unwrap_or_default().to_owned(), imported["caseIds"].take()))
}

fn estimate_in_words(estimate: &Value) -> String {
    let cost = match (estimate["costUsd"].as_f64(), estimate["unpriced"].as_u64().unwrap_or(0)) {
        (None, _) => "Their cost is unknown".to_owned(),
        (Some(usd), 0) => format!("They will cost about ${usd:.4}"),
        (Some(usd), unpriced) => {
            format!("They will cost about ${usd:.4}, not counting {unpriced} whose cost is unknown")
        }
    };
    format!("Replays: {}. Judgements: {}. {cost}.", estimate["replays"], estimate["judgements"])
}

pub async fn eval(cli: &Cli, flags: &EvalFlags) -> Result<()> {
    let remote = Remote::new(cli, &flags.remote)?;
    let (suite, cases) = find_suite(&remote, flags).await?;
    let mut agents = Vec::new();
    for name in &flags.agents {
        agents.push(remote.id_of("agents", name).await?);
    }
    let [models, agents] = [&flags.models, &agents].map(|chosen| (!chosen.is_empty()).then_some(chosen));
    let choices = json!({ "caseIds": cases, "models": models, "agents": agents, "repeats": flags.repeats });
    let estimate = estimate_in_words(&remote.post(&format!("suites/{suite}/estimate"), &choices).await?["estimate"]);
    if flags.estimate {
        println!("{estimate}");
        return Ok(());
    }
    eprintln!("{estimate}");
    // A path that cannot be written must not be found out after the money is spent.
    let create =
        |path: &PathBuf| std::fs::File::create(path).with_context(|| format!("{} cannot be written", path.display()));
    let junit = flags.junit.as_ref().map(create).transpose()?;

    let started = remote.post(&format!("suites/{suite}/runs"), &choices).await?;
    let run = format!("suite-runs/{}", started["suiteRunId"].as_str().unwrap_or_default());
    let results = tokio::select! {
        results = follow(&remote, &run) => results?,
        _ = tokio::signal::ctrl_c() => {
            remote.post(&format!("{run}/stop"), &json!({})).await?;
            follow(&remote, &run).await?
        }
    };
    let agents = remote.get("agents").await?;
    print!("{}", results.in_words(&agents));
    junit.map(|file| results.as_junit(&agents).serialize(file)).transpose()?;
    let (failed, errors) = (results.run.tally.failed, results.run.tally.errors);
    ensure!(
        results.run.status == "completed",
        "the run was stopped after {} of {} replays",
        results.run.done,
        results.run.total
    );
    if failed + errors > 0 {
        bail!("of {} replays, {failed} failed and {errors} could not be checked", results.run.total);
    }
    Ok(())
}

/// Shows the run's progress until it has ended. Without a terminal, each tenth gets a line.
async fn follow(remote: &Remote, run: &str) -> Result<Results> {
    let bar = ProgressBar::new(0).with_style(ProgressStyle::with_template("{wide_bar} {pos} of {len} replays {msg}")?);
    let (mut last_reached, mut last_said) = (Instant::now(), (0, false));
    loop {
        match remote.get(run).await {
            Err(error) if error.is::<reqwest::Error>() && last_reached.elapsed() < MAX_OUTAGE => {
                bar.set_message("(Studio does not answer)")
            }
            reply => {
                let results: Results = serde_json::from_value(reply?)?;
                let (done, total, is_held) = (results.run.done, results.run.total, results.run.held_by.is_some());
                if results.run.status != "running" {
                    bar.finish_and_clear();
                    return Ok(results);
                }
                let held = if is_held { "(a budget holds it until its limit is raised)" } else { "" };
                bar.set_length(total);
                bar.set_position(done);
                bar.set_message(held);
                let tenths = (done * 10 / total.max(1), is_held);
                if bar.is_hidden() && std::mem::replace(&mut last_said, tenths) != tenths {
                    eprintln!("{}", format!("{done} of {total} replays {held}").trim_end());
                }
                last_reached = Instant::now();
            }
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}
