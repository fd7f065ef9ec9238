//! `backup` and `restore` on the command line.

use std::os::unix::fs::PermissionsExt;

use super::unpacked;
use crate::support::hooks::Hooks;
use crate::support::*;

on_both_engines! {
    a_backup_beside_a_running_server_restores_everything_on_the_other_engine,
    replacing_a_log_needs_a_stopped_server_and_keeps_a_backup_of_it,
}

async fn back_up(setup: &Setup) -> String {
    setup.run(&["backup"]).await.unwrap().lines().last().unwrap().to_owned()
}

async fn titles(studio: &Studio) -> Value {
    each(&studio.get("/api/tasks").await["tasks"], "title")
}

async fn a_backup_beside_a_running_server_restores_everything_on_the_other_engine(engine: Engine) {
    let (hooks, studio) = (Hooks::start().await, Setup::new(engine, &Rig::shared()).await.start_as_owner().await);
    let project = studio.add_project(&[("tides.txt", "low\n")]).await;
    let turn = studio.work_in(&project, "echo high > tides.txt").await;
    let channel = studio.add_channel(hooks.channel("webhook")).await;
    studio.add_person("ada", "member").await;
    let token = studio.make_token(&["read"]).await;

    let backup = back_up(&studio.setup).await;
    assert_eq!(std::fs::metadata(&backup).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!unpacked(&backup).contains(text(&hooks.channel("webhook")["url"])));
    assert_eq!(each(&studio.get("/api/backups").await["backups"], "reason"), json!(["manual"]));
    let other =
        Setup::new(if engine == Engine::Sqlite { Engine::Postgres } else { Engine::Sqlite }, &Rig::shared()).await;
    let checked = other.run(&["restore", "--check", &backup]).await.unwrap();
    other.run(&["restore", &backup]).await.unwrap();
    other.run(&["verify", "--anchor", checked.trim().rsplit(' ').next().unwrap()]).await.unwrap();

    let restored = other.start_as_owner().await;
    assert_eq!(restored.with_token(studio.token.as_deref()).status_of("/api/tasks").await, 401);
    assert_eq!(restored.with_token(Some(&token)).status_of("/api/tasks").await, 200);
    restored.log_in("ada", &password_of("ada")).await.ok();
    restored.request("POST", &format!("/api/channels/{channel}/test")).await.ok();
    assert_eq!(hooks.taken("webhook").len(), 1);
    assert_eq!(restored.undo(&turn, json!({})).await["restored"], json!(["tides.txt"]));
    assert_eq!(project.read("tides.txt"), "low\n");
    assert_eq!(restored.events("type=backup.restored").await.len(), 1);
}

async fn replacing_a_log_needs_a_stopped_server_and_keeps_a_backup_of_it(engine: Engine) {
    let (_, setup) = Home::empty(engine).await;
    let mut studio = setup.start().await;
    studio.add_card(json!({ "title": "Early" })).await;
    let backup = back_up(&setup).await;
    studio.add_card(json!({ "title": "Late" })).await;
    let all = titles(&studio).await;

    assert!(setup.run(&["restore", "--replace", &backup]).await.unwrap_err().contains("stop"));
    studio.stop().await;
    assert!(setup.run(&["restore", &backup]).await.unwrap_err().contains("--replace"));
    let said = setup.run(&["restore", "--replace", &backup]).await.unwrap();
    let mut studio = setup.start().await;
    assert_eq!(titles(&studio).await, json!(["Early"]));

    studio.stop().await;
    let replaced = said.split("replaced is in ").nth(1).unwrap().lines().next().unwrap().trim_end_matches('.');
    setup.run(&["restore", "--replace", replaced]).await.unwrap();
    assert_eq!(titles(&setup.start().await).await, all);
}

#[tokio::test]
async fn a_turn_that_was_under_way_in_the_backup_does_not_run_its_tools_again() {
    let mut studio = Studio::start(Engine::Sqlite).await;
    let (folder, hold) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let effects = folder.path().join("effects");
    let effect = shell(&format!("echo once >> {}", effects.display()));
    let running = studio.send_in("full", &steps(&[&wait_while(hold.path()), &effect])).await;
    let queued = studio.send(&running.session, &effect).await;
    until("the first tool runs", async || hold.path().join("in").exists()).await;
    let backup = back_up(&studio.setup).await;
    drop(hold);
    studio.ended(&queued, "completed").await;
    studio.stop().await;

    assert!(studio.setup.run(&["restore", "--replace", &backup]).await.unwrap().contains("now stopped: 2"));
    let studio = studio.setup.start().await;
    studio.ended(&running, "cancelled").await;
    studio.ended(&queued, "cancelled").await;
    studio.chat(&running.session, "[[say Still here.]]").await;
    assert_eq!(lines_in(&effects).len(), 2);
}

