//! Searching messages, and browsing all sessions.

use studio_domain::{CommandError, ProjectId, SessionKey, problem};
use studio_projections::Page;
use studio_projections::chat::search::SearchHit;
use studio_projections::chat::session_browser::{SessionKind, SessionOrder};
use studio_projections::chat::sessions::SessionRow;

use crate::{Context, Result};

const MAX_QUERY_CHARS: usize = 1000;

/// The prompts, replies and tool calls that contain `text`, newest first. A blank text finds nothing.
pub async fn messages(ctx: &Context, text: &str, session: Option<&SessionKey>, page: Page) -> Result<Vec<SearchHit>> {
    if text.chars().count() > MAX_QUERY_CHARS {
        return Err(CommandError::Invalid(problem::longer_than("q", MAX_QUERY_CHARS)).into());
    }
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    Ok(ctx.read().await?.search(text, session, page).await?)
}

pub struct SessionSearch {
    /// Part of a title, a model, a backend or a source.
    pub text: String,
    pub kind: Option<SessionKind>,
    pub tag: Option<String>,
    pub project: Option<ProjectId>,

    pub order: SessionOrder,
    pub offset: usize,
    pub limit: usize,
}

/// One page of sessions, with the totals of all the sessions that match.
pub struct SessionMatches {
    pub page: Vec<SessionRow>,
    pub total: usize,
    pub messages: u64,
    pub tokens: u64,
    /// `None` if no session's cost is known.
    pub cost_usd: Option<f64>,
    pub uncosted_runs: u64,
}

pub async fn sessions(ctx: &Context, search: SessionSearch) -> Result<SessionMatches> {
    let mut rows =
        ctx.read().await?.browse_sessions(&search.text, search.kind, search.tag.as_deref(), search.order).await?;
    rows.retain(|row| search.project.is_none() || row.place.project == search.project);

    Ok(SessionMatches {
        total: rows.len(),
        messages: rows.iter().map(|row| row.chat_message_count).sum(),
        tokens: rows.iter().map(|row| row.usage.total()).fold(0, u64::saturating_add),
        cost_usd: rows.iter().filter_map(|row| row.cost_usd).reduce(|sum, cost| sum + cost),
        uncosted_runs: rows.iter().map(|row| row.uncosted_runs).sum(),
        page: rows.into_iter().skip(search.offset).take(search.limit).collect(),
    })
}
