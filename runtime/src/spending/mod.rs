//! Prices, budgets and usage.

pub mod analytics;
pub mod budget_preview;
pub mod budgets;
pub mod prices;
pub(crate) mod run_cost;
