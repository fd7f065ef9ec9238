//! A stand-in for the gateway of Hermes 0.21, which cannot be installed here. The real 0.19 does the work, and this
//! changes what upstream's `api_server.py` and `api_server_runs.py` have changed since.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::database::Engine;
use super::rig::Rig;
use super::studio::Setup;
use super::{home, items, text};

const OUT_OF_CALLS: &str = "You've reached the maximum number of tool-calling iterations";

#[derive(Default)]
pub struct Book {
    pub pinned: Vec<String>,
    /// As with a model whose words between tool calls are not streamed.
    pub withholds_deltas: bool,
    /// The body of each answer to an approval.
    pub answers: Vec<Value>,
    /// By idempotency key, the request and its run.
    keyed: HashMap<String, (Value, String)>,
    streams: HashMap<String, UnboundedReceiver<Value>>,
    /// By run, the fields that its status has besides the old gateway's.
    statuses: HashMap<String, Value>,
}

#[derive(Clone)]
pub struct NewerGateway {
    pub url: String,
    pub book: Arc<Mutex<Book>>,
    real: String,
    key: String,
    home: PathBuf,
}

type Reply = (StatusCode, Value);

fn refusal(status: StatusCode, code: &str) -> Reply {
    (status, json!({ "error": { "message": code, "code": code } }))
}

impl NewerGateway {
    pub async fn before(rig: &Rig) -> Self {
        let (real, key, home) = (rig.get("HERMES_API_URL"), rig.get("HERMES_API_TOKEN"), rig.get("HERMES_HOME").into());
        let gateway = Self { url: String::new(), book: Arc::default(), real, key, home };
        let routes =
            axum::Router::new().fallback(answer).layer(DefaultBodyLimit::disable()).with_state(gateway.clone());
        Self { url: home::serve(routes).await, ..gateway }
    }

    pub async fn setup(&self, engine: Engine, rig: &Rig) -> Setup {
        Setup::new(engine, rig).await.with("HERMES_API_URL", &self.url)
    }

    fn request(&self, method: Method, path: &str) -> reqwest::RequestBuilder {
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        client.request(method, format!("{}{path}", self.real)).bearer_auth(&self.key)
    }

    async fn pass_on(&self, method: Method, path: &str, body: &Value) -> Reply {
        let request = self.request(method, path);
        match if body.is_null() { request } else { request.json(body) }.send().await {
            Ok(reply) => (reply.status(), reply.json().await.unwrap_or_default()),
            Err(_) => refusal(StatusCode::BAD_GATEWAY, "away"),
        }
    }

    async fn get(&self, path: &str) -> Reply {
        self.pass_on(Method::GET, path, &Value::Null).await
    }

    /// A profile has a key of its own, and is not served at all without multiplexing.
    fn key_of(&self, profile: &str) -> Result<Option<String>, Reply> {
        let read = |path: &str| std::fs::read_to_string(self.home.join(path)).unwrap_or_default();
        if !read("config.yaml").contains("multiplex_profiles: true")
            || !self.home.join("profiles").join(profile).is_dir()
        {
            return Err((StatusCode::NOT_FOUND, json!({ "error": "Unknown or unconfigured profile" })));
        }
        Ok(read(&format!("profiles/{profile}/.env"))
            .lines()
            .find_map(|line| line.strip_prefix("API_SERVER_KEY="))
            .map(Into::into))
    }

    /// Pinned sessions come with every page, and do not count towards `has_more`.
    async fn sessions(&self, prefix: &str, query: &str, limit: usize) -> Reply {
        let (status, mut page) = self.get(&format!("{prefix}/api/sessions?{query}")).await;
        let pinned = self.book.lock().pinned.clone();
        let mut rows = page["data"].as_array().cloned().unwrap_or_default();
        let listed: HashSet<_> = rows.iter().map(|row| text(&row["id"]).to_owned()).collect();
        for id in pinned.iter().filter(|id| !listed.contains(*id)) {
            rows.push(self.get(&format!("{prefix}/api/sessions/{id}")).await.1["session"].take());
        }
        rows.iter_mut().for_each(|row| row["pinned"] = json!(pinned.iter().any(|id| row["id"] == **id)));
        page["has_more"] = json!(rows.iter().filter(|row| row["pinned"] == false).count() >= limit);
        page["data"] = json!(rows);
        (status, page)
    }

