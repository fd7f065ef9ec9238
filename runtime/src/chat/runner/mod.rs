//! Runs a turn: `scheduler` claims it, `prepare` assembles it, `execute` sends and follows it, and `recorder` writes
//! its output to the log.

pub(crate) mod execute;
mod prepare;
mod prepare_test;
pub(crate) mod recorder;
pub(crate) mod scheduler;
