//! Figures, prices and days.

use chrono::{Days, Utc};
use studio_domain::chat::session::{Session, SessionCommand};
use studio_domain::teams::task::{CardEdit, CardSource, Column, SortKey, SourceType, Task, TaskCommand};
use studio_domain::{Actor, Millis, SessionKey, TaskId};
use studio_store::{Change, CommandOrigin, Error};

use crate::support::*;

on_both_engines! {
    a_turn_is_counted_once_with_each_kind_of_token_at_its_price,
    days_follow_the_viewers_zone_and_a_cards_cycle_runs_from_its_start,
}

fn dollars(value: &Value) -> String {
    format!("{:.6}", value.as_f64().unwrap())
}

async fn a_turn_is_counted_once_with_each_kind_of_token_at_its_price(engine: Engine) {
    let (studio, folder) = (Studio::start(engine).await, Rig::shared().victim());
    let nothing = studio.get("/api/state-analytics").await;
    assert_eq!((&nothing["timeRange"], items(&nothing["dailyVolume"]).len()), (&Value::Null, 14));
    assert_eq!(studio.get("/api/context-usage").await["usedTokens"], 0);

    // Each call to the model is 60 fresh, 40 cached and 20 output tokens.
    let first = studio.chat("new", "hello").await;
    let price = json!({ "model": "Scripted", "input": 10, "output": 100, "cacheRead": 1 });
    let priced = studio.post("/api/prices", price).await.position();
    studio.post("/api/prices", json!({ "model": "m", "input": -1, "output": 1 })).await.refused(400, "input");
    let sent = studio.send(text(&first["sessionKey"]), &remove(&folder)).await;
    studio.deny(&studio.pending(&sent).await).await.ok();
    assert_eq!(dollars(&studio.ended(&sent, "completed").await["costUsd"]), "0.005280");
    studio.request("DELETE", "/api/prices/scripted").await.ok();
    assert_eq!(studio.get("/api/prices?source=user").await["prices"], json!([]));
    assert_eq!(studio.get(&format!("/api/prices?at={priced}")).await["prices"][0]["cacheWrite"], 10.0);

    let all = studio.get("/api/analytics?days=2").await;
    let (period, model) = (&all["period"], &all["period"]["models"][0]);
    assert_eq!((dollars(&period["costUsd"]), &period["cacheHitRate"]), ("0.005280".into(), &json!(0.4)));
    assert_eq!(
        json!([model["model"], model["provider"], model["runs"], model["unpricedRuns"]]),
        json!(["scripted", "custom", 2, 1])
    );
    assert_eq!(
        json!([period["userMessages"], period["toolCalls"], period["approvals"], period["errors"]]),
        json!([2, 1, 1, 1])
    );
    assert_eq!(all["tools"], json!([{ "tool": "terminal", "succeeded": 0, "failed": 1 }]));
    assert_eq!((&all["approvalWait"]["count"], &all["activeSessions"]), (&json!(1), &json!(1)));
    assert_eq!(items(&all["hours"]).iter().map(|hour| hour["userMessages"].as_u64().unwrap()).sum::<u64>(), 2);

    let old = studio.get("/api/state-analytics").await;
    assert_eq!(
        json!([old["totalEvents"], old["totalSessions"], old["eventTypeCounts"]["user_message"]]),
        json!([studio.head().await, 1, 2])
    );
    assert_eq!(old["toolFrequency"], json!([{ "tool": "terminal", "count": 0, "errors": 1 }]));
    let context = studio.get(&format!("/api/context-usage?sessionId={}", sent.session)).await;
    let figures =
        ["usedTokens", "maxTokens", "contextPercent", "inputTokens", "outputTokens"].map(|name| &context[name]);
    assert_eq!(json!(figures), json!([120, 128_000, 0.1, 300, 60]));
    let provider = studio.get("/api/provider-usage?force=1").await["providers"][0].take();
    assert_eq!((&provider["provider"], &provider["lines"][2]["used"]), (&json!("custom"), &json!(120.0)));
}

