//! Sessions, their turns, and what the model is sent.

pub mod agent_files;
pub mod bulk;
pub mod forks;
pub mod model_input;
pub(crate) mod rooms;
pub(crate) mod runner;
pub mod search;
pub mod sessions;
pub mod snippets;
pub(crate) mod telemetry;
pub mod titles;
pub mod turns;
pub mod versions;
pub mod voice;
