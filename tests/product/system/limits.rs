//! Crowds, and input that is very large or never ends.

use std::convert::Infallible;

use axum::body::Body;
use axum::routing::{get, post};
use axum::{Json, Router};
use futures::StreamExt;
use futures::future::join_all;

use crate::support::*;

on_both_engines! {
    clients_that_reconnect_together_are_all_served,
    a_limit_on_a_count_holds_for_requests_that_come_together,
    a_reply_just_under_the_limit_is_whole_wherever_it_is_read,
}

fn chunk(text: &str) -> String {
    format!("data: {}\n\n", json!({ "choices": [{ "delta": { "content": text } }] }))
}

/// A model server whose stream is these pieces.
async fn model<I: Iterator<Item = String> + Clone + Send + Sync + 'static>(pieces: I) -> String {
    let reply = async move || {
        (
            [("content-type", "text/event-stream")],
            Body::from_stream(futures::stream::iter(pieces).map(Ok::<_, Infallible>)),
        )
    };
    let models = get(async || Json(json!({ "data": [{ "id": "talker" }] })));
    serve(Router::new().route("/v1/models", models).route("/v1/chat/completions", post(reply))).await
}

async fn clients_that_reconnect_together_are_all_served(engine: Engine) {
    let studio = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    studio.chat("new", "hello").await;
    for clients in [8, 16, 8, 64, 200] {
        for path in ["/api/log/stream", "/api/chat-events"] {
            reconnect_together(&studio, path, studio.head().await - 5, clients).await;
        }
    }
    let chat = |_| async { studio.post("/api/send-stream", json!({ "message": "hi" })).stream().await.rest().await };
    assert!(join_all((0..16).map(chat)).await.iter().all(|frames| Frame::text_of(frames) == "echo: hi"));
    studio.get("/readyz").await;
}

async fn a_limit_on_a_count_holds_for_requests_that_come_together(engine: Engine) {
    let studio = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    let add = |name: String| {
        studio
            .post("/api/channels", json!({ "kind": "webhook", "name": name, "url": "http://127.0.0.1:9/" }))
            .into_future()
    };
    let saved = |replies: Vec<Reply>| replies.iter().filter(|reply| reply.status == 201).count();
    assert_eq!(saved(join_all((0..10).map(|_| add("Twin".into()))).await), 1);
    for number in 0..194 {
        add(format!("early {number}")).await;
    }
    assert_eq!(saved(join_all((0..25).map(|number| add(format!("late {number}")))).await), 5);
    assert_eq!(items(&studio.get("/api/channels").await["channels"]).len(), 200);
}

async fn a_reply_just_under_the_limit_is_whole_wherever_it_is_read(engine: Engine) {
    let reply = format!("{}needle in it", "潮汐 \"tide\"\n".repeat(280_000));
    let url = model([chunk(&reply), "data: [DONE]\n\n".into()].into_iter()).await;
    let studio = Setup::new(engine, &Rig::shared()).await.with("HERMES_API_URL", &url).start().await;
    let frames =
        studio.post("/api/send-stream", json!({ "message": "Say a lot about a needle." })).stream().await.rest().await;
    assert!(Frame::text_of(&frames) == reply);
    let session = studio.get("/api/sessions").await["sessions"][0]["key"].take();
    let history = eventually("it is projected", async || {
        Some(studio.request("GET", &format!("/api/history?sessionKey={}", text(&session))).await)
            .filter(|it| it.status == 200)
    });
    assert!(history.await.body["messages"][1]["text"] == reply);
    let found = async |words: &str| items(&studio.get(&format!("/api/search?q={words}")).await["results"]).len();
    assert_eq!([found("NEEDLE").await, found("潮汐").await, found("haystack").await], [2, 1, 0]);

    let (mut log, head) = (studio.request("GET", "/api/log/stream?after=0").stream().await, studio.head().await);
    for position in 1..=head {
        assert_eq!(log.next().await.id, Some(position));
    }
    assert_eq!(studio.get("/api/log/verify").await["valid"], true);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reply_that_is_too_large_or_never_ends_is_stopped_and_says_so() {
    let endless = |start: &str, piece: String| std::iter::once(start.to_owned()).chain(std::iter::repeat(piece));
    for (pieces, kept) in [
        (endless("", chunk(&"a".repeat(100_000))), 4_000_000),
        (endless("", chunk(&"a".repeat(5_000_000))), 0),
        (endless("data: {\"choices\": \"", "a".repeat(100_000)), 0),
        (endless(&chunk("Hm"), format!("data: {}\n\n", json!({ "padding": " ".repeat(10_000) }))), 2),
        (endless("", ": still here\n\n".repeat(10_000)), 0),
    ] {
        let studio = Setup::sqlite().await.with("HERMES_API_URL", &model(pieces).await).start().await;
        let run = studio.ended(&studio.send("new", "Go on.").await, "failed").await;
        assert!(text(&run["error"]).contains("limit of 4 MB"), "{}", run["error"]);
        assert_eq!(text(&run["output"]).len(), kept);
    }
}

#[tokio::test]
async fn json_cells_count_towards_the_consoles_limit() {
    let studio = Studio::start(Engine::Postgres).await;
    for _ in 0..12 {
        studio.add_card(json!({ "title": "A row" })).await;
    }
    let wide = "WITH RECURSIVE grown(text) AS (SELECT 'aaaa' UNION ALL SELECT text || text FROM grown WHERE length(text) < 4000000) \
        SELECT CAST('[\"' || text || '\"]' AS JSON) FROM grown, analytics_tasks WHERE length(text) > 4000000";
    let answer = studio.sql(wide).await.ok();
    assert_eq!((items(&answer["rows"]).len(), &answer["truncated"]), (7, &json!(true)));
}
