//! Whether an item of the inbox has been dismissed.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{CommandError, InboxItemId, Position, SessionKey, StreamId, problem};

/// In the order in which the inbox lists them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum InboxKind {
    Approval,
    Question,
    Budget,
    Failure,
    Review,
    Result,
}

impl InboxKind {
    /// An item is named after the event that raised it. So the same work is a new item each time that it fails or ends.
    pub fn item_id(self, raised_at: Position) -> InboxItemId {
        InboxItemId::new(format!("{self:?}-{raised_at}").to_lowercase())
    }

    /// A turn would wait for ever behind an approval or a question that nobody sees.
    pub fn can_be_dismissed(self) -> bool {
        !matches!(self, Self::Approval | Self::Question)
    }
}

events! {
    pub enum DismissalEvent, DismissalEventType {
        /// `read` is the session that was marked as read with it.
"inbox.dismissed" => Dismissed { kind: InboxKind, read: Option<SessionKey> },
        /// The dismissal is undone.
        "inbox.restored" => Restored {},
    }
}

#[derive(Debug, Clone)]
pub enum DismissalCommand {
    Dismiss { kind: InboxKind, read: Option<SessionKey> },
    Restore,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Dismissal {
    pub is_dismissed: bool,
    pub read: Option<SessionKey>,
}

aggregate!(Dismissal, "inbox_item", DismissalCommand, DismissalEvent);

impl Dismissal {
    pub fn stream(id: &InboxItemId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::not_in_inbox())
    }

    fn decide(&self, command: DismissalCommand) -> Result<Vec<DismissalEvent>, CommandError> {
        let event = match command {
            DismissalCommand::Dismiss { kind, .. } if !kind.can_be_dismissed() => {
                return Err(CommandError::Conflict(problem::needs_an_answer()));
            }
            DismissalCommand::Dismiss { kind, read } => {
                (!self.is_dismissed).then_some(DismissalEvent::Dismissed { kind, read })
            }
            DismissalCommand::Restore => self.is_dismissed.then_some(DismissalEvent::Restored {}),
        };
        Ok(Vec::from_iter(event))
    }

    fn evolve(&mut self, event: DismissalEvent) {
        *self = match event {
            DismissalEvent::Dismissed { read, .. } => Self { is_dismissed: true, read },
            DismissalEvent::Restored {} => Self::default(),
        };
    }
}
