//! Requests for permission, and the rules and grants that answer them.

pub mod decisions;
pub mod grants;

pub(crate) mod answerers;
pub(crate) mod relay;
pub mod rule_preview;
pub mod rules;
