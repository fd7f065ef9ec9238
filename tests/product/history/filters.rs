//! Search, the audit filter and the console find what the screens show.

use crate::support::*;

on_both_engines! {
    search_finds_tool_results_and_what_a_fork_has_inherited,
    the_audit_trail_is_filtered_by_its_sentences_and_stands_still_in_the_past,
    the_consoles_days_are_those_of_analytics_in_any_zone,
}

async fn search_finds_tool_results_and_what_a_fork_has_inherited(engine: Engine) {
    let studio = Studio::start(engine).await;
    let first =
        studio.chat("new", r#"[[tool terminal {"command": "expr 1234 \\* 1111"}]][[then]][[say Counted.]]"#).await;
    let parent = text(&first["sessionKey"]);
    let second = studio.chat(parent, "[[say Left behind.]]").await;
    let fork = studio.fork(parent, json!({ "redoRunId": second["id"], "message": "Other" })).await;
    studio.ended(&fork, "completed").await;
    let find = async |query: &str| studio.get(&format!("/api/search?q={query}")).await["results"].take();

    let result = find("1370974").await;
    assert_eq!((each(&result, "tool"), each(&result, "sessionKey")), (json!(["terminal"]), json!([parent])));
    assert!(text(&result[0]["snippet"]).contains("1370974"));
    assert_eq!(each(&find(&format!("1370974&sessionKey={}", fork.session)).await, "sessionKey"), json!([fork.session]));
    assert_eq!(find(&format!("behind&sessionKey={}", fork.session)).await, json!([]));
    let totals = studio.get("/api/analytics").await["totals"].take();
    let messages = totals["userMessages"].as_u64().unwrap() + totals["replies"].as_u64().unwrap();
    assert_eq!(studio.get("/api/session-history").await["messages"], messages);

    studio.request("DELETE", &format!("/api/sessions?sessionKey={parent}")).await.ok();
    assert_eq!((each(&find("1370974").await, "sessionKey"), find("behind").await), (json!([fork.session]), json!([])));
}

async fn the_audit_trail_is_filtered_by_its_sentences_and_stands_still_in_the_past(engine: Engine) {
    let studio = Studio::start(engine).await;
    let card = studio.add_card(json!({ "title": "Then" })).await;
    let path = format!("/api/tasks/{card}");
    let then = studio.patch(&path, json!({ "priority": "high" })).await.position();
    studio.patch(&path, json!({ "title": "Now" })).await.ok();
    let told =
        async |query: &str| each(&studio.get(&format!("/api/audit/entries?{query}")).await["entries"], "sentence");
    assert_eq!(told("q=CHANGED+the+prio").await, json!(["You changed the priority of “Now”"]));
    assert_eq!(items(&told("q=修改了&lang=zh-CN").await).len(), 2);
    assert_eq!(text(&studio.get("/api/audit/export?format=csv&q=changed+the").await).lines().count(), 3);
    assert_eq!(
        told(&format!("stream=task/{card}&at={then}")).await,
        json!(["You changed the priority of “Then”", "You added “Then” to Backlog"])
    );
}

async fn the_consoles_days_are_those_of_analytics_in_any_zone(engine: Engine) {
    let studio = Studio::start(engine).await;
    studio.chat("new", "Hello").await;
    // At any moment, one of these is on another day than UTC.
    for timezone in ["Pacific/Kiritimati", "Pacific/Pago_Pago"] {
        let days = studio.get(&format!("/api/analytics?days=2&timezone={timezone}")).await["days"].take();
        let day = &items(&days).iter().find(|day| day["models"] != json!([])).unwrap()["date"];
        let sql = "WITH runs AS (SELECT * FROM analytics_runs) SELECT ended_day, count(*) AS turns FROM runs GROUP BY 1 ORDER BY 1;";
        let answer = studio.post("/api/analytics/sql", json!({ "sql": sql, "timezone": timezone })).await.ok();
        assert_eq!((&answer["columns"], &answer["rows"]), (&json!(["ended_day", "turns"]), &json!([[day, 1]])));
    }
}
