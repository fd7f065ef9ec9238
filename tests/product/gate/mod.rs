//! Turns that go through Studio's plugin, in the real Hermes and the real sandbox.

mod api_modes;
mod budgets;
mod card_tools;
mod durability;
mod model_record;
mod modes;
mod plugin;
mod programs;
mod review;
mod sandbox;
mod talking;
mod work;
