//! Starting and stopping the gateway. One that Studio started is kept running.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use studio_domain::host::HostEvent;
use studio_domain::{Actor, Refusal, backend};
use studio_host::hermes;
use studio_host::profiles::DEFAULT;
use studio_store::{Commit, Entry, Filter, Origin, now};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;
use tokio::time::Instant;

use super::{Deed, Enacted, Home, on_disk};
use crate::{Result, Studio};

const PATROL: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
const START_WAIT: Duration = Duration::from_secs(20);

/// Waits for the process that this node started last. Held while one is being started or stopped.
#[derive(Default)]
pub(super) struct Launcher(Arc<Mutex<Option<JoinHandle<()>>>>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum GatewayState {
    Stopped,
    /// Its process is there, and does not answer.
    Starting,
    Running,
}

impl Studio {
    pub(super) async fn hermes_program(&self) -> Result<Option<PathBuf>> {
        let (checkout, own) = (self.config.hermes_checkout.clone(), self.config.own_hermes.clone());
        on_disk(move || Ok(hermes::find(checkout.as_deref(), &own))).await
    }

    /// Whether Studio starts it again when it ends.
    pub async fn keeps_gateway(&self) -> Result<bool> {
        Ok(matches!(
            self.host_events(&["gateway.started", "gateway.stopped"], 1).await?[..],
            [HostEvent::GatewayStarted { .. }]
        ))
    }

    async fn has_process(&self, own: &Option<JoinHandle<()>>) -> Result<bool> {
        let home = self.config.hermes_home.clone();
        Ok(own.as_ref().is_some_and(|own| !own.is_finished())
            || on_disk(move || Ok(studio_host::gateway::gateway_pid(&home))).await?.is_some())
    }

    pub async fn gateway_state(&self) -> Result<GatewayState> {
        if self.reconnect_to(backend::DEFAULT).await.findings.version.is_some() {
            return Ok(GatewayState::Running);
        }
        let is_there = match self.machine.gateway.0.try_lock() {
            Ok(own) => self.has_process(&own).await?,
            Err(_) => true,
        };
        Ok(if is_there { GatewayState::Starting } else { GatewayState::Stopped })
    }

    async fn require_no_turns(&self) -> Result<()> {
        let open = self.projections.read().await?.open_runs(None).await?;
        if open.iter().any(|run| run.owner.is_some() && backend::server_of(&run.backend) == backend::DEFAULT) {
            return Err(Refusal::Conflict(
                "the gateway is in the middle of a turn; wait for it or stop it first".into(),
            )
            .into());
        }
        Ok(())
    }

    /// Gives the new process's id, or `None` if one was there. With `anew`, that one is stopped first.
    async fn launch(&self, origin: &Origin, anew: bool) -> Result<Enacted<Option<u32>>> {
        let missing =
            || Refusal::Conflict("Hermes is not installed; install it in Settings, or set HERMES_AGENT_PATH".into());
        let (program, home) = (self.hermes_program().await?.ok_or_else(missing)?, self.home(None).await?);
        let (studio, workspace) = (self.clone(), self.workspace(Some(DEFAULT)).await?.path);
        // So that the log has a removal before the start that ends it.
        self.note_removed_keys().await?;
        let launch = async move {
            let mut own = studio.machine.gateway.0.lock().await;
            if anew {
                studio.require_no_turns().await?;
                end(&home, &mut own).await?;
            } else if studio.has_process(&own).await? {
                return Ok(Deed::new(None, None));
            }
            let mut process = studio_host::gateway::start_gateway(&program, &home.folder, &workspace)?;
            let pid = process.id();
            *own = Some(tokio::spawn(async move {
                // Not inside the macro, which leaves its arguments alone when its level is off.
                let status = process.wait().await;
                tracing::info!("the gateway has ended: {status:?}");
            }));
            Ok(Deed::new(pid, [HostEvent::GatewayStarted { pid }]))
        };
        self.enact(origin, None, launch).await
    }

    /// Waits a while for it to answer. Gives its process's id, or `None` if it was there already.
    pub async fn start_gateway(&self, origin: &Origin, anew: bool) -> Result<(Commit, Option<u32>, GatewayState)> {
        if !anew && self.gateway_state().await? == GatewayState::Running {
            let commit = self.store.commit(origin, async |change| Ok::<_, crate::Error>(change)).await?;
            return Ok((commit, None, GatewayState::Running));
        }
        let Enacted { commit, outcome } = self.launch(origin, anew).await?;
        Ok((commit, outcome.flatten(), self.settled_gateway_state().await?))
    }

    pub async fn stop_gateway(&self, origin: &Origin) -> Result<Commit> {
        let (home, studio) = (self.home(None).await?, self.clone());
        let answers = self.reconnect_to(backend::DEFAULT).await.findings.version.is_some();
        // Held until the stop is recorded, or the gateway would be started again.
        let own = Arc::new(Mutex::new(self.machine.gateway.0.clone().lock_owned().await));
        let held = own.clone();
        let stop = async move {
            let mut own = held.lock().await;
            let is_here = studio.has_process(&own).await?;
            if answers && !is_here {
                return Err(
                    Refusal::Conflict("the gateway does not run beside Studio; stop it where it runs".into()).into()
                );
            }
            let is_news = is_here || studio.keeps_gateway().await?;
            studio.require_no_turns().await?;
            end(&home, &mut own).await?;
            Ok(Deed::new((), is_news.then_some(HostEvent::GatewayStopped {})))
        };
        let commit = self.enact(origin, None, stop).await?.commit;
        drop(own);
        self.reconnect_to(backend::DEFAULT).await;
        Ok(commit)
    }

    /// Waits for a gateway that Studio is starting, so that a turn does not fail for that.
    pub(crate) async fn await_gateway(&self) -> Result<()> {
        let was_launching = self.machine.gateway.0.try_lock().is_err();
        drop(self.machine.gateway.0.lock().await);
        let starts = Filter { event_types: vec!["gateway.started".into()], newest_first: true, ..Filter::default() };
        let is_recent = |entry: &Arc<Entry>| now() < entry.occurred_at() + START_WAIT;
        if was_launching || self.store.read(&starts, 1).await?.iter().any(is_recent) {
            self.settled_gateway_state().await?;
        }
        Ok(())
    }

    async fn settled_gateway_state(&self) -> Result<GatewayState> {
        let began = Instant::now();
        loop {
            match self.gateway_state().await? {
                GatewayState::Starting if began.elapsed() < START_WAIT => {
                    tokio::time::sleep(Duration::from_millis(300)).await
                }
                state => return Ok(state),
            }
        }
    }

    /// Only a restart takes a removed key from it. That waits until it has none of Studio's turns.
    async fn renew(&self) -> Result<()> {
        if !self.removed_keys().await?.is_empty()
            && self.require_no_turns().await.is_ok()
            && self.keeps_gateway().await?
        {
            self.launch(&Origin::new(Actor::system()), true).await?;
        }
        Ok(())
    }

    /// False if it had to be started.
    async fn revive(&self) -> Result<bool> {
        let own = self.machine.gateway.0.lock().await;
        let is_well = !self.keeps_gateway().await? || self.has_process(&own).await?;
        drop(own);
        if is_well || self.gateway_state().await? != GatewayState::Stopped {
            return Ok(true);
        }
        self.launch(&Origin::new(Actor::system()), false).await.map(|_| false)
    }
}

async fn end(home: &Home, own: &mut Option<JoinHandle<()>>) -> Result<()> {
    // One that has only just been started has not yet written down its id.
    let began = Instant::now();
    loop {
        home.look(|home| studio_host::gateway::stop_gateway(&home.folder)).await?;
        if own.as_ref().is_none_or(JoinHandle::is_finished) {
            return Ok(());
        } else if began.elapsed() > START_WAIT {
            return Err(Refusal::Conflict("the gateway is still starting; try again".into()).into());
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

/// One that keeps ending is started ever more seldom.
pub(crate) async fn supervise(studio: Studio) {
    let keep = || async {
        let mut tail = studio.store.tail_from_now();
        let (mut pause, mut started) = (PATROL, None::<Instant>);
        loop {
            if !studio.keeps_gateway().await? {
                tail.wait_for(|entry| entry.event_type == "gateway.started").await;
                (pause, started) = (PATROL, None);
            } else if started.is_none_or(|started| started.elapsed() > pause) && !studio.revive().await? {
                let has_lasted = started.is_none_or(|started| started.elapsed() > 2 * LONGEST_PAUSE);
                (pause, started) =
                    (if has_lasted { PATROL } else { LONGEST_PAUSE.min(pause * 2) }, Some(Instant::now()));
            }
            if let Err(error) = studio.renew().await {
                tracing::warn!("the gateway still has a key that was removed: {error}");
            }
            tokio::time::sleep(PATROL).await;
        }
    };
    studio.whenever_leased("supervisor of the gateway", keep).await;
}
