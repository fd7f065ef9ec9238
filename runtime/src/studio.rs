//! Opening a node, and the state that its features share.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use studio_domain::{NodeId, Problem, ProjectId};
use studio_projections::Projections;
use studio_store::backup::BackupFolder;
use studio_store::{Location, SecretKey, Store, new_id};
use tokio::sync::{Mutex, OnceCell, watch};

use crate::backends::connection::{LocalServers, Monitors};
use crate::backends::studio_yaml::StudioYamlWatcher;
use crate::hermes::gateway::GatewayProcess;
use crate::hermes::revisions::TrackedHomes;
use crate::hermes::setup::Installation;
use crate::hermes::skills::RegistryCache;
use crate::projects::checkpoints::activities::Activities;
use crate::projects::checkpoints::mirrors::Mirrors;
use crate::workspace::terminals::Terminals;
use crate::{Config, Context, Principal, Result};

/// An open database, from which a [`Studio`] is made.
pub struct Database(Store);

impl Database {
    /// Opens the database, and creates or migrates it if necessary. A migration is preceded by a backup.
    pub async fn open(location: &Location, key: SecretKey, backups: &BackupFolder) -> Result<Self> {
        Ok(Self(Store::open(location, key, Some(backups)).await?))
    }

    /// Changes nothing, so it works beside a running server.
    pub async fn open_read_only(location: &Location, key: SecretKey) -> Result<Self> {
        Ok(Self(Store::inspect(location, key).await?))
    }
}

/// One node. It only hands out [`Context`]s; the features are functions that take one.
#[derive(Clone)]
pub struct Studio(Arc<StudioState>);

pub(crate) struct StudioState {
    pub store: Store,
    pub projections: Projections,
    pub config: Config,
    pub node_id: NodeId,
    pub draining: AtomicBool,
    /// Someone besides the first owner has had an account. It never becomes false again.
    pub has_other_people: AtomicBool,
    pub monitors: Monitors,
    pub local_servers: LocalServers,
    /// Locked from before a change to a home's files until that change is recorded.
    pub tracked_homes: Mutex<TrackedHomes>,
    pub terminals: Terminals,
    /// Locked while a terminal opens, so that concurrent requests cannot exceed the limit.
    pub opening_terminal: Mutex<()>,
    pub gateway_process: GatewayProcess,
    pub skill_searches: parking_lot::Mutex<RegistryCache>,
    pub hermes_installation: parking_lot::Mutex<Option<Installation>>,
    pub studio_yaml: StudioYamlWatcher,
    /// Locked from asking the gateway about its jobs until the answer is recorded.
    pub gateway_jobs: Mutex<()>,
    /// The servers at which a run is ready and has no place. A turn that only waits there gives its place up.
    pub wanted_places: watch::Sender<HashSet<String>>,
    /// Why this machine has no sandbox, if it has none.
    pub sandbox_check: OnceCell<Option<Problem>>,
    pub mirrors: Mirrors,
    pub activities: Activities,
    /// Locked from planning an undo until it has finished.
    pub undoing: Mutex<()>,
    /// Locked while a worktree is made, merged or removed.
    pub changing_worktrees: parking_lot::Mutex<HashMap<ProjectId, Arc<Mutex<()>>>>,
}

impl Studio {
    /// A node that takes commands and keeps the projections up to date. [`crate::Workers`] does its background work.
    pub async fn open(database: Database, config: Config) -> Result<Self> {
        Self::open_and_rebuild(database, config, &[]).await
    }

    /// Like [`Self::open`], but the named projections start again from the first event.
    pub async fn open_and_rebuild(Database(store): Database, config: Config, rebuild: &[&str]) -> Result<Self> {
        let projections = Projections::start(&store, rebuild).await?;
        Ok(Self::new(store, projections, config))
    }

    /// A node for commands that work on the log alone, such as `verify` and `export`. It leaves the projections as they
    /// are.
    pub fn without_projections(Database(store): Database, config: Config) -> Self {
        let projections = Projections::stopped(&store);
        Self::new(store, projections, config)
    }

    fn new(store: Store, projections: Projections, config: Config) -> Self {
        Self(Arc::new(StudioState {
            store,
            projections,
            config,
            node_id: NodeId::new(new_id()),
            draining: AtomicBool::default(),
            has_other_people: AtomicBool::default(),
            monitors: Monitors::default(),
            local_servers: LocalServers::default(),
            tracked_homes: Mutex::default(),
            terminals: Terminals::default(),
            opening_terminal: Mutex::default(),
            gateway_process: GatewayProcess::default(),
            skill_searches: parking_lot::Mutex::default(),
            hermes_installation: parking_lot::Mutex::default(),
            studio_yaml: StudioYamlWatcher::default(),
            gateway_jobs: Mutex::default(),
            wanted_places: watch::Sender::default(),
            sandbox_check: OnceCell::new(),
            mirrors: Mirrors::default(),
            activities: Activities::default(),
            undoing: Mutex::default(),
            changing_worktrees: parking_lot::Mutex::default(),
        }))
    }

    pub fn context(&self, principal: Principal) -> Context {
        Context::new(self.0.clone(), principal)
    }
}
