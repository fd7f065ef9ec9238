//! Long conversations.

use crate::support::*;

on_both_engines! {
    a_summary_that_is_asked_for_replaces_the_turns_unless_it_fails_or_is_erased,
}

const ASKS_FOR_SUMMARY: &str = "Write a summary";

#[tokio::test(flavor = "multi_thread")]
async fn the_five_hundredth_turn_is_sent_a_summary_and_the_latest_turns() {
    let studio = Setup::sqlite().await.portable().with("STUDIO_CONTEXT_WINDOW", "2000").start().await;
    let (session, marker) = (studio.create(json!({})).await, unique());
    let mut last = Value::Null;
    for number in 1..=500 {
        let body = json!({ "sessionKey": session, "message": format!("{marker} number {number}."), "wait": true });
        last = studio.post("/api/sessions/send", body).await.ok()["run"].take();
        assert_eq!(last["status"], "completed");
    }
    let request = Rig::shared().prompts_with(&format!("{marker} number 500.")).remove(0);
    let sent = each(&request["messages"], "content");
    assert!(
        text(&sent[0]).contains(ASKS_FOR_SUMMARY)
            && sent.to_string().contains("number 499.")
            && sent.to_string().len() < 7000,
        "{sent}"
    );
    let recorded = studio.get(&format!("/api/runs/{}/sent", text(&last["id"]))).await;
    assert_eq!(items(&each(&recorded["history"], "content")), &items(&sent)[..items(&sent).len() - 1]);

    let all = studio.get(&format!("/api/history?sessionKey={session}&limit=0")).await["messages"].take();
    let summaries = items(&all).iter().filter(|message| message["role"] == "system").count();
    assert!((10..50).contains(&summaries) && items(&all).len() == 1000 + summaries, "{summaries}");
    let counted = studio.get("/api/analytics").await["totals"].take();
    assert_eq!((&counted["userMessages"], &counted["models"][0]["runs"]), (&json!(500), &json!(500 + summaries)));
}

async fn a_summary_that_is_asked_for_replaces_the_turns_unless_it_fails_or_is_erased(engine: Engine) {
    let (studio, rig, secret) = (Studio::start(engine).await, Rig::shared(), unique());
    let parent = text(&studio.chat("new", &secret).await["sessionKey"]).to_owned();
    let session = studio.fork(&parent, json!({})).await.session;
    let summarise = async |topic: &str, status: &str| {
        let reply = studio.post(&format!("/api/sessions/{session}/summarise"), json!({ "topic": topic })).await.ok();
        studio.ended(&Sent { session: session.clone(), run: text(&reply["runId"]).into() }, status).await;
    };
    let next_history = async || {
        let marker = unique();
        studio.chat(&session, &marker).await;
        rig.prompts_with(&marker)[0]["messages"].to_string()
    };
    summarise("[[fail 400]]", "failed").await;
    assert!(next_history().await.contains(&format!("echo: {secret}")));
    summarise(&format!("[[say We spoke of {secret}.]]"), "completed").await;
    let history = next_history().await;
    assert!(history.contains(&format!("We spoke of {secret}.")) && !history.contains("echo: "), "{history}");

    let copies = studio.events(&format!("type=session.bound&sessionKey={session}")).await;
    assert_eq!(copies.len(), 2, "the gateway's session begins afresh too");
    studio.post(&format!("/api/sessions/{parent}/erase"), json!({})).await.ok();
    let copy = format!("/api/sessions/{}", text(&copies[1]["payload"]["backendSession"]));
    until("the gateway's copy is gone", async || rig.request("GET", &copy).await.status == 404).await;
    assert!(!json!(studio.events("").await).to_string().contains(&secret) && !next_history().await.contains(&secret));
    assert!(!rig.request("GET", &format!("{copy}/messages")).await.body.to_string().contains(&secret));
}
