//! Routes for triggers and webhooks.

mod trigger_deliveries;
mod trigger_list;
mod webhook_deliveries;
mod webhook_list;

use crate::routes::Routes;

pub fn public() -> Routes {
    trigger_deliveries::public()
}

pub fn routes() -> Routes {
    Routes::new()
        .merge(trigger_deliveries::routes())
        .merge(trigger_list::routes())
        .merge(webhook_deliveries::routes())
        .merge(webhook_list::routes())
}
