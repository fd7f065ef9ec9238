//! Agents, crews, missions and the task board.

pub mod active_agents;
pub mod agents;
pub mod boards;
pub mod card_start;
pub mod crews;
pub mod dependents;
pub mod dispatches;
pub mod progress;
pub mod tasks;
pub mod templates;
pub mod waiting;
pub mod work;
pub mod workflows;
