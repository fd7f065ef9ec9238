//! Sessions, their turns, and what the model is sent.

pub mod messages;
pub mod runs;
pub mod search;
pub mod session_browser;
mod session_list;
pub mod sessions;
pub mod snippets;
pub mod turns;
pub mod versions;
