//! Commands on runs. A request is only recorded here; the scheduler finds it in the log.

use std::collections::VecDeque;
use std::sync::Arc;

use studio_domain::chat::run::{Attachment, Prompt, Run, RunCommand, RunEventType};
use studio_domain::chat::session::{Session, SessionCommand};
use studio_domain::{CommandError, Event, RunId, SessionKey, problem};
use studio_projections::Reader;
use studio_projections::chat::runs::RunRow;
use studio_projections::chat::sessions::SessionRow;
use studio_projections::chat::turns::Turn;
use studio_store::{Change, CommandOrigin, Commit, Entry, new_id};

use super::model_input::{attachments, summary};
use super::sessions::{self, Target, TargetRequest};
use super::{rooms, versions};
use crate::backends::acp_session;
use crate::backends::connection::monitor;
use crate::projects::placement;
use crate::teams::agents;
use crate::{Context, Error, Result};

const MAX_OPEN_IN_SESSION: i64 = 1000;
const MAX_OPEN: i64 = 10_000;

pub enum SessionTarget {
    NewSession,
    Existing(SessionKey),
    /// The session with this key, which is created if there never was one.
    ExistingOrNew(SessionKey),
}

pub struct Message {
    pub to: SessionTarget,
    pub prompt: Prompt,
    pub uploads: Vec<Upload>,
    /// Overrides the session's backend, model or agent for this turn.
    pub target: TargetRequest,
    /// The turn takes the mode of the session's last one, so a job's or a crew's session stays in that work's mode.
    pub keeps_mode: bool,
}

pub struct Upload {
    pub name: String,
    pub content_type: String,
    pub bytes: Arc<[u8]>,
}

pub async fn send(ctx: &Context, origin: &CommandOrigin, message: &Message) -> Result<Commit> {
    ctx.store().commit(origin, |change| request_turn(ctx, change, message)).await
}

/// Fails if too many turns are open, in the session or in all.
pub(crate) async fn require_room(ctx: &Context, change: &mut Change, key: &SessionKey) -> Result<()> {
    let reader = ctx.read().await?;
    let (open_in_session, open_in_total) = reader.open_run_counts(key).await?;
    let free_slots = (MAX_OPEN_IN_SESSION - open_in_session).min(MAX_OPEN - open_in_total);
    change.expect_at_most(free_slots - 1, RunEventType::Requested, reader.position);
    if free_slots < 1 {
        return Err(Error::Overloaded(problem::too_many_turns(MAX_OPEN_IN_SESSION, MAX_OPEN)));
    }
    Ok(())
}

pub(crate) async fn request_turn(ctx: &Context, mut change: Change, message: &Message) -> Result<Change> {
    let key = match &message.to {
        SessionTarget::NewSession => SessionKey::new(new_id()),
        SessionTarget::Existing(key) | SessionTarget::ExistingOrNew(key) => key.clone(),
    };
    require_room(ctx, &mut change, &key).await?;
    let mut session = change.load(Session::stream(&key)).await?;
    session.require_not_for_testing()?;
    let is_new = !session.exists();
    if is_new
        && matches!(message.to, SessionTarget::ExistingOrNew(_))
        && ctx.is_restricted()
        && ctx.state().store.load(Session::stream(&key)).await?.exists()
    {
        return Err(Session::not_found().into());
    }
    let current = if is_new { placement::initial_target(ctx, &message.target).await? } else { Target::of(&session) };
    let target = sessions::resolve_target(ctx, &message.target, current).await?;
    if is_new && !matches!(message.to, SessionTarget::Existing(_)) {
        let alias = if matches!(message.to, SessionTarget::NewSession) {
            None
        } else {
            sessions::alias_for(ctx, &target.backend, &key).await
        };
        for command in target.create_commands(None, alias) {
            change.decide(&mut session, command).await?;
        }
    }
    acp_session::apply_settings(ctx, &mut change, &mut session, &message.target).await?;
    placement::apply(ctx, &mut change, &key, &mut session, &message.target).await?;
    rooms::apply(ctx, &mut change, &mut session, &message.target).await?;
    let chosen = target.agent.clone().filter(|_| message.target.agent.is_some());
    // A message that makes the room may still carry the agent that was chosen before.
    let was_room = !session.room.is_empty() && message.target.room.is_none();
    if was_room && chosen.as_ref().is_some_and(|agent| !session.room.contains(agent)) {
        return Err(CommandError::Invalid(problem::agent_not_in_room().about("agentId")).into());
    }
    let (target, room) = rooms::address(ctx, (&key, &session), &message.prompt.text, chosen, target).await?;
    let target = agents::apply_persona(ctx, target).await?;
    versions::bring_back(ctx, &mut change, &key, &mut session).await?;
    change.decide(&mut session, SessionCommand::Archive(false)).await?;
    if !message.uploads.is_empty() {
        attachments::check_size(
            &*monitor::connection_to(ctx, &target.backend).await,
            &message.prompt,
            &message.uploads,
        )?;
    }
    if !is_new && message.prompt.history.is_empty() {
        summary::summarise_if_due(ctx, &mut change, &key, &target.backend, target.model.as_deref()).await?;
    }

    let store_upload = |Upload { name, content_type, bytes }: &Upload| Attachment {
        name: name.clone(),
        content_type: content_type.clone(),
        size: bytes.len(),
        blob: change.put_blob(bytes.clone()),
    };
    let attachments = message.uploads.iter().map(store_upload).collect();
    let earlier =
        if message.keeps_mode && !is_new { ctx.read().await?.get::<SessionRow>(key.as_str()).await? } else { None };
    let mode = earlier.map_or(message.prompt.mode, |row| row.turn_mode);
    let prompt = Prompt { attachments, mode, room, ..message.prompt.clone() };
    let mut run = change.create(Run::stream(&RunId::new(new_id()), &key));
    change.decide(&mut run, target.request(prompt)).await?;
    Ok(change)
}

