//! The history of memory, skills and the config.

use crate::support::*;

on_both_engines! {
    every_change_is_a_revision_that_can_be_put_back_or_erased,
}

async fn revisions(studio: &Studio, path: &str, count: usize) -> Value {
    let list = async || Some(studio.get(&format!("/api/revisions?path={path}")).await["revisions"].take());
    eventually("the revision is there", async || list().await.filter(|list| items(list).len() == count)).await
}

fn restore(studio: &Studio, revision: &Value) -> Request {
    studio.request("POST", &format!("/api/revisions/{}/restore", text(&revision["id"])))
}

async fn every_change_is_a_revision_that_can_be_put_back_or_erased(engine: Engine) {
    let ((home, setup), secret) = (Home::empty(engine).await, unique());
    home.write("SOUL.md", "one\n");
    let mut studio = setup.start().await;
    revisions(&studio, "", 0).await;
    home.write("SOUL.md", format!("one\n{secret}\n"));
    until("the watch has seen it", async || studio.head().await == 2).await;
    let list = revisions(&studio, "SOUL.md", 2).await;
    assert_eq!(
        (each(&list, "kind"), each(&list, "actor")),
        (json!(["changed", "found"]), json!(["via:disk", "system"]))
    );
    assert_eq!(
        studio.get(&format!("/api/revisions/{}", text(&list[0]["id"]))).await["diff"],
        format!("@@ -1 +1,2 @@\n one\n+{secret}\n")
    );

    let erased = studio.post("/api/log/redact", json!({ "text": secret })).await.ok();
    assert!(text(&erased["unreached"][0]).contains("files in the Hermes home"));
    restore(&studio, &list[0]).await.refused(409, "erased");
    studio.crash_and_restart().await;
    assert_eq!(each(&revisions(&studio, "SOUL.md", 2).await, "erased"), json!([true, false]));

    studio.kill().await;
    std::fs::remove_file(home.0.join("SOUL.md")).unwrap();
    let studio = setup.start().await;
    assert_eq!(revisions(&studio, "SOUL.md", 3).await[0]["kind"], "deleted");
    restore(&studio, &list[1]).await.ok();
    assert_eq!(
        (home.read("SOUL.md").as_str(), &revisions(&studio, "SOUL.md", 4).await[0]["restores"]),
        ("one\n", &list[1]["id"])
    );
    assert_eq!(items(&studio.get("/api/revisions?at=2").await["revisions"]).len(), 2);
    assert_eq!(studio.get("/api/log/verify").await["valid"], true);
}

#[tokio::test]
async fn a_revision_of_the_config_has_no_secret_and_a_restore_keeps_the_current_ones() {
    let (home, studio) = Home::with_studio().await;
    let before = "# mine\nmodel:\n  default: a\n  api_key: sk-first-0123456789abcdef\n";
    home.write("config.yaml", before);
    studio
        .patch("/api/hermes-config", json!({ "model": { "default": "b", "api_key": "sk-second-0123456789abcdef" } }))
        .await
        .ok();
    let oldest = items(&studio.get("/api/revisions?path=config.yaml").await["revisions"]).last().unwrap().clone();
    assert!(!studio.get(&format!("/api/revisions/{}", text(&oldest["id"]))).await.to_string().contains("sk-"));
    assert_eq!(restore(&studio, &oldest).await.ok()["missingSecrets"], json!([]));
    assert_eq!(home.read("config.yaml"), before.replace("first", "second"));
    assert_eq!(studio.post("/api/log/redact", json!({ "text": "0123456789abcdef" })).await.ok()["events"], 0);
}

