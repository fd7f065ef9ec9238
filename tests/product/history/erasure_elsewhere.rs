//! Removal beyond the log: at the gateway, in Hermes's log files, and in the conversations that were imported.

use crate::support::*;

async fn at_gateway(rig: &Rig, session: &str) -> String {
    rig.request("GET", &format!("/api/sessions/{session}/messages")).await.body.to_string()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_redaction_reaches_a_gateway_that_was_away_also_after_a_kill_and_nothing_comes_back() {
    let (rig, secret) = (Rig::own(&[]).await, unique());
    let proxy = Proxy::before(&rig.get("HERMES_API_URL")).await;
    let setup = Setup::new(Engine::Sqlite, &rig).await.with("HERMES_API_URL", &proxy.url);
    let mut studio = setup.with("STUDIO_IMPORT_CONVERSATIONS", "on").start().await;
    let session = text(&studio.chat("new", &format!("the key is {secret}")).await["sessionKey"]).to_owned();

    proxy.inject("DELETE", Fault::LoseRequest);
    for _ in 0..2 {
        let unreached = studio.post("/api/log/redact", json!({ "text": secret })).await.ok()["unreached"].take();
        assert!(text(&unreached[0]).contains(&session), "{unreached}");
    }
    let next = studio.send(&session, "and now?").await;
    studio.crash_and_restart().await;
    assert!(at_gateway(&rig, &session).await.contains(&secret));
    proxy.heal();
    studio.ended(&next, "completed").await;
    assert!(!at_gateway(&rig, &session).await.contains(&secret));

    // Once this has come in, the importer has read the whole copy.
    rig.request("POST", &format!("/api/sessions/{session}/chat")).json(&json!({ "message": "resumed" })).await.ok();
    until("it has come", async || studio.history(&session).await.to_string().contains("resumed")).await;
    assert!(!json!(studio.events("").await).to_string().contains(&secret));

    // An imported conversation's original goes only on request.
    let mut originals = Vec::new();
    for name in ["kept", "redacted", "erased"] {
        rig.request("POST", "/api/sessions").json(&json!({ "id": name })).await;
        originals.push(unique());
        let message = json!({ "message": format!("{name} {}", originals[originals.len() - 1]) });
        rig.request("POST", &format!("/api/sessions/{name}/chat")).json(&message).await.ok();
    }
    until("they are imported", async || items(&studio.get("/api/sessions").await["sessions"]).len() == 4).await;
    for removal in [
        studio.post("/api/log/redact", json!({ "text": originals[0] })).await.ok(),
        studio.request("POST", "/api/sessions/kept/erase").await.ok(),
    ] {
        assert!(text(&removal["unreached"][0]).contains("The original conversation in Hermes, kept"), "{removal}");
    }
    assert!(at_gateway(&rig, "kept").await.contains(&originals[0]));
    // The user may think again, when the log no longer has the text.
    studio.post("/api/log/redact", json!({ "text": originals[1] })).await.ok();
    studio.post("/api/log/redact", json!({ "text": originals[1], "deleteOriginal": true })).await.ok();
    studio.post("/api/sessions/erased/erase", json!({ "deleteOriginal": true })).await.ok();
    for name in ["redacted", "erased"] {
        assert_eq!(rig.request("GET", &format!("/api/sessions/{name}")).await.status, 404);
    }
}

#[tokio::test]
async fn the_logs_screen_shows_nothing_that_was_erased_or_redacted() {
    let (studio, [erased, redacted, kept]) = (Studio::start(Engine::Sqlite).await, [unique(), unique(), unique()]);
    let logs = async || {
        let read = async |file| studio.get(&format!("/api/logs?tail=5000&file={file}")).await.to_string();
        read("agent").await + &read("errors").await
    };
    let (read, delegate) = (json!({ "path": format!("/nowhere/{erased}") }), json!({ "goal": erased }));
    let failing = format!("{erased} [[tool read_file {read}]][[then]][[tool delegate_task {delegate}]]");
    let session = studio.chat("new", &failing).await["sessionKey"].take();
    // Hermes logs the start of a message, which cuts this text short.
    studio.chat("new", &format!("{} {redacted}", "a".repeat(60))).await;
    studio.chat("new", &kept).await;
    let count = |logs: String| [&erased[..], &redacted[..12], &kept].map(|text| logs.contains(text));
    until("Hermes has logged them", async || count(logs().await) == [true; 3]).await;

    studio.request("POST", &format!("/api/sessions/{}/erase", text(&session))).await.ok();
    studio.post("/api/log/redact", json!({ "text": redacted })).await.ok();
    assert_eq!(count(logs().await), [false, false, true]);
}

#[tokio::test]
async fn a_redacted_text_is_overwritten_in_the_log_files_of_every_profile() {
    let (home, studio) = Home::with_studio().await;
    let files = ["logs/gateway.log", "logs/agent.log.1", "profiles/work/logs/errors.log"];
    files.iter().for_each(|file| home.write(file, "2026-01-01 10:00:00,000 INFO cron: token hunter2 refused\n"));
    studio.post("/api/log/redact", json!({ "text": "hunter2" })).await.ok();
    assert!(files.iter().all(|file| home.read(file).ends_with("cron: token ******* refused\n")));
}
