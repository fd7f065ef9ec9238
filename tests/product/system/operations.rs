//! Running it in production: metrics, spans, limits, a full disk, draining, and two nodes behind a proxy.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::support::*;

#[tokio::test]
async fn metrics_tell_of_appends_lag_runs_approvals_and_streams_and_streams_have_a_limit() {
    let studio =
        Setup::sqlite().await.with("STUDIO_MAX_STREAMS", "1").with("STUDIO_METRICS_TOKEN", "scrape").start().await;
    let stream = studio.request("GET", "/api/log/stream").stream().await;
    studio.request("GET", "/api/chat-events").await.refused(503, "limit of 1 open streams");
    studio.post("/api/send-stream", json!({ "sessionKey": "new", "message": "Unheard" })).await.refused(503, "limit");
    let sent = studio.send("new", &remove(&Rig::shared().victim())).await;
    let approval = studio.pending(&sent).await;
    let metrics = studio.get("/metrics").await;
    for line in [
        "studio_append_seconds_bucket{le=\"0.001\"}",
        "studio_projection_lag_events{projection=\"sessions\"}",
        "studio_runs{status=\"waiting_for_approval\"} 1",
        "studio_approvals_pending 1",
        "studio_events_total{type=\"run.requested\"} 1",
        "studio_streams 1",
    ] {
        assert!(text(&metrics).contains(line), "{line} is not in {metrics}");
    }
    studio.deny(&approval).await.ok();
    drop(stream);
    until("the stream's place is free", async || text(&studio.get("/metrics").await).contains("studio_streams 0"))
        .await;

    let locked =
        Setup::sqlite().await.with("HERMES_PASSWORD", "harbour").with("STUDIO_METRICS_TOKEN", "scrape").start().await;
    let status = async |path: &str, token: &str| {
        locked.request("GET", path).header("authorization", &format!("Bearer {token}")).await.status
    };
    assert_eq!(
        [status("/metrics", "other").await, status("/metrics", "scrape").await, status("/api/tasks", "scrape").await],
        [401, 200, 401]
    );
}

