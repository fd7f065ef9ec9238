//! What Studio has done to its machine. The state lives on the machine and not in the log, so each event is recorded
//! after the change has been made.

use serde::{Deserialize, Serialize};

use super::kanban::KanbanAction;
use crate::aggregate::aggregate;
use crate::event::events;
use crate::{CommandError, StreamId, TerminalId};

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
    pub enum HostEvent, HostEventType {
        /// Lists the names of the changed keys in `config.yaml` and variables in `.env`, never their values.
        "config.changed"
            text("keys", "variables")
            safe("profile")
            => ConfigChanged { profile: String, keys: Vec<String>, variables: Vec<String> },
        "provider.linked" safe("provider") => ProviderLinked { provider: String },
        /// Studio's plugin has been put in the Hermes home and enabled there.
        "plugin.installed" => PluginInstalled {},
        "plugin.removed" => PluginRemoved {},
        "profile.created" safe("copyOf", "name") => ProfileCreated { name: String, copy_of: Option<String> },
        "profile.renamed" safe("from", "to") => ProfileRenamed { from: String, to: String },
        "profile.activated" safe("name") => ProfileActivated { name: String },
        "profile.deleted" safe("name") => ProfileDeleted { name: String },
        /// `hash` covers the paths and contents of the skill's files. `lineage` identifies the profile even after it is
        /// renamed.
        "skill.installed"
            text("skill", "source")
            safe("hash", "lineage", "profile")
            => SkillInstalled { profile: String, lineage: String, skill: String, source: String, hash: String },
        "skill.switched"
            text("skill")
            safe("profile")
            => SkillSwitched { profile: String, skill: String, enabled: bool },
        "skill.removed"
            text("skill")
            safe("lineage", "profile")
            => SkillRemoved { profile: String, lineage: String, skill: String },
        /// The paths of the `file.` events are absolute.
        "file.written" text("path") => FileWritten { path: String, bytes: u64 },
        "file.folder_made" text("path") => FolderMade { path: String },
        "file.renamed" text("from", "to") => FileRenamed { from: String, to: String },
        "file.deleted" text("path") => FileDeleted { path: String },
        /// An empty `command` means the user's shell. What is typed is never recorded.
        "terminal.opened"
            text("command", "folder")
            => TerminalOpened { terminal: TerminalId, command: Vec<String>, folder: String },
        "terminal.closed" => TerminalClosed { terminal: TerminalId, exit_code: u32 },
        /// An agent has been added to the file that lists the ACP agents.
        "config.agent_added" safe("id") => AcpAgentAdded { id: String },
        /// A card on one of Hermes's own boards. What was written on it is only in Hermes's file.
        "kanban.changed"
            text("board")
            safe("card")
            => KanbanChanged { board: String, card: String, action: KanbanAction },
        "hermes.installed" safe("version") => HermesInstalled { version: String },
        /// From here on Studio restarts the gateway whenever it exits, until it is stopped.
        "gateway.started" => GatewayStarted { pid: Option<u32> },
        "gateway.stopped" => GatewayStopped {},
        /// A proxied request that may have changed something. A null `status` means that no answer came.
        "gateway.proxied"
            text("path")
            safe("method")
            => GatewayProxied { method: String, path: String, status: Option<u16> },
        /// The fingerprints of redacted texts, which browsers use to clean their drafts, have expired.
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

    fn decide(&self, event: HostEvent) -> Result<Vec<HostEvent>, CommandError> {
        Ok(vec![event])
    }

    fn evolve(&mut self, _: HostEvent) {}
}
