//! What a user does with jobs.

use serde_json::{Value, json};

use super::http::Request;
use super::studio::Studio;
use super::{eventually, text};

/// A schedule of one time, this many seconds from now.
pub fn in_seconds(seconds: i64) -> String {
    (chrono::Utc::now() + chrono::TimeDelta::seconds(seconds)).to_rfc3339()
}

impl Studio {
    /// Unless it has a schedule, it is not due during any test.
    pub async fn add_job(&self, mut fields: Value) -> String {
        fields.as_object_mut().unwrap().entry("schedule").or_insert(json!("every 30d"));
        text(&self.post("/api/hermes-jobs", fields).await.ok()["job"]["id"]).to_owned()
    }

    pub async fn job(&self, id: &str) -> Value {
        self.get(&format!("/api/hermes-jobs/{id}")).await["job"].take()
    }

    /// With no body and no type, as 1.20's clients send it.
    pub fn act(&self, id: &str, action: &str) -> Request {
        self.request("POST", &format!("/api/hermes-jobs/{id}?action={action}"))
    }

    pub async fn job_runs(&self, id: &str) -> Value {
        self.get(&format!("/api/hermes-runs?jobId={id}")).await["runs"].take()
    }

    pub async fn last_run_when(&self, id: &str, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        eventually(what, async || self.job_runs(id).await.get(0).cloned().filter(&holds)).await
    }

    /// The job's last run, once it has ended as expected.
    pub async fn settled(&self, id: &str, status: &str) -> Value {
        let is_over = |run: &Value| !run["endedAt"].is_null() || run["status"] == "skipped";
        let run = self.last_run_when(id, "the job's run has ended", is_over).await;
        assert_eq!(run["status"], status, "{run}");
        run
    }

    pub async fn run_job(&self, id: &str, status: &str) -> Value {
        self.act(id, "run").await.ok();
        self.settled(id, status).await
    }

    pub async fn add_channel(&self, fields: Value) -> String {
        let reply = self.post("/api/channels", fields).await;
        assert_eq!(reply.status, 201, "{}", reply.body);
        text(&reply.body["channel"]["id"]).to_owned()
    }
}
