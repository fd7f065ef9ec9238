//! Turns that were added elsewhere to a session that Studio keeps at the gateway, as with `hermes --resume`.

use studio_agents::{Backend, Conversation, Listed, PastTurn};
use studio_domain::copies::Copies;
use studio_domain::redaction::is_redaction_of;
use studio_domain::run::{Bookmark, RunEvent};
use studio_domain::session::{Session, SessionCommand};
use studio_domain::{Actor, Event, Refusal, RunId, SessionKey};
use studio_projections::Page;
use studio_store::{Change, Filter, Loaded, Origin};

use super::record::record;
use crate::{Result, Studio};

const RECENT: i64 = 200;

fn latest_before<'a>(bookmarks: &'a [(i64, RunId)], turn: &PastTurn) -> Option<&'a RunId> {
    bookmarks.iter().rfind(|(mark, _)| *mark < turn.through).map(|(_, run)| run)
}

/// False if it is too early to tell.
pub(super) async fn catch_up(
    studio: &Studio,
    id: &str,
    backend: &dyn Backend,
    listed: &Listed,
    key: &SessionKey,
) -> Result<bool> {
    let after = through(studio, listed, key).await?;
    let copies = studio.store.load(Copies::stream(key)).await?;
    let Ok(conversation) = backend.conversation(&listed.id, after).await else { return Ok(false) };
    write(studio, id, listed, key, (after, &copies), &conversation).await
}

pub(super) async fn through(studio: &Studio, listed: &Listed, key: &SessionKey) -> Result<i64> {
    Ok(studio.store.load(Session::stream(key)).await?.rejoined_through(&listed.id))
}

/// `copies` were loaded before the conversation was read. An outdated copy would bring back what was removed.
pub(super) async fn write(
    studio: &Studio,
    id: &str,
    listed: &Listed,
    key: &SessionKey,
    (after, copies): (i64, &Loaded<Copies>),
    conversation: &Conversation,
) -> Result<bool> {
    if copies.to_remove.iter().any(|copy| copy.backend_session == listed.id) {
        return Ok(false);
    }
    // Read after the messages, so that any of them that Studio caused has its run here.
    let reader = studio.projections.read().await?;
    if !reader.open_runs(Some(key)).await?.is_empty() {
        return Ok(false);
    }
    let turns = reader.turns(key, Page::last(RECENT)).await?;
    let bookmarks = bookmarks(studio, key, &listed.id).await?;
    let (mut foreign, mut previous) = (Vec::new(), after);
    for turn in &conversation.turns {
        let since = std::mem::replace(&mut previous, turn.through);
        // One of Studio's is the first after its bookmark. If Hermes split or moved it, its last reply still tells it.
        let mut is_own = false;
        for (mark, run) in bookmarks.iter().filter(|(mark, _)| *mark < turn.through) {
            let Some(own) = turns.iter().find(|own| own.run.id == *run) else {
                is_own |= *mark >= since;
                continue;
            };
            let is_its_prompt = own.prompt().is_some_and(|prompt| {
                turn.prompt.contains(prompt.text.trim()) || is_redaction_of(&prompt.text, &turn.prompt)
            });
            let is_its_reply = own.replies().last().is_some_and(|last| Some(last.text.as_str()) == turn.texts().last());
            is_own |= (*mark >= since && is_its_prompt)
                || (is_its_reply && (is_its_prompt || Some(run) == latest_before(&bookmarks, turn)));
        }
        foreign.extend(Some(turn).filter(|turn| {
            turn.is_original && turn.is_complete && !is_own && !PastTurn::is_compaction_note(&turn.prompt)
        }));
    }
    let Some(through) = foreign.last().map(|last| last.through) else { return Ok(true) };

    let decide = |mut change: Change| async {
        let mut session = change.load(Session::stream(key)).await?;
        if change.load(Copies::stream(key)).await?.version() != copies.version() {
            return Err(Refusal::Conflict("some of it has just been removed".into()).into());
        } else if session.rejoined_through(&listed.id) != after {
            return Err(Refusal::Conflict("another importer has just read it".into()).into());
        }
        for turn in &foreign {
            record(&mut change, key, id, Actor::elsewhere("hermes"), turn, None).await?;
        }
        let rejoin = SessionCommand::Rejoin { backend_session: listed.id.clone(), through };
        change.decide(&mut session, rejoin).await?;
        Ok::<_, crate::Error>(change)
    };
    studio.store.commit(&Origin::new(Actor::system()), decide).await.map(|_| true)
}

/// For each turn that Studio sent to this copy, the id of the message that it came after.
async fn bookmarks(studio: &Studio, key: &SessionKey, copy: &str) -> Result<Vec<(i64, RunId)>> {
    let prepared = Filter { subject: Some(key.clone()), event_types: vec!["run.prepared".into()], ..Filter::default() };
    let mut bookmarks = Vec::new();
    for entry in studio.store.read(&prepared, usize::MAX).await? {
        if let Event::Run(RunEvent::Prepared {
            bookmark: Bookmark::Gateway { backend_session: session, after_message, .. },
            ..
        }) = entry.event()?
            && session == copy
        {
            bookmarks.push((after_message, RunId::new(&entry.stream_id)));
        }
    }
    Ok(bookmarks)
}
