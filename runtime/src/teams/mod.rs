//! Agents, crews, missions and the task board.

pub mod agents;
pub mod card_runs;
pub mod crew_usage;
pub mod crews;
pub(crate) mod dependents;
pub mod dispatches;
pub mod missions;
pub mod tasks;
pub mod templates;
