//! What exists only for Hermes Studio 1.20: importing its data, and its names for events.

pub mod event_names;
pub mod import;
