//! Turns that were had elsewhere, as the events that they would have been here.

use std::collections::HashSet;
use std::time::Duration;

use studio_agents::{Backend, Conversation, Listed, Metered, PastTurn, StateFile};
use studio_domain::output::Output;
use studio_domain::redaction::is_redaction_of;
use studio_domain::run::{Cause, Failure, Outcome, Prompt, Report, Run, RunCommand, Spend};
use studio_domain::session::{Import, MAX_TITLE, Session, SessionCommand};
use studio_domain::{Actor, Refusal, RunId, SessionKey, Usage, backend};
use studio_projections::Page;
use studio_store::{Change, Origin, new_id, now};

use super::state_file::STATE_FILE;
use crate::host::on_disk;
use crate::{Result, Studio};

/// A turn that has been silent this long is taken as it is. Any rest comes in as a turn without a prompt.
const QUIET: Duration = Duration::from_secs(600);
const TURNS_AT_ONCE: usize = 50;
const UNFINISHED: &str = "This turn was had outside Studio, and has no final reply.";

/// False if a turn is still under way.
pub(super) async fn catch_up(
    studio: &Studio,
    id: &str,
    backend: &dyn Backend,
    listed: &Listed,
    key: &SessionKey,
) -> Result<bool> {
    let after = through(studio, key).await?;
    let Ok(mut conversation) = backend.conversation(&listed.id, after).await else { return Ok(false) };
    // The gateway's file has what the gateway leaves out.
    if (conversation.is_rewritten || conversation.is_partial) && studio.connection_to(id).await.is_of_home() {
        let path = studio.config.hermes_home.join(STATE_FILE);
        let listed = listed.clone();
        match on_disk(move || Ok(StateFile::open(&path).and_then(|file| file.conversation(&listed, after)))).await? {
            Ok(whole) => conversation = whole,
            Err(why) => tracing::warn!("a conversation comes in without its earlier turns: {why}"),
        }
    }
    write(studio, id, listed, key, conversation).await
}

/// The backend's id for the last message that has been read.
pub(super) async fn through(studio: &Studio, key: &SessionKey) -> Result<i64> {
    Ok(studio.store.load(Session::stream(key)).await?.import.as_ref().map_or(0, |mark| mark.through))
}

pub(super) async fn write(
    studio: &Studio,
    id: &str,
    listed: &Listed,
    key: &SessionKey,
    conversation: Conversation,
) -> Result<bool> {
    let Conversation { is_rewritten, mut turns, counters, .. } = conversation;
    let mut mark = studio.store.load(Session::stream(key)).await?.import.clone();
    // Another importer may have read some of them meanwhile.
    turns.retain(|turn| mark.as_ref().is_none_or(|mark| turn.through > mark.through));
    let is_over = listed.has_ended() || listed.active_at() + QUIET < now();
    let under_way = turns.pop_if(|last| !last.is_complete && !is_over);
    let known = if is_rewritten { Some(texts(studio, key).await?) } else { None };
    let spent = mark.as_ref().map(|mark| mark.counters).unwrap_or_default();
    let mut spend =
        Some(spend(studio, id, listed, counters.since(spent), &turns).await?).filter(|spend| spend.usage.total() > 0);

    let source: String = listed
        .source
        .iter()
        .flat_map(|source| source.chars())
        .filter(|c| c.is_ascii_alphanumeric() || *c == '_')
        .take(40)
        .collect();
    let batches: Vec<_> =
        if turns.is_empty() && mark.is_some() { vec![&turns[..]] } else { turns.chunks(TURNS_AT_ONCE).collect() };
    for (number, batch) in (1..).zip(&batches) {
        let fresh: Vec<_> =
            batch.iter().filter(|turn| known.as_ref().is_none_or(|known| !is_copy(turn, known))).collect();
        // The gateway counts tokens for a whole conversation, so the last new turn carries them.
        let spend = spend.take_if(|_| number == batches.len() && !fresh.is_empty());
        let reached = batch.last().map(|last| Import {
            backend: id.to_owned(),
            backend_session: listed.id.clone(),
            source: source.clone(),
            through: last.through,
            active_at: last.ended_at,
            counters: if spend.is_some() { counters } else { spent },
        });
        let decide = |mut change: Change| async {
            let mut session = change.load(Session::stream(key)).await?;
            let name = super::name_of(listed);
            if session.import != mark || (session.exists() && session.backend_name(key) != name) {
                return Err(Refusal::Conflict("another importer has just read it".into()).into());
            }
            let title = listed.title().map(|title| title.chars().take(MAX_TITLE).collect());
            change.occurred_at = Some(if session.exists() { listed.active_at() } else { listed.started_at() });
            let backend = (id != backend::DEFAULT).then(|| id.to_owned());
            let command = if session.exists() {
                SessionCommand::Suggest { title }
            } else {
                SessionCommand::Create { title, model: None, alias: (name != key.as_str()).then_some(name), backend }
            };
            change.decide(&mut session, command).await?;
            for (place, turn) in (1..).zip(&fresh) {
                let spend = spend.clone().filter(|_| place == fresh.len());
                record(&mut change, key, id, Actor::elsewhere(&source), turn, spend).await?;
            }
            if let Some(import) = reached.clone() {
                change.decide(&mut session, SessionCommand::Import(import)).await?;
            }
            Ok::<_, crate::Error>(change)
        };
        studio.store.commit(&Origin::new(Actor::system()), decide).await?;
        mark = reached;
    }
    Ok(under_way.is_none())
}

