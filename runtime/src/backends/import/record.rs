//! Records turns that ran outside Studio as the events that they would have produced here.

use std::collections::HashSet;
use std::time::Duration;

use studio_agents::{Backend, Conversation, ListedSession, PastTurn, StateFile, TurnUsage};
use studio_domain::backends::backend;
use studio_domain::chat::output::Output;
use studio_domain::chat::run::{Failure, FailureCause, Prompt, Run, RunCommand, RunCost, RunOutcome, RunReport};
use studio_domain::chat::session::{ImportSource, MAX_TITLE, Session, SessionCommand};
use studio_domain::history::redaction::is_redaction_of;
use studio_domain::{Actor, CommandError, RunId, SessionKey, Usage, problem};
use studio_projections::Page;
use studio_store::{Change, CommandOrigin, new_id, now};

use super::state_file::STATE_FILE;
use crate::backends::connection::monitor;
use crate::backends::import;
use crate::effects::run_blocking;
use crate::spending::run_cost::run_cost;
use crate::{Context, Error, Result};

/// An unfinished turn that has been silent this long is imported as it is. If it goes on later, the rest is imported as
/// a turn without a prompt.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(600);
const TURNS_PER_COMMIT: usize = 50;

/// Imports the new turns of a conversation. Returns false if it has to be tried again later.
pub(super) async fn catch_up(
    ctx: &Context,
    id: &str,
    backend: &dyn Backend,
    listed: &ListedSession,
    key: &SessionKey,
) -> Result<bool> {
    let after = imported_through(ctx, key).await?;
    let Ok(mut conversation) = backend.conversation(&listed.id, after).await else { return Ok(false) };
    // The gateway's API leaves out turns that its `state.db` still has.
    if (conversation.is_rewritten || conversation.is_partial) && monitor::connection_to(ctx, id).await.is_of_home() {
        let path = ctx.config().hermes_home.join(STATE_FILE);
        let listed = listed.clone();
        match run_blocking(move || Ok(StateFile::open(&path).and_then(|file| file.conversation(&listed, after))))
            .await?
        {
            Ok(whole) => conversation = whole,
            Err(why) => tracing::warn!("a conversation comes in without its earlier turns: {why}"),
        }
    }
    write(ctx, id, listed, key, conversation).await
}

/// The backend's id for the last message that has been read.
pub(super) async fn imported_through(ctx: &Context, key: &SessionKey) -> Result<i64> {
    Ok(ctx.store().load(Session::stream(key)).await?.import.as_ref().map_or(0, |mark| mark.through))
}

pub(super) async fn write(
    ctx: &Context,
    id: &str,
    listed: &ListedSession,
    key: &SessionKey,
    conversation: Conversation,
) -> Result<bool> {
    let Conversation { is_rewritten, mut turns, counters, .. } = conversation;
    let mut imported = ctx.store().load(Session::stream(key)).await?.import.clone();
    // Another importer may have read some of them meanwhile.
    turns.retain(|turn| imported.as_ref().is_none_or(|imported| turn.through > imported.through));
    let is_over = listed.has_ended() || listed.active_at() + SILENCE_TIMEOUT < now();
    let under_way = turns.pop_if(|last| !last.is_complete && !is_over);
    let known_texts = if is_rewritten { Some(message_texts(ctx, key).await?) } else { None };
    let counted = imported.as_ref().map(|imported| imported.counters).unwrap_or_default();
    let cost = cost_of_turns(ctx, id, listed, counters.since(counted), &turns).await?;
    let mut spend = (cost.usage.total() > 0).then_some(cost);

    let source: String = listed
        .source
        .iter()
        .flat_map(|source| source.chars())
        .filter(|c| c.is_ascii_alphanumeric() || *c == '_')
        .take(40)
        .collect();
    let batches: Vec<_> = if turns.is_empty() && imported.is_some() {
        vec![&turns[..]]
    } else {
        turns.chunks(TURNS_PER_COMMIT).collect()
    };
    for (number, batch) in (1..).zip(&batches) {
        let new_turns: Vec<_> = batch
            .iter()
            .filter(|turn| known_texts.as_ref().is_none_or(|known_texts| !is_copy(turn, known_texts)))
            .collect();
        // The gateway counts tokens for a whole conversation, so the last new turn carries them.
        let spend = spend.take_if(|_| number == batches.len() && !new_turns.is_empty());
        let reached = batch.last().map(|last| ImportSource {
            backend: id.to_owned(),
            backend_session: listed.id.clone(),
            source: source.clone(),
            through: last.through,
            active_at: last.ended_at,
            counters: if spend.is_some() { counters } else { counted },
        });
        let decide = |mut change: Change| async {
            let mut session = change.load(Session::stream(key)).await?;
            let name = import::backend_name_for(listed);
            if session.import != imported || (session.exists() && session.backend_name(key) != name) {
                return Err(CommandError::Conflict(problem::imported_by_another()).into());
            }
            let title = listed.title().map(|title| title.chars().take(MAX_TITLE).collect());
            change.occurred_at = Some(if session.exists() { listed.active_at() } else { listed.started_at() });
            let backend = (id != backend::DEFAULT).then(|| id.to_owned());
            let command = if session.exists() {
                SessionCommand::SuggestTitle { title }
            } else {
                SessionCommand::Create { title, model: None, alias: (name != key.as_str()).then_some(name), backend }
            };
            change.decide(&mut session, command).await?;
            for (turn_number, turn) in (1..).zip(&new_turns) {
                let spend = spend.clone().filter(|_| turn_number == new_turns.len());
                record_turn(&mut change, key, id, Actor::external(&source), turn, spend).await?;
            }
            if let Some(import) = reached.clone() {
                change.decide(&mut session, SessionCommand::Import(import)).await?;
            }
            Ok::<_, Error>(change)
        };
        ctx.store().commit(&CommandOrigin::new(Actor::system()), decide).await?;
        imported = reached;
    }
    Ok(under_way.is_none())
}

