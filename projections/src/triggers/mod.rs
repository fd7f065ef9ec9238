//! Triggers and webhooks, with their deliveries.

pub mod trigger_deliveries;
pub mod trigger_list;
pub mod webhook_deliveries;
pub mod webhook_list;
