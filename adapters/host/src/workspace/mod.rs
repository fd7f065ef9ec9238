//! The agent's folder: files, the trash and terminals.

pub mod archive;
pub mod attachments;
pub mod browse;
pub mod terminal;
pub mod trash;
