//! Supervised missions, and rules on every tool.

use std::path::{Path, PathBuf};

use crate::support::*;

fn file_in(rig: &Rig) -> PathBuf {
    rig.victim().join("made.txt")
}

fn supervised(prompt: &str) -> Value {
    json!({ "goal": planning(json!([{ "id": "work", "prompt": prompt }])), "supervised": true })
}

async fn worker(studio: &Studio, prompt: &str) -> (String, Sent) {
    let mut fields = supervised(prompt);
    let project = studio.post("/api/projects", json!({ "name": "All", "path": Rig::shared().get("WORKSPACE") })).await;
    fields["projectId"] = project.body["project"]["id"].clone();
    let id = studio.spawn(fields).await;

    let mission =
        studio.dispatch_when(&id, "the worker has a run", |mission| step(mission, "work")["runId"].is_string()).await;
    (id, run_of(step(&mission, "work")))
}

#[tokio::test]
async fn each_tool_call_of_a_supervised_worker_waits_for_a_person() {
    let (rig, mut studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    studio.post("/api/rules", json!({ "effect": "allow", "pattern": "*" })).await;
    let (denied, allowed, delegated, folder) = (file_in(&rig), file_in(&rig), file_in(&rig), rig.victim());
    let delegate = format!("[[tool delegate_task {}]]", json!({ "goal": writing(&delegated) }));
    let prompt = format!("{}{}[[then]]{}[[then]]{delegate}", writing(&denied), writing(&allowed), remove(&folder));
    let (id, sent) = worker(&studio, &prompt).await;

    let first = studio.pending(&sent).await;
    // The two calls run side by side, so either may ask first.
    let (denied, allowed) =
        if text(&first["action"]).contains(denied.to_str().unwrap()) { (denied, allowed) } else { (allowed, denied) };
    assert_eq!(first["action"], format!("path: {}\ncontent: made\n", denied.display()));
    assert_eq!(first["tool"], "write_file");
    studio.deny(&first).await.ok();
    let second = studio.pending(&sent).await;
    assert!(text(&second["action"]).contains(allowed.to_str().unwrap()) && !allowed.exists());
    studio.approve(&second, "once").await.ok();
    for tool in ["terminal", "delegate_task", "write_file"] {
        let next = studio.pending(&sent).await;
        assert_eq!(next["tool"], tool, "a dangerous command is asked about once");
        studio.approve(&next, "once").await.ok();
    }
    studio.finished(&id, "completed").await;
    assert_eq!([&denied, &allowed, &delegated, &folder].map(|path| path.exists()), [false, true, true, false]);
    std::fs::remove_file(&delegated).unwrap();

    // Its session stays supervised, in a fork too, and through a crash of Studio's.
    let fork = studio.fork(&sent.session, json!({ "at": studio.head().await })).await;
    let script = format!("from hermes_tools import write_file\nwrite_file({:?}, 'x')", denied.display());
    let later = studio
        .send(
            &fork.session,
            &format!("[[tool execute_code {}]][[then]]{}", json!({ "code": script }), writing(&delegated)),
        )
        .await;
    studio.approve(&studio.pending(&later).await, "once").await.ok();
    let inside = studio.pending(&later).await;
    assert_eq!(inside["tool"], "write_file", "a script's own calls ask too");
    studio.deny(&inside).await.ok();
    let waiting = studio.pending(&later).await;
    studio.crash_and_restart().await;
    assert!(!delegated.exists());
    studio.approve(&waiting, "once").await.ok();
    studio.ended(&later, "completed").await;
    assert_eq!((denied.exists(), delegated.exists()), (false, true));
}

#[tokio::test]
async fn ask_and_deny_rules_cover_every_tool() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    let (forbidden, doubtful, free) = (file_in(&rig), file_in(&rig), file_in(&rig));
    let rule = studio
        .post("/api/rules", json!({ "effect": "deny", "tool": "write_*", "pattern": forbidden }))
        .await
        .body["rule"]
        .take();
    assert_eq!(rule["enforcement"], "full");
    studio.post("/api/rules", json!({ "effect": "ask", "tool": "write_file", "pattern": doubtful })).await;
    let sent = studio.send("new", &[&forbidden, &doubtful, &free].map(|file| writing(file)).join("[[then]]")).await;
    let asking = studio.pending(&sent).await;
    assert!(text(&asking["action"]).contains(doubtful.to_str().unwrap()));
    studio.deny(&asking).await.ok();
    studio.ended(&sent, "completed").await;
    assert_eq!([&forbidden, &doubtful, &free].map(|path| path.exists()), [false, false, true]);
    let approvals = studio.approvals(&sent).await;
    assert_eq!((each(&approvals, "status"), &approvals[0]["ruleId"]), (json!(["denied", "denied"]), &rule["id"]));

    // A folder is found however the call spells it, also by a subagent that began before the rule.
    let (folder, gate) = (rig.victim(), rig.victim());
    let relative = Path::new(".").join(folder.file_name().unwrap()).join("made.txt");
    let wait = json!({ "command": format!("touch {0}/in; while [ -d {0} ]; do sleep 0.1; done", gate.display()) });
    let goal = format!(
        "[[tool terminal {wait}]][[then]]{}[[then]]{}",
        writing(&relative),
        writing(&gate.with_extension("txt"))
    );
    let delegate = json!({ "goal": goal }).to_string().replace("[[", r"\u005b\u005b").replace("]]", r"\u005d\u005d");
    let touch = json!({ "command": "touch made.txt", "workdir": folder });
    let sent = studio
        .send(
            "new",
            &format!(
                "[[tool delegate_task {delegate}]][[then]][[tool terminal {touch}]][[then]]{}",
                writing(&relative)
            ),
        )
        .await;
    until("the subagent waits", async || gate.join("in").exists()).await;
    studio.post("/api/rules", json!({ "effect": "deny", "pattern": folder })).await;
    std::fs::remove_dir_all(&gate).unwrap();
    studio.ended(&sent, "completed").await;
    assert_eq!(each(&studio.approvals(&sent).await, "status"), json!(["denied", "denied", "denied"]));
    assert_eq!((folder.join("made.txt").exists(), gate.with_extension("txt").exists()), (false, true));
}

