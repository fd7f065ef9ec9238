//! Sessions, their turns, and what the model is sent.

pub mod code_block;
pub mod context_window;
pub mod output;
pub mod room;
pub mod run;
pub mod session;
pub mod snippet;
pub mod title;
pub mod voice;
