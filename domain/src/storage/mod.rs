//! Keeping data: backups, retention, and what uses the disk.

pub mod backups;
pub mod expiry;
pub mod retention;
