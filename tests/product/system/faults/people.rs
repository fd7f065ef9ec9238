//! Two people at mixed work, who go on to the next node when one does not answer.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::time::Duration;

use futures::StreamExt;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use sse_stream::SseStream;
use tokio::time::{sleep, timeout};

use crate::support::*;

/// A client gives up on a node after this, as that one may be frozen.
const ANSWER: Duration = Duration::from_secs(4);
/// Every prompt has this, followed by a word of its own.
pub const MARK: &str = "fault-mark-";

/// What Studio has acknowledged to one person.
#[derive(Default)]
pub struct Acknowledged {
    /// Each command's word, the type of event that must have it once, and its position.
    pub commands: Vec<(String, &'static str, u64)>,
    /// The words of their private chats.
    pub private: Vec<String>,
    pub erased: Vec<String>,
    /// The files that a tool was to add one line to, each with whether its turn was undone.
    pub effects: Vec<(PathBuf, bool)>,
}

pub struct Client {
    urls: Vec<String>,
    token: String,
    turn: Cell<usize>,
    pub is_over: Cell<bool>,
    pub acknowledged: RefCell<Acknowledged>,
    /// The events that their stream has brought.
    pub streamed: RefCell<Vec<Value>>,
}

impl Client {
    pub fn new(nodes: &[Studio], signed_in: &Studio) -> Self {
        Self {
            urls: nodes.iter().map(|node| node.url.clone()).collect(),
            token: signed_in.token.clone().unwrap(),
            turn: Cell::new(0),
            is_over: Cell::new(false),
            acknowledged: RefCell::default(),
            streamed: RefCell::default(),
        }
    }

    fn next_node(&self) -> &str {
        &self.urls[self.turn.replace(self.turn.get() + 1) % self.urls.len()]
    }

    async fn ask(&self, method: &str, path: &str, body: &Value) -> Reply {
        self.ask_as(&self.token, method, path, body).await
    }

    async fn get(&self, path: &str) -> Value {
        self.ask("GET", path, &json!({})).await.ok()
    }

    /// Tries one node after another, under one key, until one has an answer.
    async fn ask_as(&self, token: &str, method: &str, path: &str, body: &Value) -> Reply {
        let key = unique();
        let attempt = async || {
            let request = Request::new(method, &format!("{}{path}", self.next_node())).key(&key).json(body);
            let request = request.header("authorization", &format!("Bearer {token}"));
            let reply = timeout(ANSWER, request.attempt()).await.ok()?.ok()?;
            // An approval's failed delivery is this key's result. It is still pending, and the next round has a new key.
            let is_undelivered = reply.body.to_string().contains("has not reached");
            assert!(reply.status != 500 || is_undelivered, "{path}: {}", reply.body);
            (reply.status <= 500).then_some(reply)
        };
        eventually(path, attempt).await
    }

    async fn open_count(&self) -> u64 {
        let sql = json!({ "sql": "SELECT count(*) FROM analytics_runs WHERE status IN ('queued', 'running', 'waiting_for_approval')" });
        self.ask("POST", "/api/analytics/sql", &sql).await.ok()["rows"][0][0].as_u64().unwrap()
    }

    async fn command(&self, token: &str, path: &str, body: Value, word: &str, kind: &'static str) -> Value {
        let reply = self.ask_as(token, "POST", path, &body).await;
        // By a clock that is fast, or after a long outage, a job's time has passed.
        if kind == "job.created" && reply.status == 400 {
            return reply.body;
        }
        assert!(reply.status < 300, "{path}: {}", reply.body);
        let position = if token == self.token { reply.position() } else { u64::MAX };
        self.acknowledged.borrow_mut().commands.push((word.to_owned(), kind, position));
        reply.body
    }

    /// Waits for a turn to end, however long faults hold it up.
    async fn ended(&self, sent: &Value) -> Value {
        let (path, over_since) = (format!("/api/runs/{}", text(&sent["runId"])), Cell::new(None));
        loop {
            let run = self.get(&path).await["run"].take();
            if !run["endedAt"].is_null() {
                return run;
            }
            over_since.set(over_since.get().or(self.is_over.get().then(tokio::time::Instant::now)));
            assert!(over_since.get().is_none_or(|since| since.elapsed() < PATIENCE), "a turn is stuck: {run}");
            sleep(Duration::from_millis(200)).await;
        }
    }

    /// Cards, chats, approvals, crews, jobs and triggers, without waiting for any of them.
    pub async fn start_work(&self, seed: u64, rig: &Rig, crew: &Value, trigger: &Trigger) {
        let mut random = StdRng::seed_from_u64(seed);
        while !self.is_over.get() {
            let word = unique();
            let prompt = format!("{MARK}{word} [[stream 8 100]]");
            let choice = if self.open_count().await > 3 { 0 } else { random.random_range(0..6) };
            let (path, kind, body) = match choice {
                0 => ("/api/tasks".into(), "task.created", json!({ "title": word })),
                1 => ("/api/sessions/send".into(), "run.requested", json!({ "sessionKey": "new", "message": prompt })),
                2 => {
                    let message = format!("{MARK}{word} {}", remove(&rig.victim()));
                    ("/api/sessions/send".into(), "run.requested", json!({ "sessionKey": "new", "message": message }))
                }
                3 => (path_of(crew, "/dispatch"), "dispatch.started", json!({ "task": prompt })),
                4 => {
                    (format!("/api/hooks/{}", trigger.id), "run.requested", json!({ "word": format!("{MARK}{word}") }))
                }
                _ => ("/api/hermes-jobs".into(), "job.created", json!({ "schedule": in_seconds(2), "prompt": prompt })),
            };
            self.command(if choice == 4 { &trigger.secret } else { &self.token }, &path, body, &word, kind).await;
            self.acknowledged.borrow_mut().private.extend(matches!(choice, 1 | 2).then_some(word));
            sleep(Duration::from_millis(random.random_range(100..900))).await;
        }
    }

