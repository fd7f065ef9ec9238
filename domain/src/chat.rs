//! A bot's chat on Telegram or Discord: which session it is, what has been heard, and how far replies have got.
//! Only the node that holds the bot writes here.

use serde::{Deserialize, Serialize};

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{Position, Refusal, SessionKey, StreamId};

events! {
    pub enum ChatEvent {
        /// `account` is the platform's id for the bot.
        "chat.bound" => Bound { account: String, chat: String, session_key: SessionKey },
        /// The platform's id for a message or a press that has been acted on.
        "chat.heard" => Heard { update: String },
        "chat.refused" => Refused { chat: String },
        /// The platform has given it a new id. Studio goes on knowing it by the first.
        "chat.moved" => Moved { to: String },
        /// `part` names the piece of the turn that the platform's message shows.
        "chat.posted" => Posted { part: String, message: String },
        /// The chat has all of the turn that was requested at this position.
        "chat.delivered" => Delivered { through: Position },
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Chat;

aggregate!(Chat, "chat", ChatEvent, ChatEvent);

impl Chat {
    /// `id` is a hash of the bot's account and the chat.
    pub fn stream(id: &str) -> StreamId<Self> {
        StreamId::new(id, None)
    }

    fn decide(&self, event: ChatEvent) -> Result<Vec<ChatEvent>, Refusal> {
        Ok(vec![event])
    }

    fn evolve(&mut self, _: ChatEvent) {}
}
