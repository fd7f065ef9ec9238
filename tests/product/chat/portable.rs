//! Chat on a plain OpenAI-compatible server.

use crate::support::*;

#[tokio::test]
async fn a_plain_server_gives_streaming_chat_with_history_and_usage() {
    let (studio, marker) =
        (Setup::sqlite().await.portable().with("HERMES_DEFAULT_MODEL", "scripted-alt").start().await, unique());
    let status = studio.get("/api/connection-status").await;
    assert_eq!(
        [&status["chatMode"], &status["status"], &status["activeModel"]],
        ["portable", "connected", "scripted-alt"]
    );
    assert_eq!(
        (&status["capabilities"]["streaming"], &status["capabilities"]["sessions"]),
        (&json!(true), &json!(false))
    );

    let body = json!({ "message": "[[think Well now.]][[stream 10 40]]" });
    let frames = studio.post("/api/send-stream", body).stream().await.rest().await;
    assert_eq!(Frame::outline(&frames), ["started", "message", "thinking", "chunk", "done"]);
    assert_eq!(frames.iter().rfind(|frame| frame.name == "thinking").unwrap().data["text"], "Well now.");
    assert_eq!(Frame::text_of(&frames).trim(), tokens(10));

    let run = studio.chat(text(&frames[0].data["sessionKey"]), &marker).await;
    assert_eq!(
        run["usage"],
        json!({ "inputTokens": 60, "outputTokens": 20, "cacheReadTokens": 40, "cacheWriteTokens": 0 })
    );
    let asked = &Rig::shared().prompts_with(&marker)[0];
    assert_eq!(
        (each(&asked["messages"], "role"), &asked["model"]),
        (json!(["user", "assistant", "user"]), &json!("scripted-alt"))
    );
}

#[tokio::test]
async fn a_caller_can_bring_its_own_history_and_temperature() {
    let (studio, marker) = (Setup::sqlite().await.portable().start().await, unique());
    let history = json!([{ "role": "user", "content": "Q" }, { "role": "assistant", "content": "A" }]);
    let sent =
        studio.send_with(json!({ "message": marker, "history": history, "temperature": 0.25, "thinking": "S" })).await;
    studio.ended(&sent, "completed").await;
    let asked = &Rig::shared().prompts_with(&marker)[0];
    assert_eq!(
        (each(&asked["messages"], "content"), &asked["temperature"]),
        (json!(["S", "Q", "A", marker]), &json!(0.25))
    );
}

#[tokio::test]
async fn a_reply_that_cannot_be_resumed_is_interrupted_with_its_text_kept() {
    let (mut studio, marker) = (Setup::sqlite().await.portable().start().await, unique());
    let broken = studio.ended(&studio.send("new", "[[say Half]][[drop]]").await, "interrupted").await;
    assert_eq!([&broken["output"], &broken["cause"]], ["Half", "backend_lost"]);
    let cut = studio.ended(&studio.send("new", "[[say Once upon]][[finish length]]").await, "interrupted").await;
    assert!(cut["output"] == "Once upon" && text(&cut["error"]).contains("cut off"), "{cut}");
    let refused = studio.ended(&studio.send("new", "[[fail 503]]").await, "failed").await;
    assert!(text(&refused["error"]).contains("scripted failure 503"));

    let sent = studio.send("new", &format!("{STALL}{marker}")).await;
    studio.speaking(&sent).await;
    studio.crash_and_restart().await;
    let cut = studio.ended(&sent, "interrupted").await;
    assert_eq!([&cut["output"], &cut["cause"]], ["t1 ", "studio_restarted"]);
    assert_eq!(Rig::shared().prompts_with(&marker).len(), 1);
}

#[tokio::test]
async fn runs_beyond_the_limit_wait_visibly_and_start_in_order() {
    let studio = Setup::sqlite().await.portable().start().await;
    let mut sent = Vec::new();
    for _ in 0..6 {
        sent.push(studio.send("new", STALL).await);
    }
    studio.speaking(&sent[3]).await;
    assert_eq!(studio.run(&sent[4]).await["status"], "queued");

    studio.stop_turn(&sent[1]).await;
    studio.speaking(&sent[4]).await;
    assert_eq!(studio.ended(&sent[1], "cancelled").await["output"], "t1 ");
    assert_eq!(studio.run(&sent[5]).await["status"], "queued");
}
