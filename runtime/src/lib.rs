//! Commands, and the work that events start.
//!
//! Each feature is a module of functions that take a [`Context`]. The store and the projections are private to this
//! crate, so every caller reads and writes through that handle.

pub mod access;
pub mod approvals;
pub mod backends;
pub mod bots;
pub mod chat;
pub mod cluster;
mod config;
pub mod connect;
mod context;
pub mod effects;
mod error;
pub mod gate;
pub mod hermes;
pub mod history;
pub mod inbox;
pub mod jobs;
pub mod log;
pub mod projects;
pub mod replay;
pub mod spending;
pub mod storage;
mod studio;
pub mod system;
pub mod teams;
pub mod triggers;
pub mod v1;
pub mod version;
mod workers;
pub mod workspace;

pub use studio_agents::{
    AgentState, CommandLine, Endpoint, Model, PastTurn, Program, open_read_only, without_lone_surrogates,
};
pub use studio_host as host;

pub use self::access::principal::Principal;
pub use self::config::Config;
pub use self::context::Context;
pub use self::error::{Error, Result};
pub use self::studio::{Database, Studio};
pub use self::workers::Workers;
