//! The room that checkpoints take, and their erasure and export.

use std::path::Path;

use crate::support::*;

on_both_engines!(erasure_and_redaction_reach_checkpoints, an_exported_turn_can_be_undone_after_its_import);

/// The files of the data folder that have this text.
fn files_with(folder: &Path, secret: &str) -> String {
    let found = std::process::Command::new("grep").args(["-rlaF", secret]).arg(folder).output().unwrap();
    String::from_utf8(found.stdout).unwrap()
}

async fn erasure_and_redaction_reach_checkpoints(engine: Engine) {
    let studio = Studio::start(engine).await;
    let (erased, redacted) = (format!("erased-{}", unique()), format!("redacted-{}", unique()));
    let long = format!("{}{redacted}\n", "a line of a long file\n".repeat(5000));
    let project = studio.add_project(&[("one.txt", &erased), ("two.txt", &redacted), ("long.txt", &long)]).await;
    let doomed = studio.work_in(&project, "rm one.txt").await;
    let kept = studio.work_in(&project, "rm two.txt; sed -i 1d long.txt").await;
    studio.work(&kept.session, "rm long.txt").await;
    let data = studio.setup.database.folder.path();
    assert!(studio.changes(&doomed).await.to_string().contains(&erased));
    assert!(engine == Engine::Postgres || !files_with(data, &erased).is_empty());

    studio.post(&format!("/api/sessions/{}/erase", doomed.session), json!({})).await.ok();
    studio.post("/api/log/redact", json!({ "text": redacted })).await.ok();
    assert_eq!([files_with(data, &erased), files_with(data, &redacted)], ["", ""]);
    let shown = studio.get(&format!("/api/sessions/{}/changes", kept.session)).await;
    assert!(outline(&shown).len() == 2 && !shown.to_string().contains(&redacted), "{shown}");
    assert!(!studio.get("/api/log?limit=1000").await.to_string().contains("one.txt"));
    assert_eq!(studio.undo(&kept, json!({})).await["restored"], json!([]), "a redacted text is not written to a file");
    assert_eq!(studio.get("/api/log/verify").await["valid"], true);

    let later = studio.work_in(&project, "echo new > new.txt").await;
    assert_eq!(studio.undo(&later, json!({})).await["restored"], json!(["new.txt"]));
}

async fn an_exported_turn_can_be_undone_after_its_import(engine: Engine) {
    let mut studio = Studio::start(engine).await;
    let long = "a line of a long file\n".repeat(5000);
    let project = studio.add_project(&[("long.txt", &long)]).await;
    let sent = studio.work_in(&project, "sed -i 7s/line/row/ long.txt").await;
    studio.stop().await;
    let other = Setup::sqlite().await;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, studio.setup.run(&["export"]).await.unwrap()).unwrap();
    other.run(&["import", file.path().to_str().unwrap()]).await.unwrap();
    assert_eq!(other.start().await.undo(&sent, json!({})).await["restored"], json!(["long.txt"]));
    assert!(project.read("long.txt") == long);
}

#[tokio::test]
async fn a_one_line_change_takes_little_room_and_the_oldest_checkpoints_are_dropped_first() {
    let studio = Studio::start(Engine::Sqlite).await;
    let long: String = (0..20_000).map(|number| format!("line {number}\n")).collect();
    let project = studio.add_project(&[("long.txt", &long)]).await;
    let used = async |field: &str| studio.get("/api/checkpoints").await[field].as_u64().unwrap();
    let first = studio.work_in(&project, "sed -i 1s/line/row/ long.txt").await;
    let after_one = used("changeBytes").await;
    studio.work(&first.session, "sed -i 9000s/line/row/ long.txt").await;
    assert!(used("changeBytes").await - after_one < 1000);

    let mut turns = Vec::new();
    for _ in 0..3 {
        turns.push(studio.work(&first.session, "head -c 250000 /dev/urandom > noise").await);
    }
    studio.patch("/api/checkpoints", json!({ "limitBytes": 5 })).await.refused(400, "limitBytes");
    studio.patch("/api/checkpoints", json!({ "limitBytes": 1_100_000 })).await.ok();
    assert!(used("usedBytes").await <= 1_100_000);
    assert_eq!(studio.undo(&turns[2], json!({})).await["restored"], json!(["noise"]));
    let dropped = studio.changes(&first).await;
    assert_eq!(
        [&dropped["changes"][0]["path"], &dropped["changes"][0]["before"]["kept"]],
        [&json!("long.txt"), &json!(false)]
    );

    studio.request("DELETE", &project.route("/checkpoints")).await.ok();
    assert_eq!(used("usedBytes").await, 0);
}

#[tokio::test]
async fn a_turn_in_a_folder_that_has_outgrown_the_limit_goes_on_and_says_what_is_missing() {
    let studio = Studio::start(Engine::Sqlite).await;
    let project = studio.add_project(&[]).await;
    studio.patch("/api/checkpoints", json!({ "limitBytes": 1_000_000 })).await.ok();
    let sent = studio.work_in(&project, "head -c 600000 /dev/zero > film").await;
    assert!(text(&studio.turn(&sent).await["changes"]["missed"]).contains("more than 0.5 MB"));
    assert!(text(&studio.changes(&sent).await["missed"]).contains("more than 0.5 MB"));
}

#[tokio::test]
async fn an_ignore_file_that_never_ends_is_named_and_not_read() {
    let studio = Studio::start(Engine::Sqlite).await;
    for command in [
        "mkfifo .gitignore",
        "mkdir a; ln -s /dev/zero a/.gitignore",
        "mkdir -p a/.git/info; mkfifo a/.git/info/exclude",
    ] {
        let sent = studio.work_in(&studio.add_project(&[]).await, command).await;
        assert!(text(&studio.changes(&sent).await["missed"]).contains("is not an ordinary file"), "{command}");
    }
}

#[tokio::test]
async fn an_undo_does_not_delete_a_moved_file_whose_original_it_cannot_bring_back() {
    let studio = Studio::start(Engine::Sqlite).await;
    let project = studio.add_project(&[("old.txt", "thesis\n")]).await;
    let sent = studio.work_in(&project, "mv old.txt new.txt; echo more >> new.txt").await;
    studio.request("DELETE", &project.route("/checkpoints")).await.ok();
    assert_eq!(studio.undo(&sent, json!({})).await["conflicts"], json!(["new.txt", "old.txt"]));
    assert_eq!(project.read("new.txt"), "thesis\nmore\n");
}
