//! Routes for approval requests, for the rules and grants that answer them, and for Studio's plugin.

mod grants;
mod plugin;
mod requests;
mod rules;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().merge(grants::routes()).merge(plugin::routes()).merge(requests::routes()).merge(rules::routes())
}