    async fn messages(&self, path: &str, query: &HashMap<String, String>) -> Reply {
        let (status, mut page) = self.get(path).await;
        let Some(all) = page["data"].as_array() else { return (status, page) };
        let number = |name: &str| query.get(name).map(|given| given.parse::<usize>().unwrap());
        let (limit, offset) = (number("limit").unwrap_or(500).min(500), number("offset").unwrap_or(0));
        let order =
            query.get("order").map_or(if query.contains_key("limit") { "oldest" } else { "latest" }, String::as_str);
        let rows: Vec<_> = match order {
            "oldest" => all.iter().skip(offset).take(limit).collect(),
            _ => all.iter().rev().skip(offset).take(limit).rev().collect(),
        };
        let pagination = json!({ "limit": limit, "offset": offset, "order": order, "returned": rows.len() });
        (page["data"], page["pagination"]) = (json!(rows), pagination);
        (status, page)
    }

    async fn submit(&self, prefix: &str, key: Option<String>, body: Value) -> Reply {
        match key.as_ref().and_then(|key| self.book.lock().keyed.get(key).cloned()) {
            Some((first, run)) if first == body => {
                return (StatusCode::ACCEPTED, json!({ "run_id": run, "status": "running", "replayed": true }));
            }
            Some(_) => return refusal(StatusCode::CONFLICT, "idempotency_key_conflict"),
            None => {}
        }
        let (status, reply) = self.pass_on(Method::POST, &format!("{prefix}/v1/runs"), &body).await;
        if let Some(run) = reply["run_id"].as_str() {
            let (events, stream) = unbounded();
            tokio::spawn(self.clone().follow(
                prefix.to_owned(),
                run.to_owned(),
                text(&body["session_id"]).to_owned(),
                events,
            ));
            let mut book = self.book.lock();
            book.streams.insert(run.to_owned(), stream);
            book.statuses.insert(run.to_owned(), json!({}));
            book.keyed.extend(key.map(|key| (key, (body, run.to_owned()))));
        }
        (status, reply)
    }

    /// Reads a run's real events, whether or not anybody listens.
    async fn follow(self, prefix: String, run: String, session: String, listener: UnboundedSender<Value>) {
        let reply = self.request(Method::GET, &format!("{prefix}/v1/runs/{run}/events")).send().await.unwrap();
        let mut stream = sse_stream::SseStream::from_bytes_stream(reply.bytes_stream());
        while let Some(Ok(frame)) = stream.next().await {
            let Some(mut event) = frame.data.and_then(|data| serde_json::from_str::<Value>(&data).ok()) else {
                continue;
            };
            let withholds_deltas = self.book.lock().withholds_deltas;
            match text(&event["event"]) {
                "message.delta" if withholds_deltas => continue,
                "reasoning.available" => {
                    event = json!({ "event": "message.interim", "text": event["text"], "already_streamed": !withholds_deltas });
                }
                "approval.request" => {
                    event["request_id"] = json!(crate::support::unique());
                    self.book.lock().statuses.insert(run.clone(), json!({ "approval": event }));
                }
                "approval.responded" => {
                    event["request_id"] = self.book.lock().answers.last().unwrap()["request_id"].clone()
                }
                "tool.completed" if event["tool"] == "delegate_task" => {
                    let children =
                        self.get(&format!("{prefix}/api/sessions?source=subagent&include_children=true")).await.1;
                    for child in items(&children["data"]).iter().filter(|child| child["parent_session_id"] == session) {
                        listener
                            .unbounded_send(json!({ "event": "subagent.complete", "child_session_id": child["id"] }))
                            .ok();
                    }
                }
                "run.completed" => {
                    let stored = self.get(&format!("{prefix}/api/sessions/{session}/messages")).await.1;
                    let last_prompt =
                        stored["data"].as_array().into_iter().flatten().rfind(|row| row["role"] == "user");
                    if last_prompt.is_some_and(|row| row["content"].to_string().contains(OUT_OF_CALLS)) {
                        event = json!({ "event": "run.failed", "status": "failed", "completed": false, "output": event["output"], "turn_exit_reason": "max_iterations_reached(2/2)" });
                        self.book.lock().statuses.insert(run.clone(), event.clone());
                    }
                }
                _ => {}
            }
            listener.unbounded_send(event).ok();
        }
    }

