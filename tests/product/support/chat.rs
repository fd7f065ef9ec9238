//! What a user does in a conversation.

use std::path::Path;

use serde_json::{Value, json};

use super::http::{Reply, Request};
use super::studio::Studio;
use super::{eventually, items, text};

/// Makes the scripted model say "t1 " and then nothing for ten minutes.
pub const STALL: &str = "[[stream 2 600000]]";

pub struct Sent {
    pub session: String,
    pub run: String,
}

/// Makes the scripted model ask to remove a folder, which Hermes wants approved.
pub fn remove(folder: &Path) -> String {
    format!("[[tool terminal {}]]", json!({ "command": format!("rm -rf {}", folder.display()) }))
}

/// What `[[stream N …]]` makes the model say.
pub fn tokens(count: usize) -> String {
    (1..=count).map(|number| format!("t{number}")).collect::<Vec<_>>().join(" ")
}

impl Studio {
    pub async fn create(&self, fields: Value) -> String {
        text(&self.post("/api/sessions", fields).await.ok()["sessionKey"]).to_owned()
    }

    /// `session` may be `new`.
    pub async fn send(&self, session: &str, message: &str) -> Sent {
        self.send_with(json!({ "sessionKey": session, "message": message })).await
    }

    pub async fn send_with(&self, body: Value) -> Sent {
        let sent = self.post("/api/sessions/send", body).await.ok();
        Sent { session: text(&sent["sessionKey"]).to_owned(), run: text(&sent["runId"]).to_owned() }
    }

    pub async fn run(&self, sent: &Sent) -> Value {
        self.get(&format!("/api/runs/{}", sent.run)).await["run"].take()
    }

    pub async fn run_when(&self, sent: &Sent, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        eventually(what, async || Some(self.run(sent).await).filter(&holds)).await
    }

    pub async fn speaking(&self, sent: &Sent) -> Value {
        self.run_when(sent, "the reply has begun", |run| run["output"] != "").await
    }

    /// The run, once it has ended as expected.
    pub async fn ended(&self, sent: &Sent, status: &str) -> Value {
        let run = self.run_when(sent, "the run has ended", |run| !run["endedAt"].is_null()).await;
        assert_eq!(run["status"], status, "{run}");
        run
    }

    pub async fn chat(&self, session: &str, message: &str) -> Value {
        self.ended(&self.send(session, message).await, "completed").await
    }

    pub async fn stop_turn(&self, sent: &Sent) -> Value {
        self.request("POST", &format!("/api/sessions/{}/stop", sent.session)).await.ok()
    }

    pub async fn history(&self, session: &str) -> Value {
        self.get(&format!("/api/history?sessionKey={session}")).await["messages"].take()
    }

    pub async fn approvals(&self, sent: &Sent) -> Value {
        self.get(&format!("/api/approvals?sessionKey={}", sent.session)).await["approvals"].take()
    }

    pub async fn pending(&self, sent: &Sent) -> Value {
        let path = format!("/api/approvals?status=pending&sessionKey={}", sent.session);
        eventually("the agent asks", async || items(&self.get(&path).await["approvals"]).first().cloned()).await
    }

    pub fn approve(&self, approval: &Value, scope: &str) -> Request {
        self.post(&format!("/api/approvals/{}/approve", text(&approval["id"])), json!({ "scope": scope }))
    }

    pub async fn deny(&self, approval: &Value) -> Reply {
        self.request("POST", &format!("/api/approvals/{}/deny", text(&approval["id"]))).await
    }
}

impl Studio {
    pub async fn add_card(&self, fields: Value) -> String {
        let reply = self.post("/api/tasks", fields).await;
        assert_eq!(reply.status, 201, "{}", reply.body);
        text(&reply.body["task"]["id"]).to_owned()
    }

    pub async fn change(&self, session: &str, mut fields: Value) -> Reply {
        fields["sessionKey"] = json!(session);
        self.request("PATCH", "/api/sessions").json(&fields).await
    }

    /// The scripted model is on no list. This prices each kind of its tokens at $5 a million.
    pub async fn price_the_model(&self) {
        self.post("/api/prices", json!({ "model": "scripted", "input": 5, "output": 5 })).await.ok();
    }

    pub fn sql(&self, sql: &str) -> Request {
        self.post("/api/analytics/sql", json!({ "sql": sql }))
    }

    pub async fn rows(&self, sql: &str) -> Value {
        self.sql(sql).await.ok()["rows"].take()
    }

    pub async fn fork(&self, session: &str, body: Value) -> Sent {
        let reply = self.post(&format!("/api/sessions/{session}/fork"), body).await;
        assert_eq!(reply.status, 201, "{}", reply.body);
        Sent {
            session: text(&reply.body["sessionKey"]).into(),
            run: reply.body["runId"].as_str().unwrap_or_default().into(),
        }
    }
}
