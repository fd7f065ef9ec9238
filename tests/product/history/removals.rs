//! What a browser is told to take out of its drafts.

use studio_domain::Actor;
use studio_domain::noop_command::{Ignore, NoopCommand};
use studio_store::{Change, CommandOrigin};

use crate::support::*;

on_both_engines! {
    a_client_finds_what_was_removed_since_it_last_asked,
}

async fn a_client_finds_what_was_removed_since_it_last_asked(engine: Engine) {
    let (setup, secret) = (Setup::new(engine, &Rig::shared()).await.portable(), format!("密钥'{}", unique()));
    let (mut studio, quoted) = (setup.start().await, secret.replace('\'', "''"));
    let parent = studio.create(json!({})).await;
    let session = studio.fork(&parent, json!({ "at": studio.head().await })).await.session;
    let mut both = [&parent, &session];
    both.sort();
    studio.post("/api/log/redact", json!({ "text": format!(" {secret}\n") })).await.ok();
    let erased =
        studio.post(&format!("/api/sessions/{session}/erase"), json!({ "withParents": true })).await.position();
    studio.crash_and_restart().await;

    let texts = json!(["unrelated", format!("my {secret}!"), format!("SELECT '{quoted}'")]);
    let since =
        async |after: u64| studio.post("/api/log/removals", json!({ "after": after, "texts": texts })).await.ok();
    let reply = |found: Value, sessions: Value| json!({ "ok": true, "latest": erased, "found": found, "erased": sessions, "unknownUntil": null });
    assert_eq!(since(0).await, reply(json!([secret, quoted]), json!(both)));
    assert_eq!(since(erased).await, reply(json!([]), json!([])), "what is typed afterwards is the user's own");
    let events = json!(studio.events("").await);
    studio.kill().await;
    let kept = setup.database.store().await.secret("fingerprints").await.unwrap().unwrap();
    assert!(!kept.contains(&secret) && !events.to_string().contains(&secret));
}

#[tokio::test]
async fn a_fingerprint_goes_after_thirty_days_and_a_client_is_then_told_that_it_cannot_know() {
    let (setup, secret) = (Setup::sqlite().await.portable(), unique());
    let mut studio = setup.start().await;
    studio.post("/api/log/redact", json!({ "text": secret })).await.ok();
    studio.kill().await;
    let store = setup.database.store().await;
    let mut traces: Value = serde_json::from_str(&store.secret("fingerprints").await.unwrap().unwrap()).unwrap();
    traces[0]["at"] = json!(studio_store::now().0 - 31 * 24 * 60 * 60 * 1000);
    let age = |mut change: Change| async {
        change.set_secret("fingerprints", Some(&traces.to_string()))?;
        change.execute(NoopCommand::stream("age"), Ignore).await.map(|()| change)
    };
    store.commit(&CommandOrigin::new(Actor::user()), age).await.unwrap();
    drop(store);

    let studio = setup.start().await;
    until("it has expired", async || !studio.events("type=fingerprints.expired").await.is_empty()).await;
    let reply = studio.post("/api/log/removals", json!({ "after": 0, "texts": [secret] })).await.ok();
    assert!(reply["found"] == json!([]) && reply["unknownUntil"].is_number(), "{reply}");
}
