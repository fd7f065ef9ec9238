//! The gateway's routes and the shapes of their replies.

use std::time::Duration;

use futures::{Stream, StreamExt};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use studio_domain::Usage;
use studio_domain::run::Verdict;

use super::elsewhere::Listed;
use super::transcript::StoredMessage;
use crate::http::{self, Endpoint, HttpError};
use crate::lenient;

/// An idle stream gets a comment every 30 seconds, so this much silence means that it is gone.
const STREAM_PATIENCE: Duration = Duration::from_secs(75);

#[derive(Clone)]
pub(super) struct Api(pub Endpoint);

#[derive(Debug, Deserialize)]
#[serde(tag = "event")]
pub(super) enum LiveEvent {
    #[serde(rename = "message.delta")]
    Delta { delta: String },
    #[serde(rename = "tool.started")]
    ToolStarted { tool: String },
    #[serde(rename = "tool.completed")]
    ToolCompleted {},
    #[serde(rename = "approval.request")]
    ApprovalRequest(ApprovalRequest),
    #[serde(rename = "approval.responded")]
    ApprovalResponded { choice: String },
    #[serde(rename = "run.completed")]
    Completed { output: Option<String> },
    #[serde(rename = "run.failed")]
    Failed { error: Option<String> },
    #[serde(rename = "run.cancelled")]
    Cancelled {},
    /// The stream was cut at the limit on one event.
    #[serde(skip)]
    TooLarge,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct ApprovalRequest {
    pub command: String,
    pub description: String,
    pub pattern_keys: Vec<String>,
    pub choices: Vec<String>,
    pub timestamp: f64,
}

#[derive(Debug, PartialEq, Deserialize)]
pub(super) struct RunStatus {
    pub status: String,
    pub last_event: Option<String>,
    /// Seconds since the epoch.
    pub updated_at: f64,
    pub output: Option<String>,
    pub error: Option<String>,
}

impl RunStatus {
    /// What tells the request that the run waits on from any other: the moment that it was made.
    /// `status` stays `waiting_for_approval` long after a timeout, but the last event does not.
    pub fn waiting_mark(&self) -> Option<String> {
        (self.last_event.as_deref() == Some("approval.request")).then(|| self.updated_at.to_string())
    }
}

#[derive(Debug, Clone, Deserialize)]
pub(super) struct StoredSession {
    pub title: Option<String>,
    pub model: Option<String>,
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_read_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
    actual_cost_usd: Option<f64>,
}

impl StoredSession {
    /// What its provider has charged so far. Hermes's own estimate is not that, and nor is a zero for tokens that were used.
    pub fn cost_usd(&self) -> Option<f64> {
        self.actual_cost_usd.filter(|usd| *usd > 0.0).or((self.usage().total() == 0).then_some(0.0))
    }

    /// Only the session's counters tell cached tokens from fresh ones. A run's own figures mix them.
    pub fn usage(&self) -> Usage {
        Usage {
            input_tokens: self.input_tokens.unwrap_or(0),
            output_tokens: self.output_tokens.unwrap_or(0),
            cache_read_tokens: self.cache_read_tokens.unwrap_or(0),
            cache_write_tokens: self.cache_write_tokens.unwrap_or(0),
        }
    }
}

#[derive(Deserialize)]
struct SessionReply {
    session: StoredSession,
}

/// Turns "not found" into `None`.
pub(super) fn optional<T>(reply: Result<T, HttpError>) -> Result<Option<T>, HttpError> {
    match reply {
        Err(error) if error.is(404) => Ok(None),
        reply => reply.map(Some),
    }
}

impl Api {
    pub async fn call(&self, method: Method, path: &[&str], body: &Value) -> Result<Value, HttpError> {
        http::json(self.0.request(method, path).json(body)).await
    }

    pub async fn session(&self, id: &str) -> Result<Option<StoredSession>, HttpError> {
        Ok(optional(self.0.get::<SessionReply>(&["api", "sessions", id]).await)?.map(|reply| reply.session))
    }

    pub async fn sessions(&self, page: usize) -> Result<(Vec<Listed>, bool), HttpError> {
        self.list(page, &[]).await
    }

    pub async fn subagents(&self, page: usize) -> Result<(Vec<Listed>, bool), HttpError> {
        self.list(page, &[("source", "subagent"), ("include_children", "true")]).await
    }

