//! Aggregates, commands, events and their rules. Nothing here does I/O, reads a clock or draws a
//! random number: ids and times arrive inside commands.

mod aggregate;
mod event;
mod ids;
mod usage;

pub mod agent;
pub mod backend;
pub mod command;
pub mod grant;
pub mod history;
pub mod login;
pub mod output;
pub mod pricing;
pub mod query;
pub mod redaction;
pub mod rule;
pub mod run;
pub mod session;
pub mod settings;
pub mod task;

pub use aggregate::{Refusal, Rules, StreamId};
pub use cqrs_es::Aggregate;
pub use event::{DecodeError, Event, EventType, Recordable};
pub use ids::{
    Actor, AgentId, ApprovalId, BlobHash, CallId, GrantId, LoginId, Millis, NodeId, Position, QueryId, RuleId, RunId,
    SessionKey, TaskId,
};
pub use usage::{ContextUse, Price, Usage};
