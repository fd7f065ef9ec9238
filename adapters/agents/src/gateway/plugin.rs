//! How Studio's plugin appears in a gateway: as a toolset, and in the requests for permission that it raises.

use serde::Deserialize;
use serde_json::Value;

use crate::Endpoint;
use crate::lenient_json::{self, plain};

const PATTERN_KEY_PREFIX: &str = "plugin_rule:hermes-studio:";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PluginInGateway {
    Absent,
    /// Hermes has stopped asking for approvals, so the plugin blocks the calls that it should ask about.
    CannotAsk,
    /// This release of Hermes refuses the plugin's questions, or keeps plugins apart for each profile.
    Unsupported,
    Loaded,
}

/// The plugin's state, and the names of the gateway's other tools. The plugin shows its state by registering marker
/// tools in the gateway's own process, after it has registered its hooks.
pub async fn find_plugin(endpoint: &Endpoint) -> (PluginInGateway, Vec<String>) {
    let toolsets = endpoint.get::<Value>(&["v1", "toolsets"]).await.unwrap_or_default();
    let plugin_toolset =
        toolsets["data"].as_array().into_iter().flatten().find(|toolset| toolset["name"] == "hermes_studio");
    let has = |marker: &str| {
        plugin_toolset
            .and_then(|plugin_toolset| plugin_toolset["tools"].as_array())
            .is_some_and(|tools| tools.iter().any(|tool| tool == marker))
    };
    let others = toolsets["data"].as_array().into_iter().flatten().filter(|toolset| toolset["name"] != "hermes_studio");
    let tools = others.filter_map(|toolset| toolset["tools"].as_array()).flatten().filter_map(Value::as_str);
    let state = match (has("hermes_studio_v1"), has("hermes_studio_cannot_ask")) {
        (false, _) => PluginInGateway::Absent,
        (true, true) => PluginInGateway::CannotAsk,
        (true, false) => PluginInGateway::Loaded,
    };
    (state, tools.map(str::to_owned).collect())
}

/// A call that the plugin asks about.
#[derive(Deserialize)]
pub(super) struct PluginRequest {
    pub tool: String,
    /// Empty for a call that a script makes.
    pub call: String,
    pub args: Value,
    /// The resolved path of the file that the call names, or of the folder that it runs in. Empty if it has none.
    #[serde(rename = "place")]
    pub path: String,
}

impl PluginRequest {
    pub fn of(pattern_keys: &[String]) -> Option<Self> {
        lenient_json::parse(pattern_keys.first()?.strip_prefix(PATTERN_KEY_PREFIX)?).ok()
    }
}

/// A call as a person reads it and a rule matches it: its command or code if it has one, and then the other arguments.
/// Strings are given as they are, without JSON's escapes.
pub(super) fn describe_call(tool: &str, arguments: &Value) -> (String, String) {
    let Some(fields) = arguments.as_object() else { return (arguments.to_string(), String::new()) };
    let main_field = match tool {
        "terminal" => "command",
        "execute_code" => "code",
        _ => "",
    };
    let line = |(name, value): (&String, &Value)| format!("{name}: {}", plain(value));
    let rest = fields
        .iter()
        .filter(|(name, _)| main_field.is_empty() || *name != main_field)
        .map(line)
        .collect::<Vec<_>>()
        .join("\n");
    match fields.get(main_field).filter(|_| !main_field.is_empty()) {
        Some(command) => (plain(command), rest),
        None if rest.is_empty() => (tool.to_owned(), rest),
        None => (rest, String::new()),
    }
}
