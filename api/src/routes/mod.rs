//! A folder for each feature. A handler parses the request, sends one command or runs one query, and shapes the reply.

mod access;
mod approvals;
mod backends;
pub(crate) mod chat;
pub(crate) mod connect;
mod gate;
mod hermes;
pub(crate) mod history;
mod inbox;
mod jobs;
pub(crate) mod projects;
mod replay;
pub(crate) mod spending;
mod storage;
pub(crate) mod system;
pub(crate) mod teams;
mod triggers;
pub(crate) mod workspace;

use utoipa_axum::router::OpenApiRouter;

use crate::http::app::App;
use crate::v1;

pub(crate) type Routes = OpenApiRouter<App>;

/// The only routes that answer without a login. In place of one, a preview has a ticket and a trigger's sender a secret.
pub fn public() -> Routes {
    Routes::new()
        .merge(access::public())
        .merge(system::health::routes())
        .merge(system::metrics::routes())
        .merge(triggers::public())
        .merge(workspace::preview::public())
}

pub fn authenticated() -> Routes {
    Routes::new()
        .merge(access::routes())
        .merge(approvals::routes())
        .merge(backends::routes())
        .merge(chat::routes())
        .merge(connect::routes())
        .merge(gate::routes())
        .merge(hermes::routes())
        .merge(history::routes())
        .merge(inbox::routes())
        .merge(jobs::routes())
        .merge(projects::routes())
        .merge(replay::routes())
        .merge(spending::routes())
        .merge(storage::routes())
        .merge(system::routes())
        .merge(teams::routes())
        .merge(triggers::routes())
        .merge(workspace::routes())
        .merge(v1::routes::routes())
}