/// Stops the session's current turn, if it has one, and the writing of a title before it. Messages queued behind it go on.
pub async fn stop_session(ctx: &Context, origin: &CommandOrigin, key: &SessionKey) -> Result<Commit> {
    let decide = |mut change: Change| async {
        ctx.store().load(Session::stream(key)).await?.require_open()?;
        let mut open_runs = VecDeque::from(ctx.read().await?.open_runs(Some(key)).await?);
        while let Some(run) = open_runs.pop_front() {
            let mut state = change.load(Run::stream(&run.id, key)).await?;
            if state.ended && run.room.is_some() {
                // It has just passed the word on, so it is the next turn that must stop.
                open_runs = ctx.read().await?.open_runs(Some(key)).await?.into();
                continue;
            }
            change.decide(&mut state, RunCommand::Stop).await?;
            if !run.writes_title {
                break;
            }
        }
        // A message that was queued meanwhile can be ahead of an earlier message's next agent.
        for run in open_runs.iter().filter(|run| run.room.as_ref().is_some_and(|room| room.number > 1)) {
            change.execute(Run::stream(&run.id, key), RunCommand::Stop).await?;
        }
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn stop_run(ctx: &Context, origin: &CommandOrigin, id: &RunId) -> Result<Commit> {
    let run = ctx.read().await?.get::<RunRow>(id.as_str()).await?.ok_or_else(Run::not_found)?;
    Ok(ctx.store().execute(origin, Run::stream(id, &run.session_key), RunCommand::Stop).await?)
}

/// Waits until the run that `request` began has ended.
pub async fn wait_for_end(ctx: &Context, request: &Entry) -> Result<()> {
    let mut tail = ctx.store().tail(request.position, request.subject.clone());
    loop {
        let entry = tail.next().await?;
        if entry.stream_id == request.stream_id
            && matches!(entry.event()?, Event::Run(event) if event.ending().is_some())
        {
            return Ok(());
        }
    }
}

pub async fn find(reader: &Reader<'_>, id: &RunId) -> Result<Turn> {
    Ok(reader.turn(id).await?.ok_or_else(Run::not_found)?)
}

/// One of the files that were sent with a run's prompt, with its bytes.
pub async fn read_attachment(ctx: &Context, id: &RunId, index: usize) -> Result<(Attachment, Vec<u8>)> {
    let missing = || CommandError::NotFound(problem::no_such_attachment());
    let turn = find(&ctx.read().await?, id).await?;
    let attachment = turn.prompt().and_then(|prompt| prompt.attachments.get(index)).ok_or_else(missing)?;
    let bytes = ctx.store().blob(&attachment.blob).await?.ok_or_else(missing)?;
    Ok((attachment.clone(), bytes))
}
