//! Routes for sessions and their turns: sending, stopping, forking, searching and exporting.

mod agent_files;
mod bulk;
pub(crate) mod dto;
mod export;
pub(crate) mod forks;
mod runs;
mod search;
pub(crate) mod send;
pub(crate) mod sessions;
mod snippets;
mod titles;
mod turns;
mod voice;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .merge(agent_files::routes())
        .merge(bulk::routes())
        .merge(export::routes())
        .merge(forks::routes())
        .merge(runs::routes())
        .merge(search::routes())
        .merge(send::routes())
        .merge(sessions::routes())
        .merge(snippets::routes())
        .merge(titles::routes())
        .merge(turns::routes())
        .merge(voice::routes())
}
