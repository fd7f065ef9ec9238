//! Prices, budgets and usage.

pub mod budget;
pub mod pricing;
pub(crate) mod usage;
