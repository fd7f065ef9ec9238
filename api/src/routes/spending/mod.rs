//! Routes for analytics, budgets and prices.

pub(crate) mod analytics;
mod budgets;
mod prices;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().merge(analytics::routes()).merge(budgets::routes()).merge(prices::routes())
}
