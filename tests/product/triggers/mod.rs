//! Triggers and webhooks.

mod events;
mod files;
mod requests;
mod webhooks;
