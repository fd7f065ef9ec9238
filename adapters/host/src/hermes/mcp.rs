//! The state of each MCP server that a config lists.

use std::collections::HashMap;

use serde_json::Value;
use studio_domain::problem;

use super::hook::ReportedServer;
use crate::digest;

#[derive(Debug, Clone, PartialEq)]
pub enum McpServerState {
    /// Holds the server's tools, by the names that the model sees.
    Connected(Vec<String>),
    /// The server is connected, but the toolsets of Studio's turns leave it out.
    NotOffered(Vec<String>),
    Connecting,
    Failed(String),
    Disabled,
    /// The gateway started before the server was added or changed.
    NeedsRestart,
    /// No gateway reports on the server.
    Unknown,
}

fn is_offered(config: &Value, name: &str) -> bool {
    let names = |list: &'_ Value| list.as_array().cloned().unwrap_or_default();
    let chosen = names(&config["platform_toolsets"]["api_server"]);
    let disabled = names(&config["agent"]["disabled_toolsets"]);
    // Naming any server among the chosen toolsets leaves out the others.
    let names_any = chosen.iter().filter_map(Value::as_str).any(|toolset| config["mcp_servers"].get(toolset).is_some());
    let has = |list: &[Value], name: &str| list.iter().any(|listed| listed == name);
    !has(&disabled, name) && !has(&chosen, "no_mcp") && (!names_any || has(&chosen, name))
}

fn state(config: &Value, name: &str, reported: Option<&HashMap<String, ReportedServer>>) -> McpServerState {
    let mut entry = config["mcp_servers"][name].clone();
    entry.sort_all_objects();
    let Some(reported) = reported else { return McpServerState::Unknown };
    let Some(known) = reported.get(name).filter(|known| known.digest == digest(entry.to_string().as_bytes())) else {
        return McpServerState::NeedsRestart;
    };
    match known.status.as_str() {
        "connected" | "lazy" if is_offered(config, name) => McpServerState::Connected(known.tools.clone()),
        "connected" | "lazy" => McpServerState::NotOffered(known.tools.clone()),
        "connecting" => McpServerState::Connecting,
        "disabled" => McpServerState::Disabled,
        _ => McpServerState::Failed(known.error.clone().unwrap_or_else(|| problem::mcp_not_connected().to_string())),
    }
}

/// Each server's state, by name. `config` must have its secrets unmasked, and `reported` is the gateway's report for
/// that profile.
pub fn states(config: &Value, reported: Option<&HashMap<String, ReportedServer>>) -> HashMap<String, McpServerState> {
    let listed = config["mcp_servers"].as_object().into_iter().flat_map(|servers| servers.keys());
    listed.map(|name| (name.clone(), state(config, name, reported))).collect()
}
