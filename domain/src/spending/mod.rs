//! Prices, budgets and usage.

pub mod budget;
pub mod budget_preview;
pub mod pricing;
pub(crate) mod usage;
