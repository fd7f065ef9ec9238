//! Three nodes at mixed work while things break. `FAULTS` says how many faults, and `FAULT_SEED` which.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures::StreamExt;
use futures::future::join_all;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use sse_stream::SseStream;
use studio_projections::Projections;
use tokio::time::{sleep, timeout};

use crate::support::postgres::Postgres;
use crate::support::*;

/// A client gives up on a node after this, as that one may be frozen.
const ANSWER: Duration = Duration::from_secs(4);
/// Longer than a lease, so that a frozen node wakes to find its work taken over.
const FREEZE: Duration = Duration::from_secs(13);
/// Every prompt has this, followed by a word of its own.
const MARK: &str = "fault-mark-";

/// Of fault.
const KINDS: u64 = 7;

struct Users<'a> {
    urls: Vec<String>,
    rig: &'a Rig,
    turn: Cell<usize>,
    is_over: Cell<bool>,
    /// Each command that was acknowledged: its word, the type of event that must have it once, and its position.
    acknowledged: RefCell<Vec<(String, &'static str, u64)>>,
}

impl Users<'_> {
    fn next_node(&self) -> &str {
        &self.urls[self.turn.replace(self.turn.get() + 1) % self.urls.len()]
    }

    /// Tries one node after another, under one key, until one has an answer.
    async fn ask(&self, method: &str, path: &str, body: &Value) -> Reply {
        let key = unique();
        let attempt = async || {
            let request = Request::new(method, &format!("{}{path}", self.next_node())).key(&key).json(body);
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

    async fn work(&self, seed: u64, crew: &Value) {
        let mut random = StdRng::seed_from_u64(seed);
        while !self.is_over.get() {
            let word = unique();
            let prompt = format!("{MARK}{word} [[stream 8 100]]");
            let (path, kind, body) = match if self.open_count().await > 5 { 0 } else { random.random_range(0..5) } {
                0 => ("/api/tasks".into(), "task.created", json!({ "title": word })),
                1 => ("/api/sessions/send".into(), "run.requested", json!({ "sessionKey": "new", "message": prompt })),
                2 => {
                    let message = format!("{MARK}{word} {}", remove(&self.rig.victim()));
                    ("/api/sessions/send".into(), "run.requested", json!({ "sessionKey": "new", "message": message }))
                }
                3 => (path_of(crew, "/dispatch"), "dispatch.started", json!({ "task": prompt })),
                _ => ("/api/hermes-jobs".into(), "job.created", json!({ "schedule": in_seconds(2), "prompt": prompt })),
            };
            let reply = self.ask("POST", &path, &body).await;
            assert!(reply.status < 300, "{path}: {}", reply.body);
            self.acknowledged.borrow_mut().push((word, kind, reply.position()));
            sleep(Duration::from_millis(random.random_range(100..900))).await;
        }
    }

    async fn approve(&self) {
        loop {
            for approval in items(&self.ask("GET", "/api/approvals?status=pending", &json!({})).await.ok()["approvals"])
            {
                self.ask("POST", &format!("/api/approvals/{}/approve", text(&approval["id"])), &json!({})).await;
            }
            for question in items(&self.ask("GET", "/api/questions?status=pending", &json!({})).await.ok()["questions"])
            {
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

    /// Follows the log from node to node, and notes each event's position and hash.
    async fn subscribe(&self, seen: &RefCell<Vec<Value>>) {
        let client = reqwest::Client::builder().no_proxy().read_timeout(ANSWER).build().unwrap();
        loop {
            let cursor = seen.borrow().last().map_or("0".into(), |last| last[0].to_string());
            if let Ok(reply) =
                client.get(format!("{}/api/log/stream", self.next_node())).header("last-event-id", cursor).send().await
            {
                let mut frames = SseStream::from_bytes_stream(reply.bytes_stream());
                while let Some(Ok(frame)) = frames.next().await {
                    let event = frame.data.map(|data| serde_json::from_str::<Value>(&data).unwrap());
                    seen.borrow_mut().extend(event.map(|event| json!([event["position"], event["hash"]])));
                }
            }
            sleep(Duration::from_millis(100)).await;
        }
    }

    async fn is_quiet(&self) -> bool {
        let read = async |path| self.ask("GET", path, &json!({})).await.ok();
        items(&read("/api/hermes-jobs").await["jobs"]).iter().all(|job| job["state"] == "completed")
            && items(&read("/api/dispatches?limit=1000").await["dispatches"])
                .iter()
                .all(|dispatch| dispatch["status"] != "running")
            && self.open_count().await == 0
    }
}

async fn break_things(nodes: &mut [Studio], postgres: &Postgres, rig: &Rig, seed: u64, count: u64) {
    let mut random = StdRng::seed_from_u64(seed);
    for number in 0..count {
        sleep(Duration::from_millis(random.random_range(500..3000))).await;
        // Each kind comes once before chance takes over.
        let (kind, node) = (
            if number < KINDS { number } else { random.random_range(0..KINDS) },
            &mut nodes[random.random_range(0..3)],
        );
        eprintln!("fault {number} is of kind {kind}, at {}", node.url);
        match kind {
            0 => node.crash_and_restart().await,
            1 => {
                node.signal("STOP");
                sleep(FREEZE).await;
                node.signal("CONT");
            }
            2 => postgres.crash_and_restart().await,
            3 => node
                .setup
                .database
                .tamper(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'hermes-studio'",
                )
                .await,
            4 => {
                rig.kill_gateway();
                rig.restart_gateway().await;
            }
            5 => {
                let behind = node.head().await.saturating_sub(5);
                for path in ["/api/log/stream", "/api/chat-events"] {
                    reconnect_together(&node.url, path, behind, random.random_range(8..200)).await;
                }
            }
            _ => {
                node.stop().await;
                *node = node.setup.start().await;
            }
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_acknowledged_is_lost_or_done_twice_whatever_breaks() {
    let (seed, count) = (setting("FAULT_SEED", 1), setting("FAULTS", KINDS));
    eprintln!("FAULT_SEED={seed} FAULTS={count}");
    let (postgres, rig) = tokio::join!(Postgres::start(), Rig::own(&[]));
    let setup = Setup::on(Database::on(&postgres.url).await, &rig);
    let mut nodes = Vec::new();
    for _ in 0..3 {
        nodes.push(setup.clone().with("PORT", &free_port().to_string()).start().await);
    }
    let (crew, urls) = (nodes[0].add_crew(&["kai"]).await, nodes.iter().map(|node| node.url.clone()).collect());
    let users =
        Users { urls, rig: &rig, turn: Cell::new(0), is_over: Cell::new(false), acknowledged: RefCell::default() };
    let seen: [RefCell<Vec<Value>>; 2] = [RefCell::default(), RefCell::default()];

    let trial = async {
        let faults = async {
            break_things(&mut nodes, &postgres, &rig, seed, count).await;
            users.is_over.set(true);
        };
        tokio::join!(faults, users.work(seed + 1, &crew), users.work(seed + 2, &crew));
        until("nothing is running", async || users.is_quiet().await).await;
        let log = nodes[0].events("").await;
        until("the subscribers have it all", async || seen.iter().all(|seen| seen.borrow().len() >= log.len())).await;
        log
    };
    let onlookers = async { tokio::join!(users.approve(), users.subscribe(&seen[0]), users.subscribe(&seen[1])) };
    let log = tokio::select! { log = trial => log, _ = onlookers => unreachable!() };

    let chain: Vec<_> = (1..).zip(&log).map(|(position, event)| json!([position, event["hash"]])).collect();
    assert!(seen.iter().all(|seen| seen.borrow()[..chain.len()] == chain), "a subscriber saw another log");
    let mut payloads = HashMap::<_, Vec<_>>::new();
    log.iter().for_each(|event| {
        payloads
            .entry(text(&event["type"]))
            .or_default()
            .push((event["position"].as_u64(), event["payload"].to_string()))
    });
    for (word, kind, position) in users.acknowledged.take() {
        let found: Vec<_> = payloads[kind].iter().filter(|(_, payload)| payload.contains(&word)).collect();
        assert!(found.len() == 1 && found[0].0 <= Some(position), "{kind} {word} is there {} times", found.len());
    }
    assert_eq!(payloads["job.fired"].len(), payloads["job.created"].len());
    let count_of = |kind| payloads.get(kind).map_or(0, Vec::len);
    // Only a model call that was cut off is made again, when its turn is resumed.
    let requests = rig.prompts_with(MARK);
    let prompts: HashSet<_> =
        requests.iter().map(|request| items(&request["messages"]).last().unwrap().to_string()).collect();
    assert!(requests.len() - prompts.len() <= count_of("run.resumed"), "a prompt ran twice");
    let (mut keys, mut answered) = (HashMap::new(), HashSet::new());
    for event in &log {
        let (stream, payload) = (text(&event["stream"]), &event["payload"]);
        if event["type"] == "model_call.started" {
            assert!(
                !answered.contains(&(stream, text(&payload["key"]))),
                "a finished model call was made again: {event}"
            );
            keys.insert((stream, payload["number"].as_u64()), text(&payload["key"]));
        } else if event["type"] == "model_call.finished" {
            answered.insert((stream, keys[&(stream, payload["number"].as_u64())]));
        }
    }
    assert!(count_of("run.completed") > 0);
    let ends = ["run.completed", "run.failed", "run.interrupted", "run.taken_over"]
        .map(|kind| format!("{} {kind}", count_of(kind)));
    eprintln!("{count} faults, {} events, {} prompts; {}", log.len(), prompts.len(), ends.join(", "));

    join_all(nodes.iter_mut().map(Studio::stop)).await;
    setup.run(&["verify"]).await.unwrap();
    let tables = || join_all(Projections::names().into_iter().map(|name| setup.database.view(name)));
    let live = tables().await;
    setup.run(&["rebuild"]).await.unwrap();
    assert!(tables().await == live, "the rebuilt projections differ");
}
