//! The history that is sent with a turn: the latest summary, and the turns after it.

use studio_agents::without_thinking;
use studio_domain::chat::run::{Attachment, FailureCause, HistoryMessage, MessageRole, PromptRecipe};
use studio_domain::history::redaction;
use studio_domain::{AgentId, Position, SessionKey};
use studio_projections::chat::messages::{MessageRow, ToolCall};
use studio_projections::chat::runs::{RunRow, RunStatus};
use studio_projections::chat::turns::Turn;
use studio_projections::{Page, Reader};

use super::attachments;
use crate::{Context, Result};

/// How many bytes of an earlier tool call's arguments, and of its result, are kept in the history.
const MAX_TOOL_TEXT_BYTES: usize = 2000;
const MAX_ERROR_BYTES: usize = 300;
/// History holds only text, so for this many turns the latest images are sent again with the prompt.
const TURNS_WITH_IMAGES: usize = 3;
const TURNS_PER_PAGE: i64 = 40;

pub(crate) struct HistoryQuery<'a> {
    pub session: &'a SessionKey,
    /// Only runs that were requested earlier count.
    pub before: Option<Position>,
    /// Turns after this position are skipped, but summaries are not.
    pub through: Option<Position>,
    pub recipe: &'a PromptRecipe,
    /// The agent that gets the history. In a room, the turns of the others are marked as theirs.
    pub agent: Option<&'a AgentId>,
}

#[derive(Default)]
pub(crate) struct LoadedHistory {
    /// The summary's text, with the position of its run.
    pub summary: Option<(Position, String)>,
    /// Newest first.
    turns: Vec<(Position, Vec<HistoryMessage>)>,
    pub files_on_disk: Vec<Attachment>,
    /// The images of the latest turn that had any, if that turn is recent.
    pub images: Vec<Attachment>,
    /// The newest turn that did not fit.
    left_out: Option<Position>,
}

fn size(messages: &[HistoryMessage]) -> usize {
    messages.iter().map(|message| message.content.len()).sum()
}

impl LoadedHistory {
    /// The size of each turn, newest first. The turn that did not fit is given a size that is too large for any window.
    pub fn sizes(&self) -> Vec<(Position, usize)> {
        let sizes = self.turns.iter().map(|(position, messages)| (*position, size(messages)));
        sizes.chain(self.left_out.map(|position| (position, usize::MAX / 2))).collect()
    }

    pub fn into_history(self) -> Vec<HistoryMessage> {
        let summary =
            self.summary.map(|(_, text)| format!("(A summary of our conversation before this point.)\n\n{text}"));
        let gap = self.left_out.map(|_| "(Earlier turns are left out here, as there is no room for them.)".to_owned());
        let notes = summary.into_iter().chain(gap).flat_map(|content| {
            [
                HistoryMessage { role: MessageRole::User, content },
                HistoryMessage { role: MessageRole::Assistant, content: "Understood.".into() },
            ]
        });
        notes.chain(self.turns.into_iter().rev().flat_map(|(_, messages)| messages)).collect()
    }
}

/// Reads turns from the newest backwards, until the recipe's size limit is reached.
pub(crate) async fn load_history(ctx: &Context, reader: &Reader<'_>, query: HistoryQuery<'_>) -> Result<LoadedHistory> {
    let mut loaded = LoadedHistory::default();
    let mut bytes_left = query.recipe.history_bytes;
    let mut summarised_through = Position::START;
    let mut page = Page { before: query.before, limit: TURNS_PER_PAGE };
    let mut later_was_refused = false;
    loop {
        let turns = reader.turns(query.session, page).await?;
        for turn in &turns {
            let position = turn.run.position;
            if position <= summarised_through {
                return Ok(loaded);
            }
            if let Some(through) = turn.run.summary_through {
                if let Some(text) = summary_of(turn).filter(|_| loaded.summary.is_none() && !turn.run.writes_title) {
                    let text = shorten(&text, query.recipe.history_bytes / 4);
                    bytes_left = bytes_left.saturating_sub(text.len());
                    summarised_through = through;
                    loaded.summary = Some((position, text));
                }
                continue;
            }
            if query.through.is_some_and(|through| position > through) {
                continue;
            }
            let (mut messages, files_on_disk) = turn_as_messages(ctx, turn, &query).await?;
            if size(&messages) > bytes_left && !loaded.turns.is_empty() {
                return Ok(LoadedHistory { left_out: Some(position), ..loaded });
            }
            if size(&messages) > bytes_left {
                for message in &mut messages {
                    message.content = shorten(&message.content, bytes_left / 2);
                }
            }
            // An image may be the reason why its turn was refused. It is sent once more, but is then dropped so that it
            // cannot fail every later turn.
            let was_refused = turn
                .run
                .failure
                .as_ref()
                .is_some_and(|failure| matches!(failure.cause, FailureCause::Provider | FailureCause::Rejected));
            let is_refused_twice = was_refused && later_was_refused;
            later_was_refused |= was_refused;
            if loaded.images.is_empty()
                && loaded.turns.len() < TURNS_WITH_IMAGES
                && !messages.is_empty()
                && !is_refused_twice
            {
                loaded.images.extend(
                    turn.prompt().iter().flat_map(|prompt| &prompt.attachments).filter(|file| file.is_image()).cloned(),
                );
            }
            loaded.files_on_disk.extend(files_on_disk);
            bytes_left = bytes_left.saturating_sub(size(&messages));
            if !messages.is_empty() {
                loaded.turns.push((position, messages));
            }
        }
        match turns.last() {
            Some(oldest) if turns.len() as i64 == TURNS_PER_PAGE => page.before = Some(oldest.run.position),
            _ => return Ok(loaded),
        }
    }
}

