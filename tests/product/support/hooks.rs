//! Stand-ins for Discord's and Slack's incoming webhooks, signal-cli's HTTP daemon and anybody's webhook.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::home;

const PAUSE: u64 = 2;

#[derive(Default)]
pub struct Inbox {
    /// By kind, the bodies that were taken.
    pub taken: HashMap<String, Vec<Value>>,
    /// By kind, the statuses of the next replies.
    pub troubles: HashMap<String, VecDeque<u16>>,
    pub keys: Vec<String>,
    pub breaches: Vec<String>,
    closed_until: HashMap<String, Instant>,
}

#[derive(Clone)]
pub struct Hooks {
    url: String,
    pub inbox: Arc<Mutex<Inbox>>,
}

async fn receive(
    State(inbox): State<Arc<Mutex<Inbox>>>,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let (mut inbox, kind) = (inbox.lock(), uri.path().split('/').nth(1).unwrap().to_owned());
    let is_valid = match kind.as_str() {
        "discord" => {
            body["content"].as_str().is_some_and(|text| (1..=2000).contains(&text.encode_utf16().count()))
                && uri.query() == Some("wait=true")
        }
        "slack" => body["text"].as_str().is_some_and(|text| !text.is_empty() && text.len() <= 40_000),
        "signal" => uri.path().ends_with("/api/v1/rpc") && body["jsonrpc"] == "2.0" && body["method"] == "send",
        _ => true,
    };
    if !is_valid || inbox.closed_until.get(&kind).is_some_and(|until| Instant::now() < *until) {
        inbox.breaches.push(format!("{kind}: {body}"));
    }
    inbox.keys.extend(headers.get("idempotency-key").map(|key| key.to_str().unwrap().to_owned()));
    let status =
        StatusCode::from_u16(inbox.troubles.get_mut(&kind).and_then(VecDeque::pop_front).unwrap_or(200)).unwrap();
    match status.as_u16() {
        200 => inbox.taken.entry(kind.clone()).or_default().push(body.clone()),
        429 => drop(inbox.closed_until.insert(kind.clone(), Instant::now() + Duration::from_secs(PAUSE))),
        _ => {}
    }
    let rpc =
        |field: &str, value: Value| Json(json!({ "jsonrpc": "2.0", field: value, "id": body["id"] })).into_response();
    match (kind.as_str(), status.as_u16()) {
        ("signal", 200) => rpc("result", json!({ "timestamp": 1, "results": [{ "type": "SUCCESS" }] })),
        ("signal", 429) => {
            let results = json!([{ "type": "RATE_LIMIT_FAILURE", "retryAfterSeconds": PAUSE }]);
            rpc(
                "error",
                json!({ "code": -5, "message": "Rate limit exceeded", "data": { "response": { "results": results } } }),
            )
        }
        ("signal", _) => rpc("error", json!({ "code": -1, "message": "Invalid group id" })),
        ("discord", 429) => {
            (status, Json(json!({ "message": "You are being rate limited.", "retry_after": PAUSE }))).into_response()
        }
        (_, 429) => (status, [("retry-after", PAUSE)]).into_response(),
        ("slack", 200) => "ok".into_response(),
        ("slack", _) => (status, "channel_not_found").into_response(),
        _ => (status, Json(json!({ "message": format!("Route {uri} answered") }))).into_response(),
    }
}

impl Hooks {
    pub const SECRET: &str = "hook-secret-4711";

    pub async fn start() -> Self {
        let inbox = Arc::<Mutex<Inbox>>::default();
        Self { url: home::serve(axum::Router::new().fallback(receive).with_state(inbox.clone())).await, inbox }
    }

    /// The fields of a channel that leads here.
    pub fn channel(&self, kind: &str) -> Value {
        json!({ "kind": kind, "name": format!("My {kind}"), "url": format!("{}/{kind}/{}", self.url, Self::SECRET), "recipient": "+15550100" })
    }

    pub fn trouble(&self, kind: &str, statuses: impl IntoIterator<Item = u16>) {
        self.inbox.lock().troubles.insert(kind.into(), statuses.into_iter().collect());
    }

    pub fn taken(&self, kind: &str) -> Vec<Value> {
        self.inbox.lock().taken.get(kind).cloned().unwrap_or_default()
    }
}
