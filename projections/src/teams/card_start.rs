//! What decides for whom, and whether, a card starts by itself.

use serde::{Deserialize, Serialize};
use studio_domain::UserId;
use studio_domain::teams::task::{AgentMark, TaskEvent};
use studio_store::Entry;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CardStart {
    /// The person who put the card in its column, or whose agent did.
    pub placed_by: UserId,
    /// Those who have since changed what its agent would be told, or when. The latest is last.
    pub changed_by: Vec<UserId>,
    /// Set if an agent has created or moved it, and no person has moved it since.
    pub mark: Option<AgentMark>,
    /// Why its column could not start it.
    pub refusal: Option<String>,
    /// The number of events in the card's stream.
    pub version: i64,
}

impl CardStart {
    pub(super) fn new(entry: &Entry) -> Self {
        Self { placed_by: entry.user(), changed_by: Vec::new(), mark: None, refusal: None, version: entry.sequence }
    }

    pub(super) fn apply(&mut self, entry: &Entry, event: &TaskEvent, has_been_run: bool) {
        self.version = entry.sequence;
        match event {
            TaskEvent::Moved { from, column, .. } if from != column => {
                // A script may be an agent's own, so only a person's move ends a chain.
                let actor = &entry.metadata.actor;
                let is_by_person = actor.user_id().is_some() && !actor.is_token();
                *self = Self { mark: self.mark.take().filter(|_| !is_by_person), ..Self::new(entry) };
            }
            TaskEvent::Marked { mark, .. } => {
                self.mark = Some(match self.mark.take() {
                    // A card that has been run stays where it is in its chain.
                    Some(old) if has_been_run => AgentMark { mode: old.mode.min(mark.mode), ..old },
                    Some(old) => old.followed_by(mark.clone()),
                    None => mark.clone(),
                });
            }
            TaskEvent::StartRefused { reason } => self.refusal = Some(reason.clone()),
            TaskEvent::Created { .. }
            | TaskEvent::Moved { .. }
            | TaskEvent::Deleted {}
            | TaskEvent::Commented { turn: Some(_), .. } => {}
            _ => {
                let user = entry.user();
                self.changed_by.retain(|earlier| *earlier != user);
                self.changed_by.push(user);
                self.refusal = None;
            }
        }
    }
}
