//! The log and its turns in 1.20's shapes.

pub(crate) mod chat_events;
pub(crate) mod history;
pub(crate) mod run_events;
