//! How far the user has read a session. It has a stream of its own, so that reading never conflicts with a message.

use serde::{Deserialize, Serialize};

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{CommandError, Position, SessionKey, StreamId};

events! {
    pub enum ReadMarkEvent, ReadMarkEventType {
        /// The user has seen what the session held at the position `through`.
        "session.marked_read" => MarkedRead { through: Position },
        "session.marked_unread" => MarkedUnread {},
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ReadMark;

aggregate!(ReadMark, "read_mark", ReadMarkEvent, ReadMarkEvent);

impl ReadMark {
    pub fn stream(key: &SessionKey) -> StreamId<Self> {
        StreamId::new(key.as_str(), Some(key))
    }

    fn decide(&self, event: ReadMarkEvent) -> Result<Vec<ReadMarkEvent>, CommandError> {
        Ok(vec![event])
    }

    fn evolve(&mut self, _: ReadMarkEvent) {}
}
