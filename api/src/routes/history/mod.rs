//! Routes that read the log as a record (the event log, the audit trail, timelines and SQL), and that erase content
//! from it.

pub(crate) mod audit;
pub(crate) mod dto;
mod erasure;
pub(crate) mod event_log;
mod receipts;
mod removals;
mod sql;
mod timeline;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .merge(audit::routes())
        .merge(erasure::routes())
        .merge(event_log::routes())
        .merge(receipts::routes())
        .merge(removals::routes())
        .merge(sql::routes())
        .merge(timeline::routes())
}
