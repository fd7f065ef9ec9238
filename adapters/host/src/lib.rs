//! The machine that Studio runs on: the Hermes home, the workspace, terminals, and where skills come from.

pub mod assistant;
pub mod child;
pub mod config;
pub mod config_rules;
pub mod cron;
mod dotenv;
mod front_matter;
pub mod gateway;
pub mod health;
pub mod hermes;
mod home;
pub mod hook;
pub mod key_names;
pub mod knowledge;
pub mod lines;
pub mod logs;
pub mod mcp;
pub mod memory;
pub mod plugin;
pub mod profiles;
pub mod prompt_files;
pub mod providers;
mod replace;
pub mod root;
pub mod routing;
pub mod secrets;
pub mod shelf;
pub mod sign_in;
pub mod skills;
mod spelling;
pub mod systemd;
pub mod terminal;
pub mod text;
pub mod tracked;
pub mod trash;
pub mod undo;
mod web;
pub mod workspace;
pub mod yaml;

pub use home::{ApprovalMode, ApprovalPolicy, HermesHome};
use sha2::{Digest, Sha256};

/// Where Studio keeps its own notes in a Hermes home.
const STUDIO_FOLDER: &str = ".studio";

/// SHA-256, in hex.
pub fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
