//! Erasing what is past its age.

use crate::support::*;

on_both_engines! {
    old_chats_are_erased_unless_something_still_needs_them,
    old_requests_and_checkpoints_go_and_their_chat_stays,
    a_turn_that_a_slow_clock_has_dated_early_makes_nothing_old,
}

/// A server whose clock is ten days slow.
async fn ten_days_ago(setup: &Setup) -> Studio {
    let clock = setup.database.folder.path().join("clock");
    std::fs::write(&clock, "-10d").unwrap();
    setup.clone().with_clock_in(&clock).start().await
}

/// Returns what the first pass erased.
async fn set_policy(studio: &Studio, policy: Value) -> Value {
    studio.put("/api/retention", json!({ "policy": policy })).await.ok();
    eventually("the pass ends", async || studio.get("/api/retention").await["lastPass"].get("erased").cloned()).await
}

async fn old_chats_are_erased_unless_something_still_needs_them(engine: Engine) {
    let setup = Setup::new(engine, &Rig::shared()).await.portable();
    let mut then = ten_days_ago(&setup).await;
    let mut chats = Vec::new();
    for name in ["old", "deleted", "pinned", "continued", "forked", "tested"] {
        chats.push(then.completed(&format!("[[say {name}-marker]]")).await);
    }
    let [old, deleted, pinned, continued, forked, tested] = &chats[..] else { unreachable!() };
    then.request("DELETE", &format!("/api/sessions?sessionKey={}", deleted.session)).await.ok();
    then.change(&pinned.session, json!({ "pinned": true })).await.ok();
    let checks = json!([{ "kind": "contains", "text": "tested" }]);
    let in_review = then.add_card(json!({ "title": "Sound the shoal", "assignee": "kai" })).await;
    then.run_card(&in_review, "completed").await;
    then.card_in("Sound the shoal", "review").await;
    then.add_case(&then.add_suite(json!({})).await, tested, "Stays", checks).await;
    let crew = then.add_crew(&["kai"]).await;
    then.finished(&then.dispatch(&crew, json!({ "task": "[[say Sounded.]]" })).await, "completed").await;
    then.stop().await;

    let studio = setup.start().await;
    studio.chat(&continued.session, "More.").await;
    studio.fork(&forked.session, json!({ "at": studio.head().await })).await;
    assert_eq!(studio.get("/api/retention").await["policy"]["chatDays"], json!(null));
    assert_eq!(studio.get("/api/retention/preview?chatDays=11").await["expired"]["chats"], 0);
    assert_eq!(studio.get("/api/retention/preview?chatDays=9").await["expired"]["chats"], 3);
    studio.move_card(&in_review, "done").await.ok();
    assert_eq!(studio.get("/api/retention/preview?chatDays=9").await["expired"]["chats"], 4);
    studio.put("/api/retention", json!({ "policy": { "chatDays": 0 } })).await.refused(400, "chatDays");
    assert_eq!(studio.events("type=log.redacted").await.len(), 0);

    assert_eq!(set_policy(&studio, json!({ "chatDays": 9 })).await["chats"], 4);
    let export = setup.run(&["export"]).await.unwrap();
    let is_left = ["old", "deleted", "pinned", "continued", "forked", "tested"]
        .map(|it| export.contains(&format!("{it}-marker")));
    assert_eq!(is_left, [false, false, true, true, true, true]);
    assert!(!studio.get("/api/sessions").await.to_string().contains(&old.session));
    assert_eq!(studio.get("/api/log/verify").await["valid"], true);
    studio.finished(&studio.dispatch(&crew, json!({ "task": "[[say Again.]]" })).await, "completed").await;
}

async fn old_requests_and_checkpoints_go_and_their_chat_stays(engine: Engine) {
    let setup = Setup::new(engine, &Rig::shared()).await;
    let mut then = ten_days_ago(&setup).await;
    let project = then.add_project(&[("old.txt", "before\n")]).await;
    let old = then.work_in(&project, "echo after > old.txt").await;
    let old_calls = items(&then.model_calls(&old).await).len();
    then.stop().await;
    let studio = setup.start().await;
    let new = studio.work(&old.session, "echo new > new.txt").await;
    let history = studio.history(&old.session).await;

    let preview = studio.get("/api/retention/preview?modelRequestDays=7&checkpointDays=7").await["expired"].take();
    assert!(preview["modelRequests"] == old_calls && preview["checkpoints"] != 0, "{preview}");
    assert_eq!(set_policy(&studio, json!({ "modelRequestDays": 7, "checkpointDays": 7 })).await, preview);

    let shows_request = async |sent: &Sent| {
        studio.get(&format!("/api/runs/{}/calls/1", sent.run)).await.to_string().contains("Hermes Agent")
    };
    assert_eq!([shows_request(&old).await, shows_request(&new).await], [false, true]);
    assert_eq!(studio.changes(&old).await["changes"][0]["before"]["kept"], false);
    assert_eq!(studio.undo(&new, json!({})).await["restored"], json!(["new.txt"]));
    assert_eq!(studio.history(&old.session).await, history);
    assert_eq!(studio.get("/api/log/verify").await["valid"], true);
    assert_eq!(studio.get("/api/retention/preview?modelRequestDays=7").await["expired"]["modelRequests"], 0);
}

async fn a_turn_that_a_slow_clock_has_dated_early_makes_nothing_old(engine: Engine) {
    let setup = Setup::new(engine, &Rig::shared()).await;
    let mut studio = setup.start().await;
    let project = studio.add_project(&[]).await;
    let turn = studio.work_in(&project, "echo kept > kept.txt").await;
    studio.stop().await;
    let mut slow = ten_days_ago(&setup).await;
    slow.chat(&turn.session, "[[say Today, by a slow clock.]]").await;
    slow.stop().await;

    let erased =
        set_policy(&setup.start().await, json!({ "chatDays": 7, "modelRequestDays": 7, "checkpointDays": 7 })).await;
    assert_eq!(erased, json!({ "chats": 0, "modelRequests": 0, "checkpoints": 0 }));
}

#[tokio::test]
async fn a_crews_chat_stays_while_one_that_was_sent_its_result_does() {
    let setup = Setup::sqlite().await.portable();
    let mut then = ten_days_ago(&setup).await;
    let crew = then.add_crew(&["kai", "ada"]).await;
    let dispatch = then.dispatch(&crew, json!({ "task": "[[say Sounded.]]", "strategy": "sequential" })).await;
    let steps = then.finished(&dispatch, "completed").await["steps"].take();
    then.stop().await;
    let studio = setup.start().await;

    for (pinned, expired) in [(0, 1), (1, 0)] {
        let key = text(&steps[pinned]["sessionKey"]);
        studio.change(key, json!({ "pinned": true })).await.ok();
        assert_eq!(studio.get("/api/retention/preview?chatDays=7").await["expired"]["chats"], expired);
        studio.change(key, json!({ "pinned": false })).await.ok();
    }
}
