//! Several gateways and plain servers at once.

use crate::support::*;

on_both_engines! {
    a_conversation_keeps_its_history_on_another_backend_which_has_its_own_queue,
}

async fn a_conversation_keeps_its_history_on_another_backend_which_has_its_own_queue(engine: Engine) {
    let (mut studio, rig) = (Studio::start(engine).await, Rig::shared());
    let plain = json!({ "id": "plain", "url": rig.get("MODEL_URL"), "model": "scripted-alt", "maxRuns": 1 });
    let tried = studio.post("/api/backends/test", plain.clone()).await.ok()["backend"].take();
    assert_eq!(
        (&tried["selectable"], &tried["capabilities"]["tools"], studio.head().await),
        (&json!(true), &json!(false), 0)
    );
    assert_eq!(studio.post("/api/backends", plain.clone()).await.status, 201);
    studio.post("/api/backends", plain).await.refused(409, "taken");
    studio.post("/api/backends", json!({ "id": "acp:x", "url": "localhost" })).await.refused(400, "id");
    studio.post("/api/sessions", json!({ "backendOverride": "nope" })).await.refused(400, "gateway, plain");

    let (session, marker) = (studio.create(json!({ "model": "hermes-agent" })).await, unique());
    studio.chat(&session, "first").await;
    assert_eq!(studio.change(&session, json!({ "backendOverride": "plain" })).await.ok()["entry"]["model"], "");
    studio.crash_and_restart().await;
    assert_eq!(studio.chat(&session, &marker).await["backend"], "plain");
    let request = rig.prompts_with(&marker).remove(0);
    assert_eq!(
        (each(&request["messages"], "content"), &request["model"]),
        (json!(["first", "echo: first", marker]), &json!("scripted-alt"))
    );

    let stalled = studio.send(&session, STALL).await;
    studio.speaking(&stalled).await;
    let waiting = studio.send_with(json!({ "message": "later", "backendOverride": "plain" })).await;
    let fork = studio.fork(&session, json!({ "backendOverride": "gateway" })).await;
    assert_eq!(studio.chat(&fork.session, "[[reset]]meanwhile").await["backend"], "gateway");
    assert_eq!(studio.run(&waiting).await["status"], "queued");
    studio.request("DELETE", "/api/backends/plain").await.refused(409, "middle of a turn");
    studio.stop_turn(&stalled).await;
    studio.ended(&waiting, "completed").await;

    let before = studio.request("DELETE", "/api/backends/plain").await.position() - 1;
    assert_eq!(
        each(&studio.get(&format!("/api/backends?at={before}")).await["backends"], "id"),
        json!(["gateway", "plain", "hermes-runtime"])
    );
    assert!(
        text(&studio.ended(&studio.send(&session, "lost").await, "failed").await["error"]).contains("has been removed")
    );
    studio.change(&session, json!({ "backendOverride": null })).await.ok();
    assert_eq!(studio.chat(&session, "back").await["backend"], "gateway");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_second_gateway_has_its_own_key_models_and_copies() {
    let (studio, rig) = (Setup::without_plugin().await.portable().start().await, Rig::without_plugin());
    let lab = async || studio.get("/api/backends").await["backends"][1].take();
    let change = async |fields: Value| studio.request("PATCH", "/api/backends/lab").json(&fields).await.ok();
    studio.post("/api/backends", json!({ "id": "lab", "url": rig.get("HERMES_API_URL") })).await;
    assert_eq!((&lab().await["selectable"], &lab().await["reason"]), (&json!(false), &json!("key_refused")));
    change(json!({ "token": rig.get("HERMES_API_TOKEN") })).await;
    assert_eq!(lab().await["approvalPolicy"]["mode"], "manual");
    studio
        .post("/api/sessions", json!({ "backendOverride": "lab", "model": "unknown" }))
        .await
        .refused(400, "not one that");

    let (session, folder) = (studio.create(json!({ "backendOverride": "lab" })).await, rig.victim());
    let sent = studio.send(&session, &remove(&folder)).await;
    studio.approve(&studio.pending(&sent).await, "once").await.ok();
    studio.ended(&sent, "completed").await;
    assert!(!folder.exists());
    studio.request("DELETE", &format!("/api/sessions?sessionKey={session}")).await.ok();
    until("its copy has gone", async || rig.request("GET", &format!("/api/sessions/{session}")).await.status == 404)
        .await;

    assert!(!json!([studio.events("").await, lab().await]).to_string().contains(&rig.get("HERMES_API_TOKEN")));
    change(json!({ "url": rig.get("MODEL_URL") })).await;
    assert_eq!(lab().await["settings"]["hasToken"], false, "a token does not follow its backend to another server");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_hermes_that_has_changed_works_as_far_as_it_can_and_says_what_is_missing() {
    let proxy = Proxy::before(&Rig::shared().get("HERMES_API_URL")).await;
    let studio = Setup::sqlite().await.with("HERMES_API_URL", &proxy.url).start().await;
    proxy.inject("/events", Fault::Replace("reasoning.available", "something.brand_new"));
    assert_eq!(studio.chat("new", "hello").await["output"], "echo: hello");

    proxy.inject("/v1/capabilities", Fault::Replace("\"run_events_sse\"", "\"run_events_ws2\""));
    studio.get("/api/connection-status?refresh=true").await;
    let gateway = studio.get("/api/backends").await["backends"][0].take();
    assert_eq!(
        (&gateway["missing"], &gateway["capabilities"]["approvals"]),
        (&json!(["run_events_sse"]), &json!(false))
    );
    assert_eq!(text(&studio.chat("new", "still").await["output"]).trim(), "echo: still");
}
