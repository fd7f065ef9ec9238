//! Caps that stop work.

use crate::support::*;

on_both_engines! {
    a_budget_warns_then_holds_runs_until_it_is_raised,
    a_crews_or_missions_budget_holds_its_next_step_and_nothing_else,
    a_fork_counts_towards_its_parents_budget,
}

async fn add(studio: &Studio, fields: Value) -> String {
    let reply = studio.post("/api/budgets", fields).await;
    assert_eq!(reply.status, 201, "{}", reply.body);
    format!("/api/budgets/{}", text(&reply.body["budget"]["id"]))
}

async fn a_budget_warns_then_holds_runs_until_it_is_raised(engine: Engine) {
    let mut studio = Studio::start(engine).await;
    studio.price_the_model().await;
    for (fields, why) in [
        (json!({ "scope": "global", "period": "day" }), "limitUsd or limitTokens"),
        (json!({ "scope": "global", "period": "week", "limitUsd": 1 }), "period"),
        (json!({ "scope": "global", "period": "day", "limitUsd": -1 }), "negative"),
        (json!({ "scope": "global", "period": "day", "limitUsd": 1, "timezone": "Mars" }), "timezone"),
        (json!({ "scope": "crew", "period": "day", "limitUsd": 1 }), "scopeId"),
        (json!({ "scope": "session", "scopeId": "absent", "period": "day", "limitUsd": 1 }), "absent"),
    ] {
        studio.post("/api/budgets", fields).await.refused(400, why);
    }
    let path = add(&studio, json!({ "scope": "global", "period": "total", "limitTokens": 1000 })).await;
    let session = text(&studio.chat("new", "[[usage 200 200 200 200]]").await["sessionKey"]).to_owned();
    until("the warning has come", async || studio.events("type=budget.warned").await.len() == 1).await;
    let (warned, then) = (studio.get(&path).await["budget"].take(), studio.head().await);
    assert_eq!(json!([warned["status"], warned["spentTokens"], warned["spentUsd"]]), json!(["warning", 800, 0.004]));

    let marker = unique();
    let (last, held) = (studio.send(&session, "[[usage 200 0 0 0]]").await, studio.send(&session, &marker).await);
    studio.ended(&last, "completed").await;
    let run = studio.run_when(&held, "it is held", |run| run["reason"].is_string()).await;
    assert!(run["status"] == "queued" && text(&run["reason"]).contains("budget for all runs is used up"), "{run}");
    studio.crash_and_restart().await;
    let withdrawn = studio.send("new", &marker).await;
    studio.run_when(&withdrawn, "it is held", |run| run["heldBy"]["scope"] == "global").await;
    studio.stop_turn(&withdrawn).await;
    studio.ended(&withdrawn, "cancelled").await;
    assert_eq!(Rig::shared().prompts_with(&marker).len(), 0);
    assert_eq!(studio.get(&format!("{path}?at={then}")).await["budget"], warned);
    until("it is told once", async || studio.events("type=budget.exhausted").await.len() == 1).await;

    studio.request("PATCH", &path).json(&json!({ "limitTokens": null, "limitUsd": 1 })).await.ok();
    assert!(studio.ended(&held, "completed").await["reason"].is_null());
    studio.request("DELETE", &path).await.ok();
    assert_eq!(studio.get("/api/budgets").await["budgets"], json!([]));
}

async fn a_crews_or_missions_budget_holds_its_next_step_and_nothing_else(engine: Engine) {
    let studio = Studio::start(engine).await;
    studio.price_the_model().await;
    let crew = studio.add_crew(&["kai", "ada"]).await;
    let path =
        add(&studio, json!({ "scope": "crew", "scopeId": crew["id"], "period": "total", "limitUsd": 0.0006 })).await;
    let id = studio.dispatch(&crew, json!({ "task": "Go", "strategy": "sequential" })).await;
    let held =
        studio.dispatch_when(&id, "the second is held", |dispatch| dispatch["steps"][1]["reason"].is_string()).await;
    assert_eq!(each(&held["steps"], "status"), json!(["completed", "queued"]));

    let mission =
        studio.spawn(json!({ "goal": planning(json!([{ "id": "a", "prompt": "Go" }])), "limitUsd": 0.001 })).await;
    studio
        .dispatch_when(&mission, "the summary is held", |mission| mission["closing"]["heldBy"]["scope"] == "mission")
        .await;

    assert_eq!(studio.get(&path).await["budget"]["scopeName"], "Builders");
    studio.request("DELETE", &path).await.ok();
    studio.finished(&id, "completed").await;
}

async fn a_fork_counts_towards_its_parents_budget(engine: Engine) {
    let studio = Studio::start(engine).await;
    let session = studio.create(json!({})).await;
    add(&studio, json!({ "scope": "session", "scopeId": session, "period": "total", "limitTokens": 100 })).await;
    let fork = studio.fork(&session, json!({ "at": studio.head().await })).await.session;
    let spent = studio.chat(&fork, "Go").await;
    for held in [studio.fork(&fork, json!({ "redoRunId": spent["id"] })).await, studio.send(&session, "Go").await] {
        studio.run_when(&held, "it is held", |run| run["heldBy"]["scope"] == "session").await;
    }
}

#[tokio::test]
async fn a_subagents_tokens_count_once_for_the_turn_that_sent_it() {
    let studio = Setup::sqlite().await.start().await;
    let session = studio.create(json!({})).await;
    let path =
        add(&studio, json!({ "scope": "session", "scopeId": session, "period": "total", "limitTokens": 100_000 }))
            .await;
    let delegate = r#"[[tool delegate_task {"goal": "[[usage 5000 300 0 7]]"}]]"#;
    for turns in [1, 2] {
        let usage = studio.chat(&session, delegate).await["usage"].take();
        assert_eq!([&usage["inputTokens"], &usage["cacheReadTokens"], &usage["outputTokens"]], [5120, 380, 47]);
        assert_eq!(studio.get(&path).await["budget"]["spentTokens"], turns * 5547);
    }
}
