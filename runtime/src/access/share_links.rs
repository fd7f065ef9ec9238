//! Links that show a snapshot of a chat to someone who has no account. A link holds a position and not a copy, so what
//! is erased later is gone from it too.

use studio_domain::access::sharing::{
    DEFAULT_LINK_LIFETIME, ShareLink, Sharing, SharingCommand, SharingEvent, SharingEventType,
};
use studio_domain::access::visibility::{Access, Resource};
use studio_domain::{CommandError, Event, Millis, Position, SessionKey, ShareLinkId, problem};
use studio_projections::Page;
use studio_projections::chat::turns::Turn;
use studio_store::{Change, CommandOrigin, Commit, StoredToken, TokenPurpose, new_id, now};

use super::{login, people};
use crate::chat::sessions;
use crate::{Context, Error, Principal, Result};

const MAX_TURNS: i64 = 500;

pub struct Snapshot {
    pub title: String,
    pub at: Position,
    pub taken_at: Millis,
    /// Oldest first.
    pub turns: Vec<Turn>,
    /// There are earlier turns than these.
    pub is_cut: bool,
    pub has_tool_output: bool,
}

pub struct LinkRequest {
    /// The position that was previewed. `None` is the present.
    pub at: Option<Position>,
    pub has_tool_output: bool,
    pub expires_at: Option<Millis>,
}

fn token_id(chat: &SessionKey, link: &ShareLinkId) -> String {
    format!("{chat} {link}")
}

/// What a link would show. Only someone who may make one can ask.
pub async fn snapshot(
    ctx: &Context,
    key: &SessionKey,
    at: Option<Position>,
    has_tool_output: bool,
) -> Result<Snapshot> {
    let now = ctx.read().await?;
    sessions::find(&now, key).await?;
    people::require_access(ctx, &Resource::session(key), Access::Manage).await?;
    let then = ctx.read_at(at.unwrap_or(now.position).min(now.position));
    let title = sessions::find(&then, key).await?.name().to_owned();
    let mut turns = then.turns(key, Page::last(MAX_TURNS + 1)).await?;
    let is_cut = turns.len() as i64 > MAX_TURNS;
    turns.truncate(MAX_TURNS as usize);
    turns.retain(|turn| turn.run.summary_through.is_none() && !turn.run.is_withdrawn());
    turns.reverse();
    Ok(Snapshot { title, at: then.position, taken_at: then.time().await?, turns, is_cut, has_tool_output })
}

/// Returns the link's token, which is shown this once.
pub async fn create(
    ctx: &Context,
    origin: &CommandOrigin,
    key: &SessionKey,
    request: &LinkRequest,
) -> Result<(String, ShareLink, Commit)> {
    let reader = ctx.read().await?;
    let session = sessions::find(&reader, key).await?;
    let link = ShareLink {
        id: ShareLinkId::new(new_id()),
        session_key: key.clone(),
        at: request.at.unwrap_or(reader.position).clamp(session.created, reader.position.max(session.created)),
        has_tool_output: request.has_tool_output,
        expires_at: request.expires_at.unwrap_or(now() + DEFAULT_LINK_LIFETIME),
    };
    let token = login::new_token();
    let decide = |mut change: Change| async {
        change
            .execute(Sharing::stream(session.chat_key()), SharingCommand::CreateLink { link: link.clone(), now: now() })
            .await?;
        let id = token_id(session.chat_key(), &link.id);
        change.add_token(
            &login::token_hash(&token, None),
            &StoredToken::new(TokenPurpose::ShareLink, &id, &ctx.person().id, link.expires_at),
        );
        Ok::<_, Error>(change)
    };
    let commit = ctx.store().commit(origin, decide).await?;
    match commit.find(SharingEventType::LinkCreated).map(|entry| entry.event()).transpose()? {
        Some(Event::Sharing(SharingEvent::LinkCreated { link: made })) if made.id == link.id => {
            Ok((token, link, commit))
        }
        _ => Err(CommandError::Conflict(problem::token_shown_once()).into()),
    }
}

pub async fn revoke(ctx: &Context, origin: &CommandOrigin, key: &SessionKey, link: &ShareLinkId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let session = sessions::find(&ctx.read().await?, key).await?;
        change.execute(Sharing::stream(session.chat_key()), SharingCommand::RevokeLink(link.clone())).await?;
        change.remove_token(&token_id(session.chat_key(), link));
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// A link works only as long as the person who made it could make it again.
pub async fn open(ctx: &Context, token: &str) -> Result<(Snapshot, Millis)> {
    let gone = || CommandError::NotFound(problem::share_link_gone());
    let stored = login::find_token(ctx, token, TokenPurpose::ShareLink).await?.ok_or_else(gone)?;
    let (chat, id) = stored.id.split_once(' ').ok_or_else(gone)?;
    let sharing = ctx.store().load(Sharing::stream(&SessionKey::new(chat))).await?;
    let link = sharing.links.iter().find(|link| link.id.as_str() == id).ok_or_else(gone)?;
    let maker = ctx.acting_as(Principal::Person(people::find(ctx, &stored.user).await?.ok_or_else(gone)?.into()));
    match snapshot(&maker, &link.session_key, Some(link.at), link.has_tool_output).await {
        Err(Error::Refused(_)) => Err(gone().into()),
        snapshot => Ok((snapshot?, link.expires_at)),
    }
}
