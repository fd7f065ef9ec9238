//! A turn that goes through Studio's plugin. The plugin adds routes to the gateway's own server, and keeps each message
//! until Studio has fetched and stored it. So it needs neither an address of Studio's nor a key of its own, and any node
//! can take a turn over.

mod protocol;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_stream::stream;
use futures::stream::BoxStream;
use parking_lot::Mutex;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use studio_domain::RunId;
use studio_domain::chat::run::{ClaimNumber, Failure, RunOutcome};
use studio_domain::gate::record::AttemptNumber;
use studio_domain::replay::proposal::PendingChange;
use tokio::time::Instant;

pub use self::protocol::{
    AttemptEnding, EditSetup, GateAnswer, GateDiagnosis, GateMessage, GateStatus, ModelCall, ModelReply,
    NumberedMessage, ReplaySetup, ToolResult, TurnSetup, is_failed_result,
};
use super::api::{Api, optional};
use super::follow;
use crate::http::{self, HttpError};
use crate::{Endpoint, Turn};

/// The plugin's routes are under `/v1/studio/gate-3`. A plugin that speaks another version has another path.
const ROUTES: [&str; 3] = ["v1", "studio", "gate-3"];
const RETRY: Duration = Duration::from_millis(500);
const START_ATTEMPTS: usize = 8;
/// Hermes counts a turn for a while after its last word, so a place that Studio sees as free may not be free yet.
const START_ATTEMPTS_WHILE_FULL: usize = 60;
/// A gateway that is out of reach may still have the turn, with results that Studio lacks. So it gets this long.
const MAX_OUTAGE: Duration = Duration::from_secs(600);

/// The plugin of one gateway.
#[derive(Clone)]
pub struct Gate(Endpoint);

/// One start of a turn at the gateway.
#[derive(Clone)]
pub struct Attempt {
    gate: Gate,
    run: RunId,
    number: String,
    /// The answers that the next fetch carries.
    answers: Arc<Mutex<Vec<Value>>>,
}

#[derive(Debug)]
pub enum GateUpdate {
    /// Fetching the next update tells the plugin that these are stored.
    Messages(Vec<NumberedMessage>),
    /// The gateway does not answer, and may still have the turn.
    Unreachable,
    /// The gateway no longer has this attempt.
    Lost,
    /// Hermes ended the turn before its agent began.
    NeverBegan(RunOutcome),
}

pub enum NotStarted {
    /// The gateway is down, is shutting down, or has no free place.
    GatewayAway(Failure),
    Refused(Failure),
}

impl Gate {
    pub fn at(gateway: Endpoint) -> Self {
        Self(gateway)
    }

    fn request(&self, method: Method, path: &[&str]) -> reqwest::RequestBuilder {
        self.0.request(method, &[&ROUTES, path].concat())
    }

    /// `None` if the gateway has not loaded the plugin. `launcher` is Studio's binary, in case it is on that machine.
    pub async fn status(&self, launcher: &Path) -> Result<Option<GateStatus>, Failure> {
        let request = self.request(Method::GET, &["status"]).query(&[("launcher", launcher)]);
        optional(http::json(request).await).map_err(|error| self.0.explain(&error))
    }

    /// Has the plugin put real tool calls through the gate and the sandbox.
    pub async fn diagnose(&self) -> Result<GateDiagnosis, Failure> {
        http::json(self.request(Method::POST, &["diagnosis"])).await.map_err(|error| self.0.explain(&error))
    }

    /// The models that the profile's provider lists.
    pub async fn provider_models(&self) -> Vec<String> {
        http::json(self.request(Method::GET, &["models"])).await.unwrap_or_default()
    }

    /// How long ago someone stopped the gateway with `hermes gateway stop` or Ctrl+C, if anyone has.
    pub async fn time_since_stop(&self) -> Option<Duration> {
        let seconds: Option<f64> = http::json(self.request(Method::GET, &["last-stop"])).await.ok()?;
        Duration::try_from_secs_f64(seconds?).ok()
    }

    /// The names of the gateway's tools, apart from those of MCP servers.
    pub async fn tools(&self) -> Vec<String> {
        let toolsets = self.0.get::<Value>(&["v1", "toolsets"]).await.unwrap_or_default();
        let lists = toolsets["data"].as_array().into_iter().flatten().filter_map(|toolset| toolset["tools"].as_array());
        lists.flatten().filter_map(Value::as_str).map(str::to_owned).collect()
    }

    /// Has Hermes make a change that waits for review, in its home or in a `copy` of that. The inner error is Hermes's own.
    pub async fn apply_pending(
        &self,
        change: &PendingChange,
        copy: Option<&Path>,
    ) -> Result<Result<(), String>, Failure> {
        let body = json!({ "store": change.store, "id": change.id, "copy": copy });
        let obstacle = http::json::<Option<String>>(self.request(Method::POST, &["pending"]).json(&body)).await;
        Ok(obstacle.map_err(|error| self.0.explain(&error))?.map_or(Ok(()), Err))
    }

