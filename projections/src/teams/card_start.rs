//! What decides for whom, and whether, a card starts by itself.

use serde::{Deserialize, Serialize};
use studio_domain::UserId;
use studio_domain::teams::task::{AgentMark, TaskEvent};
use studio_store::Entry;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CardStart {
    /// The person who put the card in its column, or whose agent did.
    pub placed_by: UserId,
    /// Those who have changed what its agent would be told, or when, since a person last moved it. The latest is last.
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
                if is_by_person {
                    *self = Self::new(entry);
                } else {
                    // Nobody has vouched for the card's words, so they stay their authors'.
                    let earlier = std::mem::replace(&mut self.placed_by, entry.user());
                    if !self.changed_by.contains(&earlier) {
                        self.changed_by.insert(0, earlier);
                    }
                    self.note_change(entry);
                }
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
            _ => self.note_change(entry),
        }
    }

    fn note_change(&mut self, entry: &Entry) {
        let user = entry.user();
        self.changed_by.retain(|earlier| *earlier != user);
        self.changed_by.push(user);
        self.refusal = None;
    }
}
