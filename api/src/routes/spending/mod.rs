//! Routes for analytics, budgets and prices.

pub(crate) mod analytics;
mod breakdown;
pub(crate) mod budgets;
mod prices;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().merge(analytics::routes()).merge(breakdown::routes()).merge(budgets::routes()).merge(prices::routes())
}
