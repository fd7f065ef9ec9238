//! Marking a session as read or unread.

use studio_domain::access::visibility::{Access, Resource};

use studio_domain::inbox::read_mark::{ReadMark, ReadMarkEvent};
use studio_domain::{Position, SessionKey};
use studio_store::{Change, CommandOrigin, Commit};

use crate::chat::sessions;
use crate::{Context, Error, Result};

/// News after the position `through` stays unread.
pub async fn mark_read(
    ctx: &Context,
    origin: &CommandOrigin,
    key: &SessionKey,
    through: Option<Position>,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        add_read_mark(ctx, &mut change, key, through).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// A chat has one mark, which is its owner's. Someone else's reading leaves it as it is.
async fn keeps_marks(ctx: &Context, key: &SessionKey) -> Result<bool> {
    Ok(ctx.read().await?.access_to(&Resource::session(key)).await? == Some(Access::Manage))
}

pub(crate) async fn add_read_mark(
    ctx: &Context,
    change: &mut Change,
    key: &SessionKey,
    through: Option<Position>,
) -> Result<()> {
    let mut mark = change.extend(ReadMark::stream(key)).await?;
    let reader = ctx.read().await?;
    let through = through.unwrap_or(reader.position).min(reader.position);
    if sessions::find(&reader, key).await?.unread_since.is_some_and(|since| since <= through)
        && keeps_marks(ctx, key).await?
    {
        change.decide(&mut mark, ReadMarkEvent::MarkedRead { through }).await?;
    }
    Ok(())
}

pub(crate) async fn add_unread_mark(ctx: &Context, change: &mut Change, key: &SessionKey) -> Result<()> {
    let mut mark = change.extend(ReadMark::stream(key)).await?;
    if sessions::find(&ctx.read().await?, key).await?.unread_since.is_none() {
        change.decide(&mut mark, ReadMarkEvent::MarkedUnread {}).await?;
    }
    Ok(())
}