    /// An entry in a shape that is not known is passed over.
    pub async fn list(&self, page: usize, filter: &[(&str, &str)]) -> Result<(Vec<Listed>, bool), HttpError> {
        const PAGE: usize = 50;
        let request =
            self.0.request(Method::GET, &["api", "sessions"]).query(&[("limit", PAGE), ("offset", page * PAGE)]);
        let reply: Value = http::json(request.query(filter)).await?;
        let listed = reply["data"].as_array().into_iter().flatten().filter_map(|entry| Listed::deserialize(entry).ok());
        Ok((listed.collect(), reply["has_more"] == true))
    }

    pub async fn ensure_session(&self, id: &str) -> Result<StoredSession, HttpError> {
        if let Some(session) = self.session(id).await? {
            return Ok(session);
        }
        // The mirror and a first turn can race to create it, and either may win.
        let created = self.call(Method::POST, &["api", "sessions"], &json!({ "id": id })).await;
        let vanished = || created.err().unwrap_or(HttpError::Garbled("it does not keep a new session".into()));
        self.session(id).await?.ok_or_else(vanished)
    }

    pub async fn rename(&self, id: &str, title: &str) -> Result<(), HttpError> {
        self.call(Method::PATCH, &["api", "sessions", id], &json!({ "title": title })).await.map(drop)
    }

    pub async fn delete_session(&self, id: &str) -> Result<(), HttpError> {
        optional(http::send(self.0.request(Method::DELETE, &["api", "sessions", id])).await).map(drop)
    }

    pub async fn messages(&self, session: &str) -> Result<Vec<StoredMessage>, HttpError> {
        #[derive(Deserialize)]
        struct List {
            data: Vec<StoredMessage>,
        }
        let list = optional(self.0.get::<List>(&["api", "sessions", session, "messages"]).await)?;
        Ok(list.map(|list| list.data).unwrap_or_default())
    }

    pub async fn submit(&self, body: &Value) -> Result<String, HttpError> {
        let reply = self.call(Method::POST, &["v1", "runs"], body).await?;
        reply["run_id"].as_str().map(str::to_owned).ok_or(HttpError::Garbled("a new run has no id".into()))
    }

    /// The stream is a queue that empties as it is read: attach once, and never again.
    pub async fn events(&self, run: &str) -> Result<impl Stream<Item = LiveEvent> + Unpin + use<>, HttpError> {
        let attaching = http::send(self.0.unhurried(Method::GET, &["v1", "runs", run, "events"]));
        let attached = tokio::time::timeout(STREAM_PATIENCE, attaching).await;
        let response = attached.map_err(|_| HttpError::TimedOut)??;
        // Among those passed over is `reasoning.available`, which only repeats the visible text.
        let read = |data: http::Data| data.map_or(Some(LiveEvent::TooLarge), |data| lenient::parse(&data).ok());
        Ok(http::events(response, STREAM_PATIENCE).filter_map(move |data| std::future::ready(read(data))))
    }

    /// `None` once the gateway has restarted or forgotten the run.
    pub async fn status(&self, run: &str) -> Result<Option<RunStatus>, HttpError> {
        optional(self.0.get(&["v1", "runs", run]).await)
    }

    /// Wider scopes are Studio's to keep: the gateway's `session` lasts one run, and its `always` cannot be revoked.
    pub async fn answer(&self, run: &str, verdict: Verdict) -> Result<(), HttpError> {
        let choice = if verdict == Verdict::Approve { "once" } else { "deny" };
        self.call(Method::POST, &["v1", "runs", run, "approval"], &json!({ "choice": choice })).await.map(drop)
    }

    pub async fn deny_all(&self, run: &str) -> Result<(), HttpError> {
        match self.call(Method::POST, &["v1", "runs", run, "approval"], &json!({ "choice": "deny", "all": true })).await
        {
            Err(nothing_pending) if nothing_pending.is(409) => Ok(()),
            denied => denied.map(drop),
        }
    }

    /// Reads of sessions wait for the same few threads as turns do. A gateway that is only busy still
    /// answers its health route, and is waited for.
    pub async fn while_alive<T, F>(&self, read: impl Fn() -> F) -> Result<T, HttpError>
    where
        F: Future<Output = Result<T, HttpError>>,
    {
        loop {
            match read().await {
                Err(HttpError::TimedOut) => self.0.get::<Value>(&["health"]).await?,
                done => return done,
            };
        }
    }

    pub async fn stop(&self, run: &str) -> Result<(), HttpError> {
        optional(self.call(Method::POST, &["v1", "runs", run, "stop"], &json!({})).await).map(drop)
    }

    pub async fn is_idle(&self) -> Result<bool, HttpError> {
        let health = optional(self.0.get::<Value>(&["health", "detailed"]).await)?.unwrap_or_default();
        Ok(health["readiness"]["checks"]["background_queues"]["active_api_runs"] == 0)
    }
}
