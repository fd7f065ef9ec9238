//! The models, modes and commands that an agent offers. Older agents list models and modes in their own fields, and
//! newer ones among the session's config options.

use agent_client_protocol::v1::schema::AvailableCommand;
use serde_json::{Value, json};

#[derive(Debug, Clone, PartialEq)]
pub struct SelectorOption {
    pub id: String,
    pub description: String,
}

/// A setting with a fixed list of choices, such as the model or the mode.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selector {
    pub choices: Vec<SelectorOption>,
    /// The choice that a new session starts with.
    pub default: Option<String>,
    /// The selector's id, if it is one of the session's config options.
    config_option: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct AgentCapabilities {
    pub models: Selector,
    pub modes: Selector,
    pub commands: Vec<SelectorOption>,
    /// The agent is Hermes, whose quirks Studio allows for.
    pub is_hermes: bool,
}

fn choices(list: &Value, id: &str) -> Vec<SelectorOption> {
    // Options may come in groups.
    let items = list
        .as_array()
        .into_iter()
        .flatten()
        .flat_map(|item| item["options"].as_array().map_or(std::slice::from_ref(item), Vec::as_slice));
    let choice = |item: &Value| {
        let description = item["description"].as_str().or(item["name"].as_str()).unwrap_or_default().to_owned();
        Some(SelectorOption { id: item[id].as_str()?.to_owned(), description })
    };
    items.filter_map(choice).collect()
}

impl Selector {
    pub(super) fn models(session: &Value) -> Self {
        Self::parse(
            session,
            "model",
            (&session["models"]["availableModels"], "modelId"),
            &session["models"]["currentModelId"],
        )
    }

    pub(super) fn modes(session: &Value) -> Self {
        Self::parse(session, "mode", (&session["modes"]["availableModes"], "id"), &session["modes"]["currentModeId"])
    }

    fn parse(session: &Value, category: &str, (list, id): (&Value, &str), current: &Value) -> Self {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        match session["configOptions"]
            .as_array()
            .into_iter()
            .flatten()
            .find(|config_option| config_option["category"] == category)
        {
            Some(config_option) => Self {
                choices: choices(&config_option["options"], "value"),
                default: text(&config_option["currentValue"]),
                config_option: text(&config_option["id"]),
            },
            None => Self { choices: choices(list, id), default: text(current), config_option: None },
        }
    }

    pub fn ids(&self) -> Vec<String> {
        self.choices.iter().map(|choice| choice.id.clone()).collect()
    }

    /// The method and parameters of the request that selects `id`. `kind` is `model` or `mode`.
    pub(super) fn request_to_select(&self, kind: &str, session: &str, id: &str) -> (String, Value) {
        match &self.config_option {
            Some(config_option) => (
                "session/set_config_option".into(),
                json!({ "sessionId": session, "configId": config_option, "value": id }),
            ),
            None => (format!("session/set_{kind}"), json!({ "sessionId": session, format!("{kind}Id"): id })),
        }
    }
}

impl From<AvailableCommand> for SelectorOption {
    fn from(command: AvailableCommand) -> Self {
        Self { id: command.name, description: command.description }
    }
}
