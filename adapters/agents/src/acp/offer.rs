//! The models, modes and commands that an agent has. Older agents list the first two apart, and newer ones among their options.

use agent_client_protocol::v1::schema::AvailableCommand;
use serde_json::{Value, json};

#[derive(Debug, Clone, PartialEq)]
pub struct Choice {
    pub id: String,
    pub description: String,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selector {
    pub choices: Vec<Choice>,
    /// What a new session has.
    pub usual: Option<String>,
    /// Its id, if it is one of the session's options.
    option: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Offer {
    pub models: Selector,
    pub modes: Selector,
    pub commands: Vec<Choice>,
    /// It is Hermes, whose ways are known.
    pub is_hermes: bool,
}

fn choices(list: &Value, id: &str) -> Vec<Choice> {
    // Options may come in groups.
    let items = list
        .as_array()
        .into_iter()
        .flatten()
        .flat_map(|item| item["options"].as_array().map_or(std::slice::from_ref(item), Vec::as_slice));
    let choice = |item: &Value| {
        let description = item["description"].as_str().or(item["name"].as_str()).unwrap_or_default().to_owned();
        Some(Choice { id: item[id].as_str()?.to_owned(), description })
    };
    items.filter_map(choice).collect()
}

impl Selector {
    pub(super) fn models(session: &Value) -> Self {
        Self::of(
            session,
            "model",
            (&session["models"]["availableModels"], "modelId"),
            &session["models"]["currentModelId"],
        )
    }

    pub(super) fn modes(session: &Value) -> Self {
        Self::of(session, "mode", (&session["modes"]["availableModes"], "id"), &session["modes"]["currentModeId"])
    }

    fn of(session: &Value, category: &str, (list, id): (&Value, &str), current: &Value) -> Self {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        match session["configOptions"].as_array().into_iter().flatten().find(|option| option["category"] == category) {
            Some(option) => Self {
                choices: choices(&option["options"], "value"),
                usual: text(&option["currentValue"]),
                option: text(&option["id"]),
            },
            None => Self { choices: choices(list, id), usual: text(current), option: None },
        }
    }

    pub fn ids(&self) -> Vec<String> {
        self.choices.iter().map(|choice| choice.id.clone()).collect()
    }

    /// The method and parameters that choose it. `kind` is `model` or `mode`.
    pub(super) fn choosing(&self, kind: &str, session: &str, id: &str) -> (String, Value) {
        match &self.option {
            Some(option) => {
                ("session/set_config_option".into(), json!({ "sessionId": session, "configId": option, "value": id }))
            }
            None => (format!("session/set_{kind}"), json!({ "sessionId": session, format!("{kind}Id"): id })),
        }
    }
}

impl From<AvailableCommand> for Choice {
    fn from(command: AvailableCommand) -> Self {
        Self { id: command.name, description: command.description }
    }
}
