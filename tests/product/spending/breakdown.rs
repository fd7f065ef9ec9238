//! From a range of days down to a turn.

use crate::support::*;

on_both_engines!(each_level_adds_up_to_the_one_above_while_a_turn_is_still_running);

async fn each_level_adds_up_to_the_one_above_while_a_turn_is_still_running(engine: Engine) {
    let (rig, studio) = (Rig::shared(), Studio::start(engine).await);
    studio.price_the_model().await;
    let using = |tokens: u64| format!("[[usage {tokens} 0 0 0]]");
    let crew = studio.add_crew(&["kai"]).await;
    let job = studio.add_job(json!({ "name": "Nightly", "prompt": using(4000), "crewId": crew["id"] })).await;
    studio.run_job(&job, "success").await;
    studio.finished(&studio.dispatch(&crew, json!({ "task": using(2000) })).await, "completed").await;
    let key = text(&studio.chat("new", &format!("Cheap {}", using(200))).await["sessionKey"]).to_owned();
    let pause = rig.victim();
    let running = studio.send(&key, &(using(800) + &wait_while(&pause))).await;
    until("its command runs", async || pause.join("in").exists()).await;

    let two_days = studio.get("/api/analytics?days=2&timezone=Asia/Kathmandu").await;
    let (from, to) = (text(&two_days["days"][0]["date"]), text(&two_days["days"][1]["date"]));
    let range = studio.get(&format!("/api/analytics?from={from}&to={to}&timezone=Asia/Kathmandu")).await;
    let by_hour: u64 =
        items(&range["periodHours"]).iter().filter_map(|hour| hour["usage"]["inputTokens"].as_u64()).sum();
    assert_eq!(
        [&range["period"]["usage"]["inputTokens"], &range["totals"]["usage"]["inputTokens"], &json!(by_hour)],
        [7000; 3]
    );
    let span = format!("since={}&until={}", range["since"], range["until"]);
    let work = studio.get(&format!("/api/analytics/work?{span}")).await["items"].take();
    assert_eq!(each(&each(&work, "work"), "id"), json!([job, crew["id"], key]));
    assert_eq!(
        [each(&each(&work, "spent"), "costUsd"), each(&work, "turns")],
        [json!([0.02, 0.01, 0.005]), json!([1, 1, 2])]
    );
    let turns = studio.get(&format!("/api/analytics/work/{key}?{span}")).await["turns"].take();
    assert_eq!((&turns[0]["runId"], each(&each(&turns, "spent"), "tokens")), (&json!(running.run), json!([800, 200])));
    assert_eq!(studio.session(&key).await["totalTokens"], 1000);
    let meter = studio.get(&format!("/api/context-usage?sessionId={key}")).await;
    assert_eq!([&meter["usedTokens"], &meter["isExact"]], [&json!(800), &json!(true)]);

    studio.stop_turn(&running).await;
    studio.ended(&running, "cancelled").await;
    assert_eq!(studio.get(&format!("/api/analytics/work?{span}")).await["items"], work);
    assert_eq!(studio.session(&key).await["totalTokens"], 1000);
    studio.request("DELETE", &format!("/api/sessions?sessionKey={key}")).await.ok();
    for path in ["work".to_owned(), format!("work/{key}")] {
        let listed = studio.get(&format!("/api/analytics/{path}?{span}")).await.to_string();
        assert!(listed.contains(&key) && !listed.contains("Cheap"), "{listed}");
    }
    assert_eq!(studio.get("/api/analytics?from=2020-02-29").await["period"]["events"], 0);
    studio.request("GET", &format!("/api/analytics?from={to}&to={from}")).await.refused(400, "must end on or after");
    studio.request("GET", "/api/analytics?from=yesterday").await.refused(400, "not a date");
    let offers = studio.get("/api/backends/gateway/models").await["models"].take();
    assert_eq!([&offers[0]["id"], &offers[0]["price"]["input"]], [&Value::Null, &json!(5.0)]);
}
