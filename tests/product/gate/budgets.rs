//! Budgets in the middle of a turn.

use crate::support::*;

on_both_engines!(at_the_limit_no_model_call_starts_and_the_turn_goes_on_when_it_is_raised);

async fn at_the_limit_no_model_call_starts_and_the_turn_goes_on_when_it_is_raised(engine: Engine) {
    let (rig, mut studio, marker) = (Rig::shared(), Studio::start(engine).await, unique());
    let count = rig.victim().join("count");
    // Each call uses 120 tokens.
    let budget =
        studio.post("/api/budgets", json!({ "scope": "global", "period": "total", "limitTokens": 300 })).await.body;
    let path = format!("/api/budgets/{}", text(&budget["budget"]["id"]));
    let step = shell(&format!("echo >> {}", count.display()));
    let sent = studio.send("new", &format!("{marker} {}", steps(&[step.as_str(); 5]))).await;
    let held = studio.run_when(&sent, "the budget holds it", |run| run["waitingFor"] == "budget").await;
    assert!(text(&held["reason"]).contains("budget") && held["usage"]["outputTokens"] == 60, "{held}");
    assert_eq!((rig.requests_with(&marker).len(), lines_in(&count).len()), (3, 3));

    studio.crash_and_restart().await;
    studio.patch(&path, json!({ "limitTokens": 10_000 })).await.ok();
    assert_eq!(studio.ended(&sent, "completed").await["usage"]["outputTokens"], 120);
    assert_eq!((rig.requests_with(&marker).len(), lines_in(&count).len()), (6, 5));
}

#[tokio::test]
async fn a_subagent_is_held_too() {
    let (rig, studio, marker) = (Rig::shared(), Studio::start(Engine::Sqlite).await, unique());
    studio.post("/api/budgets", json!({ "scope": "global", "period": "total", "limitTokens": 300 })).await;
    let sent = studio.send("new", &delegating(&format!("{marker} {}", steps(&[shell("true").as_str(); 5])))).await;
    studio.run_when(&sent, "the budget holds it", |run| run["waitingFor"] == "budget").await;
    assert_eq!(rig.requests_with(&marker).len(), 3);
    studio.stop_turn(&sent).await;
    assert_eq!(studio.ended(&sent, "cancelled").await["usage"]["outputTokens"], 60);
}
