//! The gateway's routes and the shapes of their replies.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::{Stream, StreamExt};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use studio_domain::Usage;
use studio_domain::approvals::approval::{ApprovalPrompt, Verdict};

use super::transcript::StoredMessage;
use crate::http::{self, HttpError};
use crate::{Endpoint, ListedSession, lenient_json};

/// An idle stream gets a comment every 30 seconds, so this much silence means that it is gone.
const STREAM_TIMEOUT: Duration = Duration::from_secs(75);

const SESSIONS_PER_PAGE: usize = 50;
const MESSAGES_PER_PAGE: usize = 500;
/// The prefix of a mark that holds the gateway's own id for a request.
const REQUEST_ID_PREFIX: &str = "request:";

#[derive(Clone)]
pub(super) struct Api(pub Endpoint);

#[derive(Debug, Deserialize)]
#[serde(tag = "event")]
pub(super) enum LiveEvent {
    #[serde(rename = "message.delta")]
    Delta { delta: String },
    /// Text between tool calls, which some models do not stream.
    #[serde(rename = "message.interim")]
    Commentary { text: String, already_streamed: bool },
    #[serde(rename = "tool.started")]
    ToolStarted { tool: String },
    #[serde(rename = "tool.completed")]
    ToolCompleted {},
    #[serde(rename = "subagent.start", alias = "subagent.complete")]
    Subagent { child_session_id: String },
    #[serde(rename = "approval.request")]
    ApprovalRequest(ApprovalRequest),
    #[serde(rename = "approval.responded")]
    ApprovalResponded { choice: String, request_id: Option<String> },
    #[serde(rename = "run.completed")]
    Completed(RunEnding),
    #[serde(rename = "run.failed")]
    Failed(RunEnding),
    #[serde(rename = "run.interrupted")]
    Interrupted {},
    #[serde(rename = "run.cancelled")]
    Cancelled {},
    /// The stream was cut at the limit on one event.
    #[serde(skip)]
    TooLarge,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(super) struct ApprovalRequest {
    /// Hermes 0.19 has none.
    pub request_id: Option<String>,
    pub command: String,
    pub description: String,
    pub pattern_keys: Vec<String>,
    pub choices: Vec<String>,
    pub timestamp: f64,
}

impl ApprovalRequest {
    pub fn mark(&self) -> Option<String> {
        self.request_id.as_ref().map(|id| format!("{REQUEST_ID_PREFIX}{id}"))
    }
}

/// The gateway's id for a question's request, if it gave one.
pub(super) fn request_id(question: &ApprovalPrompt) -> Option<&str> {
    question.request_id.as_deref()?.strip_prefix(REQUEST_ID_PREFIX)
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub(super) struct RunEnding {
    pub output: Option<String>,
    pub error: Option<String>,
    pub turn_exit_reason: Option<String>,
}

#[derive(Debug, PartialEq, Deserialize)]
pub(super) struct RunStatus {
    pub status: String,
    pub last_event: Option<String>,
    /// Seconds since the epoch.
    pub updated_at: f64,
    pub approval: Option<ApprovalRequest>,
    #[serde(flatten)]
    pub ending: RunEnding,
}

impl RunStatus {
    /// Identifies the request that the run is waiting on: by its id, or else by the time at which it was made. This
    /// looks at the last event, because `status` stays `waiting_for_approval` long after a timeout.
    pub fn waiting_mark(&self) -> Option<String> {
        let by_id = self.approval.as_ref().and_then(ApprovalRequest::mark);
        (self.last_event.as_deref() == Some("approval.request"))
            .then(|| by_id.unwrap_or_else(|| self.updated_at.to_string()))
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
    /// What the provider has charged for the session so far. Hermes's own estimate is not used, and a zero counts only
    /// if no tokens were used.
    pub fn cost_usd(&self) -> Option<f64> {
        self.actual_cost_usd.filter(|usd| *usd > 0.0).or((self.usage().total() == 0).then_some(0.0))
    }

    /// Only the session's counters separate cached tokens from fresh ones. A run's own figures mix them.
    pub fn usage(&self) -> Usage {
        Usage {
            input_tokens: self.input_tokens.unwrap_or(0),
            output_tokens: self.output_tokens.unwrap_or(0),
            cache_read_tokens: self.cache_read_tokens.unwrap_or(0),
            cache_write_tokens: self.cache_write_tokens.unwrap_or(0),
        }
    }
}

pub(super) struct Messages {
    pub list: Vec<StoredMessage>,
    /// The gateway answered with another session's messages. It does that for a session that was forked or compacted
    /// there, giving the session that continued it.
    pub is_from_successor: bool,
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

    /// Lists sessions, the most recently active first, until a page ends with one for which `wants_older` is false. An
    /// entry in an unknown shape is skipped.
    pub async fn sessions(
        &self,
        filter: &[(&str, &str)],
        wants_older: impl Fn(&ListedSession) -> bool,
    ) -> Result<Vec<ListedSession>, HttpError> {
        let mut found = BTreeMap::new();
        for offset in (0..).step_by(SESSIONS_PER_PAGE) {
            let request = self.0.request(Method::GET, &["api", "sessions"]);
            let reply: Value =
                http::json(request.query(&[("limit", SESSIONS_PER_PAGE), ("offset", offset)]).query(filter)).await?;
            let rows = reply["data"].as_array().map(Vec::as_slice).unwrap_or_default();
            let page: Vec<_> = rows.iter().filter_map(|row| ListedSession::deserialize(row).ok()).collect();
            // Every page includes all pinned sessions, however old, and `has_more` is false if one of them falls within
            // the limit.
            let has_more = match page.iter().rfind(|listed| !listed.is_pinned()) {
                Some(oldest) => (reply["has_more"] == true || rows.len() >= SESSIONS_PER_PAGE) && wants_older(oldest),
                None => offset + SESSIONS_PER_PAGE <= rows.len(),
            };
            found.extend(page.into_iter().map(|listed| (listed.id.clone(), listed)));
            if !has_more {
                break;
            }
        }
        let mut found: Vec<_> = found.into_values().collect();
        found.sort_by_key(|listed| std::cmp::Reverse(listed.active_at()));
        Ok(found)
    }

    pub async fn ensure_session(&self, id: &str) -> Result<StoredSession, HttpError> {
        if let Some(session) = self.session(id).await? {
            return Ok(session);
        }
        // The session sync and a first turn can race to create the session, and either may win.
        let created = self.call(Method::POST, &["api", "sessions"], &json!({ "id": id })).await;
        let vanished = || created.err().unwrap_or(HttpError::Malformed("it does not keep a new session".into()));
        self.session(id).await?.ok_or_else(vanished)
    }

    pub async fn rename(&self, id: &str, title: &str) -> Result<(), HttpError> {
        self.call(Method::PATCH, &["api", "sessions", id], &json!({ "title": title })).await.map(drop)
    }

    pub async fn delete_session(&self, id: &str) -> Result<(), HttpError> {
        optional(http::send(self.0.request(Method::DELETE, &["api", "sessions", id])).await).map(drop)
    }

    /// A session's messages in order, going back at least to the one with the id `after`. Hermes 0.19 returns them all
    /// at once.
    pub async fn messages(&self, session: &str, after: i64) -> Result<Messages, HttpError> {
        #[derive(Deserialize)]
        struct Page {
            session_id: Option<String>,
            data: Vec<StoredMessage>,
            pagination: Option<Value>,
        }
        let mut by_id = BTreeMap::new();
        let mut is_from_successor = false;
        // Page from the end. A message that is added meanwhile then makes pages overlap, instead of making one be
        // skipped.
        for offset in (0..).step_by(MESSAGES_PER_PAGE) {
            let request = self.0.request(Method::GET, &["api", "sessions", session, "messages"]);
            let request =
                request.query(&[("order", "latest")]).query(&[("limit", MESSAGES_PER_PAGE), ("offset", offset)]);
            let Some(page) = optional(http::json::<Page>(request).await)? else { break };
            let known = by_id.len();
            let has_older = page.pagination.is_some()
                && page.data.len() >= MESSAGES_PER_PAGE
                && page.data.iter().all(|message| message.id > after);
            is_from_successor = page.session_id.is_some_and(|owner| owner != session);
            by_id.extend(page.data.into_iter().map(|message| (message.id, message)));
            if !has_older || by_id.len() == known {
                break;
            }
        }
        Ok(Messages { list: by_id.into_values().collect(), is_from_successor })
    }

    /// Starts a run, and returns its id. Hermes 0.19 ignores the idempotency key.
    pub async fn submit(&self, body: &Value, idempotency_key: &str) -> Result<String, HttpError> {
        let request = self.0.request(Method::POST, &["v1", "runs"]).header("idempotency-key", idempotency_key);
        let reply: Value = http::json(request.json(body)).await?;
        reply["run_id"].as_str().map(str::to_owned).ok_or(HttpError::Malformed("a new run has no id".into()))
    }

    /// A run's live events. The gateway's stream is a queue that empties as it is read, so attach to it only once.
    pub async fn events(&self, run: &str) -> Result<impl Stream<Item = LiveEvent> + Unpin + use<>, HttpError> {
        let attaching = http::send(self.0.without_time_limit(Method::GET, &["v1", "runs", run, "events"]));
        let attached = tokio::time::timeout(STREAM_TIMEOUT, attaching).await;
        let response = attached.map_err(|_| HttpError::TimedOut)??;
        // Unknown events are skipped. One of them is `reasoning.available`, which only repeats the visible text.
        let read =
            |data: http::EventData| data.map_or(Some(LiveEvent::TooLarge), |data| lenient_json::parse(&data).ok());
        Ok(http::events(response, STREAM_TIMEOUT).filter_map(move |data| std::future::ready(read(data))))
    }

    /// `None` once the gateway has restarted or forgotten the run.
    pub async fn status(&self, run: &str) -> Result<Option<RunStatus>, HttpError> {
        optional(self.0.get(&["v1", "runs", run]).await)
    }

    /// Answers a request, always for this one time. Studio keeps wider scopes itself, because the gateway's `session`
    /// lasts only one run and its `always` cannot be revoked. Without an id, the answer goes to whatever the run is
    /// asking now.
    pub async fn answer(&self, run: &str, request_id: Option<&str>, verdict: Verdict) -> Result<(), HttpError> {
        let mut body = json!({ "choice": if verdict == Verdict::Approve { "once" } else { "deny" } });
        if let Some(id) = request_id {
            body["request_id"] = json!(id);
        }
        self.call(Method::POST, &["v1", "runs", run, "approval"], &body).await.map(drop)
    }

    /// Denies a request if it is still waiting. Without its id, every waiting request has to be denied.
    pub async fn withdraw(&self, run: &str, request_id: Option<&str>) -> Result<(), HttpError> {
        let body = match request_id {
            Some(id) => json!({ "choice": "deny", "request_id": id }),
            None => json!({ "choice": "deny", "all": true }),
        };
        match self.call(Method::POST, &["v1", "runs", run, "approval"], &body).await {
            Err(nothing_pending) if nothing_pending.is(409) => Ok(()),
            denied => denied.map(drop),
        }
    }

    /// Retries a read that times out, as long as the gateway still answers its health route. Reads of sessions wait for
    /// the same few threads as turns do, so a timeout may only mean that the gateway is busy.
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
