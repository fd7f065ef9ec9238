//! Agents, crews, missions and the task board.

pub mod agents;
pub mod card_runs;
pub(crate) mod card_starter;
pub mod columns;
pub mod crew_usage;
pub mod crews;
pub(crate) mod dependents;
pub mod dispatches;
pub mod missions;
pub mod task_attachments;
pub mod task_comments;
pub mod task_dependencies;
pub mod tasks;
pub mod templates;
