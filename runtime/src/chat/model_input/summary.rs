//! Summaries of long conversations. Each is an ordinary run, so it is queued, shown, counted and recovered like any
//! other.

use std::time::Duration;

use studio_domain::chat::context_window::ContextWindow;
use studio_domain::chat::run::{Prompt, PromptRecipe, Run, RunCommand};
use studio_domain::chat::session::Session;
use studio_domain::{Actor, CommandError, Position, RunId, SessionKey, problem};
use studio_projections::Page;
use studio_store::{Change, CommandOrigin, Commit, new_id};

use super::history::{self, HistoryQuery};
use super::{attachments, window};
use crate::backends::connection::monitor;
use crate::chat::sessions::Target;
use crate::teams::agents;
use crate::{Context, Result};

const CHECK_TIMEOUT: Duration = Duration::from_secs(2);

/// Summarises all turns so far.
pub async fn summarise(ctx: &Context, origin: &CommandOrigin, key: &SessionKey, topic: &str) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let session = change.load(Session::stream(key)).await?;
        session.require_open().and(session.require_not_for_testing())?;
        let latest = ctx.read().await?.turns(key, Page::last(1)).await?.pop();
        let latest = latest.ok_or(CommandError::Conflict(problem::nothing_to_summarise()))?;
        let Target { backend, model, .. } = agents::apply_persona(ctx, Target::of(&session)).await?;
        request(&mut change, key, &backend, model.as_deref(), latest.run.position, topic.trim()).await?;
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}

/// Queues a summary ahead of the turn that is about to be requested, if the history has outgrown the model.
pub(crate) async fn summarise_if_due(
    ctx: &Context,
    change: &mut Change,
    session: &SessionKey,
    backend: &str,
    model: Option<&str>,
) -> Result<()> {
    // The check must never delay or fail a message. Without a summary, the history is only cut shorter.
    let due = tokio::time::timeout(CHECK_TIMEOUT, summary_due(ctx, session, backend, model)).await;
    let Ok(Ok(Some(through))) = due else { return Ok(()) };
    change.actor = Some(Actor::system());
    request(change, session, backend, model, through, "").await?;
    change.actor = None;
    Ok(())
}

async fn summary_due(
    ctx: &Context,
    session: &SessionKey,
    backend: &str,
    model: Option<&str>,
) -> Result<Option<Position>> {
    let reader = ctx.read().await?;
    if reader.open_runs(Some(session)).await?.iter().any(|run| run.summary_through.is_some() && !run.writes_title) {
        return Ok(None);
    }
    let connection = monitor::connection_to(ctx, backend).await;
    let window = ContextWindow::from_tokens(window::window_for(ctx, session, backend, model).await?);
    let recipe = PromptRecipe {
        blob: None,
        until: reader.position,
        history_bytes: window.history_bytes(),
        attachment_dir: attachments::usual_attachment_dir(ctx, &connection).await?,
    };
    let query = HistoryQuery { session, before: None, through: None, recipe: &recipe, agent: None };
    Ok(window.summary_point(&history::load_history(ctx, &reader, query).await?.sizes()))
}

async fn request(
    change: &mut Change,
    session: &SessionKey,
    backend: &str,
    model: Option<&str>,
    through: Position,
    topic: &str,
) -> Result<()> {
    let prompt = Prompt { text: topic.to_owned(), summary_through: Some(through), ..Prompt::default() };
    let mut run = change.create(Run::stream(&RunId::new(new_id()), session));
    Ok(change
        .decide(&mut run, RunCommand::Request { prompt, backend: backend.to_owned(), model: model.map(str::to_owned) })
        .await?)
}
