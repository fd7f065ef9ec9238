//! What a session is for, if it exists only for testing. Such a session is in no list, and takes no messages.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::check_length;
use crate::{BlobHash, CommandError, Position, ProposalId, RunId, SessionKey, SuiteId, problem};

const MAX_EDITED_TEXT: usize = 1_000_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum TestPurpose {
    Replay(ReplaySpec),
    /// A model judges the reply of the replay in the session `of`.
    Judgement {
        of: SessionKey,
    },
    /// It holds the turn of a case that came from a file.
    ImportedCase {
        suite: SuiteId,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReplaySpec {
    /// The turn that is replayed, and its session.
    pub original: RunId,
    pub of: SessionKey,
    pub unrecorded_calls: UnrecordedCalls,
    pub edit: Option<StoredEdit>,
    pub learned: Learned,
    /// The project's check command runs at the end, on the files as the replay left them.
    pub runs_check: bool,
}

/// What happens at a call that the record lacks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum UnrecordedCalls {
    /// The replay ends as diverged.
    #[default]
    Stop,
    /// A command or a file tool runs in a sandboxed copy of the folder, without the network. Any other call diverges.
    Sandbox,
}

/// One text of a model call, changed. The calls before that one get their recorded replies.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TextEdit {
    /// The call's number in the original turn.
    pub model_call: u32,
    /// The place of the text among that call's texts, from 0.
    pub index: usize,
    pub text: String,
}

/// The text may hold a person's memory, so it is kept out of the events, which everyone in the chat can read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredEdit {
    pub model_call: u32,
    pub index: usize,
    pub blob: BlobHash,
}

impl TextEdit {
    pub fn check(&self) -> Result<(), CommandError> {
        if self.text.trim().is_empty() {
            return Err(CommandError::Invalid(problem::is_required("text")));
        }
        check_length("text", &self.text, MAX_EDITED_TEXT)
    }
}

/// Which memory, skills and personas a replay has.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Learned {
    #[default]
    Now,
    AsOf {
        position: Position,
    },
    /// Those of now, with a change that waits for review.
    WithProposal {
        proposal: ProposalId,
    },
}

impl TestPurpose {
    pub fn replay(&self) -> Option<&ReplaySpec> {
        if let Self::Replay(spec) = self { Some(spec) } else { None }
    }
}
