//! Finding a replay's tool call in the record, and setting two turns' calls side by side.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use similar::{Algorithm, DiffTag};
use utoipa::ToSchema;

use super::purpose::UnrecordedCalls;
use crate::projects::net_change::ChangeKind;

/// They are read as they are now, or no replay could show what a change to a skill does.
const SKILL_READERS: [&str; 2] = ["skill_view", "skills_list"];
/// These act only on files, on programs, or on the agent's own list of things to do.
const CONFINABLE_TOOLS: [&str; 8] =
    ["terminal", "execute_code", "process", "read_file", "search_files", "write_file", "patch", "todo"];

/// A call's tool and arguments, in a form that ignores the order of the arguments.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallSignature(String);

impl CallSignature {
    pub fn of(tool: &str, arguments: &Value) -> Self {
        let mut arguments = arguments.clone();
        arguments.sort_all_objects();
        Self(format!("{tool} {arguments}"))
    }
}

/// Where a replay's call got its result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ReplayAnswer {
    /// From the original turn's call at this place, counted from 0.
    Recorded { index: usize },
    /// From the skills as they are now.
    Skills,
    /// It ran in the sandboxed copy.
    Sandbox,
    /// Nothing could answer it, so the replay diverged.
    Missing,
}

impl ReplayAnswer {
    /// Equal calls get their recorded results in order. One that is made more often than it was gets the last again.
    pub fn choose(
        (tool, arguments): (&str, &Value),
        recorded: &[Option<CallSignature>],
        earlier: &[Self],
        unrecorded: UnrecordedCalls,
    ) -> Self {
        let signature = Some(CallSignature::of(tool, arguments));
        let equal = || (0..recorded.len()).filter(|index| recorded[*index] == signature);
        let unused = equal().find(|index| !earlier.contains(&Self::Recorded { index: *index }));
        match unused.or_else(|| equal().next_back()) {
            _ if SKILL_READERS.contains(&tool) => Self::Skills,
            // The copy may no longer be as the folder was, and a recorded "passed" would then be false.
            _ if is_confinable(tool) && earlier.contains(&Self::Sandbox) => Self::Sandbox,
            Some(index) => Self::Recorded { index },
            None if unrecorded == UnrecordedCalls::Sandbox && is_confinable(tool) => Self::Sandbox,
            None => Self::Missing,
        }
    }
}

pub fn is_confinable(tool: &str) -> bool {
    CONFINABLE_TOOLS.contains(&tool)
}

/// A file that a turn changed, or that a replay would have changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ComparedFile {
    pub path: String,
    pub kind: ChangeKind,
    /// In the unified format. Null if the file is binary, or if its diff is too large to keep.
    #[schema(required)]
    pub diff: Option<String>,
}

/// One line of a comparison, with the places of its calls in the two turns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AlignedCalls {
    pub original: Option<usize>,
    pub replay: Option<usize>,
    pub is_same: bool,
}

/// Every call of both turns, once and in order. Equal calls share a line, and so do calls that stand in each other's place.
pub fn align(original: &[CallSignature], replay: &[CallSignature]) -> Vec<AlignedCalls> {
    let mut lines = Vec::new();
    for stretch in similar::capture_diff_slices(Algorithm::Myers, original, replay) {
        let (tag, mut old, mut new) = stretch.as_tag_tuple();
        for _ in 0..old.len().max(new.len()) {
            lines.push(AlignedCalls { original: old.next(), replay: new.next(), is_same: tag == DiffTag::Equal });
        }
    }
    lines
}