#[tokio::test]
async fn a_bad_file_is_named_and_changes_nothing() {
    let (home, mut studio) = Home::with_studio().await;
    studio.add_card(json!({ "title": "Kept" })).await;
    let (setup, whole) = (studio.setup.clone(), std::fs::read(back_up(&studio.setup).await).unwrap());
    studio.stop().await;
    let mut flipped = whole.clone();
    flipped[whole.len() - 6] ^= 1;
    let file = home.0.join("bad.backup").display().to_string();
    for (bytes, said) in [
        (whole[..whole.len() - 40].to_vec(), "damaged or cut short"),
        (flipped, "damaged or cut short"),
        (Vec::new(), "not a backup"),
        (setup.run(&["export"]).await.unwrap().into_bytes(), "hermes-studio import"),
    ] {
        home.write("bad.backup", bytes);
        for flag in ["--check", "--replace"] {
            let refusal = setup.run(&["restore", flag, &file]).await.unwrap_err();
            assert!(refusal.contains("bad.backup") && refusal.contains(said), "{refusal}");
        }
    }
    assert!(setup.run(&["backup", &file]).await.unwrap_err().contains("is not a backup"));
    let mut studio = setup.start().await;
    assert_eq!(titles(&studio).await, json!(["Kept"]));
    assert_eq!(each(&studio.get("/api/backups").await["backups"], "reason"), json!(["manual"]));

    studio.stop().await;
    setup.database.tamper("UPDATE events SET subject = 'other' WHERE position = 1").await;
    assert!(setup.run(&["backup"]).await.unwrap_err().contains("event 1 is altered"));
}

#[tokio::test]
async fn a_key_that_was_given_as_a_setting_stays_out_of_the_backup() {
    const KEY: &str = "a key that is kept somewhere else";
    let (hooks, studio) = (Hooks::start().await, Setup::sqlite().await.with("STUDIO_SECRET_KEY", KEY).start().await);
    let channel = studio.add_channel(hooks.channel("webhook")).await;
    let backup = back_up(&studio.setup).await;
    assert!(!unpacked(&backup).contains(KEY));

    let other = Setup::sqlite().await;
    assert!(other.run(&["restore", &backup]).await.unwrap().contains("Secrets that cannot be read"));
    let other = other.with("STUDIO_SECRET_KEY", KEY);
    assert!(!other.run(&["restore", "--replace", &backup]).await.unwrap().contains("cannot be read"));
    other.start().await.request("POST", &format!("/api/channels/{channel}/test")).await.ok();
    assert_eq!(hooks.taken("webhook").len(), 1);
}

#[tokio::test]
async fn a_database_is_not_migrated_until_its_backup_has_been_taken() {
    let (home, setup) = Home::empty(Engine::Sqlite).await;
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/format-1/studio.db");
    std::fs::copy(fixture, setup.database.folder.path().join("studio.db")).unwrap();
    home.write("a-file", "");
    let blocked = setup.clone().with("STUDIO_BACKUP_DIR", home.0.join("a-file/backups").to_str().unwrap());
    assert!(blocked.run(&["rebuild"]).await.unwrap_err().contains("Nothing was changed"));
    assert_eq!(setup.database.column("SELECT description FROM _sqlx_migrations").await, ["log"]);

    let export = setup.run(&["export"]).await.unwrap();
    let list = setup.start().await.get("/api/backups").await;
    let backup = unpacked(&format!("{}/{}", text(&list["folder"]), text(&list["backups"][0]["name"])));
    assert_eq!(backup.split_once('\n').unwrap().1, export, "the older release can import what follows the header");
}

#[tokio::test]
async fn a_restore_turns_retention_off_keeps_later_backups_and_wakes_no_trigger() {
    let (_, mut studio) = Home::with_studio().await;
    let project = studio.add_project(&[]).await;
    let fields =
        json!({ "source": "event", "eventTypes": ["task.created"], "projectId": project.id, "prompt": "Look." });
    let trigger = studio.add_trigger(fields).await;
    let card = studio.add_card(json!({ "title": "Elsewhere at first" })).await;
    studio.add_card(json!({ "title": "First", "projectId": project.id })).await;
    studio.deliveries(&trigger, 1).await;
    studio.patch(&format!("/api/tasks/{card}"), json!({ "projectId": project.id })).await.ok();
    studio.put("/api/retention", json!({ "policy": { "chatDays": 30 } })).await.ok();
    let backup = back_up(&studio.setup).await;
    let schedule_one = async |studio: &Studio| {
        studio.put("/api/backup-schedule", json!({ "schedule": { "every": "day", "keep": 1 } })).await.ok();
        until("it is taken", async || !studio.events("type=backup.taken").await.is_empty()).await;
    };
    schedule_one(&studio).await;
    studio.stop().await;

    assert!(studio.setup.run(&["restore", "--replace", &backup]).await.unwrap().contains("Retention is now off"));
    let studio = studio.setup.start().await;
    assert_eq!(studio.get("/api/retention").await["policy"]["chatDays"], json!(null));
    schedule_one(&studio).await;
    studio.add_card(json!({ "title": "Second", "projectId": project.id })).await;
    let deliveries = studio.deliveries(&trigger, 2).await;
    let newest = studio.get(&format!("/api/trigger-deliveries/{}", text(&deliveries[1]["id"]))).await;
    assert!(newest.to_string().contains("Second"), "{newest}");
    let reasons = each(&studio.get("/api/backups").await["backups"], "reason");
    assert_eq!(reasons, json!(["scheduled", "restore", "scheduled", "manual"]));
}
