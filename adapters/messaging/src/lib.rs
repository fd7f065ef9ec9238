//! Chat platforms behind one trait. Chats and users go by ids that begin with their platform's name.

mod discord;
mod markdown;
mod markup;
mod outlet;
mod telegram;
mod web;

use std::time::Duration;

use async_trait::async_trait;
use futures::stream::BoxStream;

pub use discord::Discord;
pub use markup::{Style, markup};
pub use outlet::{Bulletin, Hook, Outlet};
pub use telegram::Telegram;

#[async_trait]
pub trait Platform: Send + Sync {
    /// Ends at its first fault. What it has given counts as received once the next is asked for.
    /// `heard` has the highest id that each known chat has had.
    fn listen(&self, heard: Vec<(String, u64)>) -> BoxStream<'_, Result<Signal>>;

    /// Markdown as messages, each valid alone and within the platform's limit.
    fn split(&self, markdown: &str) -> Vec<Post>;

    /// Gives the message's id. `nonce` is the same if this is tried again.
    async fn post(&self, chat: &str, post: &Post, nonce: &str) -> Result<String>;

    async fn edit(&self, chat: &str, message: &str, post: &Post) -> Result<()>;

    async fn show_typing(&self, chat: &str) -> Result<()>;

    async fn download(&self, file: &File) -> Result<Vec<u8>>;

    /// Names and descriptions, for a platform with a menu of commands.
    async fn publish(&self, _commands: &[(String, String)]) -> Result<()> {
        Ok(())
    }

    /// The least time between two posts or edits in this chat.
    fn pace(&self, chat: &str) -> Duration;

    /// What its commands begin with.
    fn prefix(&self) -> char;
}

pub type Result<T> = std::result::Result<T, Fault>;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("The platform asks for a pause of {} s.", .0.as_secs_f32())]
    TooFast(Duration),
    /// It may work later.
    #[error("{0}")]
    Away(String),
    #[error("{0}")]
    Refused(String),
}

pub enum Signal {
    Connected,
    /// The connection was lost, and is being made again.
    Interrupted(String),
    Heard(Heard),
    /// A chat has a new id. Posts to the old one still reach it.
    Moved {
        from: String,
        to: String,
    },
}

/// A message, or the press of a button.
#[derive(Debug)]
pub struct Heard {
    /// The same if it comes again.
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
    /// The platform's id for it, or its address.
    source: String,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Post {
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
pub fn alias(command: &str) -> String {
    command.to_lowercase().replace(':', "__").replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

/// As both platforms count.
fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// The start of a text that is within `limit`, and ends with a line or a word where that wastes little.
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
