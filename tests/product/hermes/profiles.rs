//! Hermes's profiles, on disk and on the gateway.

use crate::support::*;

#[tokio::test]
async fn profiles_are_created_renamed_activated_and_put_in_the_trash() {
    let (home, studio) = Home::with_studio().await;
    home.write("config.yaml", "model: a # mine\n");
    home.write(".env", "API_SERVER_PORT=1\nTELEGRAM_BOT_TOKEN=2\nXAI_API_KEY=3\n");
    let tell = |what: &str, body| studio.post(&format!("/api/profiles/{what}"), body);
    for name in ["", "../up", "default", "a b"] {
        assert_eq!(tell("create", json!({ "name": name })).await.status, 400, "{name}");
    }
    let made = tell("create", json!({ "name": "Work", "cloneFrom": "default", "provider": "xai" })).await.ok();
    assert_eq!(
        (&made["profile"]["config"]["model"], home.read("profiles/work/.env").as_str()),
        (&json!({ "default": "a", "provider": "xai" }), "XAI_API_KEY=3\n")
    );
    tell("create", json!({ "name": "work" })).await.refused(409, "already");
    tell("activate", json!({ "name": "absent" })).await.refused(404, "no profile");
    tell("activate", json!({ "name": "work" })).await.ok();
    tell("rename", json!({ "oldName": "work", "newName": "play" })).await.ok();
    assert_eq!(each(&studio.get("/api/profiles/list").await["profiles"], "name"), json!(["play", "default"]));
    studio.post("/api/files", json!({ "path": "a.txt" })).await.ok();
    assert!(home.read("profiles/play/config.yaml").contains("profiles/play/workspace"));
    assert!(home.read("active_profile") == "play\n" && home.has("profiles/play/workspace/a.txt"));

    tell("delete", json!({ "name": "play" })).await.refused(409, "active");
    tell("activate", json!({ "name": "default" })).await.ok();
    tell("delete", json!({ "name": "play" })).await.ok();
    assert!(
        !home.has("profiles/play")
            && !home.has("active_profile")
            && home.0.join("trash").read_dir().unwrap().count() == 1
    );
}

#[tokio::test]
async fn a_sessions_profile_is_served_by_the_gateway_or_refused() {
    let rig = Rig::own(&[]).await;
    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    studio
        .post("/api/profiles/create", json!({ "name": "work", "cloneFrom": "default", "model": "for-work" }))
        .await
        .ok();
    studio.post("/api/memory/write?profile=work", json!({ "path": "SOUL.md", "content": "All business." })).await.ok();
    studio.post("/api/patterns?profile=work", json!({ "kind": "correction", "text": "Wear a tie" })).await;
    let crew = json!({ "name": "Office", "members": [{ "profileName": "work" }] });
    studio.post("/api/sessions", json!({ "profile": "work" })).await.refused(400, "multiplex_profiles");
    studio.post("/api/crews", crew.clone()).await.refused(400, "multiplex_profiles");
    studio.post("/api/sessions", json!({ "profile": "absent" })).await.refused(400, "no such profile");

    let serve_all = async |on: bool| {
        studio.patch("/api/hermes-config", json!({ "gateway": { "multiplex_profiles": on } })).await.ok();
        rig.restart_gateway().await;
    };
    serve_all(true).await;
    let session = studio.create(json!({ "profile": "work" })).await;
    let folder = rig.home().0.join("profiles/work/workspace/build");
    std::fs::create_dir_all(&folder).unwrap();
    let sent = studio.send(&session, &format!("work-marker {}", remove(&folder))).await;
    studio.approve(&studio.pending(&sent).await, "once").await.ok();
    assert_eq!((&studio.ended(&sent, "completed").await["backend"], folder.exists()), (&json!("gateway@work"), false));
    studio
        .finished(
            &studio.dispatch(&studio.add_crew_with(crew).await, json!({ "task": "crew-marker" })).await,
            "completed",
        )
        .await;
    studio.chat("new", "plain-marker").await;
    for (marker, is_work) in [("work-marker", true), ("crew-marker", true), ("plain-marker", false)] {
        let told = rig.told_with(marker);
        assert_eq!(
            [
                told.contains("All business."),
                told.contains("Wear a tie"),
                rig.prompts_with(marker)[0]["model"] == "for-work"
            ],
            [is_work; 3],
            "{marker}"
        );
    }
    assert_eq!(studio.get("/api/profiles/list").await["profiles"][1]["sessionCount"], 2);

    serve_all(false).await;
    let failed = studio.ended(&studio.send(&session, "refused-marker").await, "failed").await;
    assert!(
        text(&failed["error"]).contains("only its default profile") && rig.prompts_with("refused-marker").is_empty()
    );
}

#[tokio::test]
async fn a_deleted_profile_stays_gone_and_its_sessions_say_why_they_fail() {
    let rig = Rig::own(&[NO_PLUGIN]).await;
    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    let create = || studio.post("/api/profiles/create", json!({ "name": "work", "cloneFrom": "default" }));
    create().await.ok();
    let pattern = studio.post("/api/patterns?profile=work", json!({ "text": "Be brief" })).await.body["pattern"].take();
    studio.patch("/api/hermes-config", json!({ "gateway": { "multiplex_profiles": true } })).await.ok();
    rig.restart_gateway().await;
    let session = studio.create(json!({ "profile": "work" })).await;
    let applied = format!("/api/sessions/{session}/patterns/{}", text(&pattern["id"]));
    studio.request("PUT", &applied).await.ok();
    studio.chat(&session, "hello").await;

    studio.post("/api/profiles/delete", json!({ "name": "work" })).await.ok();
    studio.chat("new", "hello").await;
    until("the gateway has made the folder again", async || rig.home().has("profiles/work")).await;
    assert_eq!(each(&studio.get("/api/profiles/list").await["profiles"], "name"), json!(["default"]));
    let failed = studio.ended(&studio.send(&session, "hello").await, "failed").await;
    assert!(failed["cause"] != "internal" && text(&failed["error"]).contains("profile"), "{failed}");
    studio.request("DELETE", &applied).await.ok();
    create().await.ok();
}
