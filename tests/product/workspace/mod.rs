//! The agent's folder: files, the trash and terminals.

mod files;
mod terminals;
mod trash;
