//! Prices, budgets and usage.

mod analytics;
mod breakdown;
mod budgets;
mod prices;
mod totals;
