//! Choosing a room's agents, finding who answers a message, and passing the word on.

use studio_agents::without_thinking;
use studio_domain::chat::room::{Handover, Room, RoomTurn};
use studio_domain::chat::run::{Prompt, Run, RunCommand, RunOutcome, RunReport};
use studio_domain::chat::session::{Session, SessionCommand};
use studio_domain::{AgentId, CommandError, RunId, SessionKey, problem};
use studio_projections::Page;
use studio_projections::chat::runs::RunRow;
use studio_store::{Change, Loaded, new_id};

use super::model_input::assemble;
use super::sessions::{Target, TargetRequest};
use crate::{Context, Result};

/// Enough to get past a title and a summary to the last turn.
const RECENT_RUNS: i64 = 5;

async fn room_of(ctx: &Context, agents: &[AgentId]) -> Result<Room> {
    Ok(Room::new(&ctx.read().await?.without_timeout().agent_catalog().await?, agents))
}

pub(super) async fn apply(
    ctx: &Context,
    change: &mut Change,
    session: &mut Loaded<Session>,
    requested: &TargetRequest,
) -> Result<()> {
    let Some(agents) = &requested.room else { return Ok(()) };
    change.decide(session, SessionCommand::ChooseRoom(agents.clone())).await?;
    let room = room_of(ctx, &session.room).await?;
    match session.room.iter().find(|id| room.0.get(id).is_none()) {
        Some(unknown) => Err(CommandError::Invalid(problem::no_such_agent(unknown).about("roomAgentIds")).into()),
        None => Ok(()),
    }
}

/// In a room, gives a person's message to the first agent that it mentions. One that mentions nobody goes to `chosen`, or
/// else to whoever answered last.
pub(crate) async fn address(
    ctx: &Context,
    (key, session): (&SessionKey, &Session),
    text: &str,
    chosen: Option<AgentId>,
    target: Target,
) -> Result<(Target, Option<RoomTurn>)> {
    if session.room.is_empty() {
        return Ok((target, None));
    }
    let runs = ctx.read().await?.runs(key, Page::last(RECENT_RUNS)).await?;
    let usual = chosen.or_else(|| runs.into_iter().find_map(|run| run.room.and(run.agent)));
    Ok(match room_of(ctx, &session.room).await?.first_turn(text, usual.as_ref()) {
        Some((agent, turn)) => (Target { agent: Some(agent), ..target }, Some(turn)),
        None => (target, None),
    })
}

/// Tells a turn's agent who else is there.
pub(super) async fn instructions(ctx: &Context, prompt: &Prompt) -> Result<Option<String>> {
    let Some((turn, speaker)) = prompt.room.as_ref().zip(prompt.agent.as_ref()) else { return Ok(None) };
    Ok(Some(room_of(ctx, &turn.agents).await?.instructions(speaker)))
}

/// What an ending turn leads to.
pub(super) enum Sequel {
    Nothing,
    Turn(Box<RunCommand>),
    /// It goes into the ending run's own stream.
    Stopped(Box<RunReport>),
}

/// A turn that was stopped leads to nothing. After one that failed, those who were already waiting still answer.
pub(super) async fn sequel(ctx: &Context, ending: &RunRow, state: &Run, outcome: &RunOutcome) -> Result<Sequel> {
    let Some((turn, speaker)) = ending.room.as_ref().zip(ending.agent.as_ref()) else { return Ok(Sequel::Nothing) };
    let session = ctx.store().load(Session::stream(&ending.session_key)).await?;
    if state.stop_requested || *outcome == RunOutcome::Cancelled || session.is_deleted() {
        return Ok(Sequel::Nothing);
    }
    let finished =
        ctx.read().await?.without_timeout().turn(&ending.id).await?.filter(|_| *outcome == RunOutcome::Completed);
    let replies: Vec<_> = finished.iter().flat_map(|it| it.replies()).map(|it| without_thinking(&it.text)).collect();
    // A replay's session has no room, so nobody follows it.
    let room = room_of(ctx, &session.room).await?;
    Ok(match room.after(turn, speaker, &replies.join("\n")) {
        Handover::Nobody => Sequel::Nothing,
        Handover::Stopped(unanswered) => Sequel::Stopped(Box::new(RunReport::ChainStopped { unanswered })),
        Handover::To(agent, next) => {
            let Prompt { mode, auto_approve, .. } = assemble::prompt_of(ctx, ending).await?;
            let text = room.handover_note(&agent, &next);
            // A model that the backend lacks fails that turn with its reason, and must not keep this one from ending.
            let chosen = session.model().filter(|_| session.backend() == ending.backend).map(str::to_owned);
            let model = chosen.or_else(|| room.0.get(&agent)?.1.model.clone());
            let target = Target { backend: ending.backend.clone(), model, agent: Some(agent) };
            Sequel::Turn(Box::new(target.request(Prompt {
                text,
                mode,
                auto_approve,
                room: Some(next),
                ..Prompt::default()
            })))
        }
    })
}

impl Sequel {
    pub async fn request_turn(self, change: &mut Change, key: &SessionKey) -> Result<()> {
        let Self::Turn(request) = self else { return Ok(()) };
        let mut run = change.create(Run::stream(&RunId::new(new_id()), key));
        Ok(change.decide(&mut run, *request).await?)
    }
}
