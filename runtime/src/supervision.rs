//! Studio's plugin: installing it, proving that a gateway has it, and telling it what to ask about.

use studio_agents::InGateway;
use studio_domain::host::HostEvent;
use studio_domain::rule::Effect;
use studio_domain::run::{Bookmark, Run};
use studio_domain::{Refusal, backend};
use studio_host::plugin::{OnDisk, Plugin, Watch};
use studio_store::{Commit, Origin};

use crate::connection::{Connection, Mode};
use crate::host::{Deed, Home};
use crate::{Result, Studio};

/// Whether a backend can be made to ask about every tool call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Supervision {
    Disconnected,
    /// It is not a Hermes gateway.
    Unsupported,
    /// Its Hermes home is not the one that Studio has.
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
            (_, Some((_, InGateway::CannotHold))) => Self::CannotHold,
            (_, Some((OnDisk::Missing, _))) => Self::NotInstalled,
            (_, Some((OnDisk::Different, _))) => Self::Outdated,
            (_, Some((_, InGateway::Absent))) => Self::NeedsRestart,
            (_, Some((_, InGateway::CannotAsk))) => Self::CannotAsk,
            (_, Some((_, InGateway::Loaded))) => Self::Ready,
        }
    }

    pub fn obstacle(self) -> Option<&'static str> {
        Some(match self {
            Self::Disconnected => "the gateway does not answer",
            Self::Unsupported => "only a Hermes gateway can be made to ask about each tool call",
            Self::Remote => "this gateway's Hermes home is not on this machine, so Studio's plugin cannot be checked",
            Self::CannotHold => "this release of Hermes does not let Studio's plugin ask about tool calls",
            Self::NotInstalled => "Studio's plugin is not installed in Hermes; install it in Settings",
            Self::Outdated => "the plugin in Hermes is not this release's; install it again in Settings",
            Self::NeedsRestart => {
                "the gateway has not loaded Studio's plugin; restart it in Settings, or with `hermes gateway restart`"
            }
            Self::CannotAsk => {
                "Hermes has stopped asking, as one of its cron jobs has run or HERMES_YOLO_MODE is set; restart the gateway"
            }
            Self::Ready => return None,
        })
    }
}

impl Studio {
    /// Asks the gateway afresh.
    pub(crate) async fn require_supervision(&self, backend: &str) -> Result<(), Refusal> {
        self.reconnect_to(backend).await;
        match Supervision::of(&*self.connection_for_turn(backend).await).obstacle() {
            Some(why) => Err(Refusal::Conflict(format!("Supervised work cannot start: {why}."))),
            None => Ok(()),
        }
    }

    pub async fn set_plugin(&self, origin: &Origin, installed: bool) -> Result<Commit> {
        let change = move |home: &Home| {
            let plugin = Plugin::in_home(&home.folder);
            if installed {
                plugin.install()?
            } else {
                plugin.remove()?
            };
            Ok(Deed::new((), [if installed { HostEvent::PluginInstalled {} } else { HostEvent::PluginRemoved {} }]))
        };
        let commit = self.change_home(origin, &self.home(None).await?, change).await?.commit;
        self.reconnect_to(backend::DEFAULT).await;
        Ok(commit)
    }

    /// The calls that an ask or deny rule may apply to.
    async fn ruled_calls(&self) -> Result<Vec<Watch>> {
        let mut watches = Vec::new();
        for row in self.projections.read().await?.patiently().rules().await? {
            let tools = [row.terms.tool.as_str()]
                .into_iter()
                .chain(row.terms.also_guards())
                .filter(|_| row.terms.effect != Effect::Allow);
            watches.extend(tools.map(|tool| Watch { tool: tool.to_owned(), words: row.terms.words() }));
        }
        Ok(watches)
    }

    /// Has the plugin ask about these calls in the gateway's session for a turn.
    pub(crate) async fn watch(&self, bookmark: &Bookmark, calls: Vec<Watch>) -> std::io::Result<()> {
        let Bookmark::Gateway { backend_session: session, .. } = bookmark.clone() else { return Ok(()) };
        let plugin = Plugin::in_home(&self.config.hermes_home);
        tokio::task::spawn_blocking(move || plugin.watch(&session, &calls)).await?
    }

    /// Has the plugin ask about what the rules say now. A turn does this after its bookmark is recorded, so a rule is
    /// either read here or finds the turn. Reading again after writing keeps a slower writer from leaving an old list.
    pub(crate) async fn watch_rules(&self, bookmark: &Bookmark) -> Result<()> {
        let mut written = None;
        loop {
            let calls = self.ruled_calls().await?;
            if written.as_ref() == Some(&calls) {
                return Ok(());
            }
            self.watch(bookmark, calls.clone()).await?;
            written = Some(calls);
        }
    }

    /// So that a changed rule holds for the turns that are under way.
    pub(crate) async fn watch_open_runs(&self) -> Result<()> {
        for run in self.projections.read().await?.open_runs(None).await? {
            if let Some(bookmark) = &self.store.load(Run::stream(&run.id, &run.session_key)).await?.bookmark
                && let Err(error) = self.watch_rules(bookmark).await
            {
                tracing::warn!("the changed rules have not reached run {}: {error}", run.id);
            }
        }
        Ok(())
    }
}
