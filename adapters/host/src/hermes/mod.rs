//! A Hermes home: its settings, memory, skills, profiles and gateway.

pub mod config;
pub mod config_rules;
pub mod cron;
pub mod gateway;
pub mod home;
pub mod hook;
pub mod install;
pub mod kanban;
pub mod key_names;
pub mod knowledge;
pub mod learned;
pub mod logs;
pub mod mcp;
pub mod mcp_probe;
pub mod memory;
pub mod nous_login;
pub mod plugin;
pub mod profiles;
pub mod prompt_files;
pub mod providers;
pub mod routing;
pub mod secrets;
pub mod skills;
pub mod tracked;
pub mod undo;
