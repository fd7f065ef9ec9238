//! Finding the chat that a client continues. A client of chat completions sends the whole conversation each time and
//! names no session, so each of its messages would otherwise become a chat of its own.

use studio_domain::chat::run::{HistoryMessage, MessageRole, RunEvent};
use studio_domain::{AgentId, Event, SessionKey};
use studio_projections::Page;
use studio_projections::chat::search::SearchHit;
use studio_store::new_id;

use crate::chat::search;
use crate::chat::sessions::TargetRequest;
use crate::chat::turns::{self, SessionTarget};
use crate::{Context, Result};

/// Begins the key of each session that such a client began. No other is ever continued by its text.
const KEY_PREFIX: &str = "api-";
const SEARCHED_CHARS: usize = 200;
const MAX_CANDIDATES: i64 = 50;

/// The caller's session that has had exactly this conversation and nothing since, or else a new one.
pub async fn session_for(ctx: &Context, history: &[HistoryMessage], target: &TargetRequest) -> Result<SessionTarget> {
    if let [.., asked, replied] = history
        && (asked.role, replied.role) == (MessageRole::User, MessageRole::Assistant)
    {
        let start: String =
            asked.content.trim().lines().next().unwrap_or_default().chars().take(SEARCHED_CHARS).collect();
        for hit in search::messages(ctx, &start, None, Page::last(MAX_CANDIDATES)).await? {
            if is_open_to(&hit, target) && ends_with_turn(ctx, history, &hit).await? {
                return Ok(SessionTarget::Existing(hit.session.key));
            }
        }
    }
    Ok(SessionTarget::ExistingOrNew(SessionKey::new(format!("{KEY_PREFIX}{}", new_id()))))
}

fn is_open_to(SearchHit { session, run, number, .. }: &SearchHit, target: &TargetRequest) -> bool {
    *number == 0
        && session.key.as_str().starts_with(KEY_PREFIX)
        && session.last_run.as_ref() == Some(run)
        && !session.is_busy()
        && session.place.project.as_ref().map(ToString::to_string) == target.project
        // A project gives its own agent to a session that names none.
        && (session.agent == target.agent.as_deref().map(AgentId::new)
            || target.agent.is_none() && target.project.is_some())
}

/// Whether the hit's turn was this caller's, and `history` is that turn's history, prompt and reply.
async fn ends_with_turn(ctx: &Context, history: &[HistoryMessage], hit: &SearchHit) -> Result<bool> {
    let (Some(request), [earlier @ .., asked, replied]) = (ctx.log().entry(hit.turn).await?, history) else {
        return Ok(false);
    };
    let Event::Run(RunEvent::Requested { prompt, .. }) = request.event()? else { return Ok(false) };
    if request.metadata.actor != ctx.person().actor() || prompt.history != earlier || prompt.text != asked.content {
        return Ok(false);
    }
    let output = turns::find(&ctx.read().await?, &hit.run).await?.output();
    Ok(output.split_whitespace().eq(replied.content.split_whitespace()))
}
