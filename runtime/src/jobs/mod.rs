//! Scheduled jobs, their runs, and the channels that get their results.

pub mod channels;
pub mod commands;
pub(crate) mod delivery;
mod gateway_commands;
pub(crate) mod gateway_sync;
mod notification;
pub mod queries;
pub mod retry;
pub(crate) mod runner;
pub(crate) mod scheduler;
pub(crate) mod waits;
