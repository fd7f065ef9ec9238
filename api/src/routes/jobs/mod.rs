//! Routes for scheduled jobs, their runs, and the channels that get their results.

mod channels;
mod dto;
mod job_list;
mod job_runs;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().merge(channels::routes()).merge(job_list::routes()).merge(job_runs::routes())
}
