//! Keeping data: backups, retention, and what uses the disk.

pub mod backups;
pub mod disk;
pub mod restore;
pub mod retention;
