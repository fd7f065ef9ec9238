//! Where a turn's cost and its model's window come from, and what a budget does about a model without a price.

use crate::support::model_servers::{Kind, MODEL, ModelServer, WINDOW};
use crate::support::*;

on_both_engines! {
    a_budget_in_dollars_holds_only_the_turns_of_a_model_that_it_could_not_count,
}

async fn add(studio: &Studio, id: &str, kind: Kind) -> ModelServer {
    let server = ModelServer::start(kind).await;
    assert_eq!(studio.post("/api/backends", json!({ "id": id, "url": server.url })).await.status, 201);
    server
}

async fn ask(studio: &Studio, backend: &str, model: &str) -> Sent {
    studio.send(&studio.create(json!({ "backendOverride": backend, "model": model })).await, "Hi").await
}

/// Its source, its dollars and its window.
async fn cost(studio: &Studio, backend: &str, model: &str) -> Value {
    let run = studio.ended(&ask(studio, backend, model).await, "completed").await;
    json!([run["priceSource"], run["costUsd"], run["context"]["window"]])
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cost_is_the_users_or_else_the_providers_or_nothing_on_a_local_server_or_the_lists_or_unknown() {
    let studio = Setup::sqlite().await.start().await;
    for kind in [Kind::Ollama, Kind::LmStudio, Kind::OlderLmStudio, Kind::LlamaCpp, Kind::Vllm] {
        let id = format!("{kind:?}");
        add(&studio, &id, kind).await;
        assert_eq!(cost(&studio, &id, MODEL).await, json!(["local", 0.0, WINDOW]), "{kind:?}");
    }
    assert_eq!(cost(&studio, "Ollama", "big:cloud").await[0], "unknown");

    // Both are on this machine too.
    add(&studio, "proxy", Kind::Proxy).await;
    add(&studio, "router", Kind::OpenRouter).await;
    let all = studio.get("/api/prices").await;
    let listed = items(&all["prices"]).iter().find(|it| it["model"] == "gpt-4o" && it["provider"] == "openai").unwrap();
    let usd = (1000.0 * listed["input"].as_f64().unwrap() + 100.0 * listed["output"].as_f64().unwrap()) / 1e6;
    assert!(usd > 0.0 && listed["source"] == "list" && all["list"]["name"] == "genai-prices");
    assert_eq!(cost(&studio, "proxy", "gpt-4o").await, json!(["list", usd, 128_000]));
    assert_eq!(cost(&studio, "proxy", "homemade").await, json!(["unknown", null, 200_000]));
    assert_eq!(cost(&studio, "router", "gpt-4o").await, json!(["reported", 0.25, 128_000]));
    assert_eq!(cost(&studio, "router", "own-key").await[1], 5.25);

    for (backend, model) in [("router", "gpt-4o"), ("Vllm", MODEL)] {
        studio.post("/api/prices", json!({ "model": model, "input": 1000, "output": 0 })).await.ok();
        assert_eq!(items(&cost(&studio, backend, model).await)[..2], [json!("user"), json!(1.0)]);
    }
    assert_eq!(cost(&studio, "proxy", "gpt-4o-2024-08-06").await[0], "user");
    let period = studio.get("/api/analytics").await["period"].take();
    assert_eq!(period["unpricedRuns"], 2);
    assert!((period["costUsd"].as_f64().unwrap() - (8.5 + usd)).abs() < 1e-9, "earlier runs keep their costs");
    let unknown = "SELECT count(*) FROM analytics_runs WHERE price_source = 'unknown' AND cost_usd IS NULL";
    assert_eq!(studio.rows(unknown).await, json!([[2]]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_model_that_ollama_has_unloaded_keeps_its_window_and_so_its_history() {
    let mut studio = Setup::sqlite().await.start().await;
    let ollama = add(&studio, "ollama", Kind::Ollama).await;
    let session = studio.create(json!({ "backendOverride": "ollama" })).await;
    let window = async |studio: &Studio| {
        studio.get(&format!("/api/context-usage?sessionId={session}")).await["maxTokens"].take()
    };
    assert_eq!(window(&studio).await, 4096);
    let long = "word ".repeat(4000) + "end";
    studio.chat(&session, &long).await;
    assert_eq!(window(&studio).await, WINDOW);

    ollama.seen.lock().is_loaded = false;
    studio.crash_and_restart().await;
    studio.chat(&session, "And?").await;
    let prompts = ollama.seen.lock().prompts.clone();
    assert!(prompts.len() == 2 && prompts[1].1.to_string().contains(&long), "it was summarised or cut");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_local_server_behind_hermes_is_free_and_has_its_own_window() {
    let ollama = ModelServer::start(Kind::Ollama).await;
    let config = json!({ "model": { "default": MODEL, "base_url": ollama.url, "context_length": null } });
    let rig = Rig::own(&[("RIG_CONFIG", &config.to_string())]).await;
    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    let run = studio.chat("new", "Hi").await;
    assert_eq!(json!([run["priceSource"], run["costUsd"], run["context"]["window"]]), json!(["local", 0.0, WINDOW]));
}

async fn a_budget_in_dollars_holds_only_the_turns_of_a_model_that_it_could_not_count(engine: Engine) {
    let studio = Studio::start(engine).await;
    let proxy = add(&studio, "proxy", Kind::Proxy).await;
    let budget = async |fields: Value| studio.post("/api/budgets", fields).await.body["budget"]["id"].take();
    budget(json!({ "scope": "global", "period": "total", "limitTokens": 1_000_000 })).await;
    for _a_limit_in_tokens_needs_no_price in 0..2 {
        assert_eq!(cost(&studio, "proxy", "homemade").await[0], "unknown");
    }
    let id = budget(json!({ "scope": "global", "period": "total", "limitUsd": 5 })).await;
    let held = ask(&studio, "proxy", "Homemade").await;
    let run = studio.run_when(&held, "it is held", |run| run["reason"].is_string()).await;
    assert!(text(&run["reason"]).contains("Homemade has no price") && run["heldBy"]["budgetId"] == id, "{run}");

    for model in ["gpt-4o", "unmetered", "unmetered"] {
        cost(&studio, "proxy", model).await;
    }
    assert_eq!((&studio.run(&held).await["status"], proxy.keys().len()), (&json!("queued"), 5));
    let standing = studio.get(&format!("/api/budgets/{}", text(&id))).await["budget"].take();
    assert_eq!(
        standing["unpriced"],
        json!([{ "model": "homemade", "backend": "proxy", "tokens": 2200, "hasPrice": false }])
    );

    studio.post("/api/prices", json!({ "model": "homemade", "input": 0, "output": 0 })).await.ok();
    assert_eq!(studio.ended(&held, "completed").await["costUsd"], 0.0);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_imported_conversation_without_a_price_holds_nothing() {
    let rig = Rig::own(&[]).await;
    let said = json!({ "messages": [{ "role": "user", "content": "Elsewhere" }] });
    rig.request("POST", "/v1/chat/completions").json(&said).await.ok();
    let studio = Setup::new(Engine::Sqlite, &rig).await.with("STUDIO_IMPORT_CONVERSATIONS", "on").start().await;
    until("it is imported", async || studio.get("/api/analytics").await["period"]["unpricedRuns"] == 1).await;
    let budget = studio.post("/api/budgets", json!({ "scope": "global", "period": "total", "limitUsd": 5 })).await;
    assert_eq!(budget.body["budget"]["unpriced"], json!([]));
    studio.chat("new", "Here").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn what_a_gateways_provider_charged_is_counted_for_the_turn_in_which_it_rose() {
    let (studio, rig) = (Setup::without_plugin().await.start().await, Rig::without_plugin());
    let session = studio.create(json!({})).await;
    for (total, cost) in [("0.5", 0.5), ("0.75", 0.25)] {
        let sent = studio.send(&session, &remove(&rig.victim())).await;
        let asked = studio.pending(&sent).await;
        // Hermes 0.19.0 has the column and leaves it empty. Later releases fill it in.
        let charge = "import sqlite3, sys\nwith sqlite3.connect(sys.argv[1], timeout=30) as state:\n state.execute('UPDATE sessions SET actual_cost_usd = ? WHERE id = ?', sys.argv[2:])";
        let mut python = tokio::process::Command::new(rig.get("HERMES_PYTHON"));
        python.args(["-c", charge]).arg(rig.home().0.join("state.db")).args([total, &session]);
        assert!(python.status().await.unwrap().success());
        studio.deny(&asked).await.ok();
        let run = studio.ended(&sent, "completed").await;
        assert_eq!((&run["priceSource"], &run["costUsd"]), (&json!("reported"), &json!(cost)));
    }
}
