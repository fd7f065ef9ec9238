//! Web Push: telling people, on their devices, of what needs them.

pub(crate) mod delivery;
mod notices;
pub mod subscriptions;
