//! Replays, and the suites that are made of them.

pub mod cases;
pub mod comparison;
pub(crate) mod driver;
pub mod edits;
pub mod estimate;
pub(crate) mod folder_copy;
pub(crate) mod learned;
pub mod learning_changes;
pub mod proposals;
pub mod ratings;
pub(crate) mod recorded;
pub mod replays;
pub mod suite_files;
pub mod suite_runs;
pub mod suites;
