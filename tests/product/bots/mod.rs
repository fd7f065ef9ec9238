//! The Telegram and Discord bots.

mod chats;
