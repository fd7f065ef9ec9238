//! What Studio has done to its machine. The machine keeps that state, so each of these is told once it has happened.

use serde::{Deserialize, Serialize};

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{Refusal, StreamId, TerminalId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ServiceAction {
    Install,
    Uninstall,
    Start,
    Stop,
    Restart,
    Enable,
    Disable,
}

events! {
    pub enum HostEvent {
        /// The names of what differs in `config.yaml` and in `.env`, never the values.
        "config.changed" text("keys", "variables") => ConfigChanged { profile: String, keys: Vec<String>, variables: Vec<String> },
        "provider.linked" => ProviderLinked { provider: String },
        /// Studio's plugin has been put in the Hermes home and enabled there.
        "plugin.installed" => PluginInstalled {},
        "plugin.removed" => PluginRemoved {},
        "profile.created" => ProfileCreated { name: String, copy_of: Option<String> },
        "profile.renamed" => ProfileRenamed { from: String, to: String },
        "profile.activated" => ProfileActivated { name: String },
        "profile.deleted" => ProfileDeleted { name: String },
        /// `hash` is of its files' paths and contents. `lineage` names the profile across renamings.
        "skill.installed" text("skill", "source") => SkillInstalled { profile: String, lineage: String, skill: String, source: String, hash: String },
        "skill.switched" text("skill") => SkillSwitched { profile: String, skill: String, enabled: bool },
        "skill.removed" text("skill") => SkillRemoved { profile: String, lineage: String, skill: String },
        /// The paths of the `file.` events are absolute.
        "file.written" text("path") => FileWritten { path: String, bytes: u64 },
        "file.folder_made" text("path") => FolderMade { path: String },
        "file.renamed" text("from", "to") => FileRenamed { from: String, to: String },
        "file.deleted" text("path") => FileDeleted { path: String },
        /// With no command, it runs the user's shell. What is typed is never recorded.
        "terminal.opened" text("command", "folder") => TerminalOpened { terminal: TerminalId, command: Vec<String>, folder: String },
        "terminal.closed" => TerminalClosed { terminal: TerminalId, exit_code: u32 },
        /// To the file that lists the ACP agents.
        "config.agent_added" => AcpAgentAdded { id: String },
        "hermes.installed" => HermesInstalled { version: String },
        /// From here on Studio starts it again if it ends, until it is stopped.
        "gateway.started" => GatewayStarted { pid: Option<u32> },
        "gateway.stopped" => GatewayStopped {},
        /// A request that may have changed something. Without a status, no answer came.
        "gateway.proxied" text("path") => GatewayProxied { method: String, path: String, status: Option<u16> },
        /// The fingerprints of redacted texts, by which browsers clean their drafts, have had their time.
        "fingerprints.expired" => FingerprintsExpired { count: usize },
        "service.controlled" => ServiceControlled { action: ServiceAction },
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Host;

aggregate!(Host, "host", HostEvent, HostEvent);

impl Host {
    /// Each command has a stream of its own.
    pub fn stream(id: &str) -> StreamId<Self> {
        StreamId::new(id, None)
    }

    fn decide(&self, happened: HostEvent) -> Result<Vec<HostEvent>, Refusal> {
        Ok(vec![happened])
    }

    fn evolve(&mut self, _: HostEvent) {}
}
