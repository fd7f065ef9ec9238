//! A trigger as its sender sees it, and a server that receives webhooks.

use std::collections::VecDeque;
use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode};
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use ring::hmac;
use serde_json::{Value, json};

use super::{Request, Sent, Studio, eventually, items, serve, text};

pub fn hmac_of(key: &[u8], message: &str) -> Vec<u8> {
    hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), message.as_bytes()).as_ref().to_vec()
}

/// As the specification of Standard Webhooks has it, without the library that Studio uses.
pub fn standard_signature(secret: &str, id: &str, time: &str, body: &str) -> String {
    let key = BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap()).unwrap();
    format!("v1,{}", BASE64_STANDARD.encode(hmac_of(&key, &format!("{id}.{time}.{body}"))))
}

pub struct Trigger {
    pub id: String,
    pub secret: String,
}

impl Trigger {
    pub fn route(&self, rest: &str) -> String {
        format!("/api/triggers/{}{rest}", self.id)
    }
}

impl Studio {
    pub async fn add_trigger(&self, mut fields: Value) -> Trigger {
        fields.as_object_mut().unwrap().entry("name").or_insert(json!("Triage"));
        let created = self.post("/api/triggers", fields).await.created();
        Trigger { id: text(&created["trigger"]["id"]).into(), secret: text(&created["secret"]).into() }
    }

    /// It has no login and no proof yet.
    pub fn hook(&self, trigger: &Trigger) -> Request {
        self.with_token(None).request("POST", &format!("/api/hooks/{}", trigger.id))
    }

    pub fn deliver(&self, trigger: &Trigger, payload: Value) -> Request {
        self.hook(trigger).header("authorization", &format!("Bearer {}", trigger.secret)).json(&payload)
    }

    /// The work that the payload starts.
    pub async fn started_by(&self, trigger: &Trigger, payload: Value) -> Value {
        let mut reply = self.deliver(trigger, payload).await;
        assert_eq!((reply.status, &reply.body["delivery"]["status"]), (202, &json!("started")), "{}", reply.body);
        reply.body["delivery"]["started"][0].take()
    }

    /// The deliveries, oldest first, once there are at least `count` and none is pending.
    pub async fn deliveries(&self, trigger: &Trigger, count: usize) -> Value {
        eventually("the trigger has its deliveries", async || {
            let listed = self.get(&trigger.route("/deliveries?limit=1000")).await;
            let all: Vec<_> = items(&listed["deliveries"]).iter().rev().cloned().collect();
            (all.len() >= count && all.iter().all(|it| it["status"] != "pending")).then(|| all.into())
        })
        .await
    }

    /// Its route, and its secret.
    pub async fn add_webhook(&self, receiver: &Receiver, event_types: &[&str]) -> (String, String) {
        let created =
            self.post("/api/webhooks", json!({ "url": receiver.url, "eventTypes": event_types })).await.created();
        (format!("/api/webhooks/{}", text(&created["webhook"]["id"])), text(&created["secret"]).into())
    }
}

impl Sent {
    pub fn of_work(work: &Value) -> Self {
        Self { session: text(&work["sessionKey"]).into(), run: text(&work["runId"]).into() }
    }
}

#[derive(Default)]
struct Received {
    requests: Vec<(HeaderMap, String, u16)>,
    next_statuses: VecDeque<u16>,
    is_down: bool,
}

pub struct Receiver {
    pub url: String,
    received: Arc<Mutex<Received>>,
}

impl Receiver {
    pub async fn start() -> Self {
        let received = Arc::<Mutex<Received>>::default();
        let shared = received.clone();
        let take = async move |headers: HeaderMap, body: String| {
            let mut received = shared.lock();
            let status = if received.is_down { 503 } else { received.next_statuses.pop_front().unwrap_or(204) };
            received.requests.push((headers, body, status));
            (StatusCode::from_u16(status).unwrap(), [("location", "/elsewhere")])
        };
        Self { url: format!("{}/in?key=hunter2", serve(axum::Router::new().fallback(take)).await), received }
    }

    pub fn answer_next_with(&self, statuses: &[u16]) {
        self.received.lock().next_statuses.extend(statuses);
    }

    pub fn set_down(&self, is_down: bool) {
        self.received.lock().is_down = is_down;
    }

    pub fn attempts(&self) -> usize {
        self.received.lock().requests.len()
    }

    /// The bodies that it has accepted, each once and with its `id`, when there are `count`. It checks every signature.
    pub async fn accepted(&self, secret: &str, count: usize) -> Vec<Value> {
        let look = async || {
            let mut accepted = Vec::<Value>::new();
            for (headers, body, status) in &self.received.lock().requests {
                let header = |name: &str| headers[name].to_str().unwrap();
                let (id, time) = (header("webhook-id"), header("webhook-timestamp"));
                assert_eq!(header("webhook-signature"), standard_signature(secret, id, time, body));
                if *status == 204 && accepted.iter().all(|known| known["id"] != id) {
                    accepted.push(serde_json::from_str(body).unwrap());
                    accepted.last_mut().unwrap()["id"] = id.into();
                }
            }
            (accepted.len() >= count).then_some(accepted)
        };
        eventually("the receiver has its events", look).await
    }
}
