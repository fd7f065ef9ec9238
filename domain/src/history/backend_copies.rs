//! The copies of a session on backends that hold content which has since been erased or redacted. This is an outbox:
//! it is filled in the same commit as the removal, and emptied as each backend is reached.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::aggregate::aggregate;
use crate::backends::backend;
use crate::event::events;
use crate::{CommandError, SessionKey, StreamId};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BackendCopy {
    pub backend: String,
    pub backend_session: String,
}

events! {
    pub enum BackendCopiesEvent, BackendCopiesEventType {
        /// Content that the session contained, or that was sent to it, has been removed from the log. These backend
        /// copies still hold it.
        "copies.outdated" safe("copies.backend", "copies.backendSession") => Outdated { copies: Vec<BackendCopy> },
        "copies.removed" safe("copy.backend", "copy.backendSession") => Removed { copy: BackendCopy },
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BackendCopies {
    /// Leaves out copies on backends that are programs, because those cannot be asked to remove a session.
    pub to_remove: BTreeSet<BackendCopy>,
    /// The names of the backend sessions that have ever been removed.
    pub removed: BTreeSet<String>,
}

aggregate!(BackendCopies, "copies", BackendCopiesEvent, BackendCopiesEvent);

impl BackendCopies {
    pub fn stream(session: &SessionKey) -> StreamId<Self> {
        StreamId::new(session.as_str(), Some(session))
    }

    pub fn has_outdated_on(&self, backend: &str) -> bool {
        self.to_remove.iter().any(|copy| copy.backend == backend)
    }

    fn decide(&self, event: BackendCopiesEvent) -> Result<Vec<BackendCopiesEvent>, CommandError> {
        match &event {
            BackendCopiesEvent::Removed { copy } if !self.to_remove.contains(copy) => Ok(vec![]),
            _ => Ok(vec![event]),
        }
    }

    fn evolve(&mut self, event: BackendCopiesEvent) {
        match event {
            BackendCopiesEvent::Outdated { copies } => {
                self.to_remove.extend(copies.into_iter().filter(|copy| !backend::is_program(&copy.backend)));
            }
            BackendCopiesEvent::Removed { copy } => {
                self.to_remove.remove(&copy);
                self.removed.insert(copy.backend_session);
            }
        }
    }
}
