//! Running one command outside the sandbox for an ACP agent or the command line. Such a program is confined as a whole
//! and cannot leave, so Studio runs the command, and sends the agent its output.

use studio_agents::Program;
use studio_domain::chat::code_block::fenced;
use studio_domain::chat::run::{Prompt, RunEventType};
use studio_domain::chat::session::{Session, SessionCommand, SessionEvent, SessionEventType};
use studio_domain::{CommandError, Event, SessionKey, problem};
use studio_host::system::child;
use studio_store::{CommandOrigin, Commit, Entry, Filter, new_id};

use super::programs;
use crate::backends::connection::monitor;
use crate::chat::sessions::TargetRequest;
use crate::chat::turns::{self, Message, SessionTarget};
use crate::projects::workplace::Workplace;
use crate::{Context, Result, effects};

const MAX_OUTPUT_BYTES: u64 = 50_000;
/// Runs the command in `$0`, and prints its errors and its exit code with its output. The shell keeps the time limit, so
/// that what was printed before it is not lost.
pub(crate) const SCRIPT: &str = r#"
"$(command -v bash || echo sh)" -c "$0" 2>&1 & command=$!
(sleep 600; echo "[stopped after ten minutes]"; kill -KILL "$command") &
wait "$command"; echo "[exit code $?]"
"#;

/// Records the approval, runs the command once, and returns when its output has been sent.
pub async fn run(ctx: &Context, origin: &CommandOrigin, key: &SessionKey, command: &str) -> Result<Commit> {
    let session = ctx.store().load(Session::stream(key)).await?;
    session.require_open().and(session.require_not_for_testing())?;
    let workplace = Workplace::of(ctx, key, &session).await?;
    let folder = programs::folder_of(ctx, &*monitor::connection_to(ctx, session.backend()).await, &session, &workplace);
    let folder = folder.unwrap_or(Err(problem::not_a_program())).map_err(CommandError::Conflict)?;
    let program = Program {
        command: "/bin/sh".into(),
        arguments: vec!["-c".into(), SCRIPT.into(), command.to_owned()],
        environment: child::environment_in(&ctx.config().hermes_home),
        folder: Some(folder),
    };
    let (ctx, origin, key, command) = (ctx.clone(), origin.clone(), key.clone(), command.to_owned());
    // A caller who disconnects must not leave an approved command half run.
    let work = async move {
        let ours = new_id();
        let approve = SessionCommand::ApproveCommand { command: command.clone(), attempt: ours.clone() };
        let commit = ctx.store().execute(&origin, Session::stream(&key), approve).await?;
        let approved = commit.find(SessionEventType::CommandApproved).ok_or_else(Session::not_found)?;
        if matches!(approved.event()?, Event::Session(SessionEvent::CommandApproved { attempt, .. }) if attempt == ours)
        {
            let (Ok(output) | Err(output)) = program.output(MAX_OUTPUT_BYTES).await;
            let cause = CommandOrigin::caused_by(
                approved.metadata.actor.clone(),
                &approved.metadata.correlation_id,
                approved.position,
            );
            turns::send(&ctx, &cause, &report(key, &command, &output)).await?;
        } else if !was_reported(&ctx, approved).await? {
            return Err(CommandError::Conflict(problem::command_outcome_unknown()).into());
        }
        Ok(commit)
    };
    effects::run_to_end(work).await
}

async fn was_reported(ctx: &Context, approved: &Entry) -> Result<bool> {
    let reports = Filter {
        after: approved.position,
        correlation_id: Some(approved.metadata.correlation_id.clone()),
        event_types: vec![RunEventType::Requested.into()],
        ..Filter::default()
    };
    Ok(!ctx.store().read(&reports, 1).await?.is_empty())
}

fn report(key: SessionKey, command: &str, output: &str) -> Message {
    let text = format!(
        "I ran this outside the sandbox:\n\n{}\n\nIt printed:\n\n{}",
        fenced("sh", command.trim()),
        fenced("", output)
    );
    Message {
        to: SessionTarget::Existing(key),
        prompt: Prompt { text, ..Prompt::default() },
        uploads: Vec::new(),
        target: TargetRequest::default(),
        keeps_mode: true,
    }
}
