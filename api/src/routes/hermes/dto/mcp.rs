//! The state of an MCP server, as the running gateway reports it.

use serde::Serialize;
use studio_runtime::host::hermes::mcp::McpServerState;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum McpState {
    Connected,
    /// It is connected, but the toolsets of Studio's turns leave it out.
    NotOffered,
    Connecting,
    Failed,
    Disabled,
    /// The gateway started before it was added or changed.
    NeedsRestart,
    /// No gateway reports on it.
    Unknown,
}

/// A server as the running gateway has it.
#[derive(Serialize, ToSchema)]
pub struct McpStatus {
    state: McpState,
    /// Its tools, by the names that the model is given.
    tools: Vec<String>,
    #[serde(serialize_with = "crate::http::language::optional_error")]
    error: Option<String>,
}

impl From<McpServerState> for McpStatus {
    fn from(state: McpServerState) -> Self {
        let (state, tools, error) = match state {
            McpServerState::Connected(tools) => (McpState::Connected, tools, None),
            McpServerState::NotOffered(tools) => (McpState::NotOffered, tools, None),
            McpServerState::Connecting => (McpState::Connecting, Vec::new(), None),
            McpServerState::Failed(why) => (McpState::Failed, Vec::new(), Some(why)),
            McpServerState::Disabled => (McpState::Disabled, Vec::new(), None),
            McpServerState::NeedsRestart => (McpState::NeedsRestart, Vec::new(), None),
            McpServerState::Unknown => (McpState::Unknown, Vec::new(), None),
        };
        Self { state, tools, error }
    }
}
