//! Finding the gateway, and saying what is wrong with it.

use crate::support::*;

async fn status(studio: &Studio) -> Value {
    studio.get("/api/connection-status").await
}

/// Sends a message that must fail for `cause`, say so, and still be there.
async fn fails(studio: &Studio, cause: &str, saying: &str) {
    let sent = studio.send("new", "Do not lose this.").await;
    let run = studio.ended(&sent, "failed").await;
    assert!(run["cause"] == cause && text(&run["error"]).contains(saying), "{run}");
    assert_eq!(each(&studio.history(&sent.session).await, "text"), json!(["Do not lose this."]));
}

#[tokio::test]
async fn the_gateway_is_found_from_the_hermes_home() {
    let studio = Studio::start(Engine::Sqlite).await;
    let found = status(&studio).await;
    assert_eq!([&found["status"], &found["label"], &found["chatMode"]], ["enhanced", "Enhanced", "enhanced-hermes"]);
    assert_eq!([&found["hermesUrl"], &found["activeModel"]], [&Rig::shared().get("HERMES_API_URL"), "scripted"]);
    let capabilities = studio.get("/api/gateway-status").await["capabilities"].take();
    assert!(capabilities.as_object().unwrap().values().all(|has| has == true), "{capabilities}");
    assert_eq!(studio.get("/api/ping").await["status"], 200);
}

#[tokio::test]
async fn a_home_saved_by_notepad_works_and_a_broken_config_is_named() {
    let (rig, home) = (Rig::shared(), tempfile::tempdir().unwrap());
    let env = std::fs::read_to_string(format!("{}/.env", rig.get("HERMES_HOME"))).unwrap();
    let saved: Vec<u8> =
        format!("\u{feff}{}", env.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(home.path().join(".env"), saved).unwrap();
    std::fs::write(home.path().join("config.yaml"), "model: [unclosed").unwrap();

    let found = status(&Setup::sqlite().await.with("HERMES_HOME", home.path().to_str().unwrap()).start().await).await;
    assert_eq!(found["chatMode"], "enhanced-hermes");
    assert!(text(&found["warnings"][0]).contains("config.yaml is not valid YAML"));
}

#[tokio::test]
async fn a_gateway_that_is_down_is_reported_and_found_again_by_itself() {
    let proxy = Proxy::before(&Rig::shared().get("HERMES_API_URL")).await;
    proxy.inject("/", Fault::LoseRequest);
    let studio = Setup::sqlite().await.with("HERMES_API_URL", &proxy.url).start().await;
    let down = status(&studio).await;
    assert_eq!([&down["status"], &down["chatMode"], &down["cause"]], ["disconnected", "disconnected", "unreachable"]);
    studio.request("GET", "/api/ping").await.refused(503, &proxy.url);
    studio.request("GET", "/api/models").await.refused(503, "cannot be reached");
    assert_eq!(studio.get("/api/auth-check").await["authenticated"], true);
    fails(&studio, "unreachable", &proxy.url).await;

    proxy.heal();
    until("it is found again", async || status(&studio).await["chatReady"] == true).await;
}

#[tokio::test]
async fn a_gateway_that_never_answers_counts_as_down_and_one_that_stumbles_is_not_taken_for_a_plain_server() {
    let proxy = Proxy::before(&Rig::shared().get("HERMES_API_URL")).await;
    let studio = Setup::sqlite().await.with("HERMES_API_URL", &proxy.url).start().await;
    for (route, fault) in [("/health", Fault::HoldReply), ("/capabilities", Fault::LoseReply)] {
        proxy.inject(route, fault);
        let found = studio.get("/api/connection-status?refresh=true").await;
        assert_eq!(
            (&found["chatMode"], &found["capabilities"]["chatCompletions"]),
            (&json!("disconnected"), &json!(false))
        );
    }
}

#[tokio::test]
async fn a_refused_key_is_reported_and_can_be_put_right_in_settings() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    let (key, save) = (rig.get("HERMES_API_TOKEN"), async |fields: Value| {
        studio.request("PATCH", "/api/settings").json(&fields).await
    });
    save(json!({ "hermesApiKey": "wrong-key" })).await.ok();
    assert_eq!(status(&studio).await["cause"], "key_refused");
    fails(&studio, "key_refused", "refused the key").await;

    save(json!({ "hermesToken": key, "hermesUrl": format!("{}/v1/", rig.get("HERMES_API_URL")) })).await.ok();
    studio.chat("new", "hello").await;
    let settings = studio.get("/api/settings").await;
    assert_eq!([&settings["hermesUrl"], &settings["sources"]["hermesToken"]], [&rig.get("HERMES_API_URL"), "saved"]);
    assert!(
        !json!([settings, studio.events("").await]).to_string().contains(&key),
        "the key is in neither reply nor log"
    );
    save(json!({ "hermesUrl": "ftp://localhost" })).await.refused(400, "hermesUrl must start with http");

    let overruled = Setup::sqlite().await.with("HERMES_API_TOKEN", "wrong-key").start().await;
    overruled.request("PATCH", "/api/settings").json(&json!({ "hermesToken": key })).await.ok();
    assert_eq!(status(&overruled).await["cause"], "key_refused", "the variable beats the setting");
}

#[tokio::test]
async fn a_gateway_that_is_full_or_dies_mid_run_is_reported_and_nothing_is_sent_twice() {
    let (rig, marker) = (Rig::own(&[NO_PLUGIN, ("MAX_RUNS", "1")]).await, unique());
    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    let sent = studio.send("new", &format!("{STALL}{marker}")).await;
    studio.speaking(&sent).await;
    fails(&studio, "full", "is full").await;

    studio.request("POST", "/api/stop-hermes").await.refused(409, "middle of a turn");
    rig.kill_gateway();
    let lost = studio.ended(&sent, "interrupted").await;
    assert!(lost["output"] == "t1" && text(&lost["error"]).contains("stopped answering"), "{lost}");
    assert_eq!(status(&studio).await["chatMode"], "disconnected");

    rig.restart_gateway().await;
    let again = studio.send(&sent.session, &remove(&rig.victim())).await;
    let asked = studio.pending(&again).await;
    studio.request("POST", "/api/stop-hermes").await.refused(409, "middle of a turn");
    rig.kill_gateway();
    rig.restart_gateway().await;
    assert_eq!(studio.ended(&again, "interrupted").await["cause"], "backend_lost");
    studio.approve(&asked, "once").await.refused(409, "cancelled with its turn");
    assert_eq!(rig.prompts_with(&marker).len(), 1);
}
