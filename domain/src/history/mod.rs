//! The log as a record: the audit trail, time travel, SQL and erasure.

pub mod backend_copies;
pub mod redaction;
pub mod saved_query;
