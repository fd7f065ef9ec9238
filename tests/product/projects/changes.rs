//! What a turn is shown to have changed.

use crate::support::*;

on_both_engines!(a_turns_changes_have_every_kind_of_file, the_file_browser_shows_the_folder_as_it_was);

async fn a_turns_changes_have_every_kind_of_file(engine: Engine) {
    let studio = Studio::start(engine).await;
    let files = [
        ("edited.txt", "one\ntwo\n"),
        ("gone.txt", "bye\n"),
        ("old.txt", "moved\n"),
        ("run.sh", "true\n"),
        (".gitignore", "*.log\n"),
    ];
    let project = studio.add_project(&files).await;
    let before = project.snapshot();
    let command = r"printf 'one\n2\n' > edited.txt; rm gone.txt; mkdir 新; mv old.txt 新/new.txt; chmod +x run.sh; ln -s edited.txt link; printf 'a\0b' > data.bin; head -c 11000000 /dev/zero > film; echo x > build.log";
    let sent = studio.work_in(&project, command).await;

    let list = studio.changes(&sent).await;
    let kinds = [
        "added data.bin",
        "modified edited.txt",
        "added film",
        "deleted gone.txt",
        "added link",
        "modified run.sh",
        "renamed 新/new.txt",
    ];
    assert_eq!(outline(&list), kinds);
    let [binary, edited, large, _, link, script, renamed] = items(&list["changes"]) else { unreachable!() };
    assert_eq!(edited["diff"], "--- a/edited.txt\n+++ b/edited.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n");
    assert_eq!([&binary["binary"], &binary["after"]["size"], &binary["diff"]], [&json!(true), &json!(3), &Value::Null]);
    assert_eq!([&large["after"]["kept"], &large["after"]["size"]], [&json!(false), &json!(11_000_000)]);
    assert_eq!([&link["after"]["isLink"], &renamed["from"]], [&json!(true), &json!("old.txt")]);
    assert_eq!([&script["before"]["mode"], &script["after"]["mode"]], ["644", "755"]);
    assert_eq!(
        studio.turn(&sent).await["changes"],
        json!({ "files": 7, "addedLines": 2, "removedLines": 2, "undone": false })
    );
    let earlier = format!("/api/checkpoints/{}/file?path=edited.txt&side=before", edited["before"]["checkpoint"]);
    assert_eq!(studio.request("GET", &earlier).await.body, "one\ntwo\n");
    assert_eq!(each(&studio.get(&project.route("/changes")).await["turns"], "runId"), json!([sent.run]));

    let undone = studio.undo(&sent, json!({})).await;
    assert_eq!(undone["reasons"], json!([{ "path": "film", "reason": "not_kept" }]));
    assert_eq!(project.read("build.log"), "x\n");
    ["film", "build.log"].iter().for_each(|name| std::fs::remove_file(project.folder().join(name)).unwrap());
    assert_eq!(project.snapshot(), before);
}

async fn the_file_browser_shows_the_folder_as_it_was(engine: Engine) {
    let studio = Studio::start(engine).await;
    let project = studio.add_project(&[("same.txt", "same"), ("a.txt", "0\n")]).await;
    let first = studio.work_in(&project, "echo 1 >> a.txt; echo b > b.txt").await;
    let at = studio.head().await;
    studio.work(&first.session, "echo 2 >> a.txt; rm b.txt; echo c > c.txt").await;

    let past = format!("/api/files?sessionKey={}&at={at}", first.session);
    let listing = studio.get(&past).await;
    assert_eq!(
        [each(&listing["entries"], "path"), listing["inexact"].clone()],
        [json!(["a.txt", "b.txt", "same.txt"]), json!(false)]
    );
    for (path, content) in [("a.txt", "0\n1\n"), ("b.txt", "b\n"), ("same.txt", "same")] {
        assert_eq!(studio.get(&format!("{past}&action=read&path={path}")).await["content"], content);
    }
    let whole = format!("/api/sessions/{}/changes", first.session);
    let list = studio.get(&whole).await;
    assert_eq!(outline(&list), ["modified a.txt", "added c.txt"]);
    assert_eq!(list["totals"], json!({ "files": 2, "addedLines": 3, "removedLines": 0 }));
    assert_eq!(outline(&studio.get(&format!("{whole}?at={at}")).await), ["modified a.txt", "added b.txt"]);
}

