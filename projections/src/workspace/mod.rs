//! The agent's folder: files, the trash and terminals.

pub mod trash;
