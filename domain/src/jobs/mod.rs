//! Scheduled jobs, their runs, and the channels that get their results.

pub mod channel;
pub mod job;
pub mod silence;
