//! Edited and regenerated turns, which stay in one chat.

use crate::support::*;

on_both_engines!(versions_are_one_chat_that_is_listed_deleted_and_erased_as_one);

async fn versions_are_one_chat_that_is_listed_deleted_and_erased_as_one(engine: Engine) {
    let studio = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    let secret = unique();
    let root = text(&studio.chat("new", "Opening").await["sessionKey"]).to_owned();
    let second = studio.chat(&root, &secret).await["id"].take();
    studio.change(&root, json!({ "pinned": true, "tags": ["tides"] })).await.ok();
    let before = studio.head().await;
    let redo = async |key: &str, run: &Value, message: Value| {
        let sent = studio.fork(key, json!({ "redoRunId": run, "message": message, "asVersion": true })).await;
        studio.ended(&sent, "completed").await;
        sent
    };
    let turns = async |key: &str| studio.get(&format!("/api/sessions/{key}/turns")).await["turns"].take();
    let listed = async || studio.get("/api/sessions").await["sessions"].take();

    let edited = redo(&root, &second, json!("Edited")).await;
    let again = redo(&edited.session, &json!(edited.run), Value::Null).await;
    let [chat] = &listed().await.as_array().unwrap().clone()[..] else { panic!("{}", listed().await) };
    assert_eq!([&chat["key"], &chat["chatKey"], &chat["title"]], [&again.session, &root, "Opening"]);
    assert_eq!([&chat["pinned"], &chat["tags"], &chat["totalTokens"]], [&json!(true), &json!(["tides"]), &json!(480)]);
    assert_eq!(studio.get("/api/session-history").await["tokens"], 480);
    let all = json!([root, edited.session, again.session]);
    assert_eq!(each(&turns(&again.session).await, "versions"), json!([null, { "index": 2, "sessionKeys": all }]));
    assert_eq!(each(&turns(&again.session).await, "fromSameChat"), json!([true, false]));
    assert_eq!(studio.get(&format!("/api/sessions?at={before}")).await["sessions"][0]["key"], root);
    assert_eq!(
        studio.get(&format!("/api/sessions/{root}/turns?at={before}")).await["turns"][1]["versions"],
        Value::Null
    );

    // Going back to a version leads to where it was last continued.
    let third = studio.chat(&edited.session, "Third").await["id"].take();
    let deeper = redo(&edited.session, &third, json!("Third, edited")).await;
    assert_eq!(turns(&root).await[1]["versions"]["sessionKeys"], json!([root, deeper.session, again.session]));
    studio.change(&deeper.session, json!({ "label": "Named" })).await.ok();
    studio.request("POST", &format!("/api/sessions/{root}/make-current")).await.ok();
    assert_eq!([each(&listed().await, "key"), each(&listed().await, "title")], [json!([root]), json!(["Named"])]);

    // A change that names an earlier version is made to the chat.
    studio.post("/api/sessions/bulk", json!({ "sessionKeys": [deeper.session], "action": "unpin" })).await.ok();
    assert_eq!(each(&listed().await, "pinned"), json!([false]));

    // A plain fork is a chat of its own.
    let plain = studio.fork(&root, json!({ "at": 3 })).await;
    studio.request("DELETE", &format!("/api/sessions?sessionKey={again}", again = again.session)).await.ok();
    assert_eq!(each(&listed().await, "key"), json!([plain.session]));
    assert_eq!(each(&studio.get("/api/sessions?deleted=true").await["sessions"], "key"), json!([root]));
    studio.request("POST", &format!("/api/sessions/{root}/restore")).await.ok();
    assert_eq!(items(&turns(&deeper.session).await).len(), 3);
    studio.request("POST", &format!("/api/sessions/{}/erase", deeper.session)).await.ok();
    let log = studio.get("/api/log?limit=1000").await.to_string();
    assert!([&secret, "Edited", "Named", "tides"].iter().all(|said| !log.contains(said)), "{log}");
}

#[tokio::test]
async fn editing_an_earlier_message_stops_the_turns_that_it_replaces() {
    let studio = Setup::new(Engine::Sqlite, &Rig::shared()).await.portable().start().await;
    let first = studio.chat("new", "Opening").await;
    let key = text(&first["sessionKey"]);
    let (running, queued) = (studio.send(key, "[[hang]]").await, studio.send(key, "Later").await);
    studio.run_when(&running, "it has begun", |run| run["status"] == "running").await;
    let edited = studio.fork(key, json!({ "redoRunId": first["id"], "message": "Edited", "asVersion": true })).await;
    for (sent, status) in [(&edited, "completed"), (&running, "cancelled"), (&queued, "cancelled")] {
        studio.ended(sent, status).await;
    }
}
