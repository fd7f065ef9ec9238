//! The agent's folder: files, the trash and terminals.

pub mod browse;
pub mod files;
pub mod preview;
pub mod scope;
pub mod terminals;
pub mod trash;
