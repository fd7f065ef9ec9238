//! The erasures that retention makes. They do not wait for copies elsewhere, which workers remove.

use studio_domain::chat::run::RunEventType;
use studio_domain::chat::session::SessionEventType;
use studio_domain::history::redaction::{Redaction, RedactionEvent, RedactionEventType};
use studio_domain::replay::case::CaseEventType;
use studio_domain::storage::expiry::ExpiredChat;
use studio_domain::{CommandError, Event, EventType, Millis, Position, SessionKey, problem};
use studio_projections::Page;
use studio_store::{Change, CommandOrigin, Commit, Filter};

use super::plan::plan_request_erasure;
use super::{Originals, add_erasure, copies};
use crate::chat::{sessions, versions};
use crate::{Context, Error, Result};

/// Each of these shows that someone still wants a chat.
const SIGNS_OF_USE: [EventType<'static>; 4] =
    [RunEventType::Requested, SessionEventType::Pinned, SessionEventType::Undeleted, CaseEventType::Saved];

/// The sessions whose steps were sent the results of this one's.
pub(crate) async fn sessions_informed_by(ctx: &Context, key: &SessionKey) -> Result<Vec<SessionKey>> {
    let runs = ctx.read().await?.runs(key, Page::ALL).await?;
    copies::sessions_of_dependent_steps(ctx, runs.iter().map(|run| run.id.as_str()).collect()).await
}

/// Refuses if the chat's family has been used after `since`, and makes the change conflict if that happens meanwhile.
async fn require_unused(ctx: &Context, change: &mut Change, chat: &ExpiredChat, since: Position) -> Result<()> {
    let reader = ctx.read().await?;
    for key in &chat.family {
        let event_types = SIGNS_OF_USE.map(String::from).into();
        let signs = Filter { after: since, subject: Some(key.clone()), event_types, ..Filter::default() };
        let has_new_fork = reader.forks(key).await?.iter().any(|fork| fork.created > since);
        if has_new_fork || !ctx.store().read(&signs, 1).await?.is_empty() {
            return Err(CommandError::Conflict(problem::contended()).into());
        }
    }
    SIGNS_OF_USE.into_iter().for_each(|sign| change.expect_none_in(chat.family.clone(), sign, reader.position));
    change.expect_at_most(0, SessionEventType::Forked, reader.position);
    Ok(())
}

/// `found_at` is the position at which the chat was found to be past its age.
pub(crate) async fn erase_expired_chat(ctx: &Context, chat: &ExpiredChat, found_at: Position) -> Result<()> {
    let delete = |mut change: Change| async {
        require_unused(ctx, &mut change, chat, found_at).await?;
        for key in versions::with_other_versions(ctx, &mut change, std::slice::from_ref(&chat.key)).await? {
            sessions::end_session(ctx, &mut change, &key).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(&ctx.origin(), delete).await?;
    let erase = |mut change: Change| async {
        require_unused(ctx, &mut change, chat, found_at).await?;
        add_erasure(ctx, change, &chat.key, false, Originals::Keep).await
    };
    ctx.store().commit(&ctx.origin(), erase).await.map(drop)
}

/// Erases what was sent in the model calls that began at these positions.
pub(crate) async fn erase_model_requests(
    ctx: &Context,
    origin: &CommandOrigin,
    before: Millis,
    positions: &[Position],
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut stream = change.extend(Redaction::stream(None)).await?;
        let replacements = change.replace_payloads(plan_request_erasure(ctx, positions).await?);
        let redacted =
            RedactionEvent::Redacted { session_key: None, dispatch: None, requests_before: Some(before), replacements };
        change.decide(&mut stream, redacted).await?;
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}

/// The last erasure or redaction after a position. The expiry of model requests does not count, as it takes nothing
/// from a chat or a file.
pub(crate) async fn latest_removal_of_content(ctx: &Context, after: Position) -> Result<Option<Position>> {
    let event_types = vec![RedactionEventType::Redacted.into()];
    let mut filter = Filter { after, event_types, newest_first: true, ..Filter::default() };
    while let Some(entry) = ctx.store().read(&filter, 1).await?.pop() {
        if matches!(entry.event()?, Event::Redaction(RedactionEvent::Redacted { requests_before: None, .. })) {
            return Ok(Some(entry.position));
        }
        filter = filter.continued_past(entry.position);
    }
    Ok(None)
}
