//! Titles that the model writes.

use crate::support::*;

#[tokio::test]
async fn the_model_names_a_new_chat_once_and_only_if_that_is_switched_on() {
    let (rig, studio, marker) = (Rig::shared(), Studio::start(Engine::Sqlite).await, unique());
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
