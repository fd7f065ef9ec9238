//! The log as a record: the audit trail, time travel, SQL and erasure.

pub mod audit;
pub mod database;
pub mod erasure;
pub mod fingerprints;
pub mod receipts;
pub mod saved_queries;
pub mod timeline;
