//! The file that lists ACP agents, workspaces, MCP servers, profiles and bots.

mod begin;
mod check;
mod read;
mod unknown;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::begin::{add_agent, copy_missing, create, installed_agents};
pub use self::read::read;

/// The workspace that there always is.
pub const DEFAULT_WORKSPACE: &str = "default";

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Assistant {
    pub agents: Vec<Agent>,
    pub workspaces: Vec<Workspace>,
    pub mcp_servers: Vec<McpServer>,
    pub profiles: Vec<Profile>,
    pub bots: Vec<Bot>,
    /// A sentence for each key that means nothing.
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
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Workspace {
    pub id: String,
    pub path: PathBuf,
}

/// It has a command or a url.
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
    /// All agents, if there is no list.
    pub enabled_agent_ids: Option<Vec<String>>,
    pub mcp_server_names: Vec<String>,
    pub output_mode: OutputMode,
    pub tools: Tools,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OutputMode {
    /// With a line for each tool call.
    #[default]
    Full,
    TextOnly,
    /// Only the turn's last message, when it has ended.
    LastText,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Tools {
    pub approval_mode: Approving,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Approving {
    #[default]
    Manual,
    Auto,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Bot {
    /// Its channel's name, if none is given.
    pub id: String,
    pub channel: Channel,
    pub profile_id: String,
    pub default_workspace_id: Option<String>,
    pub default_mode: Option<String>,
    /// Of what Studio itself says there.
    #[serde(default)]
    pub language: studio_domain::Language,
    #[serde(default)]
    pub access: Access,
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
pub struct Access {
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
    /// The platform's id for it, which outlasts a new name and a new token.
    pub fn account(&self) -> String {
        let id = self.adapter.application_id.as_deref().or(self.adapter.token.split(':').next());
        format!("{}:{}", self.channel.name(), id.unwrap_or_default())
    }

    /// Both begin with the channel's name, which the lists may leave out. A chat that is allowed brings its threads.
    pub fn admits(&self, chat: &str, user: &str) -> bool {
        let prefix = format!("{}:", self.channel.name());
        let bare = |id: &str| format!("{}:", id.trim().strip_prefix(&prefix).unwrap_or(id.trim()));
        self.access.allow_users.iter().any(|listed| bare(listed) == bare(user))
            || self.access.allow_chats.iter().any(|listed| bare(chat).starts_with(&bare(listed)))
    }
}

impl Assistant {
    pub fn profile(&self, id: &str) -> Option<&Profile> {
        self.profiles.iter().find(|profile| profile.id == id)
    }

    /// Those that a bot with this profile may use, its default first. One that is no ACP agent is a backend's id.
    pub fn agents_of(&self, profile: &Profile) -> Vec<String> {
        let all = || self.agents.iter().map(|agent| agent.id.clone()).collect();
        let mut ids: Vec<String> = profile.enabled_agent_ids.clone().unwrap_or_else(all);
        let first = profile.default_agent_id.clone().or(ids.first().cloned()).unwrap_or_else(|| "gateway".into());
        ids.retain(|id| *id != first);
        [vec![first], ids].concat()
    }
}
