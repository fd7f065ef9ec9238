//! Aggregates, commands, events and their rules. Nothing here does I/O, reads a clock or draws a
//! random number: ids and times arrive inside commands.

mod aggregate;
mod event;
mod graph;
mod ids;
mod language;
mod pattern;
mod usage;

pub mod agent;
pub mod backend;
pub mod budget;
pub mod channel;
pub mod chat;
pub mod command;
pub mod copies;
pub mod crew;
pub mod dispatch;
pub mod grant;
pub mod history;
pub mod host;
pub mod job;
pub mod login;
pub mod output;
pub mod pricing;
pub mod problem;
pub mod query;
pub mod redaction;
pub mod revision;
pub mod rule;
pub mod run;
pub mod session;
pub mod settings;
pub mod task;
pub mod template;
pub mod trash;
pub mod workflow;

pub use aggregate::{Refusal, Rules, StreamId};
pub use cqrs_es::Aggregate;
pub use event::{DecodeError, Event, EventType, Recordable};
pub use ids::{
    Actor, AgentId, ApprovalId, BlobHash, BudgetId, CallId, ChannelId, CrewId, DispatchId, FiringId, GrantId, JobId,
    LoginId, MemberId, Millis, NodeId, Position, QueryId, RuleId, RunId, SessionKey, TaskId, TemplateId, TerminalId,
    TrashId,
};
pub use language::Language;
pub use usage::{ContextUse, Price, Usage};
