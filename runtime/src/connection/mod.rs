//! What is known about the backend. It is probed in the background, and requests use the last result.

mod locate;

use std::sync::Arc;
use std::time::Duration;

use studio_agents::{Backend, Completions, Endpoint, Findings, Gateway};
use studio_domain::run::{Bookmark, Cause, Failure};
use studio_domain::{ContextUse, Refusal};
use studio_host::HermesHome;
use tokio::sync::{Mutex, watch};
use tokio::time::Instant;

use crate::Studio;

const PROBE_INTERVAL: Duration = Duration::from_secs(120);
const PROBE_INTERVAL_WHILE_DOWN: Duration = Duration::from_secs(5);
const PROBES_WHILE_BUSY: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// The Hermes gateway, with tools and approvals.
    Enhanced,
    /// Chat completions only.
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
    /// The Hermes home, if it is this gateway's own.
    home: Option<Arc<HermesHome>>,
    endpoint: Result<Endpoint, Failure>,
}

pub struct Answering {
    pub model: Option<String>,
    /// As the Hermes home names it, or else the backend's host.
    pub provider: Option<String>,
    pub window: u64,
}

impl Connection {
    fn failed(failure: Failure) -> Self {
        Self {
            address: String::new(),
            findings: Findings { problem: Some(failure.clone()), ..Findings::default() },
            has_home: false,
            home_problems: Vec::new(),
            default_model: None,
            home: None,
            endpoint: Err(failure),
        }
    }

    pub fn mode(&self) -> Mode {
        match &self.findings {
            Findings { problem: Some(_), .. } => Mode::Disconnected,
            Findings { runs: true, .. } => Mode::Enhanced,
            Findings { .. } => Mode::Portable,
        }
    }

    pub(crate) fn approval_timeout(&self) -> Option<Duration> {
        self.home.as_ref()?.approval_timeout()
    }

    /// What answers when this model is asked for. `reported` is what the backend said that it ran.
    pub fn answering(&self, asked: Option<&str>, reported: Option<String>) -> Answering {
        let configured = self.home.as_ref().map(|home| home.model(asked)).unwrap_or_default();
        let model = reported.or(configured.name).or(asked.map(str::to_owned)).or_else(|| self.default_model.clone());
        let host = || Some(url::Url::parse(&self.address).ok()?.authority().to_owned());
        Answering {
            provider: configured.provider.or_else(host),
            window: configured.window.unwrap_or_else(|| ContextUse::usual_window(model.as_deref().unwrap_or_default())),
            model,
        }
    }

    pub(crate) fn backend(&self) -> Result<Box<dyn Backend>, Failure> {
        self.findings.problem.clone().map_or_else(|| self.speaking(self.findings.runs), Err)
    }

    /// The kind of backend that a turn was sent to, whether or not it answers just now.
    pub(crate) fn backend_of(&self, bookmark: &Bookmark) -> Result<Box<dyn Backend>, Failure> {
        self.speaking(matches!(bookmark, Bookmark::Gateway { .. }))
    }

    fn speaking(&self, runs: bool) -> Result<Box<dyn Backend>, Failure> {
        let (endpoint, default_model) = (self.endpoint.clone()?, self.default_model.clone());
        Ok(if runs { Box::new(Gateway::new(endpoint)) } else { Box::new(Completions { endpoint, default_model }) })
    }

    /// Hermes runs its default for a model that it does not know, and does not say so.
    fn check_model(&self, model: &str) -> Result<(), Refusal> {
        let Some(models) = self.findings.models.as_ref().filter(|_| self.findings.version.is_some()) else {
            return Ok(());
        };
        let names: Vec<_> = models.iter().map(|model| model.id.as_str()).collect();
        if names.contains(&model) || self.default_model.as_deref() == Some(model) {
            return Ok(());
        }
        let model: String = model.chars().take(100).collect();
        Err(Refusal::Invalid(format!("model {model} is not one that the gateway offers: {}", names.join(", "))))
    }
}

#[derive(Default)]
pub(crate) struct Monitor {
    latest: watch::Sender<Option<Arc<Connection>>>,
    /// When the latest probe began. Held while probing, so that callers share one.
    probing: Mutex<Option<Instant>>,
}

impl Studio {
    pub async fn connection(&self) -> Arc<Connection> {
        let known = self.monitor.latest.borrow().clone();
        match known {
            Some(connection) => connection,
            None => self.probe_unless(|_| true).await,
        }
    }

    /// The result of a probe that begins no earlier than now.
    pub async fn reconnect(&self) -> Arc<Connection> {
        let asked = Instant::now();
        self.probe_unless(|began| began >= asked).await
    }

    /// The connection for a turn, which should not fail for an outage that is over, or for a moment's
    /// delay: Hermes answers nothing for several seconds while it sets up its first agent.
    pub(crate) async fn connection_for_turn(&self) -> Arc<Connection> {
        let mut connection = self.connection().await;
        for probes in 0..PROBES_WHILE_BUSY {
            if connection.mode() != Mode::Disconnected || (probes > 0 && !connection.findings.timed_out) {
                break;
            }
            connection = self.reconnect().await;
        }
        connection
    }

    async fn probe_unless(&self, is_fresh: impl Fn(Instant) -> bool) -> Arc<Connection> {
        let mut probing = self.monitor.probing.lock().await;
        let known = self.monitor.latest.borrow().clone();
        if let Some(connection) = known.clone().filter(|_| probing.is_some_and(is_fresh)) {
            return connection;
        }
        let began = Instant::now();
        let connection = Arc::new(locate::connect(self).await.unwrap_or_else(|error| {
            tracing::error!("the connection's settings could not be read: {error}");
            Connection::failed(Failure::new(Cause::Internal, "Studio could not read its settings."))
        }));
        if known.is_none_or(|known| (known.mode(), &known.address) != (connection.mode(), &connection.address)) {
            announce(&connection);
        }
        *probing = Some(began);
        self.monitor.latest.send_replace(Some(connection.clone()));
        connection
    }

    pub(crate) async fn require_model(&self, model: Option<&str>) -> Result<(), Refusal> {
        match model.map(str::trim).filter(|model| !model.is_empty()) {
            // It may have been added since the last probe.
            Some(model) if self.connection().await.check_model(model).is_err() => {
                self.reconnect().await.check_model(model)
            }
            _ => Ok(()),
        }
    }
}

fn announce(connection: &Connection) {
    match (&connection.findings.problem, connection.mode()) {
        (Some(problem), _) => tracing::warn!("{problem}"),
        (None, Mode::Enhanced) => {
            tracing::info!("connected to the Hermes gateway at {}", connection.address)
        }
        (None, _) => {
            tracing::info!("connected to {} for plain chat, without tools", connection.address)
        }
    }
    for problem in &connection.home_problems {
        tracing::warn!("{problem}");
    }
}

/// Probes on a timer, and at once when any node changes the settings.
pub(crate) async fn watch(studio: Studio) {
    let mut tail = studio.store.tail(*studio.store.watch_head().borrow(), None);
    let mut latest = studio.monitor.latest.subscribe();
    let mut connection = studio.connection().await;
    loop {
        let down = connection.mode() == Mode::Disconnected;
        let settings_changed = tail.wait_for(|entry| entry.stream_type == "settings");
        let interval = if down { PROBE_INTERVAL_WHILE_DOWN } else { PROBE_INTERVAL };
        connection = tokio::select! {
            // Somebody else has probed, which restarts the timer.
            _ = latest.changed() => studio.connection().await,
            _ = tokio::time::timeout(interval, settings_changed) => studio.reconnect().await,
        };
    }
}
