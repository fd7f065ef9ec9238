//! Read models folded from the event log. Each is a row type with a pure reducer, and its queries.

pub mod access;
pub mod approvals;
pub mod backends;
pub mod bots;
pub mod chat;
mod framework;
pub mod gate;
pub mod hermes;
pub mod history;
pub mod inbox;
pub mod jobs;
pub mod projects;
pub mod replay;
pub mod spending;
pub mod storage;
pub mod teams;
pub mod triggers;
pub mod workspace;

use std::marker::PhantomData;

use studio_domain::{Problem, problem};

use crate::access::{api_tokens, identities, logins, push, shares, sharing, users};
use crate::approvals::{grants, requests, rules};
use crate::backends::backend_list;
use crate::bots::bot_chats;
use crate::chat::{messages, runs, search, sessions, snippets};
use crate::framework::{append_only, table};
use crate::gate::{model_calls, questions, steers, subagents};
use crate::hermes::revisions;
use crate::history::{backend_copies, event_counts, saved_queries};
use crate::inbox::dismissals;
use crate::jobs::{channels, job_list, job_runs};
use crate::projects::{checks, project_list, turn_changes, worktrees};
use crate::replay::{case_runs, cases, proposals, ratings, replayed_calls, suite_runs, suites};
use crate::spending::{analytics, budgets, prices};
use crate::storage::{backups, retention};
use crate::teams::{agents, boards, crews, dispatches, tasks, templates, workflows};
use crate::triggers::{trigger_deliveries, trigger_list, webhook_deliveries, webhook_list};
use crate::workspace::trash;

pub use crate::framework::checkpoints::Checkpoint;
pub use crate::framework::projection::{DecodedEvent, Projection, row_from_commit};
pub use crate::framework::projector::Projections;
pub use crate::framework::reader::Reader;
pub use crate::framework::select::Page;
pub use crate::framework::table::Difference;

/// Every projection. Adding one here creates its table and fills it from the log.
const ALL_TABLES: &[&dyn table::Table] = &[
    &shares::Shares,
    &PhantomData::<users::UserRow>,
    &PhantomData::<logins::LoginRow>,
    &PhantomData::<api_tokens::ApiTokenRow>,
    &PhantomData::<identities::IdentityRow>,
    &PhantomData::<push::PushRow>,
    &PhantomData::<sharing::SharingRow>,
    &PhantomData::<sessions::SessionRow>,
    &PhantomData::<runs::RunRow>,
    &PhantomData::<messages::MessageRow>,
    &PhantomData::<requests::ApprovalRow>,
    &PhantomData::<questions::QuestionRow>,
    &PhantomData::<steers::SteerRow>,
    &PhantomData::<subagents::SubagentRow>,
    &PhantomData::<model_calls::ModelCallRow>,
    &PhantomData::<grants::GrantRow>,
    &PhantomData::<rules::RuleRow>,
    &PhantomData::<backend_list::BackendRow>,
    &search::SearchIndex,
    &PhantomData::<tasks::TaskRow>,
    &PhantomData::<boards::BoardRow>,
    &PhantomData::<backups::BackupsRow>,
    &PhantomData::<retention::RetentionRow>,
    &PhantomData::<agents::AgentRow>,
    &PhantomData::<crews::CrewRow>,
    &PhantomData::<workflows::WorkflowRow>,
    &PhantomData::<templates::TemplateRow>,
    &PhantomData::<dispatches::DispatchRow>,
    &PhantomData::<budgets::BudgetRow>,
    &PhantomData::<job_list::JobRow>,
    &PhantomData::<job_runs::JobRunRow>,
    &PhantomData::<channels::ChannelRow>,
    &PhantomData::<trigger_list::TriggerRow>,
    &PhantomData::<trigger_deliveries::TriggerDeliveryRow>,
    &PhantomData::<webhook_list::WebhookRow>,
    &PhantomData::<webhook_deliveries::WebhookDeliveryRow>,
    &PhantomData::<revisions::RevisionRow>,
    &PhantomData::<trash::TrashRow>,
    &PhantomData::<project_list::ProjectRow>,
    &PhantomData::<worktrees::WorktreeRow>,
    &PhantomData::<turn_changes::TurnChangesRow>,
    &PhantomData::<checks::CheckRow>,
    &PhantomData::<replayed_calls::ReplayedCallsRow>,
    &PhantomData::<ratings::RatingRow>,
    &PhantomData::<suites::SuiteRow>,
    &PhantomData::<cases::CaseRow>,
    &PhantomData::<suite_runs::SuiteRunRow>,
    &PhantomData::<case_runs::CaseRunRow>,
    &PhantomData::<proposals::ProposalRow>,
    &PhantomData::<bot_chats::BotChatRow>,
    &PhantomData::<backend_copies::BackendCopiesRow>,
    &PhantomData::<prices::PriceRow>,
    &PhantomData::<saved_queries::SavedQueryRow>,
    &PhantomData::<snippets::SnippetRow>,
    &PhantomData::<dismissals::DismissalRow>,
    &PhantomData::<event_counts::EventCountRow>,
    &PhantomData::<analytics::QuarterRow>,
    &PhantomData::<analytics::TotalRow>,
    &PhantomData::<analytics::UserQuarterRow>,
    &PhantomData::<analytics::UserTotalRow>,
    &append_only::EVENT_HEADERS,
    &append_only::TASK_MOVES,
];

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] studio_store::Error),
    #[error("{}", problem::view_behind(projection))]
    Behind { projection: &'static str },
    #[error("the {projection} view is behind the log; start the server, or run `hermes-studio rebuild`")]
    NoServer { projection: &'static str },
    #[error("{}", problem::view_halted(projection, reason))]
    Halted { projection: &'static str, reason: String },
    #[error("there is no projection named {0}; the names are {names}", names = Projections::names().join(", "))]
    Unknown(String),
}

impl Error {
    pub fn problem(&self) -> Problem {
        match self {
            Self::Behind { projection } => problem::view_behind(projection),
            Self::Halted { projection, reason } => problem::view_halted(projection, reason),
            other => Problem::from_text(other.to_string()),
        }
    }

    fn is_damaged_file(&self) -> bool {
        matches!(self, Self::Store(error) if error.is_damaged_file())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Store(error.into())
    }
}
