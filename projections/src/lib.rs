//! Read models folded from the event log. Each is a row type with a pure reducer, and its queries.

pub mod agents;
pub mod analytics;
pub mod approvals;
pub mod archive;
pub mod audit;
pub mod backends;
pub mod budgets;
pub mod channels;
pub mod chats;
pub mod console;
pub mod copies;
pub mod counts;
pub mod crews;
pub mod dispatches;
pub mod firings;
pub mod grants;
pub mod jobs;
pub mod messages;
pub mod operations;
pub mod prices;
pub mod queries;
pub mod revisions;
pub mod rules;
pub mod runs;
pub mod search;
pub mod sessions;
pub mod tasks;
pub mod templates;
pub mod timeline;
pub mod trash;
pub mod turns;
pub mod uses;
pub mod waiting;
pub mod workflows;

mod batches;
mod checkpoints;
mod ledger;
mod projection;
mod projector;
mod reader;
mod select;
pub mod spending;
mod table;

pub use checkpoints::Checkpoint;
pub use projection::{Fact, Projection, created};
pub use projector::Projections;
pub use reader::Reader;
pub use select::Page;
pub use table::Difference;

use std::marker::PhantomData;

/// Every projection. Adding one here creates its table and fills it from the log.
const ALL: &[&dyn table::Table] = &[
    &PhantomData::<sessions::SessionRow>,
    &PhantomData::<runs::RunRow>,
    &PhantomData::<messages::MessageRow>,
    &PhantomData::<approvals::ApprovalRow>,
    &PhantomData::<grants::GrantRow>,
    &PhantomData::<rules::RuleRow>,
    &PhantomData::<backends::BackendRow>,
    &search::SearchIndex,
    &PhantomData::<tasks::TaskRow>,
    &PhantomData::<agents::AgentRow>,
    &PhantomData::<crews::CrewRow>,
    &PhantomData::<workflows::WorkflowRow>,
    &PhantomData::<templates::TemplateRow>,
    &PhantomData::<dispatches::DispatchRow>,
    &PhantomData::<budgets::BudgetRow>,
    &PhantomData::<jobs::JobRow>,
    &PhantomData::<firings::FiringRow>,
    &PhantomData::<channels::ChannelRow>,
    &PhantomData::<revisions::RevisionRow>,
    &PhantomData::<trash::TrashRow>,
    &PhantomData::<chats::ChatRow>,
    &PhantomData::<copies::CopiesRow>,
    &PhantomData::<prices::PriceRow>,
    &PhantomData::<queries::QueryRow>,
    &PhantomData::<counts::CountRow>,
    &PhantomData::<analytics::QuarterRow>,
    &PhantomData::<analytics::TotalRow>,
    &ledger::EVENT_HEADERS,
    &ledger::TASK_MOVES,
];

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] studio_store::Error),
    #[error("the {projection} view is still catching up with the log; try again shortly")]
    Behind { projection: &'static str },
    #[error("the {projection} view is behind the log; start the server, or run `hermes-studio rebuild`")]
    Unattended { projection: &'static str },
    #[error("the {projection} view has stopped: {reason}")]
    Halted { projection: &'static str, reason: String },
    #[error("there is no projection named {0}; the names are {names}", names = Projections::names().join(", "))]
    Unknown(String),
}

impl Error {
    fn is_damaged_file(&self) -> bool {
        matches!(self, Self::Store(error) if error.is_damaged_file())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Store(error.into())
    }
}
