//! The turns that a fork shows and that belong to the sessions before it.

use studio_domain::{Position, SessionKey};
use studio_store::sql::Sql;

use crate::sessions::SessionRow;
use crate::{Reader, Result};

/// What one fork shows of one session before it.
pub(super) struct Inherited {
    pub fork: SessionKey,
    pub from: SessionKey,
    /// The last event that it has.
    pub until: Position,
    /// The last request that it has.
    pub last_turn: Position,
}

impl Reader<'_> {
    /// For a search of one session, all that it has inherited. For a search of all, what can be seen only in forks,
    /// as its own session is deleted.
    pub(super) async fn inherited(&self, within: Option<&SessionKey>) -> Result<Vec<Inherited>> {
        const ORPHANS: &str = "SELECT fork.id FROM sessions parent JOIN sessions fork ON fork.parent = parent.id \
            WHERE parent.deleted = 1 AND fork.deleted = 0";
        let mut forks = Vec::from_iter(within.cloned());
        if within.is_none() {
            for row in self.query::<SessionRow>(&Sql::new(ORPHANS)).await? {
                forks.push(SessionKey::new(row.get::<String>(0)?));
            }
        }
        let mut all = Vec::new();
        for key in forks {
            let (mut until, mut last_turn) = (self.position, self.position);
            for fork in self.lineage(&key).await?.into_iter().filter_map(|session| session.fork) {
                until = until.min(fork.at);
                last_turn = last_turn.min(fork.before.map_or(until, |before| before.previous()));
                all.push(Inherited { fork: key.clone(), from: fork.parent, until, last_turn });
            }
        }
        Ok(all)
    }
}
