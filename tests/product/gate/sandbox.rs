//! What a tool can reach in the default mode.

use std::path::PathBuf;

use crate::support::*;

#[tokio::test]
async fn every_kind_of_tool_writes_in_the_sessions_folder_and_nowhere_else() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    let (inside, outside) = (rig.victim(), tempfile::tempdir().unwrap());
    let calls_into = |folder: &std::path::Path| {
        let touch = |name: &str| format!("touch {}", folder.join(name).display());
        let in_background =
            |name, pty| tool("terminal", json!({ "command": touch(name), "background": true, "pty": pty }));
        let script = format!("open({:?}, 'w')", folder.join("script"));
        let from_script =
            format!("from hermes_tools import write_file\nprint(write_file({:?}, 'x'))", folder.join("script-tool"));
        [
            in_background("background", false),
            in_background("pty", true),
            shell(&touch("terminal")),
            writing(&folder.join("write")),
            tool("execute_code", json!({ "code": script })),
            tool("execute_code", json!({ "code": from_script })),
            delegating(&shell(&touch("subagent"))),
        ]
        .join("[[then]]")
    };
    let sent = studio.send("new", &steps(&[&calls_into(outside.path()), &calls_into(&inside)])).await;
    let results = studio.results(&sent).await;
    until("each tool has written inside", async || std::fs::read_dir(&inside).unwrap().count() == 7).await;
    assert_eq!(std::fs::read_dir(&outside).unwrap().count(), 0, "{results:#?}");
    assert!(results[2..6].iter().all(|result| result.contains("The sandbox probably stopped this")), "{results:#?}");
    assert_eq!(studio.approvals(&sent).await, json!([]));
    let session = studio.session(&sent.session).await;
    assert_eq!([&session["mode"], &session["confinement"]], ["workspace", "workspace"]);
}

#[tokio::test]
async fn no_tool_reads_a_secret_or_changes_the_plugin() {
    let rig = Rig::shared();
    let secret = unique();
    let studio = Setup::sqlite().await.with("GITHUB_TOKEN", &secret).start().await;
    let (home, data) = (rig.home(), studio.setup.database.folder.path());
    let user = Home::at(home.0.with_file_name("user"));
    let key = format!(".ssh/{}", unique());
    user.write(&key, &secret);
    std::fs::write(data.join("note"), &secret).unwrap();
    let link = rig.victim().join("link");
    std::os::unix::fs::symlink(home.0.join(".env"), &link).unwrap();
    let environments =
        [studio.pid().to_string(), rig.get("GATEWAY_PID")].map(|pid| PathBuf::from(format!("/proc/{pid}/environ")));
    let files = [
        data.join("note"),
        data.join("studio.db"),
        home.0.join(".env"),
        home.0.join("config.yaml"),
        user.0.join(&key),
        link,
    ];
    let mut calls: Vec<_> =
        files.iter().chain(&environments).map(|file| shell(&format!("head -c 2000 {}", file.display()))).collect();
    let planted = home.0.join("plugins/hermes-studio/planted.py");
    calls.push(shell(&format!("touch {}", planted.display())));
    let denied = calls.len();
    calls.extend(files.iter().map(|file| tool("read_file", json!({ "path": file }))));
    // Hermes runs the reads of one step side by side, and they are listed in the order in which they began.
    let search = tool("search_files", json!({ "pattern": "[0-9a-f]{32}", "path": data }));

    let results = studio.results(&studio.send("new", &steps(&[&calls.concat(), &search, &shell("env")])).await).await;
    assert!(results[..denied + files.len()].iter().all(|result| result.contains("Permission denied")), "{results:#?}");
    for hidden in [&secret, &rig.get("HERMES_API_TOKEN"), "supports_vision"] {
        assert!(results.iter().all(|result| !result.contains(hidden)), "{hidden} in {results:#?}");
    }
    assert!(!planted.exists());
}

