//! Agents, crews, missions and the task board.

mod agents;
mod card_details;
mod columns;
mod crews;
mod dependents;
mod dispatches;
mod missions;
mod retries;
mod statuses;
mod tasks;
