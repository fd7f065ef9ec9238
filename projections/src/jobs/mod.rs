//! Scheduled jobs, their runs, and the channels that get their results.

pub mod channels;
pub mod job_list;
pub mod job_runs;
