//! A bot's chat on Telegram or Discord: its session, the messages that were handled, and the replies that were sent.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{CommandError, Position, SessionKey, StreamId};

/// A bot from before there were modes ran unconfined, and goes on doing so until the user chooses another mode.
fn from_before_modes(mut old: Value) -> Value {
    if let Some(fields) = old.as_object_mut() {
        fields.insert("keepsFullMode".into(), true.into());
    }
    old
}

/// Whether only one person reads the chat with this id. Telegram gives its groups and channels negative numbers.
pub fn is_direct_message(chat: &str) -> bool {
    chat.starts_with("discord:@me:") || chat.strip_prefix("telegram:").is_some_and(|id| !id.starts_with('-'))
}

events! {
    pub enum BotChatEvent, BotChatEventType {
        /// `account` is the platform's id for the bot.
        "chat.bound"
            safe("account", "chat")
            upcast(from_before_modes)
            => Bound { account: String, chat: String, session_key: SessionKey, keeps_full_mode: bool },
        /// The bot no longer keeps the mode `full` from before there were modes.
        "chat.default_mode_adopted" => DefaultModeAdopted {},
        /// The bot has handled a message or a button press. `update` is the platform's id for it.
        "chat.heard" safe("update") => UpdateHandled { update: String },
        "chat.refused" safe("chat") => Refused { chat: String },
        /// The platform has given the chat a new id. Studio still identifies the chat by its first id.
        "chat.moved" safe("to") => Moved { to: String },
        /// `part` names the piece of the turn that the platform's message shows.
        "chat.posted" safe("message", "part") => Posted { part: String, message: String },
        /// The whole turn that was requested at position `through` has been sent to the chat.
        "chat.delivered" => Delivered { through: Position },
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct BotChat;

aggregate!(BotChat, "chat", BotChatEvent, BotChatEvent);

impl BotChat {
    /// `id` is a hash of the bot's account and the chat.
    pub fn stream(id: &str) -> StreamId<Self> {
        StreamId::new(id, None)
    }

    fn decide(&self, event: BotChatEvent) -> Result<Vec<BotChatEvent>, CommandError> {
        Ok(vec![event])
    }

    fn evolve(&mut self, _: BotChatEvent) {}
}
