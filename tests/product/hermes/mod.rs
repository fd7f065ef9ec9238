//! A Hermes home: its settings, memory, skills, profiles and gateway.

mod agreement;
mod config;
mod knowledge;
mod mcp;
mod memory;
mod profiles;
mod providers;
mod revisions;
mod setup;
mod skills;
