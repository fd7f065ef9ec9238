//! Files on the machine that Studio runs on.

mod config;
mod dotenv;
pub mod health;
mod home;
pub mod plugin;
pub mod profiles;
pub mod replace;
pub mod shelf;
pub mod text;

pub use home::{ApprovalMode, ApprovalPolicy, HermesHome};
