//! Each backend is probed in the background, and requests use the last result.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use studio_domain::backends::backend;
use studio_domain::backends::settings::Settings;
use studio_domain::chat::run::{Failure, FailureCause};
use studio_domain::{Aggregate, CommandError, Problem, problem};
use studio_host::hermes::plugin::PluginOnDisk;
use tokio::sync::{Mutex, watch};
use tokio::time::Instant;

use super::{Connection, Mode, locate, program};
use crate::backends::{servers, studio_yaml};
use crate::hermes::gateway;
use crate::{Context, Result};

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

/// The last known connection to the default backend.
pub async fn default_connection(ctx: &Context) -> Arc<Connection> {
    connection_to(ctx, backend::DEFAULT).await
}

/// The last known connection to every backend, the default first.
pub async fn all_connections(ctx: &Context) -> Result<Vec<Arc<Connection>>> {
    let servers = servers::load(ctx).await?;
    let programs = program_ids(ctx);
    Ok(futures::future::join_all(
        servers.ids().chain(programs.iter().map(String::as_str)).map(|id| connection_to(ctx, id)),
    )
    .await)
}

/// The ids of the backends that Studio starts itself.
pub fn program_ids(ctx: &Context) -> Vec<String> {
    studio_yaml::current(ctx)
        .agents
        .iter()
        .map(|agent| backend::for_agent(&agent.id))
        .chain([backend::COMMAND_LINE.into()])
        .collect()
}

/// Waits until an ACP agent has started, because only then does it say what it offers.
pub(crate) async fn settled_connection(ctx: &Context, backend: &str) -> Arc<Connection> {
    if let Some(agent) = connection_to(ctx, backend).await.agent() {
        agent.wait_until_started().await;
    }
    connection_to(ctx, backend).await
}

pub async fn connection_to(ctx: &Context, backend: &str) -> Arc<Connection> {
    // Profiles have no background monitor, so they are probed on demand.
    if backend::profile_of(backend).is_some() {
        return probe_unless(ctx, backend, |began| began.elapsed() < PROBE_INTERVAL_WHILE_DOWN).await;
    }
    let latest_known = ctx.state().monitors.of(backend).latest.borrow().clone();
    match latest_known {
        Some(connection) => connection,
        None => probe_unless(ctx, backend, |_| true).await,
    }
}

/// What the last probe found, without waiting for the first.
pub(crate) fn last_known_connection(ctx: &Context, backend: &str) -> Option<Arc<Connection>> {
    ctx.state().monitors.of(backend).latest.borrow().clone()
}

/// The connection, after asking its gateway whether it has the plugin now. A gateway can be restarted between two
/// probes, and a turn must not run unconfined for that.
pub(crate) async fn with_current_gate(
    ctx: &Context,
    backend: &str,
    known: Arc<Connection>,
) -> Result<Arc<Connection>, Failure> {
    let Some(gate) = known.gate_client().filter(|_| known.mode() == Mode::Enhanced) else { return Ok(known) };
    Ok(if gate.status(&ctx.config().launcher).await? == known.gate { known } else { reconnect_to(ctx, backend).await })
}

/// The result of a probe that begins no earlier than now.
pub async fn reconnect_to(ctx: &Context, backend: &str) -> Arc<Connection> {
    let requested_at = Instant::now();
    probe_unless(ctx, backend, |began| began >= requested_at).await
}

/// The connection for a turn. A backend that seems down is probed again, so that a turn does not fail because of an
/// outage that is over or a brief delay: Hermes answers nothing for several seconds while it sets up its first agent.
pub(crate) async fn connection_for_turn(ctx: &Context, backend: &str) -> Arc<Connection> {
    if backend::server_of(backend) == backend::DEFAULT
        && let Err(error) = gateway::wait_if_starting(ctx).await
    {
        tracing::warn!("whether the gateway is starting could not be told: {error}");
    }
    // A gateway that has been restarted without its profiles would serve the default in their place.
    let mut connection = match backend::profile_of(backend) {
        Some(_) => reconnect_to(ctx, backend).await,
        None => settled_connection(ctx, backend).await,
    };
    for probes in 0..PROBES_WHILE_BUSY {
        if connection.mode() != Mode::Disconnected || (probes > 0 && !connection.probe.timed_out) {
            break;
        }
        connection = reconnect_to(ctx, backend).await;
    }
    connection
}

