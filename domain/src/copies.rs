//! The copies of a session on backends that hold content which has since been erased or redacted. This is an outbox:
//! it is filled in the same commit as the removal, and emptied as each backend is reached.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{Refusal, SessionKey, StreamId, backend};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BackendCopy {
    pub backend: String,
    pub backend_session: String,
}

events! {
    pub enum CopiesEvent {
        /// Content that the session had, or was sent, has been removed from the log. These still hold it.
        "copies.outdated" => Outdated { copies: Vec<BackendCopy> },
        "copies.removed" => Removed { copy: BackendCopy },
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Copies {
    /// Without those of programs, which cannot be told to remove one.
    pub to_remove: BTreeSet<BackendCopy>,
    /// The names of those that have been removed at some time.
    pub removed: BTreeSet<String>,
}

aggregate!(Copies, "copies", CopiesEvent, CopiesEvent);

impl Copies {
    pub fn stream(session: &SessionKey) -> StreamId<Self> {
        StreamId::new(session.as_str(), Some(session))
    }

    pub fn has_outdated_on(&self, backend: &str) -> bool {
        self.to_remove.iter().any(|copy| copy.backend == backend)
    }

    fn decide(&self, event: CopiesEvent) -> Result<Vec<CopiesEvent>, Refusal> {
        let is_news = match &event {
            CopiesEvent::Outdated { .. } => true,
            CopiesEvent::Removed { copy } => self.to_remove.contains(copy),
        };
        Ok(Vec::from_iter(is_news.then_some(event)))
    }

    fn evolve(&mut self, event: CopiesEvent) {
        match event {
            CopiesEvent::Outdated { copies } => {
                self.to_remove.extend(copies.into_iter().filter(|copy| !backend::is_program(&copy.backend)));
            }
            CopiesEvent::Removed { copy } => {
                self.to_remove.remove(&copy);
                self.removed.insert(copy.backend_session);
            }
        }
    }
}
