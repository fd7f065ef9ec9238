//! One action on many sessions, which is carried out on all of them or on none.

use studio_domain::chat::session::{Session, SessionCommand, is_same_tag};
use studio_domain::{CommandError, SessionKey, problem};
use studio_store::{Change, CommandOrigin, Commit};

use super::{sessions, versions};
use crate::inbox::read_marks;
use crate::{Context, Error, Result};

const MAX_SESSIONS: usize = 1000;

pub enum BulkAction {
    Pin(bool),
    Archive(bool),
    MarkRead,
    MarkUnread,
    AddTag(String),
    RemoveTag(String),
    Delete,
    Restore,
}

pub async fn apply(ctx: &Context, origin: &CommandOrigin, keys: &[SessionKey], action: &BulkAction) -> Result<Commit> {
    if keys.len() > MAX_SESSIONS {
        return Err(CommandError::Invalid(problem::too_many_items("sessionKeys", keys.len(), MAX_SESSIONS)).into());
    }
    let decide = |mut change: Change| async {
        let keys = match action {
            BulkAction::Delete | BulkAction::Restore => versions::with_other_versions(ctx, &mut change, keys).await?,
            _ => versions::current_versions(ctx, keys).await?,
        };
        for key in &keys {
            apply_to(ctx, &mut change, key, action).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

async fn apply_to(ctx: &Context, change: &mut Change, key: &SessionKey, action: &BulkAction) -> Result<()> {
    match action {
        BulkAction::MarkRead => read_marks::add_read_mark(ctx, change, key, None).await,
        BulkAction::MarkUnread => read_marks::add_unread_mark(ctx, change, key).await,
        BulkAction::Delete => sessions::end_session(ctx, change, key).await,
        BulkAction::Restore => sessions::undelete(ctx, change, key).await,
        BulkAction::Pin(pinned) => Ok(change.execute(Session::stream(key), SessionCommand::Pin(*pinned)).await?),
        BulkAction::Archive(archived) => {
            Ok(change.execute(Session::stream(key), SessionCommand::Archive(*archived)).await?)
        }
        BulkAction::AddTag(tag) => edit_tags(change, key, |tags| tags.push(tag.clone())).await,
        BulkAction::RemoveTag(tag) => edit_tags(change, key, |tags| tags.retain(|own| !is_same_tag(own, tag))).await,
    }
}

async fn edit_tags(change: &mut Change, key: &SessionKey, edit: impl FnOnce(&mut Vec<String>)) -> Result<()> {
    let mut session = change.load(Session::stream(key)).await?;
    let mut tags = session.tags.clone();
    edit(&mut tags);
    Ok(change.decide(&mut session, SessionCommand::Tag(tags)).await?)
}
