//! Sharing the work among nodes.

pub mod drain;
pub(crate) mod heartbeat;
pub(crate) mod leader;
pub mod readiness;
