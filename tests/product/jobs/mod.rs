//! Scheduled jobs, their runs, and the channels that get their results.

mod deliveries;
mod gateway_jobs;
mod scheduling;
