//! Studio's plugin: installing it, proving that a gateway has it, and telling it what to ask about.

use studio_agents::PluginInGateway;
use studio_domain::approvals::rule::RuleEffect;
use studio_domain::backends::backend;
use studio_domain::chat::run::{RecoveryPoint, Run};
use studio_domain::hermes::host_events::HostEvent;
use studio_domain::{CommandError, Problem, problem};
use studio_host::hermes::plugin::{Plugin, PluginOnDisk, ToolFilter};
use studio_store::{CommandOrigin, Commit};

use crate::backends::connection::{Connection, Mode, monitor};
use crate::backends::servers;
use crate::effects::{self, EffectResult};
use crate::hermes::homes::{self, Home};
use crate::{Context, Result};

/// Whether a backend can be made to ask about every tool call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Supervision {
    Disconnected,
    /// The backend is not a Hermes gateway.
    Unsupported,
    /// The gateway uses a different Hermes home from Studio's.
    Remote,
    /// The plugin cannot ask in this release of Hermes.
    CannotHold,
    NotInstalled,
    Outdated,
    NeedsRestart,
    CannotAsk,
    Ready,
}

impl Supervision {
    pub fn of(connection: &Connection) -> Self {
        match (connection.mode(), connection.plugin) {
            (Mode::Disconnected, _) => Self::Disconnected,
            (Mode::Portable, _) => Self::Unsupported,
            (_, None) => Self::Remote,
            (_, Some((_, PluginInGateway::Unsupported))) => Self::CannotHold,
            (_, Some((PluginOnDisk::Missing, _))) => Self::NotInstalled,
            (_, Some((PluginOnDisk::Different, _))) => Self::Outdated,
            (_, Some((_, PluginInGateway::Absent))) => Self::NeedsRestart,
            (_, Some((_, PluginInGateway::CannotAsk))) => Self::CannotAsk,
            (_, Some((_, PluginInGateway::Loaded))) => Self::Ready,
        }
    }

    /// Why supervised work cannot start, if it cannot.
    pub fn obstacle(self) -> Option<Problem> {
        Some(match self {
            Self::Disconnected => problem::gateway_silent(),
            Self::Unsupported => problem::supervision_needs_gateway(),
            Self::Remote => problem::plugin_uncheckable(),
            Self::CannotHold => problem::plugin_cannot_hold(),
            Self::NotInstalled => problem::plugin_missing(),
            Self::Outdated => problem::plugin_outdated(),
            Self::NeedsRestart => problem::plugin_not_loaded(),
            Self::CannotAsk => problem::hermes_stopped_asking(),
            Self::Ready => return None,
        })
    }
}

/// Probes a backend, and says whether it can be supervised.
pub async fn check_supervision(ctx: &Context, backend: &str) -> Result<Supervision> {
    servers::load(ctx).await?.require(backend)?;
    Ok(Supervision::of(&*monitor::reconnect_to(ctx, backend).await))
}

/// Probes a backend, and fails if it cannot be supervised.
pub(crate) async fn require_supervision(ctx: &Context, backend: &str) -> Result<(), CommandError> {
    monitor::reconnect_to(ctx, backend).await;
    match Supervision::of(&*monitor::connection_for_turn(ctx, backend).await).obstacle() {
        Some(why) => Err(CommandError::Conflict(problem::cannot_supervise(&why))),
        None => Ok(()),
    }
}

pub async fn install(ctx: &Context, origin: &CommandOrigin) -> Result<Commit> {
    change_plugin(ctx, origin, |plugin| plugin.install(), HostEvent::PluginInstalled {}).await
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

/// The calls that an ask or deny rule may apply to.
async fn plugin_filters(ctx: &Context) -> Result<Vec<ToolFilter>> {
    let mut filters = Vec::new();
    for row in ctx.read().await?.without_timeout().rules().await? {
        if row.spec.effect == RuleEffect::Allow {
            continue;
        }
        let tools = std::iter::once(row.spec.tool.as_str()).chain(row.spec.implied_tool());
        filters.extend(tools.map(|tool| ToolFilter { tool: tool.to_owned(), words: row.spec.words() }));
    }
    Ok(filters)
}

/// Tells the plugin which calls to ask about in the gateway's session for one turn.
pub(crate) async fn write_plugin_filters(
    ctx: &Context,
    recovery_point: &RecoveryPoint,
    filters: Vec<ToolFilter>,
) -> std::io::Result<()> {
    let RecoveryPoint::Gateway { backend_session: session, .. } = recovery_point.clone() else { return Ok(()) };
    let plugin = Plugin::in_home(&ctx.config().hermes_home);
    tokio::task::spawn_blocking(move || plugin.write_filters(&session, &filters)).await?
}

/// Brings the plugin's filters for one turn up to date with the rules.
///
/// A turn calls this after its recovery point is recorded. A new rule is therefore either read here, or its own command
/// finds the turn. The rules are read again after each write, so that a slow writer cannot leave an old list behind.
pub(crate) async fn sync_plugin_filters(ctx: &Context, recovery_point: &RecoveryPoint) -> Result<()> {
    let mut written = None;
    loop {
        let filters = plugin_filters(ctx).await?;
        if written.as_ref() == Some(&filters) {
            return Ok(());
        }
        write_plugin_filters(ctx, recovery_point, filters.clone()).await?;
        written = Some(filters);
    }
}

/// Applies a changed rule to the turns that are already running.
pub(crate) async fn sync_open_runs(ctx: &Context) -> Result<()> {
    for run in ctx.read().await?.open_runs(None).await? {
        if let Some(recovery_point) = &ctx.store().load(Run::stream(&run.id, &run.session_key)).await?.recovery_point
            && let Err(error) = sync_plugin_filters(ctx, recovery_point).await
        {
            tracing::warn!("the changed rules have not reached run {}: {error}", run.id);
        }
    }
    Ok(())
}
