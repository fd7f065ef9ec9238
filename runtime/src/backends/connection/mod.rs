//! What is known about a backend.

pub(crate) mod locate;
pub(crate) mod model;
pub mod monitor;
mod program;

use std::sync::Arc;
use std::time::Duration;

use studio_agents::{AcpAgent, Backend, CommandLine, Completions, Endpoint, Gate, GateStatus, Gateway, ProbeResult};
use studio_domain::chat::run::{Failure, RecoveryPoint};
use studio_domain::{CommandError, problem};
use studio_host::hermes::home::{HermesApprovalSettings, HermesHome};
use studio_host::hermes::plugin::PluginOnDisk;

pub(crate) use self::locate::{to_default, to_server};
pub(crate) use self::model::LocalServers;
pub use self::model::{OfferedModel, ResolvedModel, offered_models};
pub(crate) use self::monitor::{Monitors, run_monitor};
pub use self::program::Executor;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// The Hermes gateway, with tools and approvals.
    Enhanced,
    /// Chat completions only, or a program.
    Portable,
    Disconnected,
}

pub struct Connection {
    pub address: String,
    pub probe: ProbeResult,
    pub has_home: bool,
    pub home_problems: Vec<String>,
    /// The model that answers when none is chosen.
    pub default_model: Option<String>,
    /// The context window in tokens, if the user has set it.
    window: Option<u64>,
    /// The Hermes home, if it is this gateway's own.
    home: Option<Arc<HermesHome>>,
    /// Studio's plugin in the home, if the home is this gateway's own.
    pub(crate) plugin_on_disk: Option<PluginOnDisk>,
    /// Set if the gateway has loaded Studio's plugin.
    pub gate: Option<GateStatus>,
    /// The gateway's tools, if it has Studio's plugin.
    pub(crate) tools: Vec<String>,
    pub(crate) endpoint: Result<Endpoint, Failure>,
    /// Set for a backend that is a local program, and so has no endpoint.
    pub executor: Option<Executor>,
}

impl Connection {
    fn failed(failure: Failure) -> Self {
        Self {
            address: String::new(),
            probe: ProbeResult { problem: Some(failure.clone()), ..ProbeResult::default() },
            has_home: false,
            home_problems: Vec::new(),
            default_model: None,
            window: None,
            home: None,
            plugin_on_disk: None,
            gate: None,
            tools: Vec::new(),
            endpoint: Err(failure),
            executor: None,
        }
    }

    pub fn mode(&self) -> Mode {
        match &self.probe {
            ProbeResult { problem: Some(_), .. } => Mode::Disconnected,
            ProbeResult { runs: true, .. } => Mode::Enhanced,
            ProbeResult { .. } => Mode::Portable,
        }
    }

    /// Whether the backend is set up, and does not answer just now.
    pub(crate) fn is_away(&self) -> bool {
        self.mode() == Mode::Disconnected && self.endpoint.is_ok()
    }

    /// A client of the plugin, whether or not the gateway is reachable now.
    pub(crate) fn gate_client(&self) -> Option<Gate> {
        self.endpoint.clone().ok().map(Gate::at)
    }

    /// Whether the plugin has to ask the provider for this model, because the gateway has no such alias.
    pub(crate) fn is_provider_model(&self, model: &str) -> bool {
        self.gate.is_some() && !self.probe.models.iter().flatten().any(|alias| alias.id == model)
    }

    /// The models that can be picked: the gateway's aliases and, with the plugin, all that its provider lists.
    pub async fn models(&self) -> Option<Vec<studio_agents::Model>> {
        let mut models = self.probe.models.clone()?;
        if let Some(gate) = self.gate_client().filter(|_| self.gate.is_some()) {
            let listed = gate.provider_models().await.into_iter().filter(|model| self.is_provider_model(model));
            models.extend(listed.map(|id| studio_agents::Model::named(id).owned_by(self.provider(None))));
        }
        Some(models)
    }

    /// Whether a turn that names no model has one to run on.
    pub fn has_model(&self) -> bool {
        self.probe.model_configured || (self.mode() == Mode::Portable && self.default_model.is_some())
    }

