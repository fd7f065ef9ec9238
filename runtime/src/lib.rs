//! Commands, and the work that events start.

pub mod access;
mod agents;
mod analytics;
mod approvals;
mod assistant;
mod backends;
mod bots;
mod budgets;
mod channels;
pub mod connection;
mod crews;
mod drain;
mod engine;
mod erasure;
mod fingerprints;
pub mod host;
mod import;
mod jobs;
mod leased;
mod mirror;
mod missions;
mod rules;
mod runs;
mod session_files;
mod sessions;
mod settings;
mod spans;
mod spend;
mod supervision;
mod tasks;
mod uses;
mod version;
mod workplace;

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use studio_domain::{NodeId, Refusal};
use studio_projections::Projections;
use studio_store::{LEASE_RENEWAL, Store, new_id};
use tokio::task::JoinSet;

pub use assistant::Lineup;
pub use backends::ServerChanges;
pub use bots::{BotState, Liveness};
pub use crews::{CrewChanges, CrewOrder, Recruit};
pub use erasure::{Erased, Originals};
pub use fingerprints::Removals;
pub use import::heritage::{Heirloom, Heritage, Inherited, OldCard, OldCrew, OldSession, key_of};
pub use jobs::JobAction;
pub use missions::MissionOrder;
pub use rules::{Enforcement, tools_for_rules};
pub use runs::{Addressee, Message, SessionContext, Upload};
pub use sessions::{Choice, ForkPoint, SessionChanges};
pub use settings::SettingsChanges;
pub use studio_agents::{
    AgentState, CommandLine, Endpoint, Model, PastTurn, Program, open_read_only, without_lone_surrogates,
};
pub use studio_host::text::decode as decode_text;
pub use studio_host::{self as disk, ApprovalMode, health};
pub use supervision::Supervision;
pub use tasks::Place;
pub use version::{require_version, version_of};

pub struct Config {
    pub data_folder: PathBuf,
    pub hermes_home: PathBuf,
    /// The file that lists ACP agents and bots.
    pub assistant: PathBuf,
    pub command_line: CommandLine,
    /// Of the user that Studio runs as.
    pub user_home: PathBuf,
    pub workspace: Option<PathBuf>,
    pub knowledge: Option<PathBuf>,
    /// The `hermes` program, or a checkout with it.
    pub hermes_checkout: Option<PathBuf>,
    /// The virtualenv that Studio installs Hermes in.
    pub own_hermes: PathBuf,
    /// Where the first run looks for an OpenAI-compatible server.
    pub local_servers: Vec<url::Url>,
    pub registries: studio_host::skills::Registries,
    pub skillsmp_key: Option<String>,
    pub nous_portal: url::Url,
    pub gateway_url: Option<url::Url>,
    pub gateway_token: Option<String>,
    pub default_model: Option<String>,
    pub context_window: Option<u64>,
    pub import_conversations: bool,
    pub password: Option<String>,
    /// What lets a caller in while there is no password. With `None`, everyone is let in then.
    pub token: Option<access::TokenFile>,
    /// How many turns the default backend is given at once.
    pub max_runs: usize,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] studio_store::Error),
    #[error(transparent)]
    Projection(#[from] studio_projections::Error),
    #[error("The answer has not reached the agent. {0}")]
    Undelivered(String),
    #[error("there is no Hermes home on this machine; set HERMES_HOME, or install Hermes in Settings")]
    NoHome,
    #[error("{0}")]
    Overloaded(String),
    /// An outside service has failed.
    #[error("{0}")]
    Unavailable(String),
    #[error("{0}")]
    Internal(String),
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Store(refusal.into())
    }
}

/// One node of the product. Each feature's module adds its commands here.
#[derive(Clone)]
pub struct Studio(Arc<Node>);

pub struct Node {
    pub store: Store,
    pub projections: Projections,
    pub config: Config,
    id: NodeId,
    draining: std::sync::atomic::AtomicBool,
    monitors: connection::Monitors,
    local_servers: connection::LocalServers,
    machine: host::Machine,
    assistant: assistant::Watched,
    /// Held from asking the gateway about its jobs until the answer is recorded.
    gateway_jobs: tokio::sync::Mutex<()>,
}

