//! A Hermes home: its settings, memory, skills, profiles and gateway.

pub mod host_events;
pub mod kanban;
pub mod revision;
