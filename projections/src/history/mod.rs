//! The log as a record: the audit trail, time travel, SQL and erasure.

pub mod audit;
pub mod backend_copies;
pub mod event_counts;
pub mod saved_queries;
pub mod sql;
pub mod timeline;