#[tokio::test]
async fn runs_and_tool_calls_reach_a_collector_that_was_away_as_spans_without_their_text() {
    let (taken, is_away) = (Arc::new(Mutex::new(String::new())), Arc::new(Mutex::new(Some(0))));
    let (inbox, refusals) = (taken.clone(), is_away.clone());
    let collect = async move |body: axum::body::Bytes| match &mut *refusals.lock() {
        Some(count) => {
            *count += 1;
            axum::http::StatusCode::SERVICE_UNAVAILABLE
        }
        None => {
            let mut spans = Vec::new();
            std::io::copy(&mut flate2::read::GzDecoder::new(&body[..]), &mut spans).unwrap();
            inbox.lock().push_str(&String::from_utf8_lossy(&spans));
            axum::http::StatusCode::OK
        }
    };
    let collector = serve(axum::Router::new().route("/v1/traces", axum::routing::post(collect))).await;
    let setup = Setup::sqlite().await.with("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip");
    let mut studio = setup.with("OTEL_EXPORTER_OTLP_ENDPOINT", &collector).start().await;
    let run =
        studio.chat("new", r#"[[tool terminal {"command": "echo confidential"}]][[then]][[say confidential]]"#).await;
    until("the collector has refused", async || *is_away.lock() > Some(0)).await;
    studio.kill().await;
    *is_away.lock() = None;
    let _studio = studio.setup.start().await;
    until("it has the spans", async || !taken.lock().is_empty()).await;
    let taken = taken.lock();
    let wanted = [
        "hermes-studio",
        "invoke_agent gateway",
        "execute_tool terminal",
        "gen_ai.usage.input_tokens",
        text(&run["sessionKey"]),
    ];
    assert!(wanted.iter().all(|words| taken.contains(words)) && !taken.contains("confidential"), "{taken}");
}

#[tokio::test]
async fn sigterm_lets_a_turn_finish_that_no_other_node_could_and_begins_no_other() {
    let mut studio = Setup::sqlite().await.portable().start().await;
    let first = studio.send("new", "[[stream 30 100]]").await;
    let second = studio.send(&first.session, "[[say Later.]]").await;
    studio.speaking(&first).await;
    studio.signal("TERM");
    until("it is not ready", async || studio.request("GET", "/readyz").await.status == 503).await;
    studio.end().await;
    assert_eq!(studio.setup.run(&["export"]).await.unwrap().matches("run.started").count(), 1);
    let studio = studio.setup.start().await;
    assert_eq!(text(&studio.ended(&first, "completed").await["output"]).trim_end(), tokens(30));
    studio.ended(&second, "completed").await;
}

/// On a disk of 24 MB, with the path of a file there that can fill it.
async fn on_a_small_disk() -> (Studio, String) {
    let setup = Setup::sqlite().await.portable().with("HERMES_HOME", "/nonexistent");
    let mount = format!("mount -t tmpfs -o size=24m studio {} && exec \"$0\"", setup.database.folder.path().display());
    let studio =
        setup.through(&["/usr/bin/unshare", "--map-root-user", "--mount", "/bin/sh", "-c", &mount]).start().await;
    let filler = format!("/proc/{}/root{}/filler", studio.pid(), studio.setup.database.folder.path().display());
    (studio, filler)
}

#[tokio::test]
async fn a_reply_that_meets_a_full_disk_goes_on_when_there_is_room() {
    let (studio, filler) = on_a_small_disk().await;
    let sent = studio.send("new", "[[stream 40 100]]").await;
    studio.speaking(&sent).await;
    assert!(std::fs::write(&filler, vec![1; 24 << 20]).is_err());
    // Each refusal comes after all the tries that an ordinary command gets.
    for _ in 0..3 {
        until("the disk is full", async || studio.post("/api/tasks", json!({ "title": "More" })).await.status == 507)
            .await;
    }
    std::fs::remove_file(filler).unwrap();
    assert_eq!(text(&studio.ended(&sent, "completed").await["output"]).trim_end(), tokens(40));
}

#[tokio::test]
async fn a_full_disk_is_a_507_loses_nothing_and_passes_when_there_is_room() {
    let (studio, filler) = on_a_small_disk().await;
    let mut saved = vec![studio.add_card(json!({ "title": "Before" })).await];
    assert!(std::fs::write(&filler, vec![1; 24 << 20]).is_err());
    let add = || studio.post("/api/tasks", json!({ "title": "Long", "description": "tide ".repeat(10_000) }));
    loop {
        match add().await {
            reply if reply.status == 201 => saved.push(text(&reply.body["task"]["id"]).to_owned()),
            reply => break reply.refused(507, "disk is full"),
        }
    }
    assert_eq!(studio.get("/api/log/verify").await["valid"], true);
    std::fs::remove_file(filler).unwrap();
    saved.push(studio.add_card(json!({ "title": "After" })).await);
    let board = eventually("the board is back", async || {
        Some(studio.request("GET", "/api/tasks").await).filter(|it| it.status == 200)
    })
    .await;
    assert!(
        items(&board.body["tasks"]).len() == saved.len() && saved.iter().all(|id| board.body.to_string().contains(id))
    );
}

#[tokio::test]
async fn behind_the_proxy_either_node_serves_and_one_takes_over_from_the_other() {
    let setup = Setup::new(Engine::Postgres, &Rig::shared()).await.with("STUDIO_TRUSTED_PROXIES", "127.0.0.1");
    let (mut first, port, victim) = (setup.start().await, free_port(), Rig::shared().victim());
    let sent = first.send("new", &format!("{}[[then]][[stream 40 100]]", remove(&victim))).await;
    let (approval, second) = (first.pending(&sent).await, setup.start().await);
    let site = include_str!("../../../deploy/nginx.conf")
        .replace("studio:3000", &first.url["http://".len()..])
        .replace("studio-2:3000", &second.url["http://".len()..])
        .replace("listen 8080", &format!("listen 127.0.0.1:{port}"));
    let _nginx = nginx(&site, port).await;
    let through = |method, path: &str| Request::new(method, &format!("http://127.0.0.1:{port}{path}"));

    let terminal =
        through("POST", "/api/terminals").json(&json!({ "command": ["/bin/cat"] })).await.body["terminal"]["id"].take();
    for _ in 0..4 {
        assert_eq!(through("GET", "/api/terminals").await.ok()["terminals"][0]["id"], terminal);
    }
    second.approve(&approval, "once").await.ok();
    second.speaking(&sent).await;
    assert!(!victim.exists());
    first.kill().await;
    for _ in 0..4 {
        assert_eq!(through("POST", "/api/tasks").json(&json!({ "title": "Either" })).await.status, 201);
    }
    assert_eq!(second.ended(&sent, "completed").await["output"], tokens(40));
    assert_eq!(second.events("type=run.taken_over").await.len(), 1);
}

#[tokio::test]
async fn a_backup_fails_before_it_fills_the_logs_disk() {
    let (studio, _) = on_a_small_disk().await;
    studio.request("POST", "/api/backups").await.ok();
    assert!(text(&studio.inbox_item("failure").await["error"]).contains("No space left"));
    assert_eq!(studio.get("/api/backups").await["backups"], json!([]));
}
