//! Aggregates, commands, events and their rules. Nothing here does I/O, reads a clock or draws a
//! random number: ids and times arrive inside commands.

pub mod access;
mod aggregate;
pub mod approvals;
pub mod backends;
pub mod bots;
pub mod chat;
pub mod connect;
mod event;
pub mod gate;
pub mod hermes;
pub mod history;
mod ids;
pub mod inbox;
pub mod jobs;
mod language;
pub mod noop_command;
pub mod problem;
pub mod projects;
pub mod replay;
pub mod spending;
pub mod storage;
pub mod teams;
pub mod triggers;
pub mod workspace;

pub use cqrs_es::Aggregate;

pub use crate::aggregate::{CommandError, StoredAggregate, StreamId};
pub use crate::event::{DecodeError, Event, EventDeclaration, EventType, StoredEvent};
pub use crate::ids::{
    Actor, AgentId, ApiTokenId, ApprovalId, BlobHash, BudgetId, CallId, CaseId, ChannelId, CrewId, DispatchId,
    FolderId, GrantId, IdentityId, InboxItemId, JobId, JobRunId, LoginId, MemberId, Millis, NodeId, Position,
    ProjectId, ProposalId, QueryId, QuestionId, RuleId, RunId, SessionKey, ShareLinkId, SnippetId, SuiteId, SuiteRunId,
    TaskId, TemplateId, TerminalId, TrashId, TriggerDeliveryId, TriggerId, UndoId, UserId, WebhookDeliveryId,
    WebhookId, WorktreeId,
};
pub use crate::language::{Language, Translations};
pub use crate::problem::Problem;
pub use crate::spending::usage::{ContextUse, Price, Usage};
