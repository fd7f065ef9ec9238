//! Titles that the model writes.

use crate::support::*;

on_both_engines!(
    the_model_names_a_new_chat_once_and_only_if_that_is_switched_on,
    erasing_a_chat_removes_the_title_that_the_model_wrote_for_its_fork
);

async fn the_model_names_a_new_chat_once_and_only_if_that_is_switched_on(engine: Engine) {
    let (rig, studio, marker) = (Rig::shared(), Studio::start(engine).await, unique());
    let turn_count = async |key: &str| items(&studio.get(&format!("/api/sessions/{key}/turns")).await["turns"]).len();
    let unnamed = studio.chat("new", "Off").await;
    assert_eq!(turn_count(text(&unnamed["sessionKey"])).await, 1);

    studio.patch("/api/chat-settings", json!({ "modelTitles": true })).await.ok();
    let named = studio.create(json!({ "label": "Mine" })).await;
    studio.chat(&named, "Hello").await;
    let key = text(&studio.chat("new", "When is high tide?").await["sessionKey"]).to_owned();
    assert_eq!(studio.session(&key).await["status"], "idle");
    studio.request("POST", &format!("/api/sessions/{key}/read")).await.ok();
    until("it has its title", async || studio.session(&key).await["title"] == "A scripted title").await;
    let session = studio.session(&key).await;
    assert_eq!([&session["totalTokens"], &session["unreadSince"]], [&json!(240), &Value::Null]);

    studio.chat(&key, &marker).await;
    let sent = rig.prompts_with(&marker)[0].to_string();
    assert!(sent.contains("When is high tide?") && !sent.contains("scripted title"), "{sent}");
    assert_eq!([turn_count(&key).await, turn_count(&named).await, items(&studio.history(&key).await).len()], [3, 1, 4]);
}

#[tokio::test]
async fn stop_reaches_the_turn_behind_a_title() {
    let studio = Setup::new(Engine::Sqlite, &Rig::shared()).await.portable().start().await;
    studio.patch("/api/chat-settings", json!({ "modelTitles": true })).await.ok();
    // The first turn uses up the budget, so the title and the next turn both wait.
    let budget = studio.post("/api/budgets", json!({ "scope": "global", "period": "total", "limitTokens": 1 })).await;
    assert_eq!(budget.status, 201);
    let key = text(&studio.chat("new", "Opening").await["sessionKey"]).to_owned();
    let next = studio.send(&key, "Next").await;
    studio.request("POST", &format!("/api/sessions/{key}/stop")).await.ok();
    studio.ended(&next, "cancelled").await;
}

async fn erasing_a_chat_removes_the_title_that_the_model_wrote_for_its_fork(engine: Engine) {
    let studio = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    let parent = text(&studio.chat("new", "Opening").await["sessionKey"]).to_owned();
    studio.patch("/api/chat-settings", json!({ "modelTitles": true })).await.ok();
    let fork = studio.fork(&parent, json!({ "at": studio.head().await })).await.session;
    let run = studio.chat(&fork, "More").await["id"].take();
    until("it has its title", async || studio.session(&fork).await["title"] == "A scripted title").await;
    let version = studio.fork(&fork, json!({ "redoRunId": run, "asVersion": true })).await;
    studio.ended(&version, "completed").await;
    studio.request("POST", &format!("/api/sessions/{parent}/erase")).await.ok();
    assert!(!studio.get("/api/log?limit=1000").await.to_string().contains("scripted title"));
}
