//! Sessions, their turns, and what the model is sent.

pub mod context_window;
pub mod output;
pub mod run;
pub mod session;
