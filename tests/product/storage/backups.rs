//! Backups that the server takes.

use crate::support::*;

on_both_engines! {
    a_schedule_takes_backups_when_they_are_due_and_keeps_the_newest,
}

async fn taken(studio: &Studio, count: usize) {
    until("the backup is taken", async || studio.events("type=backup.taken").await.len() == count).await;
}

async fn reasons(studio: &Studio) -> Value {
    each(&studio.get("/api/backups").await["backups"], "reason")
}

async fn a_schedule_takes_backups_when_they_are_due_and_keeps_the_newest(engine: Engine) {
    let (home, setup) = Home::empty(engine).await;
    home.write("clock", "+0");
    let mut studio = setup.with_clock_in(&home.0.join("clock")).start().await;
    let first = studio.get("/api/backups").await;
    assert_eq!([&first["schedule"], &first["backups"]], [&json!(null), &json!([])]);
    studio.request("POST", "/api/backups").await.ok();
    taken(&studio, 1).await;

    let schedule = |keep, version: &Value| json!({ "schedule": { "every": "day", "keep": keep }, "version": version });
    studio.put("/api/backup-schedule", schedule(0, &first["version"])).await.refused(400, "keep");
    studio.put("/api/backup-schedule", json!({})).await.refused(400, "schedule");
    let scheduled = studio.put("/api/backup-schedule", schedule(2, &first["version"])).await.position();
    studio.put("/api/backup-schedule", schedule(9, &first["version"])).await.refused(409, "version");
    assert_eq!(studio.get(&format!("/api/backups?at={}", scheduled - 1)).await["schedule"], json!(null));
    taken(&studio, 2).await;
    home.write("clock", "+25h");
    taken(&studio, 3).await;
    studio.stop().await;
    home.write("clock", "+50h");
    let studio = studio.setup.start().await;
    taken(&studio, 4).await;
    until("the oldest goes", async || reasons(&studio).await == json!(["scheduled", "scheduled", "manual"])).await;
    assert_eq!(studio.events("type=backup.taken").await.len(), 4);
}

#[tokio::test]
async fn a_failed_backup_is_in_the_admins_inbox_until_one_works() {
    let (home, setup) = Home::empty(Engine::Sqlite).await;
    home.write("disk", "not a folder");
    let studio = setup.with("STUDIO_BACKUP_DIR", home.0.join("disk/backups").to_str().unwrap()).start_as_owner().await;
    let member = studio.add_person("ada", "member").await;
    studio.put("/api/backup-schedule", json!({ "schedule": { "every": "hour", "keep": 3 } })).await.ok();

    let item = studio.inbox_item("failure").await;
    assert!(item["work"]["kind"] == "backups" && text(&item["error"]).contains("disk/backups"), "{item}");
    assert_eq!(studio.get("/api/backups").await["error"], item["error"]);
    assert_eq!(member.get("/api/inbox").await["items"], json!([]));

    std::fs::remove_file(home.0.join("disk")).unwrap();
    studio.request("POST", "/api/backups").await.ok();
    taken(&studio, 1).await;
    assert_eq!(studio.get("/api/inbox").await["items"], json!([]));
    assert_eq!(studio.events("type=backup.failed").await.len(), 1);
}

#[tokio::test]
async fn an_erasure_names_the_backups_that_still_have_the_chat() {
    let (home, studio) = Home::with_studio().await;
    let erase = async |chat: Value| {
        let erased = studio.request("POST", &format!("/api/sessions/{}/erase", text(&chat["sessionKey"]))).await;
        erased.ok()["unreached"].to_string()
    };
    let before = studio.chat("new", "hello").await;
    studio.request("POST", "/api/backups").await.ok();
    taken(&studio, 1).await;
    assert_eq!(erase(studio.chat("new", "hello").await).await, "[]");
    assert!(erase(before).await.contains("Earlier backups"));

    let name = studio.get("/api/backups").await["backups"][0]["name"].take();
    studio.request("DELETE", "/api/backups/..%2Fstudio.db").await.refused(404, "no such backup");
    studio.request("DELETE", &format!("/api/backups/{}", text(&name))).await.ok();
    assert_eq!(std::fs::read_dir(home.0.join("../backups")).unwrap().count(), 0);
}

#[tokio::test]
async fn an_agent_cannot_read_a_backup_folder_outside_the_data_folder() {
    let folder = tempfile::tempdir().unwrap();
    let studio = Setup::sqlite().await.with("STUDIO_BACKUP_DIR", folder.path().to_str().unwrap()).start().await;
    studio.setup.run(&["backup"]).await.unwrap();
    let read = shell(&format!("cat {}/*.backup | gzip -d | head -c 100", folder.path().display()));
    assert!(!studio.results(&studio.send_in("workspace", &read).await).await[0].contains("hermes-studio-backup"));
    assert!(studio.results(&studio.send_in("full", &read).await).await[0].contains("hermes-studio-backup"));
}
