//! The real Hermes gateway, with a scripted model behind it.

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::http::Request;
use super::{home, items, signal, until};

/// The setting for a rig without Studio's plugin.
pub const NO_PLUGIN: (&str, &str) = ("RIG_PLUGIN", "off");

pub struct Rig {
    folder: PathBuf,
    own: Option<(Child, TempDir)>,
}

impl Rig {
    pub fn shared() -> Self {
        Self { folder: crate::support::service("TEST_RIG_DIR").into(), own: None }
    }

    /// A shared gateway that lacks Studio's plugin.
    pub fn without_plugin() -> Self {
        Self { folder: crate::support::service("TEST_PLAIN_RIG_DIR").into(), own: None }
    }

    /// For a test that needs other settings, or that kills the gateway.
    pub async fn own(settings: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/rig/hermes-up"));
        command.env("RIG_DIR", folder.path()).envs(settings.iter().copied()).stdout(Stdio::null());
        let rig = Self { folder: folder.path().to_owned(), own: Some((command.spawn().unwrap(), folder)) };
        until("the rig is up", async || rig.folder.join("env").exists()).await;
        rig
    }

    /// One of the variables that `hermes-up` prints.
    pub fn get(&self, name: &str) -> String {
        let env = std::fs::read_to_string(self.folder.join("env")).unwrap();
        env.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('=')).unwrap().to_owned()
    }

    pub fn request(&self, method: &str, path: &str) -> Request {
        let bearer = format!("Bearer {}", self.get("HERMES_API_TOKEN"));
        Request::new(method, &format!("{}{path}", self.get("HERMES_API_URL"))).header("authorization", &bearer)
    }

    pub fn home(&self) -> home::Home {
        home::Home::at(self.get("HERMES_HOME").into())
    }

    /// The system text that went with the prompt that has `marker`.
    pub fn told_with(&self, marker: &str) -> String {
        crate::support::text(&self.prompts_with(marker)[0]["messages"][0]["content"]).to_owned()
    }

    /// A new folder in the agent's workspace, for it to remove.
    pub fn victim(&self) -> PathBuf {
        let path = PathBuf::from(self.get("WORKSPACE")).join(crate::support::unique());
        std::fs::create_dir(&path).unwrap();
        path
    }

    /// Every request to the model that has `marker` in it.
    pub fn requests_with(&self, marker: &str) -> Vec<Value> {
        let log = std::fs::read_to_string(self.get("MODEL_LOG")).unwrap_or_default();
        let calls = log
            .lines()
            .filter(|line| line.contains(marker))
            .filter_map(|line| serde_json::from_str::<Value>(line).ok());
        calls.map(|mut call| call["body"].take()).collect()
    }

    /// The requests to the model that end in a user's message with `marker` in it: one for each time a prompt was run.
    pub fn prompts_with(&self, marker: &str) -> Vec<Value> {
        let is_prompt = |body: &Value| {
            items(&body["messages"])
                .last()
                .is_some_and(|last| last["role"] == "user" && last.to_string().contains(marker))
        };
        self.requests_with(marker).into_iter().filter(is_prompt).collect()
    }

    /// Runs Python with Hermes's own code at hand, on the rig's home or one of its profiles. Gives what it prints.
    pub async fn python(&self, profile: Option<&str>, code: &str) -> String {
        let home = self.get("HERMES_HOME") + &profile.map(|name| format!("/profiles/{name}")).unwrap_or_default();
        let mut python = tokio::process::Command::new(self.get("HERMES_PYTHON"));
        let output = python.args(["-c", code]).env("HERMES_HOME", home).output().await.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn kill_gateway(&self) {
        assert!(self.own.is_some(), "other tests are using that gateway");
        signal("KILL", &self.get("GATEWAY_PID"));
    }

    pub async fn restart_gateway(&self) {
        let (before, rig) = (self.get("GATEWAY_PID"), self.own.as_ref().unwrap().0.id());
        signal("USR1", &rig.to_string());
        let is_new = |env: String| !env.contains(&format!("GATEWAY_PID={before}\n"));
        until("the gateway is back", async || std::fs::read_to_string(self.folder.join("env")).is_ok_and(is_new)).await;
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if let Some((rig, _)) = &mut self.own {
            signal("TERM", &rig.id().to_string());
            rig.wait().unwrap();
        }
    }
}
