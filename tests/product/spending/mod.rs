//! Prices, budgets and usage.

mod analytics;
mod budgets;
mod prices;
mod totals;
