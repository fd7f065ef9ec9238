//! Routes for approval requests, and for the rules and grants that answer them.

mod grants;

mod requests;
mod rule_preview;
mod rules;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().merge(grants::routes()).merge(requests::routes()).merge(rule_preview::routes()).merge(rules::routes())
}