#[tokio::test]
async fn a_restore_of_the_config_loses_no_secret_unasked_and_can_itself_be_undone() {
    let (home, studio) = Home::with_studio().await;
    home.write("config.yaml", "model:\n  default: a\n");
    let server =
        json!({ "mcp_servers": { "hub": { "command": "hub", "env": { "HUB_TOKEN": "hunter2-0123456789" } } } });
    studio.patch("/api/hermes-config", server).await.ok();
    let (list, whole) =
        (studio.get("/api/revisions?path=config.yaml").await["revisions"].take(), home.read("config.yaml"));
    let (with, without, name) = (&list[0], &list[1], "mcp_servers.hub.env.HUB_TOKEN");
    let at_risk = async |revision: &Value| {
        studio.get(&format!("/api/revisions/{}", text(&revision["id"]))).await["losesSecrets"].take()
    };
    assert_eq!([at_risk(with).await, at_risk(without).await], [json!([]), json!([name])]);
    restore(&studio, without).await.refused(409, name);
    restore(&studio, without).json(&json!({ "loseSecrets": ["another"] })).await.refused(409, name);
    assert_eq!((home.read("config.yaml"), home.has("trash")), (whole.clone(), false));

    let agreed = json!({ "loseSecrets": [name] });
    assert_eq!(restore(&studio, without).json(&agreed).await.ok()["missingSecrets"], json!([name]));
    assert!(!home.read("config.yaml").contains("hunter2"));
    restore(&studio, with).await.ok();
    assert_eq!(home.read("config.yaml"), whole);

    // With no copy that has the secret, it could only be left empty.
    restore(&studio, without).json(&agreed).await.ok();
    std::fs::remove_dir_all(home.0.join("trash")).unwrap();
    restore(&studio, with).await.refused(409, name);
}

#[tokio::test]
async fn a_profiles_revisions_follow_its_renaming_and_are_not_its_namesakes() {
    let (home, studio) = Home::with_studio().await;
    let create = || studio.post("/api/profiles/create", json!({ "name": "work" }));
    create().await.ok();
    for content in ["one", "two"] {
        studio.post("/api/memory/write?profile=work", json!({ "path": "SOUL.md", "content": content })).await.ok();
    }
    studio.post("/api/profiles/rename", json!({ "oldName": "work", "newName": "job" })).await.ok();
    create().await.ok();
    assert_eq!(studio.get("/api/revisions?path=SOUL.md&profile=work").await["revisions"], json!([]));
    restore(&studio, &studio.get("/api/revisions?path=SOUL.md&profile=job").await["revisions"][1]).await.ok();
    assert!(home.read("profiles/job/SOUL.md") == "one" && !home.has("profiles/work/SOUL.md"));
}

#[tokio::test]
async fn a_change_a_creation_and_a_deletion_are_undone_and_later_changes_stay() {
    let (home, studio) = Home::with_studio().await;
    let undo = |revision: &Value| studio.request("POST", &format!("/api/revisions/{}/undo", text(&revision["id"])));
    let write = async |path: &str, content: &str| {
        studio.post("/api/memory/write", json!({ "path": path, "content": content })).await.ok();
        studio.get("/api/revisions").await["revisions"][0].take()
    };
    let created = write("SOUL.md", "a\nb\nc\n").await;
    let changed = write("SOUL.md", "A\nb\nc\n").await;
    restore(&studio, &changed).await.refused(409, "like that already");
    let shown = studio.get(&format!("/api/revisions/{}", text(&changed["id"]))).await;
    assert!(shown["restoreObstacle"].is_string() && shown["undoObstacle"].is_null(), "{shown}");
    let later = write("SOUL.md", "A\nb\nC\n").await;
    undo(&created).await.refused(409, "a later change");
    undo(&changed).await.ok();
    assert_eq!(home.read("SOUL.md"), "a\nb\nC\n");
    undo(&changed).await.refused(409, "no longer has this change");
    undo(&later).await.ok();
    undo(&created).await.ok();
    assert!(!home.has("SOUL.md"));
    undo(&revisions(&studio, "SOUL.md", 6).await[0]).await.ok();
    assert_eq!(home.read("SOUL.md"), "a\nb\nc\n");

    home.write("config.yaml", "model:\n  default: a\n  api_key: sk-kept-0123456789abcdef\nterminal:\n  timeout: 5\n");
    studio.patch("/api/hermes-config", json!({ "model": { "default": "b" } })).await.ok();
    let changed = studio.get("/api/revisions").await["revisions"][0].take();
    studio.patch("/api/hermes-config", json!({ "terminal": { "timeout": 9 } })).await.ok();
    undo(&changed).await.ok();
    assert_eq!(
        home.read("config.yaml"),
        "model:\n  default: a\n  api_key: sk-kept-0123456789abcdef\nterminal:\n  timeout: 9\n"
    );
}
