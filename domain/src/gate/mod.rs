//! The gate: Studio's place inside the agent's loop. It decides each call, and keeps a record that a turn can go on from.

pub mod mode;
pub mod question;
pub mod record;
pub mod sandbox;
pub mod studio_tools;
pub mod tool_call;
pub mod tool_policy;
