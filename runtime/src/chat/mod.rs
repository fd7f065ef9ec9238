//! Sessions, their turns, and what the model is sent.

pub mod agent_files;
pub mod forks;
pub mod model_input;
pub(crate) mod runner;
pub mod search;
pub mod sessions;
pub(crate) mod telemetry;
pub mod turns;