async fn texts(studio: &Studio, key: &SessionKey) -> Result<HashSet<String>> {
    let turns = studio.projections.read().await?.turns(key, Page::ALL).await?;
    Ok(turns.into_iter().flat_map(|turn| turn.messages).map(|message| message.text).collect())
}

/// When Hermes compacts, it stores what is left again under new ids. Only the words tell those from new turns.
fn is_copy(turn: &PastTurn, known: &HashSet<String>) -> bool {
    // A redacted text may stand for any, so it excuses only a turn that shows the sign of being a copy.
    let is_redacted = |text: &str| !turn.is_original && known.iter().any(|ours| is_redaction_of(ours, text));
    let is_known = |text: &str| known.contains(text) || is_redacted(text);
    turn.texts()
        .chain([turn.prompt.as_str()])
        .all(|text| text.is_empty() || is_known(text) || PastTurn::is_compaction_note(text))
}

async fn spend(studio: &Studio, id: &str, listed: &Listed, usage: Usage, turns: &[PastTurn]) -> Result<Spend> {
    // The gateway's cost is that of the whole conversation, so it serves only when all of it comes in at once.
    let cost_usd = listed.cost_usd().filter(|_| listed.usage() == usage);
    let metered = Metered { usage, model: listed.model().map(str::to_owned), cost_usd, context: None };
    let calls = turns.iter().map(|turn| turn.replies as usize).sum();
    // Its model need not be today's default, whose price it must not take.
    studio.spend(id, &*studio.connection_to(id).await, listed.model(), metered, calls, listed.active_at()).await
}

pub(super) async fn record(
    change: &mut Change,
    session: &SessionKey,
    backend: &str,
    asker: Actor,
    turn: &PastTurn,
    spend: Option<Spend>,
) -> Result<()> {
    let id = RunId::new(new_id());
    let (mut run, mut output) = (change.create(Run::stream(&id, session)), change.create(Output::stream(&id, session)));
    (change.actor, change.occurred_at) = (Some(asker), Some(turn.began_at));
    let prompt = Prompt { text: turn.prompt.clone(), ..Prompt::default() };
    change.decide(&mut run, RunCommand::Recount { prompt, backend: backend.to_owned() }).await?;
    change.actor = Some(Actor::agent());
    for (at, command) in &turn.output {
        change.occurred_at = Some(*at);
        change.decide(&mut output, command.clone()).await?;
    }
    let outcome = if turn.is_complete {
        Outcome::Completed
    } else {
        Outcome::Interrupted(Failure::new(Cause::Unfinished, UNFINISHED))
    };
    change.decide(&mut run, RunCommand::Report { tenure: 0, report: Report::Ended { outcome, spend } }).await?;
    (change.actor, change.occurred_at) = (None, None);
    Ok(())
}
