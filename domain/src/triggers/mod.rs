//! Work that something other than a person or a clock starts, and telling other programs what has happened.

pub mod event_types;
pub mod filter;
pub mod payload;
pub mod template;
pub mod trigger;
pub mod trigger_delivery;
pub mod webhook;
pub mod webhook_delivery;