async fn message_texts(ctx: &Context, key: &SessionKey) -> Result<HashSet<String>> {
    let turns = ctx.read().await?.turns(key, Page::ALL).await?;
    Ok(turns.into_iter().flat_map(|turn| turn.messages).map(|message| message.text).collect())
}

/// Whether a turn repeats one that is already imported. When Hermes compacts a conversation, it saves the remaining
/// turns again under new ids, so only their text shows that they are not new.
fn is_copy(turn: &PastTurn, known: &HashSet<String>) -> bool {
    // A redacted text could match almost anything, so it counts as a match only for a turn that is marked as a copy.
    let is_redacted =
        |text: &str| !turn.is_original && known.iter().any(|known_text| is_redaction_of(known_text, text));
    let is_known = |text: &str| known.contains(text) || is_redacted(text);
    turn.texts()
        .chain([turn.prompt.as_str()])
        .all(|text| text.is_empty() || is_known(text) || PastTurn::is_compaction_note(text))
}

async fn cost_of_turns(
    ctx: &Context,
    id: &str,
    listed: &ListedSession,
    usage: Usage,
    turns: &[PastTurn],
) -> Result<RunCost> {
    // The gateway reports the cost of the whole conversation, so it applies only when all of it is imported at once.
    let cost_usd = listed.cost_usd().filter(|_| listed.usage() == usage);
    let metered = TurnUsage { usage, model: listed.model().map(str::to_owned), cost_usd, context: None };
    let calls = turns.iter().map(|turn| turn.replies as usize).sum();
    // The conversation's model may not be today's default, so it must not get the default's price.
    let connection = monitor::connection_to(ctx, id).await;
    run_cost(ctx, id, &connection, listed.model(), metered, calls, listed.active_at()).await
}

pub(crate) async fn record_turn(
    change: &mut Change,
    session: &SessionKey,
    backend: &str,
    sender: Actor,
    turn: &PastTurn,
    spend: Option<RunCost>,
) -> Result<()> {
    let id = RunId::new(new_id());
    let mut run = change.create(Run::stream(&id, session));
    let mut output = change.create(Output::stream(&id, session));
    change.actor = Some(sender);
    change.occurred_at = Some(turn.began_at);
    let prompt = Prompt { text: turn.prompt.clone(), ..Prompt::default() };
    change.decide(&mut run, RunCommand::Import { prompt, backend: backend.to_owned() }).await?;
    change.actor = Some(Actor::agent());
    for (at, command) in &turn.output {
        change.occurred_at = Some(*at);
        change.decide(&mut output, command.clone()).await?;
    }
    let outcome = if turn.is_complete {
        RunOutcome::Completed
    } else {
        RunOutcome::Interrupted(Failure::new(FailureCause::Unfinished, problem::imported_unfinished()))
    };
    change
        .decide(&mut run, RunCommand::Report { claim_number: 0, report: RunReport::Ended { outcome, spend } })
        .await?;
    change.actor = None;
    change.occurred_at = None;
    Ok(())
}
