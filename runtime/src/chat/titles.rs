//! Titles that the model writes. Each is asked for in a run of its own, so it is shown, counted and held to the budgets.

use studio_agents::without_thinking;
use studio_domain::backends::settings::{Settings, SettingsCommand, SettingsEvent, SettingsEventType};
use studio_domain::chat::run::{Prompt, Run, RunCommand};
use studio_domain::chat::session::{Session, SessionCommand};
use studio_domain::chat::title::title_in;
use studio_domain::{Event, Position, RunId};
use studio_projections::Page;
use studio_projections::chat::runs::{RunRow, RunStatus};
use studio_store::{Change, CommandOrigin, Commit, new_id};

use crate::{Context, Result};

/// A session gets no title from the model once it has had more turns than this.
const MAX_EARLIER_TURNS: i64 = 5;

/// Whether the model wrote titles at a position, or does now.
pub async fn are_written_by_model(ctx: &Context, until: Option<Position>) -> Result<bool> {
    let latest = ctx.log().latest_of(SettingsEventType::ModelTitlesChanged, until).await?;
    Ok(matches!(latest, Some(Event::Settings(SettingsEvent::ModelTitlesChanged { enabled: true }))))
}

pub async fn use_model_titles(ctx: &Context, origin: &CommandOrigin, enabled: bool) -> Result<Commit> {
    Ok(ctx.store().execute(origin, Settings::stream(), SettingsCommand::UseModelTitles(enabled)).await?)
}

/// Adds to the change that completes a run: the request for a title, or the title that the run wrote.
pub(crate) async fn follow_up(ctx: &Context, change: &mut Change, completed: &RunRow) -> Result<()> {
    let key = &completed.session_key;
    if completed.writes_title {
        let reply = ctx.read().await?.without_timeout().turn(&completed.id).await?.map(|turn| turn.output());
        let mut session = change.load(Session::stream(key)).await?;
        if !session.is_deleted() {
            let title = reply.and_then(|reply| title_in(without_thinking(&reply)));
            change.decide(&mut session, SessionCommand::SuggestTitle { title }).await?;
        }
    } else if is_title_due(ctx, completed).await? {
        let prompt = Prompt { summary_through: Some(completed.position), writes_title: true, ..Prompt::default() };
        let mut run = change.create(Run::stream(&RunId::new(new_id()), key));
        let request =
            RunCommand::Request { prompt, backend: completed.backend.clone(), model: completed.model.clone() };
        change.decide(&mut run, request).await?;
    }
    Ok(())
}

/// It is due after the first turn that completes, in a chat that a person began and has not named.
async fn is_title_due(ctx: &Context, completed: &RunRow) -> Result<bool> {
    if completed.summary_through.is_some() || !are_written_by_model(ctx, None).await? {
        return Ok(false);
    }
    let reader = ctx.read().await?.without_timeout();
    let Some(session) = reader.session(&completed.session_key).await? else { return Ok(false) };
    let earlier = Page { before: Some(completed.position), limit: MAX_EARLIER_TURNS };
    let earlier = reader.runs(&session.key, earlier).await?;
    let is_first =
        earlier.iter().all(|run| run.status != RunStatus::Completed) && (earlier.len() as i64) < MAX_EARLIER_TURNS;
    Ok(is_first && session.title.is_none() && !session.is_for_work() && session.test_purpose.is_none())
}