#[tokio::test(flavor = "multi_thread")]
async fn cache_reads_and_writes_are_counted_once_on_either_kind_of_backend() {
    for setup in [Setup::sqlite().await, Setup::sqlite().await.portable()] {
        let studio = setup.start().await;
        let price = json!({ "model": "scripted", "input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75 });
        studio.post("/api/prices", price).await.ok();
        let run = studio.chat("new", "[[usage 100 9000 900 50]]").await;
        assert_eq!(
            run["usage"],
            json!({ "inputTokens": 100, "outputTokens": 50, "cacheReadTokens": 9000, "cacheWriteTokens": 900 })
        );
        assert_eq!(dollars(&run["costUsd"]), "0.007125");
        assert_eq!(studio.get("/api/sessions").await["sessions"][0]["totalTokens"], 10_050);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cost_is_unknown_when_the_usage_is() {
    let studio = Setup::sqlite().await.portable().start().await;
    assert_eq!(studio.get("/api/analytics").await["period"]["costUsd"], 0.0);
    let sent = studio.send("new", STALL).await;
    studio.speaking(&sent).await;
    studio.stop_turn(&sent).await;
    studio.ended(&sent, "cancelled").await;
    let period = studio.get("/api/analytics").await["period"].take();
    assert_eq!((&period["costUsd"], &period["unmeasuredRuns"]), (&Value::Null, &json!(1)));
    assert_eq!(studio.get("/api/context-usage").await["usedTokens"], 7, "an estimate from 24 characters");
}

async fn days_follow_the_viewers_zone_and_a_cards_cycle_runs_from_its_start(engine: Engine) {
    let setup = Setup::new(engine, &Rig::shared()).await;
    let day = Utc::now().date_naive() - Days::new(5);
    let at = |hour, minute| Some(Millis(day.and_hms_opt(hour, minute, 0).unwrap().and_utc().timestamp_millis()));
    let history = |mut change: Change| async {
        // Kathmandu's day begins at 18:15 UTC.
        for (key, minute) in [("before", 14), ("after", 15)] {
            change.occurred_at = at(18, minute);
            let create = SessionCommand::Create { title: None, model: None, alias: None, backend: None };
            change.execute(Session::stream(&SessionKey::new(key)), create).await?;
        }
        let mut task = change.create(Task::stream(&TaskId::new("card")));
        let from = CardSource { source_type: SourceType::Manual, source_id: None, created_by: String::new() };
        let card = CardEdit { title: Some("Card".into()), ..CardEdit::default() };
        change.occurred_at = at(1, 0);
        change
            .decide(
                &mut task,
                TaskCommand::Create { card, column: Column::Todo, order: SortKey(vec![1.0]), source: from },
            )
            .await?;
        for (hour, column) in [(2, Column::InProgress), (3, Column::Done), (4, Column::Review), (5, Column::Done)] {
            change.occurred_at = at(hour, 0);
            change.decide(&mut task, TaskCommand::Move { column, order: None }).await?;
        }
        Ok::<_, Error>(change)
    };
    setup.database.store().await.commit(&CommandOrigin::new(Actor::user()), history).await.unwrap();

    let studio = setup.with("TZ", "<+0545>-5:45").start().await;
    let sessions = async |zone: &str| {
        let days = studio.get(&format!("/api/analytics?timezone={zone}")).await["days"].take();
        let on = |date: chrono::NaiveDate| {
            items(&days).iter().find(|day| day["date"] == date.to_string()).unwrap()["sessions"].clone()
        };
        json!([on(day), on(day + Days::new(1))])
    };
    assert_eq!(sessions("UTC").await, json!([2, 0]));
    assert_eq!(sessions("asia/kathmandu").await, json!([1, 1]));
    assert_eq!(sessions("Pacific/Kiritimati").await, json!([0, 2]));
    assert_eq!(sessions("").await, json!([1, 1]), "the server's own zone");
    studio.request("GET", "/api/analytics?timezone=Mars").await.refused(400, "timezone");
    studio.request("GET", "/api/analytics?days=400").await.refused(400, "days");

    let three_hours = 3 * 3_600_000;
    assert_eq!(
        studio.get("/api/analytics").await["cycleTime"],
        json!({ "count": 1, "medianMs": three_hours, "p90Ms": three_hours })
    );
    assert_eq!(studio.get("/api/analytics?days=2").await["cycleTime"], Value::Null);
    assert_eq!(studio.rows("SELECT day, cycle_ms FROM analytics_tasks").await, json!([[day.to_string(), three_hours]]));
    assert_eq!(studio.get("/api/log/verify").await["valid"], true);
}