/// Probes the backend, unless `is_fresh` accepts the time at which the last probe began.
async fn probe_unless(ctx: &Context, backend: &str, is_fresh: impl Fn(Instant) -> bool) -> Arc<Connection> {
    if let Some(connection) = program::connect(ctx, backend) {
        return Arc::new(connection);
    }
    let monitor = ctx.state().monitors.of(backend);
    let mut probing = monitor.probing.lock().await;
    let latest_known = monitor.latest.borrow().clone();
    if let Some(connection) = latest_known.clone().filter(|_| probing.is_some_and(is_fresh)) {
        return connection;
    }
    let began = Instant::now();
    let connection = Arc::new(locate::connect(ctx, backend).await.unwrap_or_else(|error| {
        tracing::error!("the connection's settings could not be read: {error}");
        Connection::failed(Failure::new(FailureCause::Internal, problem::settings_unread()))
    }));
    if latest_known.is_none_or(|latest_known| {
        (latest_known.mode(), &latest_known.address) != (connection.mode(), &connection.address)
    }) {
        log_connection(&connection);
    }
    *probing = Some(began);
    monitor.latest.send_replace(Some(connection.clone()));
    connection
}

/// Fails if there is no such backend. A server that is only unreachable is accepted, and so is an agent that has
/// crashed.
pub(crate) async fn require_backend(ctx: &Context, id: &str) -> Result<()> {
    if backend::profile_of(id).is_none() && !backend::is_program(id) {
        return Ok(servers::load(ctx).await?.require(id)?);
    }
    match &reconnect_to(ctx, id).await.probe.problem {
        Some(problem) if problem.cause == FailureCause::Rejected || backend::is_program(id) => {
            Err(CommandError::Invalid(Problem::from_text(&problem.message)).into())
        }
        _ => Ok(()),
    }
}

pub(crate) async fn require_model(ctx: &Context, backend: &str, model: Option<&str>) -> Result<(), CommandError> {
    match model.map(str::trim).filter(|model| !model.is_empty()) {
        // The model may have been added since the last probe.
        Some(model) if settled_connection(ctx, backend).await.check_model(model).is_err() => {
            reconnect_to(ctx, backend).await.check_model(model)
        }
        _ => Ok(()),
    }
}

fn log_connection(connection: &Connection) {
    match (&connection.probe.problem, connection.mode()) {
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
pub(crate) async fn run_monitor(ctx: Context, backend: String) {
    let mut tail = ctx.store().tail_from_now();
    let mut latest = ctx.state().monitors.of(&backend).latest.subscribe();
    // An added backend's monitor is restarted when its settings change, so an earlier probe is out of date.
    let mut connection = probe_unless(&ctx, &backend, |_| backend == backend::DEFAULT).await;
    loop {
        let down = connection.mode() == Mode::Disconnected;
        let settings_changed = tail.wait_for(|entry| entry.stream_type == Settings::TYPE);
        let awaits_restart = connection.gate.is_none() && connection.plugin_on_disk == Some(PluginOnDisk::Current);
        let interval = if down || awaits_restart { PROBE_INTERVAL_WHILE_DOWN } else { PROBE_INTERVAL };
        connection = tokio::select! {
            // Somebody else has probed, which restarts the timer.
            _ = latest.changed() => connection_to(&ctx, &backend).await,
            _ = tokio::time::timeout(interval, settings_changed) => reconnect_to(&ctx, &backend).await,
        };
    }
}
