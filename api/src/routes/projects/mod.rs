//! Routes for projects, the changes in their folders, taking those back, and Git.

mod attempts;
mod changes;
pub(crate) mod dto;
mod git;
mod project_list;
mod rewind;
mod storage;
mod undos;
mod worktrees;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .merge(attempts::routes())
        .merge(changes::routes())
        .merge(git::routes())
        .merge(project_list::routes())
        .merge(rewind::routes())
        .merge(storage::routes())
        .merge(undos::routes())
        .merge(worktrees::routes())
}
