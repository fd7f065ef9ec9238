//! Trying a rule or a budget on the past.

use crate::support::*;

on_both_engines!(
    a_rules_preview_lists_the_calls_that_the_rule_then_denies,
    a_budgets_preview_shows_when_it_would_have_stopped_work
);

async fn a_rules_preview_lists_the_calls_that_the_rule_then_denies(engine: Engine) {
    let studio = Studio::start(engine).await;
    let project = studio.add_project(&[("keys/a.txt", "a")]).await;
    let read = tool("read_file", json!({ "path": "./keys/a.txt" }));
    let message = steps(&[
        &shell("ls \"ke\"ys/"),
        &shell("echo other"),
        &read,
        &delegating(&shell("cat keys/a.txt")),
        "[[say Done]]",
    ]);
    let sent = studio.send_to(&project, &message).await;
    studio.ended(&sent, "completed").await;
    studio.ended(&studio.replay(&sent, json!({})).await, "completed").await;
    let preview = async |rule: Value| studio.post("/api/rules/preview", rule).await;

    let allowing = preview(
        json!({ "effect": "allow", "tool": "read_file", "pattern": format!("{}/keys/*", project.folder().display()) }),
    )
    .await
    .ok();
    assert_eq!(
        (&allowing["tried"], &allowing["matched"], &allowing["calls"][0]["runId"]),
        (&json!(5), &json!(1), &json!(sent.run))
    );
    let rule = json!({ "effect": "deny", "tool": "terminal", "pattern": "keys/" });
    let denying = preview(rule.clone()).await.ok();
    assert_eq!(each(&denying["calls"], "action"), json!(["cat keys/a.txt", "ls \"ke\"ys/"]));
    let elsewhere = studio.add_project_with(&[], json!({ "name": "Another" })).await;
    assert_eq!(preview(json!({ "effect": "deny", "pattern": "*", "projectId": elsewhere.id })).await.ok()["tried"], 0);
    preview(json!({ "effect": "deny", "pattern": " " })).await.refused(400, "pattern");
    assert_eq!(studio.get("/api/rules").await["rules"], json!([]));

    studio.post("/api/rules", rule).await.created();
    studio.ended(&studio.send_to(&project, &message).await, "completed").await;
    let mut denied = items(&studio.get("/api/approvals?status=denied").await["approvals"]).to_vec();
    denied.reverse();
    assert_eq!(each(&denied.into(), "action"), each(&denying["calls"], "action"));
}

#[tokio::test]
async fn approvals_that_repeat_are_suggested_as_a_rule_which_is_not_added() {
    let studio = Studio::start(Engine::Sqlite).await;
    let sent = studio
        .send_in(
            "ask",
            &steps(&[&shell("echo hello a"), &shell("echo hello b"), &shell("echo hello c"), "[[say Done]]"]),
        )
        .await;
    for _ in 0..3 {
        studio.approve(&studio.pending(&sent).await, "once").await.ok();
    }
    studio.ended(&sent, "completed").await;
    let suggestions = async || studio.get("/api/rules/suggestions").await["suggestions"].take();
    let suggested = suggestions().await;
    assert_eq!(
        suggested,
        json!([{ "effect": "allow", "tool": "terminal", "pattern": "echo hello *", "approvals": 3 }])
    );
    assert_eq!(studio.get("/api/rules").await["rules"], json!([]));
    studio.post("/api/rules", suggested[0].clone()).await.created();
    studio.ended(&studio.send_in("ask", &shell("echo hello d")).await, "completed").await;
    assert_eq!(suggestions().await, json!([]));
}

async fn a_budgets_preview_shows_when_it_would_have_stopped_work(engine: Engine) {
    let studio = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    let mut ends = Vec::new();
    for _ in 0..3 {
        ends.push(studio.run(&studio.completed("Hello").await).await["endedAt"].take());
    }
    let preview = async |tokens| {
        studio
            .post("/api/budgets/preview", json!({ "scope": "global", "period": "total", "limitTokens": tokens }))
            .await
            .ok()
    };
    assert_eq!(preview(200).await["stops"], json!([{ "at": ends[1], "heldTurns": 1, "heldUsd": null }]));
    let roomy = preview(1000).await;
    assert_eq!((&roomy["turns"], &roomy["stops"]), (&json!(3), &json!([])));
    assert_eq!(studio.get("/api/budgets").await["budgets"], json!([]));
}
