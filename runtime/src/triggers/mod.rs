//! Triggers, which let requests, events and files start work, and webhooks, which tell other programs of events.

pub mod commands;
pub mod deliveries;
mod event_feed;
mod event_payload;
mod file_watcher;
mod listeners;
pub mod requests;
mod webhook_sender;
pub mod webhooks;
mod work;

pub(crate) use self::listeners::{run_triggers, run_webhooks};
