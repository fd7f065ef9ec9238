//! What a user does with a turn at the gate, and the calls that tests have the scripted model make.

use std::path::Path;

use serde_json::{Value, json};

use super::chat::Sent;
use super::http::Request;
use super::studio::Studio;
use super::{eventually, items, text};

pub fn tool(name: &str, arguments: Value) -> String {
    format!("[[tool {name} {arguments}]]")
}

pub fn shell(command: &str) -> String {
    tool("terminal", json!({ "command": command }))
}

pub fn writing(file: &Path) -> String {
    tool("write_file", json!({ "path": file, "content": "made\n" }))
}

pub fn delegating(goal: &str) -> String {
    tool("delegate_task", json!({ "goal": goal }))
}

/// A command that adds its process id to the file `in` inside the folder, and ends when the folder has been removed.
pub fn wait_while(folder: &Path) -> String {
    shell(&format!("echo $$ >> {0}/in; while [ -d {0} ]; do sleep 0.1; done", folder.display()))
}

/// A model call for each.
pub fn steps(directives: &[&str]) -> String {
    directives.join("[[then]]")
}

/// None if the file does not exist.
pub fn lines_in(file: &Path) -> Vec<String> {
    std::fs::read_to_string(file).unwrap_or_default().lines().map(str::to_owned).collect()
}

impl Studio {
    /// Begins a session in this mode.
    pub async fn send_in(&self, mode: &str, message: &str) -> Sent {
        self.send_with(json!({ "mode": mode, "message": message })).await
    }

    pub async fn session(&self, key: &str) -> Value {
        self.get(&format!("/api/sessions/{key}/status")).await
    }

    pub async fn turn(&self, sent: &Sent) -> Value {
        let turns = self.get(&format!("/api/sessions/{}/turns", sent.session)).await;
        items(&turns["turns"]).iter().find(|turn| turn["run"]["id"] == *sent.run).unwrap().clone()
    }

    /// What each of the agent's own calls gave, once the turn has completed.
    pub async fn results(&self, sent: &Sent) -> Vec<String> {
        self.ended(sent, "completed").await;
        let turn = self.turn(sent).await;
        let calls = items(&turn["replies"]).iter().flat_map(|reply| items(&reply["tools"]));
        calls.map(|call| text(&call["result"]).to_owned()).collect()
    }

    pub async fn question(&self, sent: &Sent) -> Value {
        let path = format!("/api/questions?status=pending&sessionKey={}", sent.session);
        eventually("a question is asked", async || items(&self.get(&path).await["questions"]).first().cloned()).await
    }

    pub fn answer(&self, question: &Value, answer: &str) -> Request {
        self.post(&format!("/api/questions/{}/answer", text(&question["id"])), json!({ "answer": answer }))
    }

    pub fn steer(&self, sent: &Sent, message: &str) -> Request {
        self.post(&format!("/api/sessions/{}/steer", sent.session), json!({ "message": message }))
    }

    pub async fn model_calls(&self, sent: &Sent) -> Value {
        self.get(&format!("/api/runs/{}/calls", sent.run)).await["calls"].take()
    }
}
