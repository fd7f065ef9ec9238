//! Sessions, their turns, and what the model is sent.

pub mod messages;
pub mod runs;
pub mod search;
pub mod session_browser;
pub mod sessions;
pub mod turns;
