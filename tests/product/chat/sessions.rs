//! Sessions, here and on the gateway.

use crate::support::*;

on_both_engines! {
    a_session_is_created_renamed_and_deleted_on_the_gateway_too,
    the_list_pages_from_the_most_recently_used,
}

async fn on_gateway(key: &str, what: &str, holds: impl Fn(&Reply) -> bool) {
    until(what, async || holds(&Rig::shared().request("GET", &format!("/api/sessions/{key}")).await)).await;
}

async fn a_session_is_created_renamed_and_deleted_on_the_gateway_too(engine: Engine) {
    let (studio, name) = (Studio::start(engine).await, unique());
    let created = studio.post("/api/sessions", json!({ "label": format!("  {name} ") })).await.ok();
    let key = text(&created["sessionKey"]);
    assert_eq!((&created["entry"]["title"], &created["entry"]["costUsd"]), (&json!(name), &Value::Null));
    on_gateway(key, "it is listed", |reply| reply.body["session"]["title"] == name).await;

    // The gateway allows neither a title twice nor one this long.
    let twin = studio.create(json!({ "label": name })).await;
    on_gateway(&twin, "its twin is listed", |reply| {
        reply.body["session"]["title"].as_str().is_some_and(|title| title.starts_with(&name))
    })
    .await;
    let long = format!("{name}{}", "长".repeat(200));
    let renamed =
        studio.request("PATCH", "/api/sessions").json(&json!({ "friendlyId": key, "label": long })).await.ok();
    assert_eq!(renamed["entry"]["label"], long);
    on_gateway(key, "it is renamed", |reply| {
        reply.body["session"]["title"] == long.chars().take(100).collect::<String>()
    })
    .await;

    let sent = studio.send(key, "[[stream 600 100]]").await;
    studio.speaking(&sent).await;
    studio.request("DELETE", &format!("/api/sessions?sessionKey={key}")).await.ok();
    studio.ended(&sent, "cancelled").await;
    on_gateway(key, "it is gone", |reply| reply.status == 404).await;
    assert_eq!(each(&studio.get("/api/sessions").await["sessions"], "key"), json!([twin]));
    studio.request("GET", &format!("/api/history?sessionKey={key}")).await.refused(404, "no such session");
    studio
        .post("/api/send-stream", json!({ "sessionKey": key, "message": "hi" }))
        .await
        .refused(404, "no such session");
    assert!(!studio.events(&format!("sessionKey={key}")).await.is_empty(), "its audit trail stays");
}

async fn the_list_pages_from_the_most_recently_used(engine: Engine) {
    let studio = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    let empty = studio.get("/api/history").await;
    assert_eq!((&empty["sessionKey"], &empty["messages"]), (&json!("new"), &json!([])));
    assert_eq!(studio.get("/api/session-status").await["payload"]["sessionKey"], "new");

    for number in 1..=52 {
        studio.create(json!({ "friendlyId": format!("s{number}") })).await;
    }
    studio.chat("s1", &format!("  How\n long {}", "很".repeat(60))).await;
    let page = studio.get("/api/sessions/").await;
    let title = text(&page["sessions"][0]["title"]);
    assert!(title.starts_with("How long 很") && title.ends_with('…') && title.chars().count() == 50, "{title}");
    assert_eq!((items(&page["sessions"]).len(), &page["sessions"][1]["title"]), (50, &json!("s52")));
    let rest = studio.get(&format!("/api/sessions?before={}", page["nextBefore"])).await;
    assert_eq!((each(&rest["sessions"], "key"), &rest["nextBefore"]), (json!(["s3", "s2"]), &Value::Null));

    let latest = studio.get("/api/history?sessionKey=main&limit=1").await;
    assert_eq!((&latest["sessionKey"], each(&latest["messages"], "role")), (&json!("s1"), json!(["assistant"])));
    let usage = studio.get("/api/session-status?sessionKey=s1").await["payload"].take();
    assert_eq!([&usage["inputTokens"], &usage["outputTokens"], &usage["totalTokens"]], [100, 20, 120]);
    studio.post("/api/sessions", json!({ "friendlyId": "s1" })).await.refused(409, "exists");
}

#[tokio::test]
async fn a_change_made_while_the_gateway_is_away_reaches_it_after_a_crash() {
    let (proxy, name) = (Proxy::before(&Rig::shared().get("HERMES_API_URL")).await, unique());
    proxy.inject("/", Fault::LoseRequest);
    let mut studio = Setup::sqlite().await.with("HERMES_API_URL", &proxy.url).start().await;
    let key = studio.create(json!({ "label": name })).await;
    studio.crash_and_restart().await;
    proxy.heal();
    on_gateway(&key, "it is listed", |reply| reply.body["session"]["title"] == name).await;
}

#[tokio::test]
async fn the_conversation_goes_on_after_the_gateway_has_lost_its_copy() {
    let (studio, rig, marker) = (Studio::start(Engine::Sqlite).await, Rig::shared(), unique());
    let first = studio.chat("new", "[[say Remember me.]]").await;
    let session = text(&first["sessionKey"]);
    rig.request("DELETE", &format!("/api/sessions/{session}")).await.ok();

    studio.chat(session, &marker).await;
    assert_eq!(rig.prompts_with(&marker)[0]["messages"][2]["content"], "Remember me.");
}

#[tokio::test]
async fn a_chosen_key_does_not_touch_the_gateways_own_session_of_that_name() {
    let (studio, rig, key) = (Studio::start(Engine::Sqlite).await, Rig::shared(), unique());
    let theirs = async || rig.request("GET", &format!("/api/sessions/{key}")).await.ok();
    assert_eq!(rig.request("POST", "/api/sessions").json(&json!({ "id": key, "title": key })).await.status, 201);
    let before = theirs().await;

    studio.create(json!({ "friendlyId": key })).await;
    studio.chat(&key, "hello").await;
    studio.request("DELETE", &format!("/api/sessions?sessionKey={key}")).await.ok();
    let ours = studio.events("type=session.bound").await[0]["payload"]["backendSession"].take();
    on_gateway(text(&ours), "Studio's copy is gone", |reply| reply.status == 404).await;
    assert_eq!(theirs().await, before);
}
