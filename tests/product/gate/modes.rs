//! What runs, asks and is refused in each mode.

use crate::support::*;

#[tokio::test]
async fn a_plan_changes_nothing_until_it_is_accepted_into_another_mode() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    let folder = rig.victim();
    std::fs::write(folder.join("notes"), "the notes").unwrap();
    let note = unique();
    let calls = [
        tool("read_file", json!({ "path": folder.join("notes") })),
        shell(&format!("cat {0}/notes; touch {0}/touched; chmod 000 {0}/notes", folder.display())),
        writing(&folder.join("written")),
        remove(&folder),
        tool("memory", json!({ "action": "add", "target": "memory", "content": note })),
        delegating(&writing(&folder.join("delegated"))),
    ];
    let sent = studio.send_in("plan", &calls.join("[[then]]")).await;
    let results = studio.results(&sent).await;
    assert!(results[..2].iter().all(|result| result.contains("the notes")), "{results:#?}");
    assert!(results[2..].iter().all(|result| result.contains("plan mode")), "{results:#?}");
    assert_eq!((std::fs::read_dir(&folder).unwrap().count(), studio.approvals(&sent).await), (1, json!([])));
    assert!(!std::fs::metadata(folder.join("notes")).unwrap().permissions().readonly());

    let fork = studio.fork(&sent.session, json!({})).await;
    assert_eq!(studio.session(&fork.session).await["mode"], "plan");
    let accepted =
        json!({ "sessionKey": sent.session, "mode": "workspace", "message": writing(&folder.join("written")) });
    studio.ended(&studio.send_with(accepted).await, "completed").await;
    assert!(folder.join("written").exists());
    studio.change(&sent.session, json!({ "mode": "yolo" })).await.refused(400, "plan, ask, workspace, full");
}

#[tokio::test]
async fn in_ask_each_write_and_command_asks_and_a_write_shows_its_diff() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Postgres).await);
    let file = rig.victim().join("made.txt");
    std::fs::write(&file, "old\n").unwrap();
    let read = tool("read_file", json!({ "path": file }));
    let sent = studio.send_in("ask", &steps(&[&read, &writing(&file), &delegating(&shell("echo hello"))])).await;
    let write = studio.pending(&sent).await;
    assert!(text(&write["diff"]).ends_with("-old\n+made"), "{write}");
    assert_eq!((lines_in(&file), &write["expiresAt"]), (vec!["old".into()], &Value::Null));
    studio.approve(&write, "once").await.ok();
    let command = studio.pending(&sent).await;
    assert!(command["action"] == "echo hello" && command["subagent"].is_string(), "{command}");
    studio.approve(&command, "once").await.ok();
    assert!(studio.results(&sent).await[2].contains("hello"));
    assert_eq!(lines_in(&file), ["made"]);
}

#[tokio::test]
async fn hermess_own_switches_pass_no_call_that_studio_asks_about_and_nobody_is_asked_twice() {
    let rig = Rig::own(&[("RIG_CONFIG", "approvals: {mode: 'off'}")]).await;
    rig.home().write(".env", rig.home().read(".env") + "HERMES_YOLO_MODE=1\n");
    rig.restart_gateway().await;
    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    let folder = rig.victim();
    let sent = studio.send("new", &remove(&folder)).await;
    let request = studio.pending(&sent).await;
    assert!(folder.exists());
    studio.approve(&request, "once").await.ok();
    studio.ended(&sent, "completed").await;
    assert_eq!((folder.exists(), items(&studio.approvals(&sent).await).len()), (false, 1));

    // In `full`, Hermes's settings say what asks, and nothing is confined.
    let outside = tempfile::tempdir().unwrap();
    let sent = studio.send_in("full", &remove(outside.path())).await;
    studio.ended(&sent, "completed").await;
    assert_eq!((outside.path().exists(), studio.approvals(&sent).await), (false, json!([])));
}

#[tokio::test]
async fn a_stricter_mode_holds_from_the_next_call_of_a_running_turn() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    let (pause, file) = (rig.victim(), rig.victim().join("made"));
    let sent = studio.send("new", &steps(&[&wait_while(&pause), &writing(&file)])).await;
    until("the first call runs", async || pause.join("in").exists()).await;
    assert_eq!(studio.change(&sent.session, json!({ "mode": "plan" })).await.ok()["entry"]["mode"], "plan");
    std::fs::remove_dir_all(pause).unwrap();
    assert!(studio.results(&sent).await[1].contains("plan mode") && !file.exists());
}

#[tokio::test]
async fn any_model_of_the_provider_can_be_picked_without_an_alias() {
    let (rig, studio, marker) = (Rig::shared(), Studio::start(Engine::Sqlite).await, unique());
    assert!(items(&each(&studio.get("/api/models").await["models"], "id")).contains(&json!("scripted-unaliased")));
    let sent = studio.send_with(json!({ "message": marker, "model": "scripted-unaliased" })).await;
    assert_eq!(studio.ended(&sent, "completed").await["model"], "scripted-unaliased");
    assert_eq!(rig.prompts_with(&marker)[0]["model"], "scripted-unaliased");
}

#[tokio::test]
async fn in_ask_a_rule_approves_only_into_the_sandbox_and_a_diff_shows_no_hidden_file() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    studio.post("/api/rules", json!({ "effect": "allow", "tool": "terminal", "pattern": "*" })).await;
    let (inside, outside) = (rig.victim().join("made"), tempfile::tempdir().unwrap());
    let touch = shell(&format!("touch {} {}/made", inside.display(), outside.path().display()));
    let sent = studio.send_in("ask", &steps(&[&touch, &writing(&rig.home().0.join("config.yaml"))])).await;
    let request = studio.pending(&sent).await;
    studio.deny(&request).await.ok();
    assert_eq!((inside.exists(), outside.path().join("made").exists(), &request["diff"]), (true, false, &Value::Null));
}

#[tokio::test]
async fn a_turn_that_began_in_full_in_the_home_folder_cannot_write_there_once_it_is_confined() {
    let rig = Rig::own(&[("RIG_CONFIG", "terminal: {cwd: '~'}")]).await;
    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    let (pause, user) = (rig.victim(), rig.home().0.with_file_name("user"));
    std::fs::create_dir(user.join("notes")).unwrap();
    let sent = studio.send_in("full", &steps(&[&wait_while(&pause), &shell("touch ~/notes/made")])).await;
    until("the first call runs", async || pause.join("in").exists()).await;
    studio.change(&sent.session, json!({ "mode": "workspace" })).await.ok();
    std::fs::remove_dir_all(pause).unwrap();
    assert!(studio.results(&sent).await[1].contains("Permission denied") && !user.join("notes/made").exists());
}

#[tokio::test]
async fn a_summary_uses_no_tool_even_with_full_access() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    let made = rig.victim().join("made");
    let session = studio.create(json!({ "mode": "full" })).await;
    studio.chat(&session, "Opening").await;
    let topic = shell(&format!("touch {}", made.display()));
    let asked = studio.post(&format!("/api/sessions/{session}/summarise"), json!({ "topic": topic })).await.ok();
    let run = studio.ended(&Sent { session, run: text(&asked["runId"]).to_owned() }, "completed").await;
    assert!(text(&run["output"]).contains("no tool can be used") && !made.exists(), "{run}");
}
