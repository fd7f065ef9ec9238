//! What turns did at the gate.

pub mod model_calls;
pub mod questions;
pub mod steers;
pub mod subagents;
