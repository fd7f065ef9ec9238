//! The gate: modes, the sandbox, questions, steering, and the turns that go through Studio's plugin.

pub(crate) mod attempt;
mod card_tools;
mod chat_search;
pub mod confinement;
pub mod model_record;
pub mod outside_command;
pub mod plugin;
pub(crate) mod programs;
pub mod questions;
pub mod sandbox_settings;
mod session_search;
pub mod steering;
