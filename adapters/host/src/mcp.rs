//! What has become of the MCP servers that a config lists.

use std::collections::HashMap;

use serde_json::Value;

use crate::digest;
use crate::hook::Reported;

#[derive(Debug, Clone, PartialEq)]
pub enum State {
    /// With its tools, as the model is offered them.
    Connected(Vec<String>),
    /// It is connected, but the toolsets of Studio's turns leave it out.
    NotOffered(Vec<String>),
    Connecting,
    Failed(String),
    Disabled,
    /// The gateway started before it was added or changed.
    NeedsRestart,
    /// No gateway reports on it.
    Unknown,
}

fn is_offered(config: &Value, name: &str) -> bool {
    let names = |list: &'_ Value| list.as_array().cloned().unwrap_or_default();
    let (chosen, barred) =
        (names(&config["platform_toolsets"]["api_server"]), names(&config["agent"]["disabled_toolsets"]));
    // Naming one server there leaves out the others.
    let names_any = chosen.iter().filter_map(Value::as_str).any(|toolset| config["mcp_servers"].get(toolset).is_some());
    let has = |list: &[Value], name: &str| list.iter().any(|listed| listed == name);
    !has(&barred, name) && !has(&chosen, "no_mcp") && (!names_any || has(&chosen, name))
}

fn state(config: &Value, name: &str, reported: Option<&HashMap<String, Reported>>) -> State {
    let mut entry = config["mcp_servers"][name].clone();
    entry.sort_all_objects();
    let Some(reported) = reported else { return State::Unknown };
    let Some(known) = reported.get(name).filter(|known| known.digest == digest(entry.to_string().as_bytes())) else {
        return State::NeedsRestart;
    };
    match known.status.as_str() {
        "connected" | "lazy" if is_offered(config, name) => State::Connected(known.tools.clone()),
        "connected" | "lazy" => State::NotOffered(known.tools.clone()),
        "connecting" => State::Connecting,
        "disabled" => State::Disabled,
        _ => State::Failed(known.error.clone().unwrap_or_else(|| "Hermes has not connected to it".into())),
    }
}

/// By name. `config` has its secrets, and `reported` is what the gateway says of that profile.
pub fn states(config: &Value, reported: Option<&HashMap<String, Reported>>) -> HashMap<String, State> {
    let listed = config["mcp_servers"].as_object().into_iter().flat_map(|servers| servers.keys());
    listed.map(|name| (name.clone(), state(config, name, reported))).collect()
}
