//! Routes about the server itself: its health, its metrics, its machine and its systemd service.

pub(crate) mod health;
mod machine;
pub(crate) mod metrics;
mod systemd;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().merge(machine::routes()).merge(systemd::routes())
}
