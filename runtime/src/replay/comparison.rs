//! A replay beside the turn that it replays.

use std::collections::HashSet;

use studio_domain::projects::check::Check;
use studio_domain::replay::matching::{self, CallSignature, ComparedFile, ReplayAnswer};
use studio_domain::replay::purpose::{ReplaySpec, TestPurpose};
use studio_domain::{CommandError, RunId, problem};
use studio_host::hermes::tracked;
use studio_projections::Reader;
use studio_projections::chat::messages::ToolCall;
use studio_projections::chat::sessions::SessionRow;
use studio_projections::chat::turns::Turn;
use studio_projections::projects::checks::CheckRow;
use studio_projections::replay::replayed_calls::{ReplayedCall, ReplayedCallsRow};

use super::edits;
use super::folder_copy::{MAX_DIFF_BYTES, MAX_FILES};
use super::recorded::RecordedTurn;
use crate::access::people;
use crate::chat::turns;
use crate::projects::changes::{self, Review};
use crate::{Context, Result};

pub struct Comparison {
    pub spec: ReplaySpec,
    pub is_from_file: bool,
    /// Only for who made the edit, and for an admin.
    pub edited_text: Option<String>,
    pub original: ComparedTurn,
    pub replay: ComparedTurn,
    pub calls: Vec<ComparedCalls>,
    /// From the original's last message to the replay's, in the unified format. Empty if they are the same.
    pub reply_diff: String,
    pub check: Option<Check>,
}

impl Comparison {
    /// While the replay runs, the calls that it has yet to make are no difference.
    pub fn first_difference(&self) -> Option<usize> {
        let made = self.calls.iter().rposition(|line| line.replay.is_some()).map_or(0, |last| last + 1);
        let known = if self.replay.turn.run.ended_at.is_some() { &self.calls[..] } else { &self.calls[..made] };
        known.iter().position(|line| !line.is_same)
    }
}

pub struct ComparedTurn {
    pub turn: Turn,
    pub reply: String,
    pub files: Vec<ComparedFile>,
}

pub struct ComparedCalls {
    pub original: Option<ToolCall>,
    /// With how it was answered, unless Hermes turned it down by itself.
    pub replay: Option<(ToolCall, Option<ReplayedCall>)>,
    pub is_same: bool,
}

/// The message that a turn ended with. It is empty if the turn ended at a tool call.
pub(super) fn last_reply(turn: &Turn) -> &str {
    turn.replies().last().filter(|message| message.tools.is_empty()).map_or("", |message| &message.text)
}

/// Each with the number of its message.
pub(super) fn calls_of(turn: &Turn) -> Vec<(u32, &ToolCall)> {
    turn.replies().iter().flat_map(|message| message.tools.iter().map(|call| (message.number, call))).collect()
}

pub(super) fn answer_to<'a>(
    answers: &'a ReplayedCallsRow,
    (message, call): (u32, &ToolCall),
) -> Option<&'a ReplayedCall> {
    answers.calls.iter().find(|it| (it.call.message, &it.call.id) == (message, &call.id))
}

fn files_of(review: Review) -> Vec<ComparedFile> {
    let files = review.files.into_iter().take(MAX_FILES).map(|file| ComparedFile {
        diff: file.text.map(|text| text.diff).filter(|diff| !file.is_diff_omitted && diff.len() <= MAX_DIFF_BYTES),
        path: file.path,
        kind: file.kind,
    });
    files.collect()
}

pub async fn of_replay(ctx: &Context, reader: &Reader<'_>, id: &RunId) -> Result<Comparison> {
    let replay = turns::find(reader, id).await?;
    let purpose = reader.get::<SessionRow>(replay.run.session_key.as_str()).await?.and_then(|row| row.test_purpose);
    let Some(TestPurpose::Replay(spec)) = purpose else {
        return Err(CommandError::NotFound(problem::no_such_thing("replay")).into());
    };
    let original = turns::find(reader, &spec.original).await?;
    let answers = reader.get::<ReplayedCallsRow>(id.as_str()).await?.unwrap_or_default();

    let [old, new] = [&original, &replay].map(calls_of);
    let signatures = |calls: &[(u32, &ToolCall)]| {
        calls.iter().map(|(_, call)| CallSignature::of(&call.name, &call.arguments)).collect::<Vec<_>>()
    };
    let lines = matching::align(&signatures(&old), &signatures(&new)).into_iter().map(|line| ComparedCalls {
        original: line.original.map(|index| old[index].1.clone()),
        replay: line.replay.map(|index| (new[index].1.clone(), answer_to(&answers, new[index]).cloned())),
        is_same: line.is_same,
    });
    let calls = lines.collect();

    let replay_files = match answers.copy_changes {
        Some(files) => files,
        None => {
            let used: HashSet<_> = answers.calls.iter().map(|call| call.answer).collect();
            let recorded = RecordedTurn::load(ctx, &spec.original).await?.calls.into_iter().enumerate();
            let recorded = recorded.filter(|(index, _)| used.contains(&ReplayAnswer::Recorded { index: *index }));
            files_of(
                Review::of_checkpoints(ctx, recorded.flat_map(|(_, call)| call.checkpoints).collect(), None).await?,
            )
        }
    };
    let original_files = files_of(changes::of_run(ctx, reader, &spec.original, None).await?);
    let reply_diff = tokio::task::block_in_place(|| tracked::diff(last_reply(&original), last_reply(&replay)));
    let readable_edit = spec.edit.as_ref().filter(|_| people::require_own_request(ctx, &replay.run.user).is_ok());
    let edited_text = if let Some(edit) = readable_edit { edits::text_of(ctx, edit).await? } else { None };
    let its_purpose = reader.get::<SessionRow>(spec.of.as_str()).await?.and_then(|row| row.test_purpose);
    let side = |turn: Turn, files| ComparedTurn { reply: last_reply(&turn).to_owned(), turn, files };
    Ok(Comparison {
        check: reader.get::<CheckRow>(id.as_str()).await?.map(|row| row.check),
        original: side(original, original_files),
        replay: side(replay, replay_files),
        is_from_file: matches!(its_purpose, Some(TestPurpose::ImportedCase { .. })),
        spec,
        edited_text,
        calls,
        reply_diff,
    })
}
