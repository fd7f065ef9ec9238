//! Replaying turns, and running suites of them.

use serde_json::{Value, json};

use super::chat::Sent;
use super::http::Request;
use super::studio::Studio;
use super::{eventually, text};

/// The directives that replace those of their round when the model is `scripted-alt`.
pub fn on_alt(directives: &str) -> String {
    format!("[[if model scripted-alt.]]{directives}")
}

pub struct Suite(pub String);

impl Suite {
    pub fn route(&self, rest: &str) -> String {
        format!("/api/suites/{}{rest}", self.0)
    }
}

impl Studio {
    /// A turn of a new session, once it has completed.
    pub async fn completed(&self, message: &str) -> Sent {
        let sent = self.send("new", message).await;
        self.ended(&sent, "completed").await;
        sent
    }

    pub fn request_replay(&self, sent: &Sent, fields: Value) -> Request {
        self.post(&format!("/api/runs/{}/replay", sent.run), fields)
    }

    pub async fn replay(&self, sent: &Sent, fields: Value) -> Sent {
        let reply = self.request_replay(sent, fields).await.created();
        Sent { session: text(&reply["sessionKey"]).into(), run: text(&reply["runId"]).into() }
    }

    /// The comparison of a replay, once that has ended as expected.
    pub async fn compared(&self, replay: &Sent, status: &str) -> Value {
        self.ended(replay, status).await;
        self.get(&format!("/api/runs/{}/comparison", replay.run)).await
    }

    /// Each case runs once, unless `fields` say otherwise.
    pub async fn add_suite(&self, mut fields: Value) -> Suite {
        for (name, usual) in [("name", json!("Basics")), ("repeats", json!(1))] {
            fields.as_object_mut().unwrap().entry(name).or_insert(usual);
        }
        Suite(text(&self.post("/api/suites", fields).await.created()["suite"]["id"]).into())
    }

    pub async fn add_case(&self, suite: &Suite, sent: &Sent, name: &str, checks: Value) -> Value {
        let case = json!({ "runId": sent.run, "name": name, "checks": checks });
        self.post(&suite.route("/cases"), case).await.created()["case"].take()
    }

    /// Gives the run's route.
    pub async fn start_suite(&self, suite: &Suite, choices: Value) -> String {
        format!("/api/suite-runs/{}", text(&self.post(&suite.route("/runs"), choices).await.created()["suiteRunId"]))
    }

    pub async fn suite_run_when(&self, route: &str, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        eventually(what, async || Some(self.get(route).await).filter(|results| holds(&results["run"]))).await
    }

    pub async fn run_suite(&self, suite: &Suite, choices: Value) -> Value {
        self.suite_results(&self.start_suite(suite, choices).await).await
    }

    pub async fn suite_results(&self, route: &str) -> Value {
        self.suite_run_when(route, "the suite has ended", |run| run["status"] != "running").await
    }
}
