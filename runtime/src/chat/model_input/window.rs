//! How full a session's context window is.

use studio_domain::backends::backend;
use studio_domain::spending::pricing::ServedModel;
use studio_domain::{ContextUse, Millis, SessionKey};
use studio_projections::Page;
use studio_projections::chat::sessions::SessionRow;

use crate::backends::connection::{ResolvedModel, model};
use crate::{Context, Result};

/// How many of a session's latest turns are read for its usage.
const MAX_TURNS: i64 = 100;
const RECENT_TURNS: i64 = 10;

/// The window of a model for which none is stated. Ollama and LM Studio load a model with 4,096 tokens by default.
pub(crate) fn assumed_window(served: &ServedModel) -> u64 {
    if served.is_local { 4096 } else { 200_000 }
}

pub struct ContextWindowUse {
    pub model: Option<String>,
    /// At the gate, what the last model call used, also in a turn that is running. Elsewhere it is the mean over the last
    /// turn's calls, or an estimate from the text.
    pub context: ContextUse,
    /// The part of it that the conversation's text accounts for, by estimate.
    pub conversation_tokens: u64,
    /// Whether `context` is what one call was counted to use.
    pub is_exact: bool,
    pub series: Vec<(Millis, ContextUse)>,
}

/// The window for a session's next turn, in tokens. A local server reports a model's window only while the model is
/// loaded, and an ACP agent only during a turn. So the window that the session's last turn with that model recorded is
/// preferred to a guess.
pub(crate) async fn window_for(ctx: &Context, session: &SessionKey, backend: &str, model: Option<&str>) -> Result<u64> {
    let ResolvedModel { expected_model, served, window, .. } = model::resolve_model(ctx, backend, model).await;
    if let Some(window) = window {
        return Ok(window);
    }
    let reader = ctx.read().await?.without_timeout();
    let mut runs = Vec::new();
    for session in reader.lineage(session).await? {
        runs.extend(reader.runs(&session.key, Page::last(RECENT_TURNS)).await?);
    }
    let on_same_backend =
        runs.iter().filter(|run| run.backend == backend).filter_map(|run| Some((run.position, run.spend.as_ref()?)));
    let last = on_same_backend
        .filter(|(_, spend)| spend.expected_model.as_ref() == Some(&expected_model))
        .max_by_key(|(position, _)| *position);
    Ok(last.map_or_else(|| assumed_window(&served), |(_, spend)| spend.context.window))
}

pub async fn window_use(ctx: &Context, session: &SessionRow) -> Result<ContextWindowUse> {
    let turns = ctx.read().await?.turns(&session.key, Page::last(MAX_TURNS)).await?;
    let messages = turns.iter().flat_map(|turn| &turn.messages);
    let estimate = ContextUse::estimate(messages.map(|message| message.text.chars().count()).sum());
    let measured = || {
        let runs = turns.iter().map(|turn| &turn.run).filter(|run| !run.writes_title);
        runs.filter_map(|run| Some((run.updated_at, run.spend.as_ref()?)))
    };
    let (model, context) = match measured().next() {
        Some((_, spend)) => (spend.model.clone(), spend.context),
        None => {
            let backend = session.backend.as_deref().unwrap_or(backend::DEFAULT);
            let ResolvedModel { model, served, window, .. } =
                model::resolve_model(ctx, backend, session.model.as_deref()).await;
            (model, ContextUse { used: estimate, window: window.unwrap_or_else(|| assumed_window(&served)) })
        }
    };
    let series = measured().rev().map(|(at, spend)| (at, spend.context)).collect();
    let last = turns.iter().find(|turn| !turn.run.writes_title && turn.run.spend.is_some());
    let is_exact = last.is_some_and(|turn| turn.run.is_gated || turn.replies().len() == 1);
    Ok(ContextWindowUse { model, context, is_exact, conversation_tokens: estimate.min(context.used), series })
}
