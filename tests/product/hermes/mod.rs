//! A Hermes home: its settings, memory, skills, profiles and gateway.

mod agreement;
mod config;
mod kanban;
mod knowledge;
mod mcp;
mod memory;
mod profiles;
mod providers;
mod revisions;
mod setup;
mod skills;
