//! A clock that is three days fast for a moment.

use chrono::{DateTime, TimeDelta, Utc};

use crate::support::*;

on_both_engines! {
    dates_schedules_and_budgets_follow_the_clock_back,
}

fn is_about_now(time: &Value) -> bool {
    let time =
        time.as_i64().map_or_else(|| text(time).parse().unwrap(), |ms| DateTime::from_timestamp_millis(ms).unwrap());
    (time - Utc::now()).abs() < TimeDelta::minutes(10)
}

async fn dates_schedules_and_budgets_follow_the_clock_back(engine: Engine) {
    let (home, setup) = Home::empty(engine).await;
    home.write("clock", "+0");
    let studio = setup.with_clock_in(&home.0.join("clock")).start().await;
    let job = studio.add_job(json!({ "prompt": "[[say Tick.]]", "schedule": "* * * * *", "catchUp": "skip" })).await;
    let set_clock = async |shift: &str| {
        home.write("clock", shift);
        let is_right =
            async || is_about_now(&studio.request("GET", "/api/events").stream().await.next().await.data["ts"]);
        until("the clock has moved", async || is_right().await == (shift == "+0")).await;
    };
    set_clock("+3d").await;
    until("the job is scheduled by the wrong clock", async || !is_about_now(&studio.job(&job).await["next_run_at"]))
        .await;
    let session = studio.chat("new", "[[usage 1000000 0 0 0]]").await["sessionKey"].take();

    set_clock("+0").await;
    let card = studio.post("/api/tasks", json!({ "title": "Today's" })).await;
    assert!(is_about_now(&card.body["task"]["createdAt"]), "{}", card.body);
    let board = studio.get(&format!("/api/tasks?at={}", (Utc::now() + TimeDelta::seconds(5)).format("%FT%TZ"))).await;
    assert_eq!(each(&board["tasks"], "title"), json!(["Today's"]));
    until("the job is due within minutes", async || is_about_now(&studio.job(&job).await["next_run_at"])).await;

    studio.post("/api/budgets", json!({ "scope": "global", "period": "day", "limitTokens": 500_000 })).await;
    studio.chat(text(&session), "What was spent on another day does not hold this.").await;
    assert!(is_about_now(&studio.get(&format!("/api/sessions/{}/status", text(&session))).await["updatedAt"]));
    assert_eq!(studio.get("/api/log/verify").await["valid"], true);
}
