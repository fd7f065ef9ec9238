//! Chat platforms behind one trait. The ids of chats and users begin with their platform's name.

mod discord;
mod http;
mod markdown;
mod markup;
mod notifier;
pub mod push;
pub mod signature;
mod telegram;
pub mod webhook;

use std::time::Duration;

use async_trait::async_trait;
use futures::stream::BoxStream;

pub use crate::discord::Discord;
pub use crate::markup::{Style, markup};
pub use crate::notifier::{Hook, Notification, Notifier};
pub use crate::telegram::Telegram;

#[async_trait]
pub trait Platform: Send + Sync {
    /// The platform's events. The stream ends at its first error. An event counts as received once the next is asked
    /// for. `last_ids` has the highest message id seen in each known chat.
    fn listen(&self, last_ids: Vec<(String, u64)>) -> BoxStream<'_, Result<PlatformEvent>>;

    /// Splits Markdown into messages, each valid on its own and within the platform's limit.
    fn split(&self, markdown: &str) -> Vec<OutgoingPost>;

    /// Sends a message, and returns its id. A retry has the same `nonce`.
    async fn post(&self, chat: &str, post: &OutgoingPost, nonce: &str) -> Result<String>;

    async fn edit(&self, chat: &str, message: &str, post: &OutgoingPost) -> Result<()>;

    async fn show_typing(&self, chat: &str) -> Result<()>;

    async fn download(&self, file: &File) -> Result<Vec<u8>>;

    /// Sets the bot's menu of commands, as names and descriptions, on a platform that has one.
    async fn set_command_menu(&self, _commands: &[(String, String)]) -> Result<()> {
        Ok(())
    }

    /// The minimum time between two posts or edits in this chat.
    fn min_interval(&self, chat: &str) -> Duration;

    /// The character that the platform's commands begin with.
    fn prefix(&self) -> char;
}

pub type Result<T> = std::result::Result<T, SendError>;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum SendError {
    #[error("The platform asks for a pause of {} s.", .0.as_secs_f32())]
    RateLimited(Duration),
    /// The call may work later.
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Rejected(String),
}

pub enum PlatformEvent {
    Connected,
    /// The connection was lost, and is being made again.
    Interrupted(String),
    Message(IncomingMessage),
    /// A chat has a new id. Posts to the old one still reach it.
    Moved {
        from: String,
        to: String,
    },
}

/// A message, or the press of a button.
#[derive(Debug)]
pub struct IncomingMessage {
    /// Stays the same if the message is delivered again.
    pub id: u64,
    pub chat: String,
    pub user: String,
    pub handle: Option<String>,
    /// For a button, its command.
    pub text: String,
    pub files: Vec<File>,
}

#[derive(Debug)]
pub struct File {
    pub name: String,
    pub content_type: String,
    /// The platform's id for the file, or its URL.
    source: String,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct OutgoingPost {
    text: String,
    styles: Vec<frankenstein::types::MessageEntity>,
    pub buttons: Vec<Button>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Button {
    pub label: String,
    /// Without the prefix.
    pub command: String,
}

/// A command's name within Telegram's rules, such as `codex__logout` for `codex:logout`.
pub fn telegram_command_name(command: &str) -> String {
    command.to_lowercase().replace(':', "__").replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

/// A text's length in UTF-16 units, as both platforms count it.
fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// The longest start of a text that is within `limit`. It ends at a line or a word if that wastes less than half.
fn first_part(text: &str, limit: usize) -> &str {
    let mut units = 0;
    let is_over = |(_, c): &(usize, char)| {
        units += c.len_utf16();
        units > limit
    };
    let Some((end, _)) = text.char_indices().find(is_over) else { return text };
    let after = |gap| text[..end].rfind(gap).filter(|at| *at > end / 2).map(|at| at + 1);
    &text[..after('\n').or_else(|| after(' ')).unwrap_or(end)]
}
