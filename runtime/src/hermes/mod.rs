//! A Hermes home: its settings, memory, skills, profiles and gateway.

pub mod config;
pub mod doctor;
pub mod gateway;
pub mod homes;
pub mod kanban;
pub mod keys;
pub mod knowledge;
pub mod log_files;
pub mod mcp;
pub mod mcp_snippet;
pub mod memory;
pub mod nous_login;
pub mod patterns;
pub mod profiles;
pub mod providers;
pub mod proxy;
pub mod restore;
pub mod revisions;
pub mod setup;
pub mod skill_catalog;
pub mod skills;
mod turn_checks;
