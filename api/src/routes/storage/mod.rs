//! Keeping data: backups, retention, and what uses the disk.

mod backups;
mod disk;
mod retention;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().merge(backups::routes()).merge(disk::routes()).merge(retention::routes())
}
