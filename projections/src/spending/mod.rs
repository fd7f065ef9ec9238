//! Prices, budgets and usage.

pub mod analytics;
pub mod breakdown;
pub mod budgets;
pub mod prices;
pub mod totals;
