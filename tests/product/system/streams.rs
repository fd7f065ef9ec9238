//! Streams that break, on either side of Studio.

use crate::support::*;

on_both_engines! {
    a_client_that_drops_mid_reply_gets_the_text_exactly_once,
    a_long_backlog_is_delivered_whole_and_then_the_live_events,
}

async fn a_client_that_drops_mid_reply_gets_the_text_exactly_once(engine: Engine) {
    let studio = Studio::start(engine).await;
    let mut stream = studio.post("/api/send-stream", json!({ "message": "[[stream 3 1500]]" })).stream().await;
    let before = [stream.through("chunk").await, stream.through("chunk").await].concat();
    drop(stream);
    let (last, session) = (before.last().unwrap(), text(&before[0].data["sessionKey"]));
    assert_eq!(Frame::text_of(&before), "t1 t2");

    let reconnect = || studio.request("GET", &format!("/api/chat-events?sessionKey={session}"));
    let resume = || reconnect().header("last-event-id", &last.id.unwrap().to_string()).stream();
    let (mut with_cursor, mut without) = (resume().await, reconnect().stream().await);
    assert_eq!(without.next().await.data["replayed"], 0);
    assert!(tokens(3).starts_with(text(&studio.history(session).await[1]["text"])));

    let during = with_cursor.through("done").await;
    assert_eq!(Frame::text_of(&[before.clone(), during].concat()), tokens(3));
    assert_eq!(without.through("done").await.pop().unwrap().data["message"]["content"][0]["text"], tokens(3));

    let afterwards = resume().await.through("connected").await;
    assert_eq!(afterwards.last().unwrap().data["replayed"], afterwards.len() - 1);
    assert_eq!(Frame::text_of(&[before.clone(), afterwards].concat()), tokens(3));
    assert_eq!(each(&studio.history(session).await, "text"), json!(["[[stream 3 1500]]", tokens(3)]));
}

async fn a_long_backlog_is_delivered_whole_and_then_the_live_events(engine: Engine) {
    let studio = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    let session = studio.create(json!({})).await;
    for number in 0..130 {
        studio.send(&session, &format!("[[say {number}]]")).await;
    }
    studio.chat(&session, "[[say last]]").await;

    let mut log = studio.request("GET", "/api/log/stream?after=700").header("last-event-id", "0").stream().await;
    let mut chat = studio.request("GET", &format!("/api/chat-events?sessionKey={session}&after=0")).stream().await;
    studio.chat(&session, "[[say live]]").await;
    for expected in studio.events("").await {
        let frame = log.next().await;
        assert_eq!((frame.id, frame.data), (expected["position"].as_u64(), expected));
    }
    let missed = chat.through("connected").await;
    assert_eq!(missed.iter().filter(|frame| frame.name == "done").count(), 131);
    assert!(missed.len() > 500 && missed[..missed.len() - 1].is_sorted_by(|a, b| a.id < b.id));
    assert_eq!(Frame::text_of(&chat.through("done").await), "live");
}

#[tokio::test]
async fn a_cursor_from_another_log_gets_a_reset() {
    let studio = Studio::start(Engine::Sqlite).await;
    studio.create(json!({})).await;
    let hash = text(&studio.events("").await[0]["hash"]).to_owned();
    let open = async |query: String| studio.request("GET", &query).stream().await;
    let mut streams = [
        open("/api/log/stream?after=99".into()).await,
        open(format!("/api/log/stream?after=1&afterHash={}", "0".repeat(64))).await,
        open(format!("/api/log/stream?after=1&afterHash={hash}")).await,
        open("/api/log/stream".into()).await,
    ];
    studio.create(json!({})).await;

    for (stream, is_reset) in streams.iter_mut().zip([true, true, false, false]) {
        let frames = stream.through("message").await;
        assert_eq!((frames[0].name == "reset", frames.last().unwrap().id), (is_reset, Some(2)));
    }
    assert_eq!(open("/api/chat-events?after=99".into()).await.next().await.name, "reset");
}

