//! The copies that backends keep of a session, and their names.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Session;
use crate::{Position, SessionKey};

const PART_SEPARATOR: &str = ".part-";

/// The facts that decide whether a turn can continue the last backend session.
pub struct TurnContext<'a> {
    /// The position of the turn's request.
    pub position: Position,
    pub backend: &'a str,
    /// The position of the summary that the turn's history begins with.
    pub summary: Option<Position>,
    pub prompt_digest: Option<&'a str>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct BackendBinding {
    pub backend: String,
    pub backend_session: String,
    pub prompt_digest: Option<String>,
}

impl Session {
    pub fn is_bound_to(&self, backend: &str) -> bool {
        self.bindings.iter().any(|binding| binding.backend == backend)
            || self.import.as_ref().is_some_and(|import| import.backend == backend)
    }

    /// What backends call the session with this key.
    pub fn backend_name<'a>(&'a self, key: &'a SessionKey) -> &'a str {
        self.alias.as_deref().unwrap_or(key.as_str())
    }

    /// The name of the backend session that `turn` runs in. A new backend session begins after a summary, so that none
    /// grows for ever, and whenever the system prompt would change.
    pub fn backend_session_for_turn(&self, key: &SessionKey, turn: &TurnContext) -> String {
        let name = self.backend_name(key);
        let follows_summary = |copy: &str| turn.summary.is_none_or(|summary| Self::split_copy(copy).1 >= summary);
        match self.bindings.iter().rfind(|binding| binding.backend == turn.backend) {
            Some(last)
                if last.prompt_digest.as_deref() == turn.prompt_digest && follows_summary(&last.backend_session) =>
            {
                last.backend_session.clone()
            }
            None if turn.summary.is_none() => name.to_owned(),
            _ => format!("{name}{PART_SEPARATOR}{}", turn.position),
        }
    }

    /// Whether the backend session `copy` began with the prompt files that have this digest.
    pub fn backend_session_has_prompt(&self, copy: &str, digest: Option<&str>) -> bool {
        self.bindings
            .iter()
            .any(|binding| binding.backend_session == copy && binding.prompt_digest.as_deref() == digest)
    }

    /// The [`Self::backend_name`] that the backend session `copy` was named after.
    pub fn base_name_of(copy: &str) -> &str {
        Self::split_copy(copy).0
    }

    /// Splits a backend session's name into its base name and the position from which it is used.
    fn split_copy(copy: &str) -> (&str, Position) {
        let parts =
            copy.rsplit_once(PART_SEPARATOR).and_then(|(name, part)| Some((name, Position(part.parse().ok()?))));
        parts.unwrap_or((copy, Position::START))
    }

    /// The last message imported from the backend session `copy`, or 0 if there is none.
    pub fn external_turns_imported_through(&self, copy: &str) -> i64 {
        self.rejoined.get(copy).copied().unwrap_or(0)
    }

    /// The backend that should list this session, and the name to list it under. `None` for an imported session, which
    /// its backend lists already, and for one that is for testing.
    pub fn listing<'a>(&'a self, key: &'a SessionKey) -> Option<(&'a str, &'a str)> {
        (self.import.is_none() && self.test_purpose.is_none()).then(|| (self.backend(), self.backend_name(key)))
    }

    /// The backend and backend session that this session was imported from. That original is removed only on request.
    pub fn origin(&self) -> Option<(&str, &str)> {
        self.import.as_ref().map(|import| (import.backend.as_str(), import.backend_session.as_str()))
    }

    /// Every copy that Studio may have made, as pairs of a backend and the session's name there.
    pub fn copies<'a>(&'a self, key: &'a SessionKey) -> BTreeSet<(&'a str, &'a str)> {
        let listed = self.earlier_backends.iter().map(|backend| (backend.as_str(), self.backend_name(key)));
        let bound = self.bindings.iter().map(|binding| (binding.backend.as_str(), binding.backend_session.as_str()));
        listed.chain(self.listing(key)).chain(bound).collect()
    }
}