impl Deref for Studio {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

/// The node's background work.
pub struct Workers {
    studio: Studio,
    tasks: JoinSet<()>,
}

impl Studio {
    /// It takes commands, and does no work of its own.
    pub async fn open(store: Store, config: Config) -> Result<Self> {
        let projections = Projections::start(&store, &[]).await?;
        let id = NodeId::new(new_id());
        Ok(Self(Arc::new(Node {
            store,
            projections,
            config,
            id,
            draining: false.into(),
            monitors: connection::Monitors::default(),
            local_servers: connection::LocalServers::default(),
            machine: host::Machine::default(),
            assistant: assistant::Watched::default(),
            gateway_jobs: Default::default(),
        })))
    }

    pub async fn start(store: Store, config: Config) -> Result<(Self, Workers)> {
        let studio = Self::open(store, config).await?;
        // A mistake in Hermes's own config is for Settings to show, where it can be put right.
        let lineup = studio.read_lineup().await?;
        if let Some(problem) = lineup.problem.clone().filter(|_| lineup.path == studio.config.assistant) {
            return Err(Refusal::Invalid(problem).into());
        }
        // Others must see this node alive before it owns anything. Releasing clears out nodes that have died.
        studio.store.leases.release(&studio.id).await?;
        if let Some(id) = studio.store.unreadable_secrets().await?.pop() {
            let error = studio_store::Error::UnreadableSecret(id);
            // Alone, it starts, so that the secret can be entered again.
            if !studio.store.leases.live_nodes().await?.is_empty() {
                return Err(Refusal::Invalid(format!("this node lacks the key of the others: {error}")).into());
            }
            tracing::error!("{error}");
        }
        studio.announce().await?;

        let mut tasks = JoinSet::new();
        tasks.spawn(studio.clone().stay_alive());
        tasks.spawn(backends::tend(studio.clone()));
        tasks.spawn(assistant::tend(studio.clone()));
        tasks.spawn(runs::schedule(studio.clone()));
        tasks.spawn(engine::conduct(studio.clone()));
        tasks.spawn(erasure::remove_outdated_copies(studio.clone()));
        tasks.spawn(erasure::clean_files_after_removals(studio.clone()));
        tasks.spawn(budgets::watch(studio.clone()));
        tasks.spawn(jobs::keep_time(studio.clone()));
        tasks.spawn(jobs::follow(studio.clone()));
        tasks.spawn(jobs::deliver(studio.clone()));
        tasks.spawn(jobs::watch_gateway(studio.clone()));
        tasks.spawn(host::watch(studio.clone()));
        tasks.spawn(host::sweep_trash(studio.clone()));
        tasks.spawn(fingerprints::expire(studio.clone()));
        tasks.spawn(host::supervise(studio.clone()));
        if let Some(collector) = studio_telemetry::Collector::from_environment().map_err(Refusal::Invalid)? {
            tasks.spawn(spans::export(studio.clone(), collector));
        }
        Ok((studio.clone(), Workers { studio, tasks }))
    }

    async fn announce(&self) -> Result<bool> {
        Ok(self.store.leases.hold(&format!("node/{}", self.id), &self.id).await?)
    }

    async fn stay_alive(self) {
        loop {
            tokio::time::sleep(LEASE_RENEWAL).await;
            if let Err(error) = self.announce().await {
                tracing::warn!("this node's lease could not be renewed: {error}");
            }
        }
    }
}

impl Workers {
    /// Workers run for ever, so this returns only if one has panicked.
    pub async fn failure(&mut self) -> Error {
        Error::Internal(format!("a background task has ended: {:?}", self.tasks.join_next().await))
    }

    /// Lets go of this node's runs. They go on at the gateway, and the next node picks them up.
    pub async fn stop(mut self) -> Result<()> {
        self.studio.close_terminals().await;
        self.tasks.shutdown().await;
        Ok(self.studio.store.leases.release(&self.studio.id).await?)
    }
}