    /// That of a run with a key outlives a restart.
    async fn status(&self, path: &str, run: &str) -> Reply {
        let (code, mut status) = self.get(path).await;
        let book = self.book.lock();
        if code == StatusCode::NOT_FOUND && book.keyed.values().any(|(_, keyed)| keyed == run) {
            let error = "The gateway restarted before this run settled.";
            return (
                StatusCode::OK,
                json!({ "status": "interrupted", "error": error, "last_event": "run.interrupted", "updated_at": 1.0 }),
            );
        }
        for (name, value) in book.statuses.get(run).and_then(Value::as_object).into_iter().flatten() {
            if code.is_success() && (name != "approval" || status["status"] == "waiting_for_approval") {
                status[name] = value.clone();
            }
        }
        (code, status)
    }

    async fn decide(&self, path: &str, run: &str, body: Value) -> Reply {
        let current = self.book.lock().statuses[run]["approval"]["request_id"].clone();
        if !body["request_id"].is_null() && body["request_id"] != current {
            return refusal(StatusCode::CONFLICT, "approval_not_pending");
        }
        self.book.lock().answers.push(body.clone());
        self.pass_on(Method::POST, path, &body).await
    }
}

async fn answer(
    State(gateway): State<NewerGateway>,
    (method, uri, headers): (Method, Uri, HeaderMap),
    Query(query): Query<HashMap<String, String>>,
    body: Bytes,
) -> Response {
    let send = |(status, body): Reply| (status, Json(body)).into_response();
    let header = |name: &str| headers.get(name).map(|value| value.to_str().unwrap().to_owned());
    let (path, body) = (uri.path(), serde_json::from_slice(&body).unwrap_or_default());
    let segments: Vec<_> = path.split('/').skip(1).collect();
    let (prefix, key, route) = match &segments[..] {
        ["p", profile, route @ ..] => match gateway.key_of(profile) {
            Ok(key) => (format!("/p/{profile}"), key, route),
            Err(refusal) => return send(refusal),
        },
        route => (String::new(), Some(gateway.key.clone()), route),
    };
    if route != ["health"] && key.is_none_or(|key| header("authorization") != Some(format!("Bearer {key}"))) {
        return send(refusal(StatusCode::UNAUTHORIZED, "invalid_api_key"));
    }
    send(match (method.as_str(), route) {
        ("GET", ["health"]) => {
            (StatusCode::OK, json!({ "status": "ok", "platform": "hermes-agent", "version": "0.21.0" }))
        }
        ("GET", ["v1", "capabilities"]) => {
            let (status, mut found) = gateway.get(path).await;
            found["features"]["runs_idempotency"] =
                json!({ "supported": true, "durable": true, "retention_seconds": 86_400 });
            (status, found)
        }
        ("GET", ["api", "sessions"]) => {
            let limit = query.get("limit").map_or(50, |limit| limit.parse().unwrap());
            gateway.sessions(&prefix, uri.query().unwrap_or_default(), limit).await
        }
        ("GET", ["api", "sessions", _, "messages"]) => gateway.messages(path, &query).await,
        ("POST", ["v1", "runs"]) => gateway.submit(&prefix, header("idempotency-key"), body).await,
        ("GET", ["v1", "runs", run]) => gateway.status(path, run).await,
        ("POST", ["v1", "runs", run, "approval"]) => gateway.decide(path, run, body).await,
        ("GET", ["v1", "runs", run, "events"]) => {
            let Some(events) = gateway.book.lock().streams.remove(*run) else {
                return StatusCode::NOT_FOUND.into_response();
            };
            let frames =
                events.enumerate().map(|(id, event)| std::io::Result::Ok(format!("id: {id}\ndata: {event}\n\n")));
            return ([("content-type", "text/event-stream")], Body::from_stream(frames)).into_response();
        }
        _ => gateway.pass_on(method, &uri.to_string(), &body).await,
    })
}