#[tokio::test]
async fn supervised_work_is_refused_on_a_remote_gateway_and_on_a_plain_server() {
    let (rig, empty) = (Rig::without_plugin(), tempfile::tempdir().unwrap());
    let remote = (Setup::sqlite().await.with("HERMES_HOME", empty.path().join("absent").to_str().unwrap()))
        .with("HERMES_API_URL", &rig.get("HERMES_API_URL"))
        .with("HERMES_API_TOKEN", &rig.get("HERMES_API_TOKEN"));
    let remote = remote.start().await;
    remote.post("/api/conductor-spawn", supervised("Go")).await.refused(409, "not on this machine");
    remote.request("POST", "/api/supervision/plugin").await.refused(503, "no Hermes home");
    let plain = Setup::sqlite().await.portable().start().await;
    plain.post("/api/conductor-spawn", supervised("Go")).await.refused(409, "only a Hermes gateway");
    assert_eq!((remote.head().await, plain.head().await), (0, 0));
}

#[tokio::test]
async fn a_rule_can_ask_about_every_write_and_every_use_of_the_web() {
    let (rig, studio) = (Rig::shared(), Studio::start(Engine::Sqlite).await);
    for (tool, call) in
        [("write_file", writing(&file_in(&rig))), ("web_*", r#"[[tool web_search {"query": "tides"}]]"#.into())]
    {
        studio.post("/api/rules", json!({ "effect": "ask", "tool": tool, "pattern": "*" })).await;
        let sent = studio.send("new", &call).await;
        assert!(call.contains(text(&studio.pending(&sent).await["tool"])));
    }
}

#[tokio::test]
async fn a_rule_holds_inside_a_word_for_a_turn_that_is_starting_and_only_for_a_tool_that_exists() {
    let rig = Rig::own(&[("RIG_CONFIG", "mcp_servers: {tide-tables: {command: none, enabled: false}}")]).await;
    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    let deny = async |tool: &str, pattern: &str| {
        studio.post("/api/rules", json!({ "effect": "deny", "tool": tool, "pattern": pattern })).await.body["rule"]
            .take()
    };
    for (tool, enforcement) in [
        ("terminal", "full"),
        ("bash", "none"),
        ("writ_*", "none"),
        ("mcp__other__get", "none"),
        ("mcp__tide_tables__get", "unconfirmed"),
    ] {
        assert_eq!(deny(tool, "重要").await["enforcement"], enforcement, "{tool}");
    }
    assert!(items(&studio.get("/api/rules").await["tools"]).contains(&json!("write_file")));
    let important = rig.victim().join("重要文件");
    std::fs::create_dir(&important).unwrap();
    studio.chat("new", &remove(&important)).await;
    assert!(important.exists());

    // The turn has been claimed, and waits for the gateway to say where its session stands.
    let file = rig.victim().join("prod.env");
    signal("STOP", &rig.get("GATEWAY_PID"));
    let sent = studio.send("new", &writing(&file)).await;
    studio.run_when(&sent, "it is starting", |run| run["status"] == "running").await;
    let rule = deny("write_file", ".env").await;
    signal("CONT", &rig.get("GATEWAY_PID"));
    studio.ended(&sent, "completed").await;
    assert_eq!((file.exists(), &studio.approvals(&sent).await[0]["ruleId"]), (false, &rule["id"]));
}
