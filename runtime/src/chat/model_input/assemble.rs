//! Assembles what the model is sent. The log is the record of a conversation, so Studio sends the history with every
//! turn.

use studio_agents::Turn;
use studio_domain::chat::context_window::ContextWindow;
use studio_domain::chat::run::{Attachment, Prompt, PromptRecipe, Run, RunEvent};
use studio_domain::chat::title::TITLE_PROMPT;
use studio_domain::{CommandError, Event, Position, RunId, problem};
use studio_projections::chat::runs::RunRow;

use super::attachments::{self, Unpacked};
use super::history::{self, HistoryQuery};
use super::window;
use crate::access::people;
use crate::backends::connection::Connection;
use crate::teams::agents;
use crate::teams::dispatches::step_prompt;
use crate::{Context, Error, Result};

const SUMMARY_PROMPT: &str = "Write a summary of our conversation so far. It will stand in for these turns from now \
    on, so keep what is needed to carry on: goals, decisions, facts, names, paths, preferences and open questions. \
    Write in the conversation's language, in at most 600 words. Use no tools, and reply with the summary alone.";

/// Earlier images are not sent again beyond this size, or they would crowd the gateway's limit for a request.
const MAX_RESENT_BYTES: usize = 3_000_000;

pub(crate) struct Assembled {
    pub turn: Turn,
    /// The position of the summary that the history starts with.
    pub summary: Option<Position>,
    /// The attachments that the text refers to by path.
    pub files_on_disk: Vec<Attachment>,
}

/// Decides how a turn is to be assembled. The caller stores `extra_instructions` as the recipe's blob.
pub(crate) async fn prompt_recipe(
    ctx: &Context,
    run: &RunRow,
    connection: &Connection,
    extra_instructions: Option<&str>,
    attachment_dir: Option<String>,
) -> Result<PromptRecipe> {
    let window = ContextWindow::from_tokens(
        window::window_for(ctx, &run.session_key, &run.backend, run.model.as_deref()).await?,
    );
    let mut recipe = PromptRecipe {
        until: ctx.store().head().await?,
        history_bytes: window.history_bytes(),
        attachment_dir,
        blob: None,
    };
    if let Some(limit) = connection.turn_limit() {
        let prompt = prompt_of(ctx, run).await?;
        let Unpacked { text, images, .. } =
            attachments::unpack(ctx, &prompt.text, &prompt.attachments, &recipe, true).await?;
        let instructions =
            agents::system_instructions(ctx, &prompt, run, extra_instructions).await?.unwrap_or_default();
        let prompt_bytes =
            instructions.len() + text.len() + images.iter().map(|image| image.bytes.len() / 3 * 4).sum::<usize>();
        // JSON escaping can double the size of a text.
        recipe.history_bytes = recipe.history_bytes.min(limit.saturating_sub(prompt_bytes) / 2);
    }
    Ok(recipe)
}

/// What a run was sent. The log records only the recipe, so the turn is assembled again by the code that sent it.
pub async fn sent_for_run(ctx: &Context, id: &RunId) -> Result<Turn> {
    let run = ctx.read().await?.get::<RunRow>(id.as_str()).await?.ok_or_else(Run::not_found)?;
    people::require_own_request(ctx, &run.user)?;
    let recipe = run.recipe.as_ref().ok_or(CommandError::NotFound(problem::nothing_sent()))?;
    let stored = if let Some(blob) = &recipe.blob { ctx.store().blob(blob).await? } else { None };
    let extra_instructions = stored.as_deref().map(String::from_utf8_lossy);
    Ok(assemble_turn(ctx, &run, recipe, extra_instructions.as_deref()).await?.turn)
}

pub(crate) async fn assemble_turn(
    ctx: &Context,
    run: &RunRow,
    recipe: &PromptRecipe,
    extra_instructions: Option<&str>,
) -> Result<Assembled> {
    let prompt = prompt_of(ctx, run).await?;
    let instructions = agents::system_instructions(ctx, &prompt, run, extra_instructions).await?;
    let Prompt { text, attachments, mut history, temperature, summary_through, writes_title, step_context, .. } =
        prompt;
    let Unpacked { mut text, mut images, mut files_on_disk } = match summary_through {
        None => attachments::unpack(ctx, &text, &attachments, recipe, true).await?,
        Some(_) if writes_title => Unpacked { text: TITLE_PROMPT.to_owned(), ..Unpacked::default() },
        Some(_) if text.is_empty() => Unpacked { text: SUMMARY_PROMPT.to_owned(), ..Unpacked::default() },
        Some(_) => Unpacked { text: format!("{SUMMARY_PROMPT} Give most room to this: {text}"), ..Unpacked::default() },
    };
    let results = match &step_context {
        Some(step_context) => {
            step_prompt::results_for(ctx, step_context, run.position, recipe.history_bytes / 4 * 3).await?
        }
        None => String::new(),
    };
    text.insert_str(0, &results);
    let recipe = &PromptRecipe { history_bytes: recipe.history_bytes.saturating_sub(results.len()), ..recipe.clone() };
    let mut summary = None;
    if history.is_empty() {
        let query = HistoryQuery {
            session: &run.session_key,
            before: Some(run.position),
            through: summary_through,
            recipe,
            agent: run.agent.as_ref(),
        };
        let mut loaded = history::load_history(ctx, &ctx.read_at(recipe.until).without_timeout(), query).await?;
        if images.is_empty()
            && !writes_title
            && text.len() + loaded.images.iter().map(|image| image.size).sum::<usize>() <= MAX_RESENT_BYTES
        {
            images = attachments::unpack(ctx, "", &loaded.images, recipe, true).await?.images;
            if !images.is_empty() {
                text.push_str("\n\n(The images here are those of an earlier message, shown again.)");
            }
        }
        summary = loaded.summary.as_ref().map(|(position, _)| *position);
        files_on_disk.append(&mut loaded.files_on_disk);
        history = loaded.into_history();
    }
    Ok(Assembled {
        turn: Turn { id: run.id.clone(), instructions, history, text, images, model: run.model.clone(), temperature },
        summary,
        files_on_disk,
    })
}

pub(crate) async fn prompt_of(ctx: &Context, run: &RunRow) -> Result<Prompt> {
    match ctx.store().entry(run.position).await?.map(|entry| entry.event()).transpose()? {
        Some(Event::Run(RunEvent::Requested { prompt, .. })) => Ok(prompt),
        _ => Err(Error::Internal(format!("event {} is not the request of run {}", run.position, run.id))),
    }
}