#[tokio::test]
async fn when_the_gateways_stream_is_cut_the_answer_is_recovered_by_polling() {
    let (rig, marker) = (Rig::shared(), unique());
    let proxy = Proxy::before(&rig.get("HERMES_API_URL")).await;
    proxy.inject("/events", Fault::CutAfter("t5"));
    let studio = Setup::sqlite().await.with("HERMES_API_URL", &proxy.url).start().await;
    let script = format!(r#"[[stream 20 50]][[tool terminal {{"command": "echo hi"}}]][[then]][[say Done.]]{marker}"#);
    let frames = studio.post("/api/send-stream", json!({ "message": script })).stream().await.rest().await;

    assert_eq!(Frame::outline(&frames), ["started", "message", "chunk", "tool", "chunk", "done"]);
    assert_eq!(Frame::text_of(&frames), format!("{}\n\nDone.", tokens(20)));
    assert_eq!(rig.prompts_with(&marker).len(), 1);
}

#[tokio::test]
async fn text_that_arrives_a_byte_at_a_time_is_the_same_text() {
    for server in ["HERMES_API_URL", "MODEL_URL"] {
        let proxy = Proxy::before(&Rig::shared().get(server)).await;
        let studio = Setup::sqlite().await.with("HERMES_API_URL", &proxy.url).start().await;
        proxy.inject(if server == "MODEL_URL" { "/chat/completions" } else { "/events" }, Fault::Dribble);
        assert_eq!(studio.chat("new", "[[say 你好🌍]]").await["output"], "你好🌍");
        let deltas = studio.events("type=message.delta").await;
        assert_eq!(deltas.iter().map(|delta| text(&delta["payload"]["text"])).collect::<String>(), "你好🌍");
    }
}

#[tokio::test]
async fn behind_a_buffering_proxy_tokens_show_at_once_and_an_idle_stream_survives() {
    let studio = Setup::sqlite().await.portable().with("STUDIO_BASE_PATH", "studio/").start().await;
    let (port, node) = (free_port(), studio.url.trim_end_matches("/studio"));
    let location = format!("location /studio {{ proxy_pass {node}; proxy_buffering on; proxy_read_timeout 20s; }}");
    let _nginx = nginx(&format!("server {{ listen 127.0.0.1:{port}; {location} }}"), port).await;
    let through = |path: &str| Request::new("GET", &format!("http://127.0.0.1:{port}/studio{path}"));

    let (mut chat, mut log) = (through("/api/chat-events").stream().await, through("/api/log/stream").stream().await);
    // The first heartbeat comes after 30 idle seconds.
    chat.through("heartbeat").await;
    let sent = studio.send("new", STALL).await;
    assert_eq!(Frame::text_of(&chat.through("chunk").await), "t1 ");
    assert_eq!(log.next().await.data["type"], "session.created");
    assert_eq!(studio.run(&sent).await["status"], "running");
}

#[tokio::test]
async fn the_manuals_event_names_and_the_replay_tell_the_same_story() {
    let (studio, folder) = (Studio::start(Engine::Sqlite).await, Rig::shared().victim());
    let mut everything = studio.request("GET", "/api/events").stream().await;
    let body =
        json!({ "sessionKey": unique(), "message": format!("[[say Hi.]]{}[[then]][[say Bye.]]", remove(&folder)) });
    let mut stream = studio.post("/api/send-stream?names=manual", body.clone()).stream().await;
    let mut frames = stream.through("approval_required").await;
    studio.approve(&frames.last().unwrap().data, "once").await.ok();
    frames.extend(stream.rest().await);
    assert_eq!(
        Frame::outline(&frames),
        [
            "started",
            "message_start",
            "content_delta",
            "tool_use",
            "approval_required",
            "tool_result",
            "content_delta",
            "content_end"
        ]
    );

    let heard = everything.through("done").await;
    assert!(heard[0].name == "connected" && heard.iter().all(|frame| frame.id.is_none()));
    let path = format!("/api/events/replay?sessionKey={}", text(&body["sessionKey"]));
    let replay = studio.get(&path).await;
    assert_eq!(
        each(&replay["events"], "payload"),
        heard[1..].iter().map(|frame| frame.data.clone()).collect::<Value>()
    );
    let page = studio.get(&format!("{path}&limit=2&since={}", replay["events"][2]["seq"])).await;
    assert_eq!((items(&page["events"]), &page["latestSeq"]), (&items(&replay["events"])[3..5], &replay["latestSeq"]));
}

#[tokio::test]
async fn an_event_source_that_reconnects_does_not_send_its_message_again() {
    let studio = Setup::sqlite().await.portable().start().await;
    let open = || studio.request("GET", "/api/send-stream?message=hello");
    let frames = open().stream().await.rest().await;
    assert_eq!(Frame::text_of(&frames), "echo: hello");

    assert_eq!(open().header("last-event-id", &frames.last().unwrap().id.unwrap().to_string()).await.status, 204);
    open().header("user-agent", "Mozilla/5.0").await.refused(403, "another site");
    assert_eq!(studio.events("type=run.requested").await.len(), 1);
}

#[tokio::test]
async fn a_turn_is_not_given_up_while_the_gateway_is_only_too_busy_to_read_its_session() {
    let proxy = Proxy::before(&Rig::shared().get("HERMES_API_URL")).await;
    let studio = Setup::sqlite().await.with("HERMES_API_URL", &proxy.url).start().await;
    let sent = studio.send("new", "[[stream 20 100]]").await;
    studio.speaking(&sent).await;
    proxy.inject("/messages", Fault::HoldReply);
    until("a read has timed out, and the next is held", async || proxy.faults() == 2).await;
    proxy.heal();
    assert_eq!(studio.ended(&sent, "completed").await["output"], tokens(20));
}

#[tokio::test]
async fn a_turn_that_cannot_be_stopped_is_followed_to_its_end_before_the_next_begins() {
    let proxy = Proxy::before(&Rig::without_plugin().get("HERMES_API_URL")).await;
    let studio = Setup::without_plugin().await.with("HERMES_API_URL", &proxy.url).start().await;
    proxy.inject("POST /v1/runs ", Fault::LoseReply);
    let sent = studio.send("new", "[[stream 30 100]]").await;
    until("the run's id is lost", async || proxy.faults() == 1).await;
    proxy.heal();
    let next = studio.send(&sent.session, "[[say Mine alone.]]").await;
    studio.stop_turn(&sent).await;

    assert_eq!(studio.ended(&sent, "completed").await["output"], tokens(30));
    assert_eq!(studio.ended(&next, "completed").await["output"], "Mine alone.");
}