    /// Whether the backend's agent can open files on this machine.
    pub fn is_local(&self) -> bool {
        self.executor.is_some() || (self.probe.runs && self.approval_policy().is_some_and(|policy| policy.runs_here))
    }

    /// Whether this is the gateway of Studio's own Hermes home.
    pub(crate) fn is_of_home(&self) -> bool {
        self.home.is_some()
    }

    /// The largest turn that the backend accepts, in bytes, if that is known.
    pub fn turn_limit(&self) -> Option<usize> {
        match self.executor {
            Some(Executor::CommandLine(_)) => Some(CommandLine::MAX_PROMPT_BYTES),
            _ => self.probe.version.as_ref().map(|_| Gateway::MAX_REQUEST_BYTES),
        }
    }

    pub fn approval_policy(&self) -> Option<HermesApprovalSettings> {
        self.home.as_ref()?.approval_settings()
    }

    /// Makes a folder that the agent names absolute, if the home says where the agent starts.
    pub(crate) fn absolute_folder(&self, folder: &str) -> String {
        match self.home.as_ref().and_then(|home| home.start_folder()) {
            Some(start) if folder == "." => start,
            Some(start) if let Some(inner) = folder.strip_prefix("./") => {
                format!("{}/{inner}", start.trim_end_matches('/'))
            }
            _ => folder.to_owned(),
        }
    }

    pub(crate) fn home_model(&self) -> Option<String> {
        self.home.as_ref()?.default_model()
    }

    /// How the names of each MCP server's tools begin. The gateway does not list those.
    pub(crate) fn mcp_prefixes(&self) -> Vec<String> {
        self.home.as_ref().map(|home| home.mcp_prefixes()).unwrap_or_default()
    }

    pub(crate) fn approval_timeout(&self) -> Option<Duration> {
        self.capabilities()
            .is_hermes
            .then_some(AcpAgent::HERMES_TIMEOUT)
            .or_else(|| self.home.as_ref()?.approval_timeout())
    }

    pub(crate) fn backend(&self) -> Result<Box<dyn Backend>, Failure> {
        match &self.probe.problem {
            Some(problem) => Err(problem.clone()),
            None => self.client(self.probe.runs),
        }
    }

    /// A client of the kind that a turn was sent to, whether or not the backend is reachable now.
    pub(crate) fn backend_of(&self, recovery_point: &RecoveryPoint) -> Result<Box<dyn Backend>, Failure> {
        self.client(matches!(recovery_point, RecoveryPoint::Gateway { .. }))
    }

    fn client(&self, uses_runs_api: bool) -> Result<Box<dyn Backend>, Failure> {
        if let Some(executor) = &self.executor {
            return Ok(executor.backend());
        }
        let endpoint = self.endpoint.clone()?;
        let default_model = self.default_model.clone();
        let lacks_v1 = self.probe.lacks_v1;
        Ok(if uses_runs_api {
            Box::new(Gateway::new(endpoint, &self.probe))
        } else {
            Box::new(Completions { endpoint, lacks_v1, default_model })
        })
    }

    /// Refuses a model that the backend does not offer. Without the plugin, Hermes would silently run its default model instead.
    fn check_model(&self, model: &str) -> Result<(), CommandError> {
        let Some(models) =
            self.probe.models.as_ref().filter(|_| self.probe.version.is_some() || self.agent().is_some())
        else {
            return Ok(());
        };
        let names: Vec<_> = models.iter().map(|model| model.id.as_str()).collect();
        // An alias that the gateway has not loaded yet is no name that its provider knows.
        let goes_to_provider = self.gate.is_some() && !self.home.as_ref().is_some_and(|home| home.has_alias(model));
        if names.contains(&model) || self.default_model.as_deref() == Some(model) || goes_to_provider {
            return Ok(());
        }
        let model: String = model.chars().take(100).collect();
        let backend_kind = if self.agent().is_some() { "agent" } else { "gateway" };
        let names = if names.is_empty() { "it has no choice".into() } else { names.join(", ") };
        Err(CommandError::Invalid(problem::model_not_offered(&model, backend_kind, &names)))
    }
}
