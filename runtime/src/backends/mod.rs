//! The servers and programs that run turns.

pub(crate) mod acp_session;
pub mod connection;
pub mod import;
pub mod servers;
mod session_sync;
pub mod settings;
pub mod studio_yaml;
