//! Sharing a chat with people and projects, and an admin's look into a private one.

use studio_domain::access::sharing::{ShareTarget, Sharing, SharingCommand};
use studio_domain::access::visibility::{Access, Resource};
use studio_domain::chat::session::Session;
use studio_domain::{CommandError, SessionKey, UserId, problem};
use studio_projections::access::sharing::SharingRow;
use studio_projections::chat::sessions::SessionRow;
use studio_projections::{Page, Reader};
use studio_store::{Change, CommandOrigin, Commit, now};

use super::{people, users};
use crate::chat::sessions;
use crate::projects::commands;
use crate::{Context, Error, Result};

pub struct ChatSharing {
    pub session: SessionRow,
    pub row: SharingRow,
    /// The reader's own.
    pub access: Access,
}

pub async fn read(reader: &Reader<'_>, key: &SessionKey) -> Result<ChatSharing> {
    let session = sessions::find(reader, key).await?;
    let row = reader.get(session.chat_key().as_str()).await?.unwrap_or_default();
    let access = reader.access_to(&Resource::session(key)).await?.ok_or_else(Session::not_found)?;
    Ok(ChatSharing { session, row, access })
}

/// `None` withdraws the share.
pub async fn share(
    ctx: &Context,
    origin: &CommandOrigin,
    key: &SessionKey,
    with: ShareTarget,
    access: Option<Access>,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let reader = ctx.read().await?;
        let session = sessions::find(&reader, key).await?;
        people::require_access(ctx, &Resource::session(key), Access::Manage).await?;
        match &with {
            _ if access.is_none() => {}
            _ if session.is_for_work() => return Err(CommandError::Conflict(problem::work_follows_project()).into()),
            ShareTarget::UserId(user) if *user == session.owner => return Ok(change),
            ShareTarget::UserId(user) => drop(users::find(&reader, user).await?),
            ShareTarget::ProjectId(project) => drop(commands::find(&reader, project).await?),
        }
        change.execute(Sharing::stream(session.chat_key()), SharingCommand::Share(with.clone(), access)).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// A person's own chats, for an admin. They are private, so the caller must show nothing that was written in them.
pub async fn chats_of(ctx: &Context, user: &UserId, page: Page) -> Result<Vec<SessionRow>> {
    let all = ctx.unrestricted();
    let reader = all.read().await?;
    users::find(&reader, user).await?;
    Ok(reader.chats_of(user, page).await?)
}

/// Lets the admin read the chat for a while.
pub async fn look(ctx: &Context, origin: &CommandOrigin, key: &SessionKey, reason: &str) -> Result<Commit> {
    let all = ctx.unrestricted();
    let session = sessions::find(&all.read().await?, key).await?;
    if session.is_for_work() {
        return Err(CommandError::Conflict(problem::work_follows_project()).into());
    }
    let look = SharingCommand::Look { user: ctx.person().id.clone(), reason: reason.to_owned(), now: now() };
    Ok(all.store().execute(origin, Sharing::stream(session.chat_key()), look).await?)
}
