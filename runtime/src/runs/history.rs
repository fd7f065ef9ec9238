//! The part of a conversation that the model is reminded of: the latest summary, and the turns after it.

use studio_agents::without_thinking;
use studio_domain::run::{Attachment, Cause, Packing, Role, Utterance};
use studio_domain::{Position, SessionKey, redaction};
use studio_projections::messages::{MessageRow, ToolCall};
use studio_projections::runs::{RunRow, RunStatus};
use studio_projections::turns::Turn;
use studio_projections::{Page, Reader};

use crate::{Result, Studio};

/// How much of an earlier call's arguments, and of its result, the model is reminded of.
const REMEMBERED: usize = 2000;
const REMEMBERED_ERROR: usize = 300;
/// History holds only text, so for this many turns the latest images are sent again with the prompt.
const TURNS_WITH_IMAGES: usize = 3;
const PAGE: i64 = 40;

pub(super) struct Recall<'a> {
    pub session: &'a SessionKey,
    /// Only runs that were requested earlier count.
    pub before: Option<Position>,
    /// Turns after this one are passed over. Summaries are not.
    pub through: Option<Position>,
    pub packing: &'a Packing,
}

#[derive(Default)]
pub(super) struct Recalled {
    /// With the position of its run.
    pub summary: Option<(Position, String)>,
    /// Newest first.
    turns: Vec<(Position, Vec<Utterance>)>,
    pub shelved: Vec<Attachment>,
    /// Those of the latest turn that had any, if that was only just now.
    pub images: Vec<Attachment>,
    /// The newest turn that there was no room for.
    left_out: Option<Position>,
}

fn size(said: &[Utterance]) -> usize {
    said.iter().map(|utterance| utterance.content.len()).sum()
}

impl Recalled {
    /// Newest first. What was left out counts as too large.
    pub fn sizes(&self) -> Vec<(Position, usize)> {
        let sizes = self.turns.iter().map(|(position, said)| (*position, size(said)));
        sizes.chain(self.left_out.map(|position| (position, usize::MAX / 2))).collect()
    }

    pub fn into_history(self) -> Vec<Utterance> {
        let summary =
            self.summary.map(|(_, text)| format!("(A summary of our conversation before this point.)\n\n{text}"));
        let gap = self.left_out.map(|_| "(Earlier turns are left out here, as there is no room for them.)".to_owned());
        let notes = summary.into_iter().chain(gap).flat_map(|content| {
            [
                Utterance { role: Role::User, content },
                Utterance { role: Role::Assistant, content: "Understood.".into() },
            ]
        });
        notes.chain(self.turns.into_iter().rev().flat_map(|(_, said)| said)).collect()
    }
}

impl Studio {
    /// Reads back from the end, and no further than there is room for.
    pub(super) async fn recall(&self, reader: &Reader<'_>, asked: Recall<'_>) -> Result<Recalled> {
        let (mut recalled, mut room, mut covered) = (Recalled::default(), asked.packing.history_bytes, Position::START);
        let mut page = Page { before: asked.before, limit: PAGE };
        let mut later_was_refused = false;
        loop {
            let turns = reader.turns(asked.session, page).await?;
            for turn in &turns {
                let position = turn.run.position;
                if position <= covered {
                    return Ok(recalled);
                }
                if let Some(through) = turn.run.summary_through {
                    if let Some(text) = summary_of(turn).filter(|_| recalled.summary.is_none()) {
                        let text = shorten(&text, asked.packing.history_bytes / 4);
                        (room, covered) = (room.saturating_sub(text.len()), through);
                        recalled.summary = Some((position, text));
                    }
                    continue;
                }
                if asked.through.is_some_and(|through| position > through) {
                    continue;
                }
                let (mut said, shelved) = self.retell(turn, asked.packing).await?;
                if size(&said) > room && !recalled.turns.is_empty() {
                    return Ok(Recalled { left_out: Some(position), ..recalled });
                }
                if size(&said) > room {
                    said.iter_mut().for_each(|utterance| utterance.content = shorten(&utterance.content, room / 2));
                }
                // An image may be why its turn was refused. It gets one more try, and does not fail every turn after it.
                let was_refused =
                    turn.run.failure.as_ref().is_some_and(|it| matches!(it.cause, Cause::Provider | Cause::Rejected));
                let is_refused_twice = was_refused && later_was_refused;
                later_was_refused |= was_refused;
                if recalled.images.is_empty()
                    && recalled.turns.len() < TURNS_WITH_IMAGES
                    && !said.is_empty()
                    && !is_refused_twice
                {
                    recalled.images.extend(
                        turn.prompt()
                            .iter()
                            .flat_map(|prompt| &prompt.attachments)
                            .filter(|file| file.is_image())
                            .cloned(),
                    );
                }
                recalled.shelved.extend(shelved);
                room = room.saturating_sub(size(&said));
                recalled.turns.extend((!said.is_empty()).then_some((position, said)));
            }
            match turns.last() {
                Some(oldest) if turns.len() as i64 == PAGE => page.before = Some(oldest.run.position),
                _ => return Ok(recalled),
            }
        }
    }

