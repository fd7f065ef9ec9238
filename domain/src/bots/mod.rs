//! The Telegram and Discord bots.

pub mod bot_chat;
