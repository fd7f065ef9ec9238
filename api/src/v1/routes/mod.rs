//! The routes whose requests and replies have 1.20's shapes.

mod audit;
pub(crate) mod events;
mod history;
mod runs;
mod send_stream;
mod session_status;
mod terminal_stream;
mod usage;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .merge(audit::routes())
        .merge(events::routes())
        .merge(history::routes())
        .merge(runs::routes())
        .merge(send_stream::routes())
        .merge(session_status::routes())
        .merge(terminal_stream::routes())
        .merge(usage::routes())
}