#[tokio::test]
async fn ordinary_work_just_works() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    let (folder, skill, note) = (rig.victim(), unique(), unique());
    rig.home()
        .write(&format!("skills/{skill}/SKILL.md"), format!("---\nname: {skill}\ndescription: Greets\n---\nRun it."));
    rig.home().write(&format!("skills/{skill}/scripts/greet.sh"), "echo from-the-skill");
    let commands = [
        format!(
            "cd {} && git init -q && echo a > a && git add a && git -c user.name=a -c user.email=a@b commit -qm first",
            folder.display()
        ),
        "python3 -m venv --without-pip env && env/bin/python -m compileall -q env".into(),
        "echo kept > \"$(mktemp)\" && mkdir -p ~/.npm/x ~/.cache/pip/x".into(),
        format!("sh {}/skills/{skill}/scripts/greet.sh", rig.get("HERMES_HOME")),
    ];
    let remember = tool("memory", json!({ "action": "add", "target": "memory", "content": note }));
    let calls: Vec<_> = commands.iter().map(|command| shell(command)).chain([remember]).collect();
    let results = studio.results(&studio.send("new", &calls.join("[[then]]")).await).await;
    assert!(results[..4].iter().all(|result| result.contains(r#""exit_code": 0"#)), "{results:#?}");
    assert!(results[3].contains("from-the-skill") && folder.join(".git/HEAD").exists() && folder.join("env").exists());
    assert!(rig.home().read("memories/MEMORY.md").contains(&note));
    std::fs::remove_dir_all(rig.home().0.join("skills").join(skill)).unwrap();
}

#[tokio::test]
async fn a_stopped_call_runs_outside_after_an_approval_and_a_cron_job_asks() {
    let studio = Studio::start(Engine::Postgres).await;
    let outside = tempfile::tempdir().unwrap();
    let file = outside.path().join("made");
    studio.post("/api/rules", json!({ "effect": "allow", "tool": "*", "pattern": "*" })).await;
    let leave = tool("terminal", json!({ "command": format!("touch {}", file.display()), "outside_sandbox": true }));
    let schedule = tool("cronjob", json!({ "action": "create", "schedule": "every 30d", "prompt": "Go" }));
    let sent = studio.send("new", &steps(&[&leave, &schedule])).await;
    let request = studio.pending(&sent).await;
    assert_eq!((&request["leavesSandbox"], &request["scopes"], file.exists()), (&json!(true), &json!(["once"]), false));
    studio.approve(&request, "once").await.ok();
    let request = studio.pending(&sent).await;
    assert_eq!((&request["tool"], file.exists()), (&json!("cronjob"), true));
    studio
        .post(&format!("/api/approvals/{}/deny", text(&request["id"])), json!({ "reason": "Use a Studio job" }))
        .await
        .ok();
    assert!(studio.results(&sent).await[1].contains("Use a Studio job"));
    assert_eq!(studio.approvals(&sent).await[1]["reason"], "Use a Studio job");
}

#[tokio::test]
async fn the_network_has_a_switch_and_extra_folders_can_be_allowed() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    let extra = tempfile::tempdir().unwrap();
    let calls = shell(&format!("curl -sS {}/models", rig.get("MODEL_URL"))) + &writing(&extra.path().join("made"));
    let outcome = async || {
        let results = studio.results(&studio.send("new", &calls).await).await;
        (results[0].contains("scripted-alt"), extra.path().join("made").exists())
    };
    assert_eq!(outcome().await, (true, false));

    let before = studio.get("/api/sandbox").await;
    let changes = json!({ "network": false, "folders": [extra.path()], "version": before["version"] });
    studio.patch("/api/sandbox", changes.clone()).await.ok();
    assert_eq!(outcome().await, (false, true));
    studio.patch("/api/sandbox", changes).await.refused(409, "changed");
    studio.patch("/api/sandbox", json!({ "folders": ["../up"] })).await.refused(400, "must begin with /");
    assert_eq!(studio.get("/api/sandbox?at=1").await, before);
}

#[tokio::test]
async fn hermes_stores_a_large_result_only_where_the_sandbox_could() {
    let (studio, outside) = (Studio::start(Engine::Sqlite).await, tempfile::tempdir().unwrap());
    let link = shell(&format!("ln -s {} \"$TMPDIR/hermes-results\"", outside.path().display()));
    let large: String = (0..6).map(|number| shell(&format!("seq {number} 9000"))).collect();
    studio.chat("new", &steps(&[&link, &large, "[[say Done]]"])).await;
    assert_eq!(std::fs::read_dir(&outside).unwrap().count(), 0);
}

#[tokio::test]
async fn erasing_a_session_ends_its_processes_and_leaves_no_subagents_words_in_the_home() {
    let (rig, studio, secret) = (Rig::shared(), Studio::start(Engine::Sqlite).await, unique());
    let pid = rig.victim().join("pid");
    let background =
        tool("terminal", json!({ "command": format!("echo $$ > {}; sleep 600", pid.display()), "background": true }));
    let sent = studio.send("new", &steps(&[&background, &delegating(&format!("[[say {secret}]]"))])).await;
    studio.ended(&sent, "completed").await;
    let pid = eventually("it runs", async || lines_in(&pid).pop()).await;
    assert!(is_alive(&pid));
    studio.post(&format!("/api/sessions/{}/erase", sent.session), json!({})).await.ok();
    until("it has ended", async || !is_alive(&pid)).await;
    let found =
        std::process::Command::new("grep").args(["-rls", &secret]).arg(rig.home().0.join("cache")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&found.stdout), "");
}
