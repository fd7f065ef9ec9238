//! Hermes's review of its memory and skills, which is the last step of a turn.

use crate::support::*;

const REVIEW: &str = "Review the conversation above";

/// Hermes reviews every turn, and the model answers the review with these directives.
async fn reviewing_with(directives: &str) -> (Rig, Studio) {
    let replies = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&replies, format!("otherwise = '[[say Done]]'\n[cues]\n'{REVIEW}' = '{directives}'")).unwrap();
    let settings = [("RIG_CONFIG", "memory: {nudge_interval: 1}"), ("RIG_REPLIES", replies.path().to_str().unwrap())];
    let rig = Rig::own(&settings).await;
    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    (rig, studio)
}

#[tokio::test]
async fn a_review_is_counted_held_to_the_budget_and_taken_back_by_a_rewind() {
    let remember = tool("memory", json!({ "action": "add", "target": "memory", "content": "Tides turn." }));
    let question = tool("ask_user", json!({ "question": "May I?" }));
    let (rig, studio) = reviewing_with(&steps(&[&remember, &question, "[[say Saved]]"])).await;
    let session = studio.create(json!({})).await;
    let before = studio.head().await;
    let sent = studio.send(&session, "[[say Hello]]").await;
    let run = studio.ended(&sent, "completed").await;
    assert_eq!(
        [&run["output"], &run["hasReview"], &run["usage"]["outputTokens"]],
        [&json!("Hello"), &json!(true), &json!(80)]
    );
    assert_eq!(each(&studio.model_calls(&sent).await, "purpose"), json!(["step", "review", "review", "review"]));
    assert!(rig.home().read("memories/MEMORY.md").contains("Tides turn."));
    assert!(studio.events("type=question.asked").await.is_empty());

    studio.post(&format!("/api/sessions/{session}/rewind"), json!({ "at": before })).await.created();
    assert!(!rig.home().has("memories/MEMORY.md") || !rig.home().read("memories/MEMORY.md").contains("Tides"));

    // Each call uses 120 tokens, so the review gets one.
    studio.post("/api/budgets", json!({ "scope": "global", "period": "total", "limitTokens": 700 })).await.created();
    let run = studio.chat("new", "[[say Again]]").await;
    assert_eq!([&run["output"], &run["usage"]["outputTokens"]], [&json!("Again"), &json!(40)]);
    assert_eq!(rig.requests_with(REVIEW).len(), 4);
}

#[tokio::test]
async fn the_reply_stands_when_a_review_is_stopped_or_its_gateway_dies() {
    let (rig, studio) = reviewing_with("[[hang]]").await;
    for (reviews, is_stopped) in [(1, true), (2, false)] {
        let sent = studio.send("new", "[[say Hello]]").await;
        until("the review has begun", async || rig.requests_with(REVIEW).len() == reviews).await;
        if is_stopped {
            studio.stop_turn(&sent).await;
        } else {
            rig.kill_gateway();
            rig.restart_gateway().await;
        }
        assert_eq!(studio.ended(&sent, "completed").await["output"], "Hello");
        assert_eq!(rig.requests_with(REVIEW).len(), reviews);
    }
}