    /// History can hold only text, so the tools that a reply called are told in words.
    async fn retell(&self, turn: &Turn, packing: &Packing) -> Result<(Vec<Utterance>, Vec<Attachment>)> {
        let Some(asked) = turn.prompt().filter(|_| !turn.run.is_withdrawn()) else { return Ok(Default::default()) };
        let told = |reply: &MessageRow| {
            [without_thinking(&reply.text).to_owned()]
                .into_iter()
                .chain(reply.tools.iter().map(describe))
                .collect::<Vec<_>>()
        };
        let mut paragraphs: Vec<_> =
            turn.replies().iter().flat_map(told).filter(|text| !text.trim().is_empty()).collect();
        paragraphs.extend(ending(&turn.run, paragraphs.is_empty()));
        let prompt = self.unpack(&asked.text, &asked.attachments, packing, false).await?;
        let said = [(Role::User, prompt.text), (Role::Assistant, paragraphs.join("\n\n"))].into_iter();
        Ok((
            said.filter(|(_, content)| !content.is_empty())
                .map(|(role, content)| Utterance { role, content })
                .collect(),
            prompt.shelved,
        ))
    }
}

/// How a turn ended, if not with a reply. Hermes would join a prompt that has nothing after it to the next one, which
/// is right only where a fork has cut a turn off.
fn ending(run: &RunRow, is_silent: bool) -> Option<String> {
    let when = if is_silent { "before any reply" } else { "here" };
    match (&run.failure, run.status) {
        (Some(failure), _) => {
            Some(format!("(Record: this turn failed {when}. {})", shorten(&failure.message, REMEMBERED_ERROR)))
        }
        (None, RunStatus::Cancelled) => Some(format!("(Record: the user stopped this turn {when}.)")),
        (None, RunStatus::Completed) if is_silent => Some("(Record: this turn ended with no reply.)".into()),
        (None, _) => None,
    }
}

/// One that failed, or was erased, leaves the turns that it was to cover in place.
fn summary_of(turn: &Turn) -> Option<String> {
    let text = turn.replies().last().map(|reply| reply.text.clone());
    text.filter(|text| turn.run.status == RunStatus::Completed && !text.is_empty() && text != redaction::MARK)
}

pub(crate) fn shorten(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        text.to_owned()
    } else {
        format!("{}… (shortened)", &text[..text.floor_char_boundary(bytes)])
    }
}

fn describe(call: &ToolCall) -> String {
    let result = call
        .outcome
        .as_ref()
        .map_or("not known; the turn ended first".into(), |outcome| shorten(&outcome.result, REMEMBERED));
    format!(
        "(Record of an earlier tool call: {} {}\nResult: {result})",
        call.name,
        shorten(&call.arguments.to_string(), REMEMBERED)
    )
}
