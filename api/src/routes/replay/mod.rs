//! Routes for replays, ratings, suites and their runs, and the review of what the agent learns.

mod cases;
mod learning;
mod ratings;
mod replays;
mod suite_files;
mod suite_runs;
mod suites;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .merge(cases::routes())
        .merge(learning::routes())
        .merge(ratings::routes())
        .merge(replays::routes())
        .merge(suite_files::routes())
        .merge(suite_runs::routes())
        .merge(suites::routes())
}