#[tokio::test]
async fn a_file_tool_and_a_subagent_count_and_a_turn_that_changes_nothing_takes_no_checkpoint() {
    let studio = Studio::start(Engine::Sqlite).await;
    let project = studio.add_project(&[("a.txt", "one\n")]).await;
    let reading = studio.send_to(&project, &tool("read_file", json!({ "path": "a.txt" }))).await;
    assert!(studio.results(&reading).await[0].contains("one"));
    assert!(studio.turn(&reading).await["changes"].is_null() && outline(&studio.changes(&reading).await).is_empty());
    assert!(!studio.setup.database.folder.path().join("checkpoints").exists());

    let patch = tool("patch", json!({ "path": "a.txt", "old_string": "one", "new_string": "two" }));
    let sent = studio.send(&reading.session, &steps(&[&patch, &delegating(&shell("echo hi > sub.txt"))])).await;
    studio.ended(&sent, "completed").await;
    assert_eq!(outline(&studio.changes(&sent).await), ["modified a.txt", "added sub.txt"]);
}

#[tokio::test]
async fn an_acp_agent_and_the_command_line_work_in_the_project_and_can_be_undone() {
    let rig = Rig::own(&[]).await;
    let setup = Setup::new(Engine::Sqlite, &rig).await.with("HERMES_AGENT_PATH", &rig.get("HERMES_BIN"));
    let studio =
        setup.with("HERMES_CLI_ENABLED", "true").with("HERMES_CLI_COMMAND", &rig.get("HERMES_BIN")).start().await;
    studio.post("/api/assistant/agents", json!({ "id": "hermes" })).await.ok();
    let files = [("a.txt", "one\n"), ("CLAUDE.md", "Indent with spaces.")];
    let project = studio.add_project_with(&files, json!({ "instructions": "Answer in rhyme." })).await;
    for backend in ["acp:hermes", "hermes-runtime"] {
        let marker = unique();
        let message = format!("{marker} {}", shell("echo two >> a.txt"));
        let sent =
            studio.send_with(json!({ "projectId": project.id, "backendOverride": backend, "message": message })).await;
        studio.ended(&sent, "completed").await;
        let told = rig.prompts_with(&marker)[0].to_string();
        assert!(
            told.contains("Answer in rhyme.") && told.matches("Indent with spaces.").count() == 1,
            "{backend}: {told}"
        );
        assert_eq!(outline(&studio.changes(&sent).await), ["modified a.txt"], "{backend}");
        // The command line reports no calls, so its changes may have to be confirmed.
        let choice = if backend == "acp:hermes" { json!({}) } else { json!({ "paths": ["a.txt"] }) };
        assert_eq!(studio.undo(&sent, choice).await["restored"], json!(["a.txt"]));
        assert_eq!(project.read("a.txt"), "one\n");
    }
}

#[tokio::test]
async fn what_a_command_changed_while_studio_was_dead_can_be_undone_once_it_is_confirmed() {
    let mut studio = Studio::start(Engine::Sqlite).await;
    let project = studio.add_project(&[("a.txt", "one\n"), (".gitignore", "wait\n"), ("wait/in", "")]).await;
    let command = "echo >> wait/in; while [ -d wait ]; do sleep 0.1; done; echo two >> a.txt";
    let sent = studio.send_to(&project, &shell(command)).await;
    until("the command runs", async || !project.read("wait/in").is_empty()).await;
    studio.kill().await;
    std::fs::remove_dir_all(project.folder().join("wait")).unwrap();
    until("the command has written", async || project.read("a.txt") == "one\ntwo\n").await;
    let studio = studio.setup.start().await;
    studio.ended(&sent, "completed").await;
    assert_eq!(studio.undo(&sent, json!({})).await["reasons"], json!([{ "path": "a.txt", "reason": "uncertain" }]));
    assert_eq!(studio.undo(&sent, json!({ "paths": ["a.txt"] })).await["restored"], json!(["a.txt"]));
    assert_eq!(project.read("a.txt"), "one\n");
}
