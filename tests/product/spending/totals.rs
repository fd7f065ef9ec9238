//! A total says when it leaves something out.

use crate::support::*;

on_both_engines!(every_total_counts_the_turns_whose_cost_it_leaves_out);

async fn every_total_counts_the_turns_whose_cost_it_leaves_out(engine: Engine) {
    let studio = Studio::start(engine).await;
    let crew = studio.add_crew(&["kai"]).await;
    let first = studio.finished(&studio.dispatch(&crew, json!({ "task": "One" })).await, "completed").await;
    assert_eq!((&first["costUsd"], &first["uncostedRuns"]), (&Value::Null, &json!(1)));
    let budget = json!({ "scope": "global", "period": "total", "limitUsd": 5 });
    assert_eq!(studio.post("/api/budgets", budget).await.body["budget"]["uncostedRuns"], 1);

    studio.price_the_model().await;
    let second = studio.finished(&studio.dispatch(&crew, json!({ "task": "Two" })).await, "completed").await;
    assert_eq!(second["uncostedRuns"], 0);
    let key = text(&crew["members"][0]["sessionKey"]);
    for total in [
        studio.get(&format!("/api/sessions/{key}/status")).await,
        studio.get("/api/session-history").await,
        studio.get("/api/operations").await["agents"][0].take(),
    ] {
        assert_eq!((&total["costUsd"], &total["uncostedRuns"]), (&second["costUsd"], &json!(1)), "{total}");
    }
    assert_eq!(studio.get(&path_of(&crew, "/usage")).await["usage"]["members"][key]["uncostedRuns"], 1);
}