    /// Ends a session's processes, and removes its shell variables and temporary files.
    pub(super) async fn forget_session(&self, session: &str) -> Result<(), HttpError> {
        optional(http::send(self.request(Method::DELETE, &["sessions", session])).await).map(drop)
    }

    /// Ends the run's attempt if it is still going, and drops all that the plugin has kept of it.
    pub async fn forget_turn(&self, run: &RunId) -> Result<(), Failure> {
        let sent = optional(http::send(self.request(Method::DELETE, &["turns", run.as_str()])).await);
        sent.map(drop).map_err(|error| self.0.explain(&error))
    }

    pub fn attempt(&self, run: &RunId, number: AttemptNumber) -> Attempt {
        Attempt { gate: self.clone(), run: run.clone(), number: number.to_string(), answers: Arc::default() }
    }
}

impl Attempt {
    fn request(&self, method: Method, action: &str) -> reqwest::RequestBuilder {
        self.gate.request(method, &["turns", self.run.as_str(), &self.number, action])
    }

    /// Starts the attempt, unless the gateway has it already, and ends any earlier one. Returns the gateway's id for it.
    pub async fn start(&self, session: &str, turn: &Turn, setup: &TurnSetup) -> Result<String, NotStarted> {
        #[derive(Deserialize)]
        struct Started {
            run_id: String,
        }
        let mut body = super::run_request(session, turn);
        body["studio"] = json!(setup);
        let mut tries = 1;
        loop {
            match http::json::<Started>(self.request(Method::POST, "start").json(&body)).await {
                Ok(started) => return Ok(started.run_id),
                Err(error) if tries < START_ATTEMPTS && error.may_have_arrived() => tries += 1,
                Err(error) if tries < START_ATTEMPTS_WHILE_FULL && error.is(429) => tries += 1,
                Err(error) if error.is_unanswered() || error.may_have_arrived() || error.is(503) || error.is(429) => {
                    return Err(NotStarted::GatewayAway(self.gate.0.explain(&error)));
                }
                Err(error) => return Err(NotStarted::Refused(self.gate.0.explain(&error))),
            }
            tokio::time::sleep(RETRY).await;
        }
    }

    /// The plugin's messages, beginning with all that it has not seen stored. It serves only the latest `listener`.
    pub fn listen(&self, listener: ClaimNumber, gateway_run: String) -> BoxStream<'static, GateUpdate> {
        // A fetch is safe to repeat, so it can use a connection that the gateway may have closed.
        let attempt = Self { gate: Gate(self.gate.0.keeping_connections()), ..self.clone() };
        Box::pin(stream! {
            let mut stored = 0;
            let mut answers = Vec::new();
            let mut last_reached = Instant::now();
            loop {
                answers.append(&mut attempt.answers.lock());
                let body = json!({ "listener": listener, "stored": stored, "answers": answers });
                let request = attempt.request(Method::POST, "messages").json(&body);
                match http::json::<Vec<NumberedMessage>>(request).await {
                    Ok(messages) => {
                        answers.clear();
                        last_reached = Instant::now();
                        stored = messages.iter().map(|message| message.number).fold(stored, u64::max);
                        if stored == 0 && let Some(outcome) = attempt.early_ending(&gateway_run).await {
                            yield GateUpdate::NeverBegan(outcome);
                        }
                        yield GateUpdate::Messages(messages);
                    }
                    Err(error) if error.is(404) || error.is_refused_connection() || last_reached.elapsed() > MAX_OUTAGE => {
                        yield GateUpdate::Lost;
                    }
                    Err(_) => {
                        yield GateUpdate::Unreachable;
                        tokio::time::sleep(RETRY).await;
                    }
                }
            }
        })
    }

    /// Hermes fails a run before it has an agent if, for example, its provider is not set up.
    async fn early_ending(&self, gateway_run: &str) -> Option<RunOutcome> {
        let status = Api(self.gate.0.clone()).status(gateway_run).await.ok()??;
        match status.status.as_str() {
            "failed" => Some(follow::failure(&status.ending)),
            "cancelled" => Some(RunOutcome::Cancelled),
            _ => None,
        }
    }

    /// The plugin ignores an answer to a message that has had one.
    pub async fn answer(&self, message: u64, answer: &GateAnswer) -> Result<(), Failure> {
        self.post("answers", &json!({ "message": message, "answer": answer })).await
    }

    /// Saves a request. It is only for a caller that has just had messages, and has not yet asked for more.
    pub fn answer_with_next_fetch(&self, message: u64, answer: &GateAnswer) {
        self.answers.lock().push(json!({ "message": message, "answer": answer }));
    }

    /// Stops the turn for good. The plugin still reports how its calls ended.
    pub async fn stop(&self) -> Result<(), Failure> {
        self.post("stop", &json!({})).await
    }

    /// Ends the attempt without another word from it.
    pub async fn abandon(&self) -> Result<(), Failure> {
        self.post("abandon", &json!({})).await
    }

    async fn post(&self, action: &str, body: &Value) -> Result<(), Failure> {
        let sent = optional(http::json::<Value>(self.request(Method::POST, action).json(body)).await);
        sent.map(drop).map_err(|error| self.gate.0.explain(&error))
    }
}
