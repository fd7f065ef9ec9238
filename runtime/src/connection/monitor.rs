//! Each backend is probed in the background, and requests use the last result.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use studio_domain::run::{Cause, Failure};
use studio_domain::{Refusal, backend};
use tokio::sync::{Mutex, watch};
use tokio::time::Instant;

use super::{Connection, Mode, locate, program};
use crate::{Result, Studio};

const PROBE_INTERVAL: Duration = Duration::from_secs(120);
const PROBE_INTERVAL_WHILE_DOWN: Duration = Duration::from_secs(5);
const PROBES_WHILE_BUSY: usize = 6;

#[derive(Default)]
pub(crate) struct Monitors(parking_lot::Mutex<HashMap<String, Arc<Monitor>>>);

impl Monitors {
    fn of(&self, backend: &str) -> Arc<Monitor> {
        self.0.lock().entry(backend.to_owned()).or_default().clone()
    }
}

#[derive(Default)]
struct Monitor {
    latest: watch::Sender<Option<Arc<Connection>>>,
    /// When the latest probe began. Held while probing, so that callers share one.
    probing: Mutex<Option<Instant>>,
}

impl Studio {
    /// To the default backend.
    pub async fn connection(&self) -> Arc<Connection> {
        self.connection_to(backend::DEFAULT).await
    }

    /// To every backend, the default first.
    pub async fn connections(&self) -> Result<Vec<Arc<Connection>>> {
        let (servers, programs) = (self.backends().await?, self.programs());
        Ok(futures::future::join_all(
            servers.ids().chain(programs.iter().map(String::as_str)).map(|id| self.connection_to(id)),
        )
        .await)
    }

    /// The ids of the backends that Studio starts itself.
    pub fn programs(&self) -> Vec<String> {
        self.lineup()
            .agents
            .iter()
            .map(|agent| backend::for_agent(&agent.id))
            .chain([backend::COMMAND_LINE.into()])
            .collect()
    }

    /// An agent that is starting has not yet said what it offers.
    pub(crate) async fn settled_connection(&self, backend: &str) -> Arc<Connection> {
        if let Some(agent) = self.connection_to(backend).await.agent() {
            agent.settled().await;
        }
        self.connection_to(backend).await
    }

    pub async fn connection_to(&self, backend: &str) -> Arc<Connection> {
        // No task watches a profile.
        if backend::profile_of(backend).is_some() {
            return self.probe_unless(backend, |began| began.elapsed() < PROBE_INTERVAL_WHILE_DOWN).await;
        }
        let known = self.monitors.of(backend).latest.borrow().clone();
        match known {
            Some(connection) => connection,
            None => self.probe_unless(backend, |_| true).await,
        }
    }

    /// The result of a probe that begins no earlier than now.
    pub async fn reconnect_to(&self, backend: &str) -> Arc<Connection> {
        let asked = Instant::now();
        self.probe_unless(backend, |began| began >= asked).await
    }

    /// The connection for a turn, which should not fail for an outage that is over, or for a moment's
    /// delay: Hermes answers nothing for several seconds while it sets up its first agent.
    pub(crate) async fn connection_for_turn(&self, backend: &str) -> Arc<Connection> {
        if backend::server_of(backend) == backend::DEFAULT
            && let Err(error) = self.await_gateway().await
        {
            tracing::warn!("whether the gateway is starting could not be told: {error}");
        }
        // A gateway that has been restarted without its profiles would serve the default in their place.
        let mut connection = match backend::profile_of(backend) {
            Some(_) => self.reconnect_to(backend).await,
            None => self.settled_connection(backend).await,
        };
        for probes in 0..PROBES_WHILE_BUSY {
            if connection.mode() != Mode::Disconnected || (probes > 0 && !connection.findings.timed_out) {
                break;
            }
            connection = self.reconnect_to(backend).await;
        }
        connection
    }

    async fn probe_unless(&self, backend: &str, is_fresh: impl Fn(Instant) -> bool) -> Arc<Connection> {
        if let Some(connection) = program::connect(self, backend) {
            return Arc::new(connection);
        }
        let monitor = self.monitors.of(backend);
        let mut probing = monitor.probing.lock().await;
        let known = monitor.latest.borrow().clone();
        if let Some(connection) = known.clone().filter(|_| probing.is_some_and(is_fresh)) {
            return connection;
        }
        let began = Instant::now();
        let connection = Arc::new(locate::connect(self, backend).await.unwrap_or_else(|error| {
            tracing::error!("the connection's settings could not be read: {error}");
            Connection::failed(Failure::new(Cause::Internal, "Studio could not read its settings."))
        }));
        if known.is_none_or(|known| (known.mode(), &known.address) != (connection.mode(), &connection.address)) {
            announce(&connection);
        }
        *probing = Some(began);
        monitor.latest.send_replace(Some(connection.clone()));
        connection
    }

    /// A server that is only away is accepted, and so is an agent that has crashed.
    pub(crate) async fn require_backend(&self, id: &str) -> Result<()> {
        if backend::profile_of(id).is_none() && !backend::is_program(id) {
            return Ok(self.backends().await?.require(id)?);
        }
        match &self.reconnect_to(id).await.findings.problem {
            Some(problem) if problem.cause == Cause::Rejected || backend::is_program(id) => {
                Err(Refusal::Invalid(problem.to_string()).into())
            }
            _ => Ok(()),
        }
    }

    pub(crate) async fn require_model(&self, backend: &str, model: Option<&str>) -> Result<(), Refusal> {
        match model.map(str::trim).filter(|model| !model.is_empty()) {
            // It may have been added since the last probe.
            Some(model) if self.settled_connection(backend).await.check_model(model).is_err() => {
                self.reconnect_to(backend).await.check_model(model)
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
pub(crate) async fn watch(studio: Studio, backend: String) {
    let mut tail = studio.store.tail_from_now();
    let mut latest = studio.monitors.of(&backend).latest.subscribe();
    // An added backend's watch begins again when it is changed.
    let mut connection = studio.probe_unless(&backend, |_| backend == backend::DEFAULT).await;
    loop {
        let down = connection.mode() == Mode::Disconnected;
        let settings_changed = tail.wait_for(|entry| entry.stream_type == "settings");
        let interval = if down { PROBE_INTERVAL_WHILE_DOWN } else { PROBE_INTERVAL };
        connection = tokio::select! {
            // Somebody else has probed, which restarts the timer.
            _ = latest.changed() => studio.connection_to(&backend).await,
            _ = tokio::time::timeout(interval, settings_changed) => studio.reconnect_to(&backend).await,
        };
    }
}
