//! Looking back: a session's timeline, and what caused an event and what it changed.

use std::sync::Arc;

use studio_domain::access::visibility::{Access, Resource};
use studio_domain::chat::session::Session;
use studio_domain::{CommandError, Language, Position, SessionKey, problem};
use studio_projections::Difference;
use studio_projections::history::audit::AuditLine;
use studio_projections::history::timeline::Timeline;
use studio_store::Entry;

use crate::access::people;
use crate::{Context, Result};

/// A deleted session has a timeline too.
pub async fn of_session(ctx: &Context, key: &SessionKey) -> Result<Timeline> {
    people::require_access(ctx, &Resource::session(key), Access::Read).await?;
    let timeline = ctx.projections().timeline(key).await?;
    if timeline.marks.is_empty() {
        return Err(Session::not_found().into());
    }
    Ok(timeline)
}

async fn find_event(ctx: &Context, position: u64) -> Result<Arc<Entry>> {
    let entry = ctx.log().entry(Position(i64::try_from(position).unwrap_or(i64::MAX))).await?;
    Ok(entry.ok_or(CommandError::NotFound(problem::no_such_event(position)))?)
}

/// The event itself, then what caused it, and so on back to the command that began it.
pub async fn causes(ctx: &Context, position: u64, language: Language) -> Result<Vec<AuditLine>> {
    let entry = find_event(ctx, position).await?;
    let reader = ctx.read().await?;
    let chain = reader.causes(entry).await?;
    Ok(reader.describe(chain, language).await?)
}

/// The fields that one event changed, in every projection.
pub async fn changes(ctx: &Context, position: u64) -> Result<Vec<Difference>> {
    Ok(ctx.projections().differences(&find_event(ctx, position).await?).await?)
}
