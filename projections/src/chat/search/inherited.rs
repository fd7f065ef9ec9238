//! The turns that a fork inherits from its ancestors.

use studio_domain::{Position, SessionKey};
use studio_store::sql::Sql;

use crate::chat::sessions::SessionRow;
use crate::{Reader, Result};

/// The part of one ancestor's history that one fork shows.
pub(super) struct InheritedSpan {
    pub fork: SessionKey,
    pub from: SessionKey,
    /// The last event that the fork inherits.
    pub until: Position,
    /// The last request that the fork inherits.
    pub last_turn: Position,
}

impl Reader<'_> {
    /// For a search of one session, everything that it inherits. For a search of all sessions, only what forks inherit
    /// from deleted sessions, because it can be seen nowhere else.
    pub(super) async fn inherited_spans(&self, within: Option<&SessionKey>) -> Result<Vec<InheritedSpan>> {
        const ORPHANS: &str = "SELECT fork.id FROM sessions parent JOIN sessions fork ON fork.parent = parent.id \
            WHERE parent.deleted = 1 AND fork.deleted = 0 AND fork.for_testing = 0";
        let mut forks = Vec::from_iter(within.cloned());
        if within.is_none() {
            for row in self.query::<SessionRow>(&Sql::new(ORPHANS)).await? {
                forks.push(SessionKey::new(row.get::<String>(0)?));
            }
        }
        let mut spans = Vec::new();
        for key in forks {
            let mut until = self.position;
            let mut last_turn = self.position;
            for fork in self.lineage(&key).await?.into_iter().filter_map(|session| session.fork) {
                until = until.min(fork.at);
                last_turn = last_turn.min(fork.before.map_or(until, |before| before.previous()));
                spans.push(InheritedSpan { fork: key.clone(), from: fork.parent, until, last_turn });
            }
        }
        Ok(spans)
    }
}