    /// Private chats, of which every second one is erased again, finished or not.
    pub async fn chat_and_erase(&self, seed: u64) {
        let mut random = StdRng::seed_from_u64(seed);
        while !self.is_over.get() {
            let word = unique();
            let body = json!({ "sessionKey": "new", "message": format!("{MARK}{word} [[say {word}]]") });
            let sent = self.command(&self.token, "/api/sessions/send", body, &word, "run.requested").await;
            self.acknowledged.borrow_mut().private.push(word.clone());
            if random.random_bool(0.5) {
                self.ended(&sent).await;
            }
            let erase = format!("/api/sessions/{}/erase", text(&sent["sessionKey"]));
            // While its turn cannot be stopped, an erasure is refused.
            while self.acknowledged.borrow().private.len().is_multiple_of(2) {
                let reply = self.ask("POST", &erase, &json!({})).await;
                assert!([200, 409].contains(&reply.status), "{}", reply.body);
                if reply.status == 200 {
                    let mut acknowledged = self.acknowledged.borrow_mut();
                    acknowledged.commands.pop();
                    acknowledged.erased.push(word);
                    break;
                }
                sleep(Duration::from_millis(500)).await;
            }
            sleep(Duration::from_millis(random.random_range(1000..3000))).await;
        }
    }

    /// Turns whose tools write files, of which about half are undone.
    pub async fn write_and_undo(&self, seed: u64, project: &Project) {
        let mut random = StdRng::seed_from_u64(seed);
        while !self.is_over.get() {
            let word = unique();
            let files = ["a", "b"].map(|suffix| project.folder().join(format!("{word}{suffix}")));
            let [first, second] = ["a", "b"].map(|suffix| shell(&format!("echo effect >> {word}{suffix}")));
            let body = json!({ "projectId": project.id, "message": format!("{word} {}", steps(&[&first, &second])) });
            let sent = self.command(&self.token, "/api/sessions/send", body, &word, "run.requested").await;
            self.ended(&sent).await;
            let mut restored = json!([]);
            if random.random_bool(0.5) {
                assert!(files.iter().all(|file| lines_in(file).len() <= 1), "a tool ran twice: {word}");
                let mut undo = self.ask("POST", &format!("/api/runs/{}/undo", text(&sent["runId"])), &json!({})).await;
                assert!([200, 409].contains(&undo.status), "{}", undo.body);
                restored = if undo.status == 200 { undo.body["restored"].take() } else { restored };
            }
            let is_undone = |file: &PathBuf| items(&restored).iter().any(|name| file.ends_with(text(name)));
            self.acknowledged.borrow_mut().effects.extend(files.iter().map(|file| (file.clone(), is_undone(file))));
        }
    }

    pub async fn approve(&self) {
        loop {
            for approval in items(&self.get("/api/approvals?status=pending").await["approvals"]) {
                self.ask("POST", &format!("/api/approvals/{}/approve", text(&approval["id"])), &json!({})).await;
            }
            for question in items(&self.get("/api/questions?status=pending").await["questions"]) {
                self.ask(
                    "POST",
                    &format!("/api/questions/{}/answer", text(&question["id"])),
                    &json!({ "answer": "Continue" }),
                )
                .await;
            }
            sleep(Duration::from_millis(500)).await;
        }
    }

    /// Follows the log from node to node.
    pub async fn subscribe(&self) {
        let client = reqwest::Client::builder().no_proxy().read_timeout(ANSWER).build().unwrap();
        loop {
            let cursor = self.streamed.borrow().last().map_or("0".into(), |last| last["position"].to_string());
            let request = client.get(format!("{}/api/log/stream", self.next_node())).bearer_auth(&self.token);
            if let Ok(reply) = request.header("last-event-id", cursor).send().await {
                let mut frames = SseStream::from_bytes_stream(reply.bytes_stream());
                while let Some(Ok(frame)) = frames.next().await {
                    let event = frame.data.map(|data| serde_json::from_str::<Value>(&data).unwrap());
                    self.streamed.borrow_mut().extend(event);
                }
            }
            sleep(Duration::from_millis(100)).await;
        }
    }

    pub async fn is_quiet(&self) -> bool {
        let is_running = |dispatch: &Value| dispatch["status"] == "running";
        items(&self.get("/api/hermes-jobs").await["jobs"]).iter().all(|job| job["state"] == "completed")
            && !items(&self.get("/api/dispatches?limit=1000").await["dispatches"]).iter().any(is_running)
            && self.open_count().await == 0
    }
}
