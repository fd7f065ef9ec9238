//! Routes for the agent's folder: its files, its trash and terminals.

pub(crate) mod dto;
mod file_changes;
mod files;
pub(crate) mod preview;
mod terminal_socket;
pub(crate) mod terminals;
mod trash;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .merge(file_changes::routes())
        .merge(files::routes())
        .merge(preview::routes())
        .merge(terminal_socket::routes())
        .merge(terminals::routes())
        .merge(trash::routes())
}
