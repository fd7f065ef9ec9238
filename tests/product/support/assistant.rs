//! A Studio with a config file, and the fake ACP agent.

use serde_json::{Value, json};

use super::database::Engine;
use super::home::Home;
use super::rig::Rig;
use super::studio::{Setup, Studio};
use super::{eventually, items};

pub struct Assistant {
    pub home: Home,
    pub setup: Setup,
}

impl Assistant {
    pub async fn new(engine: Engine) -> Self {
        let (home, setup) = Home::empty(engine).await;
        Self { setup: setup.with("STUDIO_CONFIG", home.0.join("studio.yaml").to_str().unwrap()), home }
    }

    /// Behind a shell, as `npx` would have it.
    pub fn fake(&self, id: &str, replay: &str) -> Value {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/rig/fake_acp_agent.py");
        let arguments = json!([
            "-c",
            "\"$0\" \"$@\"; exit $?",
            Rig::shared().get("HERMES_PYTHON"),
            script,
            self.home.0.join(id),
            replay
        ]);
        json!({ "id": id, "command": "sh", "args": arguments, "stateFolders": [self.home.0.join(id)] })
    }

    pub fn configure(&self, config: Value) {
        self.home.write("studio.yaml", serde_json::to_string_pretty(&config).unwrap());
    }

    /// The parameters of each such request that a fake agent has had.
    pub fn asked(&self, agent: &str, method: &str) -> Vec<Value> {
        let log = self.home.read(&format!("{agent}/log"));
        let requests = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        requests.filter(|request| request["method"] == method).map(|mut request| request["params"].take()).collect()
    }

    pub fn prompts(&self, agent: &str) -> Vec<String> {
        self.asked(agent, "session/prompt")
            .iter()
            .map(|asked| crate::support::text(&asked["prompt"][0]["text"]).to_owned())
            .collect()
    }
}

impl Studio {
    /// `kind` is `agents` or `bots`.
    pub async fn in_state(&self, kind: &str, id: &str, state: &str) -> Value {
        let is_it = |entry: &&Value| entry["id"] == id && entry["state"] == state;
        eventually(&format!("{id} is {state}"), async || {
            items(&self.get("/api/assistant").await[kind]).iter().find(is_it).cloned()
        })
        .await
    }
}
