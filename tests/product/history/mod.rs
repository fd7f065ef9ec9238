//! The log as a record: the audit trail, time travel, SQL and erasure.

mod audit;
mod erasure;
mod erasure_elsewhere;
mod event_log;
mod filters;
mod removals;
mod sql;
mod time_travel;
