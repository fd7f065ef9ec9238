//! Studio's plugin: installing it, and whether a gateway has it.

use studio_domain::backends::backend;
use studio_domain::hermes::host_events::HostEvent;
use studio_domain::{Actor, CommandError, Problem, problem};
use studio_host::hermes::home::HermesHome;
use studio_host::hermes::plugin::{Plugin, PluginOnDisk};
use studio_store::{CommandOrigin, Commit};

use crate::backends::connection::{Connection, Mode, monitor};
use crate::backends::servers;
use crate::effects::{self, EffectResult};
use crate::hermes::homes::{self, Home};
use crate::{Context, Result};

/// Whether a backend asks Studio before each call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Supervision {
    Disconnected,
    /// The backend is not a Hermes gateway.
    Unsupported,
    /// The gateway lacks the plugin, and uses a different Hermes home from Studio's.
    Remote,
    NotInstalled,
    Outdated,
    NeedsRestart,
    Ready,
}

impl Supervision {
    pub fn of(connection: &Connection) -> Self {
        match (connection.mode(), connection.plugin_on_disk) {
            (Mode::Disconnected, _) => Self::Disconnected,
            (Mode::Portable, _) => Self::Unsupported,
            (_, Some(PluginOnDisk::Different)) => Self::Outdated,
            _ if connection.gate.is_some() => Self::Ready,
            (_, None) => Self::Remote,
            (_, Some(PluginOnDisk::Missing)) => Self::NotInstalled,
            (_, Some(PluginOnDisk::Current)) => Self::NeedsRestart,
        }
    }

    /// What is wrong, if anything is.
    pub fn obstacle(self) -> Option<Problem> {
        Some(match self {
            Self::Disconnected => problem::gateway_silent(),
            Self::Unsupported => problem::supervision_needs_gateway(),
            Self::Remote => problem::plugin_missing_elsewhere(),
            Self::NotInstalled => problem::plugin_missing(),
            Self::Outdated => problem::plugin_outdated(),
            Self::NeedsRestart => problem::plugin_not_loaded(),
            Self::Ready => return None,
        })
    }
}

/// Why the backend has no gate, if it has none. An outdated plugin that still speaks Studio's protocol goes on working.
pub(crate) fn missing_gate(connection: &Connection) -> Option<Problem> {
    Supervision::of(connection).obstacle().filter(|_| connection.gate.is_none())
}

pub async fn check_supervision(ctx: &Context, backend: &str) -> Result<Supervision> {
    servers::load(ctx).await?.require(backend)?;
    Ok(Supervision::of(&*monitor::reconnect_to(ctx, backend).await))
}

/// Probes a backend, and fails if it has no gate.
pub(crate) async fn require_supervision(ctx: &Context, backend: &str) -> Result<(), CommandError> {
    monitor::reconnect_to(ctx, backend).await;
    match missing_gate(&*monitor::connection_for_turn(ctx, backend).await) {
        Some(why) => Err(CommandError::Conflict(problem::cannot_supervise(&why))),
        None => Ok(()),
    }
}

pub async fn install(ctx: &Context, origin: &CommandOrigin) -> Result<Commit> {
    change_plugin(ctx, origin, |plugin| plugin.install(), HostEvent::PluginInstalled {}).await
}

/// Brings a plugin from another release up to date, so that the gateway that is about to start loads this one.
pub(crate) async fn upgrade_if_outdated(ctx: &Context) -> Result<()> {
    let home = homes::find(ctx, None).await?;
    if home.read(|home| Ok(Plugin::in_home(&home.folder).on_disk(&HermesHome::read(&home.folder)))).await?
        == PluginOnDisk::Different
    {
        install(ctx, &CommandOrigin::new(Actor::system())).await?;
    }
    Ok(())
}

pub async fn remove(ctx: &Context, origin: &CommandOrigin) -> Result<Commit> {
    change_plugin(ctx, origin, |plugin| plugin.remove(), HostEvent::PluginRemoved {}).await
}

async fn change_plugin(
    ctx: &Context,
    origin: &CommandOrigin,
    change: fn(Plugin) -> std::io::Result<()>,
    event: HostEvent,
) -> Result<Commit> {
    let effect = move |home: &Home| {
        change(Plugin::in_home(&home.folder))?;
        Ok(EffectResult::new((), [event]))
    };
    let commit = effects::change_home(ctx, origin, &homes::find(ctx, None).await?, effect).await?.commit;
    monitor::reconnect_to(ctx, backend::DEFAULT).await;
    Ok(commit)
}
