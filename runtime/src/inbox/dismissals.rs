//! Dismissing the inbox's items, and putting them back.

use studio_domain::InboxItemId;
use studio_domain::inbox::dismissal::{Dismissal, DismissalCommand};
use studio_domain::inbox::read_mark::{ReadMark, ReadMarkEvent};
use studio_projections::inbox::InboxSubject;
use studio_store::{Change, CommandOrigin, Commit};

use crate::{Context, Error, Result};

/// Dismissing a chat's failure also marks the chat as read, so that the list of chats agrees with the inbox.
pub async fn dismiss(ctx: &Context, origin: &CommandOrigin, id: &InboxItemId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut dismissal = change.load(Dismissal::stream(id)).await?;
        if dismissal.is_dismissed {
            return Ok(change);
        }
        let items = ctx.read().await?.inbox_items().await?;
        let item = items.into_iter().find(|item| item.id() == *id).ok_or_else(Dismissal::not_found)?;
        let read = item.session_key.filter(|_| matches!(item.subject, InboxSubject::Turn(_)));
        if let Some(key) = &read {
            let mut mark = change.extend(ReadMark::stream(key)).await?;
            change.decide(&mut mark, ReadMarkEvent::MarkedRead { through: item.raised.0 }).await?;
        }
        change.decide(&mut dismissal, DismissalCommand::Dismiss { kind: item.kind, read }).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn restore(ctx: &Context, origin: &CommandOrigin, id: &InboxItemId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut dismissal = change.load(Dismissal::stream(id)).await?;
        if !dismissal.has_begun() {
            return Err(Dismissal::not_found().into());
        }
        if let Some(key) = &dismissal.read {
            let mut mark = change.extend(ReadMark::stream(key)).await?;
            change.decide(&mut mark, ReadMarkEvent::MarkedUnread {}).await?;
        }
        change.decide(&mut dismissal, DismissalCommand::Restore).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}
