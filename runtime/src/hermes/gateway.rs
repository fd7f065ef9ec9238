//! Starting and stopping the gateway. One that Studio started is kept running.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use studio_domain::backends::backend;
use studio_domain::hermes::host_events::{HostEvent, HostEventType};
use studio_domain::{Actor, CommandError, problem};
use studio_host::hermes::profiles::DEFAULT;
use studio_host::hermes::{gateway, install};
use studio_projections::chat::runs::RunRow;
use studio_store::{CommandOrigin, Commit, Entry, Filter, now};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;
use tokio::time::Instant;

use super::homes::{self, Home};
use super::keys;
use crate::backends::connection::monitor;
use crate::cluster::leader;
use crate::effects::{self, EffectResult, RecordedEffect, run_blocking};
use crate::gate::plugin;
use crate::workspace::files;
use crate::{Context, Error, Result};

const POLL_INTERVAL: Duration = Duration::from_secs(2);
const MAX_BACKOFF: Duration = Duration::from_secs(300);
const START_TIMEOUT: Duration = Duration::from_secs(20);

/// The task that waits for the gateway process that this node started last. The lock is held while a gateway is being
/// started or stopped.
#[derive(Default)]
pub(crate) struct GatewayProcess(Arc<Mutex<Option<JoinHandle<()>>>>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum GatewayState {
    Stopped,
    /// Its process exists, but does not answer yet.
    Starting,
    Running,
}

pub(crate) async fn hermes_program(ctx: &Context) -> Result<Option<PathBuf>> {
    let checkout = ctx.config().hermes_checkout.clone();
    let install_folder = ctx.config().hermes_install_folder.clone();
    run_blocking(move || Ok(install::find(checkout.as_deref(), &install_folder))).await
}

/// Whether Studio started the gateway, and so restarts it when it ends.
pub async fn is_supervised(ctx: &Context) -> Result<bool> {
    Ok(matches!(
        effects::host_events(ctx, &[HostEventType::GatewayStarted, HostEventType::GatewayStopped], 1).await?[..],
        [HostEvent::GatewayStarted { .. }]
    ))
}

async fn has_process(ctx: &Context, watcher: &Option<JoinHandle<()>>) -> Result<bool> {
    let home = ctx.config().hermes_home.clone();
    Ok(watcher.as_ref().is_some_and(|watcher| !watcher.is_finished())
        || run_blocking(move || Ok(gateway::gateway_pid(&home))).await?.is_some())
}

pub async fn state(ctx: &Context) -> Result<GatewayState> {
    if monitor::reconnect_to(ctx, backend::DEFAULT).await.probe.version.is_some() {
        return Ok(GatewayState::Running);
    }
    let has_process_here = match ctx.state().gateway_process.0.try_lock() {
        Ok(watcher) => has_process(ctx, &watcher).await?,
        Err(_) => true,
    };
    Ok(if has_process_here { GatewayState::Starting } else { GatewayState::Stopped })
}

/// A turn at the gate outlasts the gateway.
fn would_be_lost(run: &RunRow) -> bool {
    !run.is_gated
}

async fn require_no_turns(ctx: &Context, counts: fn(&RunRow) -> bool) -> Result<()> {
    let open_runs = ctx.unrestricted().read().await?.open_runs(None).await?;
    if open_runs
        .iter()
        .any(|run| run.claimed_by.is_some() && counts(run) && backend::server_of(&run.backend) == backend::DEFAULT)
    {
        return Err(CommandError::Conflict(problem::gateway_in_mid_turn()).into());
    }
    Ok(())
}

/// Starts the gateway's process and returns its id, or `None` if one was already running. With `restart`, a running one
/// is stopped first.
async fn launch(ctx: &Context, origin: &CommandOrigin, restart: bool) -> Result<RecordedEffect<Option<u32>>> {
    let missing = || CommandError::Conflict(problem::hermes_not_installed());
    let program = hermes_program(ctx).await?.ok_or_else(missing)?;
    let home = homes::find(ctx, None).await?;
    let workspace = files::find_folder(ctx, Some(DEFAULT)).await?.path;
    // A removed key must be recorded before the start that makes the gateway forget it.
    keys::record_removed_keys(ctx).await?;
    plugin::upgrade_if_outdated(ctx).await?;
    let launch = {
        let ctx = ctx.clone();
        async move {
            let mut watcher = ctx.state().gateway_process.0.lock().await;
            if restart {
                require_no_turns(&ctx, would_be_lost).await?;
                stop_process(&home, &mut watcher).await?;
            } else if has_process(&ctx, &watcher).await? {
                return Ok(EffectResult::new(None, None));
            }
            let mut process = gateway::start_gateway(&program, &home.folder, &workspace)?;
            let pid = process.id();
            *watcher = Some(tokio::spawn(async move {
                // This is awaited outside the macro, which does not evaluate its arguments when its log level is off.
                let status = process.wait().await;
                tracing::info!("the gateway has ended: {status:?}");
            }));
            Ok(EffectResult::new(pid, [HostEvent::GatewayStarted { pid }]))
        }
    };
    effects::run_and_record(ctx, origin, None, launch).await
}

pub struct StartedGateway {
    pub commit: Commit,
    /// `None` if no new process was started.
    pub pid: Option<u32>,
    pub state: GatewayState,
}

/// Starts the gateway unless it is running, and waits a while for it to answer.
pub async fn start(ctx: &Context, origin: &CommandOrigin) -> Result<StartedGateway> {
    if state(ctx).await? == GatewayState::Running {
        let commit = ctx.store().commit(origin, async |change| Ok::<_, Error>(change)).await?;
        return Ok(StartedGateway { commit, pid: None, state: GatewayState::Running });
    }
    launch_and_wait(ctx, origin, false).await
}

/// Stops the home's gateway, whoever started it, and starts it again.
pub async fn restart(ctx: &Context, origin: &CommandOrigin) -> Result<StartedGateway> {
    launch_and_wait(ctx, origin, true).await
}

async fn launch_and_wait(ctx: &Context, origin: &CommandOrigin, restart: bool) -> Result<StartedGateway> {
    let RecordedEffect { commit, outcome } = launch(ctx, origin, restart).await?;
    Ok(StartedGateway { commit, pid: outcome.flatten(), state: wait_for_start(ctx).await? })
}

pub async fn stop(ctx: &Context, origin: &CommandOrigin) -> Result<Commit> {
    let home = homes::find(ctx, None).await?;
    let answers = monitor::reconnect_to(ctx, backend::DEFAULT).await.probe.version.is_some();
    // The lock is held until the stop is recorded. Otherwise the supervisor would start the gateway again.
    let guard = Arc::new(Mutex::new(ctx.state().gateway_process.0.clone().lock_owned().await));
    let shared_guard = guard.clone();
    let stop = {
        let ctx = ctx.clone();
        async move {
            let mut watcher = shared_guard.lock().await;
            let is_here = has_process(&ctx, &watcher).await?;
            if answers && !is_here {
                return Err(CommandError::Conflict(problem::gateway_elsewhere()).into());
            }
            let changes_state = is_here || is_supervised(&ctx).await?;
            require_no_turns(&ctx, would_be_lost).await?;
            stop_process(&home, &mut watcher).await?;
            Ok(EffectResult::new((), changes_state.then_some(HostEvent::GatewayStopped {})))
        }
    };
    let commit = effects::run_and_record(ctx, origin, None, stop).await?.commit;
    drop(guard);
    monitor::reconnect_to(ctx, backend::DEFAULT).await;
    Ok(commit)
}

/// Waits for a gateway that Studio is starting, so that a turn does not fail for that.
pub(crate) async fn wait_if_starting(ctx: &Context) -> Result<()> {
    let was_launching = ctx.state().gateway_process.0.try_lock().is_err();
    drop(ctx.state().gateway_process.0.lock().await);
    let starts =
        Filter { event_types: vec![HostEventType::GatewayStarted.into()], newest_first: true, ..Filter::default() };
    let is_recent = |entry: &Arc<Entry>| now() < entry.occurred_at() + START_TIMEOUT;
    if was_launching || ctx.store().read(&starts, 1).await?.iter().any(is_recent) {
        wait_for_start(ctx).await?;
    }
    Ok(())
}

async fn wait_for_start(ctx: &Context) -> Result<GatewayState> {
    let began = Instant::now();
    loop {
        match state(ctx).await? {
            GatewayState::Starting if began.elapsed() < START_TIMEOUT => {
                tokio::time::sleep(Duration::from_millis(300)).await
            }
            state => return Ok(state),
        }
    }
}

/// Restarts the gateway if it still has a key that was removed, because nothing else makes it forget one. The restart
/// waits until none of Studio's turns is running there.
async fn restart_for_removed_keys(ctx: &Context) -> Result<()> {
    if !keys::removed_keys(ctx).await?.is_empty()
        && require_no_turns(ctx, |_| true).await.is_ok()
        && is_supervised(ctx).await?
    {
        launch(ctx, &CommandOrigin::new(Actor::system()), true).await?;
    }
    Ok(())
}

/// Returns false if the gateway had to be started.
async fn restart_if_dead(ctx: &Context) -> Result<bool> {
    let watcher = ctx.state().gateway_process.0.lock().await;
    let needs_nothing = !is_supervised(ctx).await? || has_process(ctx, &watcher).await?;
    drop(watcher);
    if needs_nothing || state(ctx).await? != GatewayState::Stopped {
        return Ok(true);
    }
    launch(ctx, &CommandOrigin::new(Actor::system()), false).await.map(|_| false)
}

async fn stop_process(home: &Home, watcher: &mut Option<JoinHandle<()>>) -> Result<()> {
    // A gateway that has only just started has not written its process id yet, so this keeps trying.
    let began = Instant::now();
    loop {
        home.read(|home| gateway::stop_gateway(&home.folder)).await?;
        if watcher.as_ref().is_none_or(JoinHandle::is_finished) {
            return Ok(());
        } else if began.elapsed() > START_TIMEOUT {
            return Err(CommandError::Conflict(problem::gateway_starting()).into());
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

/// Restarts a supervised gateway when it ends. The pause between restarts grows while it keeps ending.
pub(crate) async fn run_gateway_supervisor(ctx: Context) {
    let supervise = || async {
        let mut tail = ctx.store().tail_from_now();
        let mut pause = POLL_INTERVAL;
        let mut started = None::<Instant>;
        loop {
            if !is_supervised(&ctx).await? {
                tail.wait_for(|entry| entry.event_type == HostEventType::GatewayStarted).await;
                pause = POLL_INTERVAL;
                started = None;
            } else if started.is_none_or(|started| started.elapsed() > pause) && !restart_if_dead(&ctx).await? {
                let has_lasted = started.is_none_or(|started| started.elapsed() > 2 * MAX_BACKOFF);
                pause = if has_lasted { POLL_INTERVAL } else { MAX_BACKOFF.min(pause * 2) };
                started = Some(Instant::now());
            }
            if let Err(error) = restart_for_removed_keys(&ctx).await {
                tracing::warn!("the gateway still has a key that was removed: {error}");
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    };
    leader::run_as_leader(&ctx, "supervisor of the gateway", supervise).await;
}
