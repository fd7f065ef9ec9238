//! `studio.yaml`, which lists ACP agents, workspaces, MCP servers, profiles and bots.

mod check;
mod create;
mod read;
mod unknown;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::create::{add_agent, copy_missing, create, installed_agents};
pub use self::read::read;

/// The id of the workspace that always exists.
pub const DEFAULT_WORKSPACE: &str = "default";

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StudioYaml {
    pub agents: Vec<Agent>,
    pub workspaces: Vec<Workspace>,
    pub mcp_servers: Vec<McpServer>,
    pub profiles: Vec<Profile>,
    pub bots: Vec<Bot>,
    /// A sentence for each unknown key.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub id: String,
    pub command: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    /// Where it keeps its login and its sessions. It can write there from inside the sandbox.
    #[serde(default, rename = "stateFolders", skip_serializing_if = "Vec::is_empty")]
    pub state_folders: Vec<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Workspace {
    pub id: String,
    pub path: PathBuf,
}

/// An MCP server, which has either a `command` or a `url`.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct McpServer {
    pub name: String,
    pub command: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub url: Option<String>,
    pub headers: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Profile {
    pub id: String,
    pub default_agent_id: Option<String>,
    /// `None` enables all agents.
    pub enabled_agent_ids: Option<Vec<String>>,
    pub mcp_server_names: Vec<String>,
    pub output_mode: OutputMode,
    pub tools: Tools,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OutputMode {
    /// The agent's text, and a line for each tool call.
    #[default]
    Full,
    TextOnly,
    /// Only the turn's last message, when it has ended.
    LastText,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Tools {
    pub approval_mode: BotApprovalMode,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BotApprovalMode {
    #[default]
    Manual,
    Auto,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Bot {
    /// Defaults to the channel's name.
    pub id: String,
    pub channel: Channel,
    pub profile_id: String,
    pub default_workspace_id: Option<String>,
    /// The name or the id of the project that the bot's chats begin in.
    pub default_project: Option<String>,
    /// One of an ACP agent's own modes.
    pub default_mode: Option<String>,
    pub mode: Option<studio_domain::gate::mode::Mode>,
    /// The language of Studio's own messages in the bot's chats.
    #[serde(default)]
    pub language: studio_domain::Language,
    #[serde(default)]
    pub access: BotAllowlist,
    pub adapter: Adapter,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Telegram,
    Discord,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BotAllowlist {
    pub allow_chats: Vec<String>,
    pub allow_users: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Adapter {
    pub token: String,
    pub application_id: Option<String>,
    pub api_url: Option<String>,
}

impl Channel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Telegram => "telegram",
            Self::Discord => "discord",
        }
    }
}

impl Bot {
    /// The platform's id for the bot, which stays the same after a new name or a new token.
    pub fn account(&self) -> String {
        let id = self.adapter.application_id.as_deref().or(self.adapter.token.split(':').next());
        format!("{}:{}", self.channel.name(), id.unwrap_or_default())
    }

    /// Whether the bot serves this user in this chat. Both ids begin with the channel's name, which the allowlists may
    /// leave out. Allowing a chat also allows its threads.
    pub fn allows(&self, chat: &str, user: &str) -> bool {
        let prefix = format!("{}:", self.channel.name());
        let bare = |id: &str| format!("{}:", id.trim().strip_prefix(&prefix).unwrap_or(id.trim()));
        self.access.allow_users.iter().any(|listed| bare(listed) == bare(user))
            || self.access.allow_chats.iter().any(|listed| bare(chat).starts_with(&bare(listed)))
    }
}

impl StudioYaml {
    pub fn profile(&self, id: &str) -> Option<&Profile> {
        self.profiles.iter().find(|profile| profile.id == id)
    }

    /// The agents that a bot with this profile may use, with its default first. An id that is not an ACP agent's is a
    /// backend's.
    pub fn agents_of(&self, profile: &Profile) -> Vec<String> {
        let all = || self.agents.iter().map(|agent| agent.id.clone()).collect();
        let mut ids: Vec<String> = profile.enabled_agent_ids.clone().unwrap_or_else(all);
        let first = profile.default_agent_id.clone().or(ids.first().cloned()).unwrap_or_else(|| "gateway".into());
        ids.retain(|id| *id != first);
        [vec![first], ids].concat()
    }
}
