//! The record of what each model call was sent.

use base64::prelude::{BASE64_STANDARD, Engine as _};

use crate::support::*;

async fn call(studio: &Studio, sent: &Sent, number: usize) -> Value {
    studio.get(&format!("/api/runs/{}/calls/{number}", sent.run)).await
}

fn contents(call: &Value, kinds: &[&str]) -> Value {
    items(&call["parts"])
        .iter()
        .filter(|part| kinds.contains(&text(&part["kind"])))
        .map(|part| part["content"].clone())
        .collect()
}

on_both_engines!(each_call_shows_as_it_was_sent_and_erasure_reaches_it);

async fn each_call_shows_as_it_was_sent_and_erasure_reaches_it(engine: Engine) {
    let (rig, studio, secret) = (Rig::shared(), Studio::start(engine).await, unique());
    studio.price_the_model().await;
    let sent = studio.send("new", &steps(&[&shell(&format!("echo {secret}")), &delegating(&secret)])).await;
    studio.ended(&sent, "completed").await;
    let calls = studio.model_calls(&sent).await;
    assert_eq!(each(&calls, "subagent"), json!([null, null, "2.0/1", null]));
    for (index, request) in rig.requests_with(&secret).iter().enumerate() {
        let shown = call(&studio, &sent, index + 1).await;
        assert_eq!(contents(&shown, &["system", "message"]), request["messages"]);
        assert_eq!(contents(&shown, &["tools"])[0], request["tools"]);
        let tokens: u64 = items(&shown["parts"]).iter().map(|part| part["tokens"].as_u64().unwrap()).sum();
        assert!(tokens.abs_diff(100) < 5 && shown["call"]["costUsd"].as_f64() == Some(0.0006), "{}", shown["call"]);
    }
    let last = call(&studio, &sent, 4).await;
    let new_parts = items(&last["parts"]).iter().filter(|part| part["isNew"] == true).count();
    assert_eq!((&last["previous"], new_parts, &last["dropped"]), (&json!(2), 2, &json!([])));
    studio.request("GET", &format!("/api/runs/{}/calls/5", sent.run)).await.refused(404, "no such model call");

    let fork = studio.fork(&sent.session, json!({})).await;
    let in_fork = studio.send(&fork.session, "Again").await;
    studio.ended(&in_fork, "completed").await;
    assert!(call(&studio, &in_fork, 1).await.to_string().contains(&secret));
    if engine == Engine::Sqlite {
        studio.post("/api/log/redact", json!({ "text": secret })).await.ok();
        let redacted = call(&studio, &sent, 2).await;
        assert!(
            contents(&redacted, &["system"])[0].is_object()
                && contents(&redacted, &["message"]) == json!([null, null, null])
        );
    } else {
        studio.post(&format!("/api/sessions/{}/erase", sent.session), json!({})).await.ok();
    }
    assert!(!call(&studio, &in_fork, 1).await.to_string().contains(&secret));
    let export = studio.setup.run(&["export"]).await.unwrap();
    let lines = export.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let blobs: Vec<_> =
        lines.filter_map(|line| BASE64_STANDARD.decode(line["blob"]["base64"].as_str()?).ok()).collect();
    assert!(
        !blobs.is_empty()
            && blobs.iter().all(|blob| !String::from_utf8_lossy(blob).contains(&secret))
            && !export.contains(&secret)
    );
    assert_eq!(studio.get("/api/log/verify").await["valid"], true);
}

#[tokio::test]
async fn a_compaction_in_mid_turn_is_recorded_with_what_it_dropped() {
    let rig = Rig::own(&[("RIG_CONFIG", "compression: {threshold: 0.5, protect_first_n: 1, protect_last_n: 2}")]).await;
    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    let long = shell("seq 1 7000");
    let filling = format!("{long}[[usage 120000 0 0 20]]");
    let sent = studio.send("new", &steps(&[&long, &long, &long, &long, &filling])).await;
    let has_compacted = async || studio.model_calls(&sent).await.to_string().contains("compaction");
    until("Hermes has compacted", has_compacted).await;
    let calls = studio.model_calls(&sent).await;
    let compaction = items(&calls).iter().position(|call| call["purpose"] == "compaction").unwrap() + 1;
    until("the next call has begun", async || items(&studio.model_calls(&sent).await).len() > compaction).await;
    assert!(!items(&call(&studio, &sent, compaction + 1).await["dropped"]).is_empty());
    assert!(!items(&studio.run(&sent).await["compactedAt"]).is_empty());
}
