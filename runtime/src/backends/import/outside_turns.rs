//! Turns that were added elsewhere to a session that Studio keeps at the gateway, as with `hermes --resume`.

use studio_agents::{Backend, Conversation, ListedSession, PastTurn};
use studio_domain::chat::run::{RecoveryPoint, RunEvent, RunEventType};
use studio_domain::chat::session::{Session, SessionCommand};
use studio_domain::history::backend_copies::BackendCopies;
use studio_domain::history::redaction::is_redaction_of;
use studio_domain::{Actor, CommandError, Event, RunId, SessionKey, problem};
use studio_projections::Page;
use studio_projections::chat::turns::Turn;
use studio_store::{Change, CommandOrigin, Filter, Loaded};

use super::record::record_turn;
use crate::{Context, Error, Result};

const RECENT_TURNS: i64 = 200;

fn latest_before<'a>(recovery_points: &'a [(i64, RunId)], turn: &PastTurn) -> Option<&'a RunId> {
    recovery_points.iter().rfind(|(after_message, _)| *after_message < turn.through).map(|(_, run)| run)
}

/// Imports the turns that were added outside Studio. Returns false if it has to be tried again later.
pub(super) async fn catch_up(
    ctx: &Context,
    id: &str,
    backend: &dyn Backend,
    listed: &ListedSession,
    key: &SessionKey,
) -> Result<bool> {
    let after = imported_through(ctx, listed, key).await?;
    let copies = ctx.store().load(BackendCopies::stream(key)).await?;
    let Ok(conversation) = backend.conversation(&listed.id, after).await else { return Ok(false) };
    write(ctx, id, listed, key, after, &copies, &conversation).await
}

/// The backend's id of the last message that has been imported.
pub(super) async fn imported_through(ctx: &Context, listed: &ListedSession, key: &SessionKey) -> Result<i64> {
    Ok(ctx.store().load(Session::stream(key)).await?.external_turns_imported_through(&listed.id))
}

/// Records the outside turns of `conversation`, which was read from message `after` on. `copies` must have been loaded
/// before that read, because an outdated copy would bring back removed content.
pub(super) async fn write(
    ctx: &Context,
    id: &str,
    listed: &ListedSession,
    key: &SessionKey,
    after: i64,
    copies: &Loaded<BackendCopies>,
    conversation: &Conversation,
) -> Result<bool> {
    if copies.to_remove.iter().any(|copy| copy.backend_session == listed.id) {
        return Ok(false);
    }
    // The runs are read after the messages, so every message that Studio caused has its run here.
    let reader = ctx.read().await?;
    if !reader.open_runs(Some(key)).await?.is_empty() {
        return Ok(false);
    }
    let turns = reader.turns(key, Page::last(RECENT_TURNS)).await?;
    let recovery_points = recovery_points(ctx, key, &listed.id).await?;
    let mut outside_turns = Vec::new();
    let mut previous = after;
    for turn in &conversation.turns {
        let since = std::mem::replace(&mut previous, turn.through);
        if turn.is_original
            && turn.is_complete
            && !PastTurn::is_compaction_note(&turn.prompt)
            && !was_sent_by_studio(turn, since, &recovery_points, &turns)
        {
            outside_turns.push(turn);
        }
    }
    let Some(through) = outside_turns.last().map(|last| last.through) else { return Ok(true) };

    let decide = |mut change: Change| async {
        let mut session = change.load(Session::stream(key)).await?;
        if change.load(BackendCopies::stream(key)).await?.version() != copies.version() {
            return Err(CommandError::Conflict(problem::removed_during_import()).into());
        } else if session.external_turns_imported_through(&listed.id) != after {
            return Err(CommandError::Conflict(problem::imported_by_another()).into());
        }
        for turn in &outside_turns {
            record_turn(&mut change, key, id, Actor::external("hermes"), turn, None).await?;
        }
        let rejoin = SessionCommand::ImportExternalTurns { backend_session: listed.id.clone(), through };
        change.decide(&mut session, rejoin).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(&CommandOrigin::new(Actor::system()), decide).await.map(|_| true)
}

/// Whether `turn`, whose messages follow the message `since`, is one of `studio_turns`.
///
/// A turn from Studio is the first after its recovery point. If Hermes split or moved it, its last reply identifies it.
fn was_sent_by_studio(turn: &PastTurn, since: i64, recovery_points: &[(i64, RunId)], studio_turns: &[Turn]) -> bool {
    recovery_points.iter().filter(|(after_message, _)| *after_message < turn.through).any(|(after_message, run)| {
        let directly_precedes = *after_message >= since;
        let Some(sent) = studio_turns.iter().find(|sent| sent.run.id == *run) else { return directly_precedes };
        let has_same_prompt = sent.prompt().is_some_and(|prompt| {
            turn.prompt.contains(prompt.text.trim()) || is_redaction_of(&prompt.text, &turn.prompt)
        });
        let has_same_reply = sent.replies().last().is_some_and(|last| Some(last.text.as_str()) == turn.texts().last());
        (directly_precedes && has_same_prompt)
            || (has_same_reply && (has_same_prompt || Some(run) == latest_before(recovery_points, turn)))
    })
}

/// For each turn that Studio sent to this copy, the id of the message that it came after.
async fn recovery_points(ctx: &Context, key: &SessionKey, copy: &str) -> Result<Vec<(i64, RunId)>> {
    let prepared =
        Filter { subject: Some(key.clone()), event_types: vec![RunEventType::Prepared.into()], ..Filter::default() };
    let mut recovery_points = Vec::new();
    for entry in ctx.store().read(&prepared, usize::MAX).await? {
        if let Event::Run(RunEvent::Prepared {
            recovery_point: RecoveryPoint::Gateway { backend_session: session, after_message, .. },
            ..
        }) = entry.event()?
            && session == copy
        {
            recovery_points.push((after_message, RunId::new(&entry.stream_id)));
        }
    }
    Ok(recovery_points)
}
