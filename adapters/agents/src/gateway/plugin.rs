//! How Studio's plugin shows in a gateway: as a toolset, and in the questions that it asks.

use serde::Deserialize;
use serde_json::Value;

use crate::http::Endpoint;
use crate::lenient::{self, plain};

const KEY: &str = "plugin_rule:hermes-studio:";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InGateway {
    Absent,
    /// It blocks the calls that it should ask about, as Hermes has stopped asking.
    CannotAsk,
    /// This release of Hermes refuses the plugin's questions, or keeps plugins apart for each profile.
    CannotHold,
    Loaded,
}

/// The plugin registers these marks in the gateway's own process, after its hooks. With it come the names of the other tools.
pub async fn find_plugin(endpoint: &Endpoint) -> (InGateway, Vec<String>) {
    let toolsets = endpoint.get::<Value>(&["v1", "toolsets"]).await.unwrap_or_default();
    let ours = toolsets["data"].as_array().into_iter().flatten().find(|toolset| toolset["name"] == "hermes_studio");
    let has = |mark: &str| {
        ours.and_then(|ours| ours["tools"].as_array()).is_some_and(|tools| tools.iter().any(|tool| tool == mark))
    };
    let others = toolsets["data"].as_array().into_iter().flatten().filter(|toolset| toolset["name"] != "hermes_studio");
    let tools = others.filter_map(|toolset| toolset["tools"].as_array()).flatten().filter_map(Value::as_str);
    let state = match (has("hermes_studio_v1"), has("hermes_studio_cannot_ask")) {
        (false, _) => InGateway::Absent,
        (true, true) => InGateway::CannotAsk,
        (true, false) => InGateway::Loaded,
    };
    (state, tools.map(str::to_owned).collect())
}

/// A call that the plugin asks about.
#[derive(Deserialize)]
pub(super) struct Screened {
    pub tool: String,
    /// Empty for a call that a script makes.
    pub call: String,
    pub args: Value,
    /// The file that it names or the folder that it runs in, resolved. Empty if it has none.
    pub place: String,
}

impl Screened {
    pub fn of(pattern_keys: &[String]) -> Option<Self> {
        lenient::parse(pattern_keys.first()?.strip_prefix(KEY)?).ok()
    }
}

/// A call as a person reads it and a rule matches it: its command or code if it has one, and then the
/// other arguments. Texts are given as they are, without JSON's escapes.
pub(super) fn spell_out(tool: &str, arguments: &Value) -> (String, String) {
    let Some(fields) = arguments.as_object() else { return (arguments.to_string(), String::new()) };
    let main = match tool {
        "terminal" => "command",
        "execute_code" => "code",
        _ => "",
    };
    let line = |(name, value): (&String, &Value)| format!("{name}: {}", plain(value));
    let rest =
        fields.iter().filter(|(name, _)| main.is_empty() || *name != main).map(line).collect::<Vec<_>>().join("\n");
    match fields.get(main).filter(|_| !main.is_empty()) {
        Some(command) => (plain(command), rest),
        None if rest.is_empty() => (tool.to_owned(), rest),
        None => (rest, String::new()),
    }
}
