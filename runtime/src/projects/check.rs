//! Running a project's check command at the end of a card's turn.

use std::path::Path;
use std::time::Duration;

use studio_agents::Program;
use studio_domain::chat::session::Session;
use studio_domain::gate::mode::Mode;
use studio_domain::gate::sandbox::SandboxSpec;
use studio_domain::projects::attribution::Reach;
use studio_domain::projects::check::{Check, CheckEvent, CheckStatus};
use studio_domain::teams::dispatch::DispatchPurpose;
use studio_domain::{Actor, problem};
use studio_host::sandbox;
use studio_host::system::child;
use studio_projections::teams::dispatches::DispatchRow;

use super::checkpoints::activities;
use super::workplace::Workplace;
use crate::Result;
use crate::access::requester::Requester;
use crate::chat::runner::execute::Runner;
use crate::gate::{confinement, outside_command, programs, sandbox_settings};

const MAX_OUTPUT_BYTES: u64 = 20_000;

/// Does nothing unless the turn is a card's, and its project has a check.
pub(crate) async fn run_if_due(runner: &Runner) -> Result<()> {
    let Runner { ctx, run } = runner;
    let Some(dispatch) = &run.dispatch else { return Ok(()) };
    let dispatch = ctx.read().await?.without_timeout().get::<DispatchRow>(dispatch.as_str()).await?;
    if !dispatch.is_some_and(|row| matches!(row.spec.purpose, DispatchPurpose::Card { .. })) {
        return Ok(());
    }
    let session = ctx.store().load(Session::stream(&run.session_key)).await?;
    let Workplace { project: Some((_, project)), folder: Some(folder), .. } =
        Workplace::of(ctx, &run.session_key, &session).await?
    else {
        return Ok(());
    };
    let Some(command) = project.check_command else { return Ok(()) };
    let (origin, stream) = (runner.origin(Actor::system()), Check::stream(&run.id, &run.session_key));
    ctx.store().execute(&origin, stream.clone(), CheckEvent::Started { command: command.clone() }).await?;
    let spec = confinement::sandbox_for(ctx, Mode::Workspace, &folder, &sandbox_settings::read(ctx, None).await?);
    let checking = run_in_sandbox(runner, &command, &folder, Requester::of(ctx, run).await?.narrow(&folder, spec));
    let (status, output) = activities::apart_from_turns(ctx, &folder, Reach::Doubtful, checking).await?;
    ctx.store().execute(&origin, stream, CheckEvent::Finished { status, output }).await?;
    Ok(())
}

/// The agent has written what the command runs, so it never runs unconfined.
pub(crate) async fn run_in_sandbox(
    runner: &Runner,
    command: &str,
    folder: &Path,
    spec: SandboxSpec,
) -> Result<(CheckStatus, String)> {
    let ctx = &runner.ctx;
    if let Some(why) = programs::why_no_sandbox(ctx).await {
        return Ok((CheckStatus::NotRun, why.to_string()));
    }
    let temp = tempfile::tempdir()?;
    let spec = SandboxSpec {
        hermes_homes: vec![ctx.config().hermes_home.clone()],
        temp: Some(temp.path().to_owned()),
        ..spec
    };
    let shell = ["/bin/sh", "-c", outside_command::SCRIPT, command].map(String::from);
    let program = Program {
        command: ctx.config().launcher.to_string_lossy().into_owned(),
        arguments: sandbox::launcher_arguments(&spec)?.into_iter().chain(shell).collect(),
        environment: child::environment_without_keys().collect(),
        folder: Some(folder.to_owned()),
    };
    let stopped = async {
        while !runner.is_stopped().await? {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        Ok((CheckStatus::NotRun, problem::check_stopped().to_string()))
    };
    tokio::select! {
        stopped = stopped => stopped,
        printed = program.output(MAX_OUTPUT_BYTES) => Ok(match printed {
            Ok(output) => match output.strip_suffix("[exit code 0]") {
                Some(before) => (CheckStatus::Passed, before.trim_end().into()),
                None => (CheckStatus::Failed, output),
            },
            Err(why) => (CheckStatus::NotRun, why),
        }),
    }
}