/// A turn as history messages. History holds only text, so tool calls are described in words.
async fn turn_as_messages(
    ctx: &Context,
    turn: &Turn,
    query: &HistoryQuery<'_>,
) -> Result<(Vec<HistoryMessage>, Vec<Attachment>)> {
    let Some(prompt) = turn.prompt().filter(|_| !turn.run.is_withdrawn()) else { return Ok(Default::default()) };
    let paragraphs_of = |reply: &MessageRow| {
        let steers = turn.steers.iter().filter(|steer| steer.before_message == Some(reply.number));
        steers
            .map(|steer| format!("(Record: at this point the user added: {})", steer.text))
            .chain([without_thinking(&reply.text).to_owned()])
            .chain(reply.tools.iter().map(describe_call))
            .collect::<Vec<_>>()
    };
    let mut paragraphs: Vec<_> =
        turn.replies().iter().flat_map(paragraphs_of).filter(|text| !text.trim().is_empty()).collect();
    paragraphs.extend(describe_ending(&turn.run, paragraphs.is_empty()));
    if let Some(room) = turn.room.as_ref().filter(|_| turn.run.agent.as_ref() != query.agent && !paragraphs.is_empty())
    {
        paragraphs.insert(0, format!("(Record: this turn was answered by {}.)", room.speaker));
    }
    let unpacked = attachments::unpack(ctx, &prompt.text, &prompt.attachments, query.recipe, false).await?;
    let messages = [(MessageRole::User, unpacked.text), (MessageRole::Assistant, paragraphs.join("\n\n"))].into_iter();
    Ok((
        messages
            .filter(|(_, content)| !content.is_empty())
            .map(|(role, content)| HistoryMessage { role, content })
            .collect(),
        unpacked.files_on_disk,
    ))
}

/// Says how a turn ended, if it did not end with a reply. Without this, Hermes would join an unanswered prompt to the
/// next one, which is right only where a fork has cut a turn off.
fn describe_ending(run: &RunRow, is_silent: bool) -> Option<String> {
    let when = if is_silent { "before any reply" } else { "here" };
    match (&run.failure, run.status) {
        (Some(failure), _) => {
            Some(format!("(Record: this turn failed {when}. {})", shorten(&failure.message, MAX_ERROR_BYTES)))
        }
        (None, RunStatus::Cancelled) => Some(format!("(Record: the user stopped this turn {when}.)")),
        (None, RunStatus::Completed) if is_silent => Some("(Record: this turn ended with no reply.)".into()),
        (None, _) => None,
    }
}

/// The text of a summary. One that failed or was erased gives `None`, so the turns that it covered are sent instead.
fn summary_of(turn: &Turn) -> Option<String> {
    let text = turn.replies().last().map(|reply| reply.text.clone());
    text.filter(|text| {
        turn.run.status == RunStatus::Completed && !text.is_empty() && text != redaction::REDACTION_MARKER
    })
}

pub(crate) fn shorten(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        text.to_owned()
    } else {
        format!("{}… (shortened)", &text[..text.floor_char_boundary(bytes)])
    }
}

fn describe_call(call: &ToolCall) -> String {
    let result = call
        .outcome
        .as_ref()
        .map_or("not known; the turn ended first".into(), |outcome| shorten(&outcome.result, MAX_TOOL_TEXT_BYTES));
    format!(
        "(Record of an earlier tool call: {} {}\nResult: {result})",
        call.name,
        shorten(&call.arguments.to_string(), MAX_TOOL_TEXT_BYTES)
    )
}
