//! Agents, crews, missions and the task board.

pub mod agent;
pub mod board;
pub mod crew;
pub mod dispatch;
pub(crate) mod graph;
pub mod task;
pub mod template;
pub mod workflow;
