//! The servers and programs that run turns.

pub mod backend;
pub mod settings;
