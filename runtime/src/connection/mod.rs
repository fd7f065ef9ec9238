//! What is known about a backend.

mod answering;
pub(crate) mod locate;
mod monitor;
mod program;

use std::sync::Arc;
use std::time::Duration;

use studio_agents::{AcpAgent, Backend, CommandLine, Completions, Endpoint, Findings, Gateway, InGateway};
use studio_domain::Refusal;
use studio_domain::run::{Bookmark, Failure};
use studio_host::plugin::OnDisk;
use studio_host::{ApprovalPolicy, HermesHome};

pub use self::answering::Answering;
pub(crate) use self::answering::LocalServers;
pub(crate) use self::locate::{to_default, to_server};
pub(crate) use self::monitor::{Monitors, watch};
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
    pub findings: Findings,
    pub has_home: bool,
    pub home_problems: Vec<String>,
    /// The model that answers when none is chosen.
    pub default_model: Option<String>,
    /// In tokens, if the user has said.
    window: Option<u64>,
    /// The Hermes home, if it is this gateway's own.
    home: Option<Arc<HermesHome>>,
    /// Studio's plugin, if the home is this gateway's own.
    pub(crate) plugin: Option<(OnDisk, InGateway)>,
    /// The gateway's tools, if it has Studio's plugin.
    pub(crate) tools: Vec<String>,
    pub(crate) endpoint: Result<Endpoint, Failure>,
    /// In place of an endpoint.
    pub executor: Option<Executor>,
}

impl Connection {
    fn failed(failure: Failure) -> Self {
        Self {
            address: String::new(),
            findings: Findings { problem: Some(failure.clone()), ..Findings::default() },
            has_home: false,
            home_problems: Vec::new(),
            default_model: None,
            window: None,
            home: None,
            plugin: None,
            tools: Vec::new(),
            endpoint: Err(failure),
            executor: None,
        }
    }

    pub fn mode(&self) -> Mode {
        match &self.findings {
            Findings { problem: Some(_), .. } => Mode::Disconnected,
            Findings { runs: true, .. } => Mode::Enhanced,
            Findings { .. } => Mode::Portable,
        }
    }

    /// Its agent can open files on this machine.
    pub fn is_local(&self) -> bool {
        self.executor.is_some() || (self.findings.runs && self.approval_policy().is_some_and(|policy| policy.runs_here))
    }

    /// It is the gateway of Studio's own Hermes home.
    pub(crate) fn is_of_home(&self) -> bool {
        self.home.is_some()
    }

    /// In bytes, where it is known.
    pub fn turn_limit(&self) -> Option<usize> {
        match self.executor {
            Some(Executor::CommandLine(_)) => Some(CommandLine::MAX_PROMPT_BYTES),
            _ => self.findings.version.as_ref().map(|_| Gateway::MAX_REQUEST_BYTES),
        }
    }

    pub fn approval_policy(&self) -> Option<ApprovalPolicy> {
        self.home.as_ref()?.approval_policy()
    }

    /// A folder as its agent names it, in full if the home says where the agent starts.
    pub(crate) fn resolve(&self, folder: &str) -> String {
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
        self.offer().is_hermes.then_some(AcpAgent::HERMES_PATIENCE).or_else(|| self.home.as_ref()?.approval_timeout())
    }

    pub(crate) fn backend(&self) -> Result<Box<dyn Backend>, Failure> {
        self.findings.problem.clone().map_or_else(|| self.speaking(self.findings.runs), Err)
    }

    /// The kind of backend that a turn was sent to, whether or not it answers just now.
    pub(crate) fn backend_of(&self, bookmark: &Bookmark) -> Result<Box<dyn Backend>, Failure> {
        self.speaking(matches!(bookmark, Bookmark::Gateway { .. }))
    }

    fn speaking(&self, runs: bool) -> Result<Box<dyn Backend>, Failure> {
        if let Some(executor) = &self.executor {
            return Ok(executor.backend());
        }
        let (endpoint, default_model) = (self.endpoint.clone()?, self.default_model.clone());
        let lacks_v1 = self.findings.lacks_v1;
        Ok(if runs {
            Box::new(Gateway::new(endpoint, &self.findings))
        } else {
            Box::new(Completions { endpoint, lacks_v1, default_model })
        })
    }

    /// Hermes runs its default for a model that it does not know, and does not say so.
    fn check_model(&self, model: &str) -> Result<(), Refusal> {
        let Some(models) =
            self.findings.models.as_ref().filter(|_| self.findings.version.is_some() || self.agent().is_some())
        else {
            return Ok(());
        };
        let names: Vec<_> = models.iter().map(|model| model.id.as_str()).collect();
        if names.contains(&model) || self.default_model.as_deref() == Some(model) {
            return Ok(());
        }
        let model: String = model.chars().take(100).collect();
        let (whose, names) = (
            if self.agent().is_some() { "agent" } else { "gateway" },
            if names.is_empty() { "it has no choice".into() } else { names.join(", ") },
        );
        Err(Refusal::Invalid(format!("model {model} is not one that the {whose} offers: {names}")))
    }
}
