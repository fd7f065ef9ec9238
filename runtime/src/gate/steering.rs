//! Sending a message to the turn that is running.

use studio_domain::chat::run::{Prompt, Run, RunCommand};
use studio_domain::chat::session::Session;
use studio_domain::{RunId, SessionKey};
use studio_projections::chat::runs::RunRow;
use studio_store::{Change, CommandOrigin, Commit, new_id};

use crate::chat::model_input::assemble;
use crate::chat::rooms;
use crate::chat::sessions::{Target, TargetRequest};
use crate::chat::turns::{self, Message, SessionTarget};
use crate::teams::agents;
use crate::{Context, Result};

/// The model gets the message at its next call. If no turn at the gate can take it, or the turn is someone else's, it
/// is sent as an ordinary message.
pub async fn steer(ctx: &Context, origin: &CommandOrigin, key: &SessionKey, text: &str) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let session = ctx.store().load(Session::stream(key)).await?;
        session.require_open().and(session.require_not_for_testing())?;
        let open_runs = ctx.read().await?.open_runs(Some(key)).await?;
        if let Some(current) = open_runs
            .first()
            .filter(|run| run.started_at.is_some() && run.summary_through.is_none() && run.user == ctx.person().id)
        {
            let mut run = change.load(Run::stream(&current.id, key)).await?;
            let may_be_gated = run.gated_in.is_some() || run.recovery_point.is_none();
            if may_be_gated && !run.ended && !run.stop_requested {
                change.decide(&mut run, RunCommand::Steer(text.to_owned())).await?;
                return Ok(change);
            }
        }
        let message = Message {
            to: SessionTarget::Existing(key.clone()),
            prompt: Prompt { text: text.to_owned(), ..Prompt::default() },
            uploads: Vec::new(),
            target: TargetRequest::default(),
            keeps_mode: true,
        };
        turns::request_turn(ctx, change, &message).await
    };
    ctx.store().commit(origin, decide).await
}

/// Makes the messages that an ending turn never gave to the model the session's next message. It goes where that turn did.
pub(crate) async fn send_undelivered(ctx: &Context, change: &mut Change, ending: &RunRow, state: &Run) -> Result<()> {
    let Some(text) = state.undelivered_steers() else { return Ok(()) };
    let session = change.load(Session::stream(&ending.session_key)).await?;
    if session.is_deleted() {
        return Ok(());
    }
    let Prompt { agent, mode, .. } = assemble::prompt_of(ctx, ending).await?;
    let same = Target { backend: ending.backend.clone(), model: ending.model.clone(), agent: agent.clone() };
    let (mut target, room) = rooms::address(ctx, (&ending.session_key, &session), &text, agent.clone(), same).await?;
    if let Some(other) = target.agent.as_ref().filter(|_| target.agent != agent && session.model().is_none()) {
        target.model = agents::find_persona(ctx, other).await?.and_then(|persona| persona.model);
    }
    let mut next = change.create(Run::stream(&RunId::new(new_id()), &ending.session_key));
    Ok(change.decide(&mut next, target.request(Prompt { text, mode, room, ..Prompt::default() })).await?)
}
