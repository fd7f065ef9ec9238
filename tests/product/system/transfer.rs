//! Moving data: exports, the files of 1.20, a Hermes `state.db`, and the fixtures of each released format.

use std::path::{Path, PathBuf};

use crate::support::*;

on_both_engines!(
    an_export_restores_the_same_log_on_either_engine,
    the_files_of_1_20_come_in_once_with_their_ids_and_times
);

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures")
}

async fn empty(engine: Engine) -> (Home, Setup) {
    Home::empty(engine).await
}

async fn import(setup: &Setup, home: &Home, path: &str) -> Result<String, String> {
    setup.run(&["import", home.0.join(path).to_str().unwrap()]).await
}

/// A little of most things, with an erasure, a blob and a secret.
async fn live_a_little(studio: &Studio) {
    let file = json!({ "name": "tides.txt", "contentType": "text/plain", "content": "SGlnaCB3YXRlcg==" });
    let sent = studio
        .send_with(json!({ "sessionKey": "new", "message": "[[say 你好, harbour.]]", "attachments": [file] }))
        .await;
    studio.ended(&sent, "completed").await;
    studio.fork(&sent.session, json!({ "at": studio.head().await })).await;
    let card = studio.add_card(json!({ "title": "Chart the hunter2 shoal" })).await;
    studio.post(&format!("/api/tasks/{card}/move"), json!({ "column": "done" })).await.ok();
    studio.post("/api/log/redact", json!({ "text": "hunter2" })).await.ok();
    let crew = studio.add_crew(&["kai"]).await;
    studio.finished(&studio.dispatch(&crew, json!({ "task": "[[say Sounded.]]" })).await, "completed").await;
    studio.add_channel(json!({ "kind": "webhook", "url": "http://127.0.0.1:9/very-secret" })).await;
    let job = studio.add_job(json!({ "name": "Tides", "prompt": "[[say Low water.]]", "timezone": "UTC" })).await;
    studio.run_job(&job, "success").await;
    studio.act(&job, "pause").await.ok();
}

async fn expect_that_life(studio: &Studio) {
    assert_eq!(studio.get("/api/log/verify").await["valid"], true);
    assert_eq!(studio.get("/api/tasks").await["tasks"][0]["title"], "Chart the [redacted] shoal");
    assert_eq!(studio.get("/api/dispatches").await["dispatches"][0]["status"], "completed");
    assert_eq!(studio.get("/api/hermes-runs").await["runs"][0]["output"], "Low water.");
    assert_eq!(items(&studio.get("/api/search?q=你好").await["results"]).len(), 2);
    let run = studio.events("type=run.requested").await[0]["stream"].take();
    assert_eq!(studio.get(&format!("/api/runs/{}/attachments/0", &text(&run)["run/".len()..])).await, "High water");
}

async fn an_export_restores_the_same_log_on_either_engine(engine: Engine) {
    let mut source =
        Setup::new(engine, &Rig::shared()).await.portable().with("HERMES_HOME", "/nonexistent").start().await;
    live_a_little(&source).await;
    let (export, anchor) = (source.setup.run(&["export"]).await.unwrap(), source.setup.run(&["verify"]).await.unwrap());
    assert!(!export.contains("very-secret") && !export.contains("hunter2"));
    let with_secrets = source.setup.run(&["export", "--with-secrets"]).await.unwrap();
    source.stop().await;
    if let (Ok(format), Engine::Sqlite) = (std::env::var("WRITE_FIXTURES"), engine) {
        source
            .setup
            .database
            .tamper("DELETE FROM secrets WHERE id <> 'instance'; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
            .await;
        std::fs::write(fixtures().join(&format).join("export.jsonl"), &export).unwrap();
        std::fs::copy(source.setup.database.folder.path().join("studio.db"), fixtures().join(format).join("studio.db"))
            .unwrap();
    }

    let (home, target) = empty(if engine == Engine::Sqlite { Engine::Postgres } else { Engine::Sqlite }).await;
    let lines: Vec<_> = export.lines().collect();
    let without = |line: usize| [&lines[..line - 1], &lines[line..]].concat().join("\n");
    let line_with = |words| lines.iter().position(|line| line.contains(words)).unwrap() + 1;
    for (damaged, said) in [
        (without(5), "line 5: event 4 is altered, missing".to_owned()),
        (without(lines.len()), "ends before the export does".into()),
        (without(line_with("{\"blob\"")), "some of the lines".into()),
        (export.replacen("Low water", "Low tide", 1), format!("line {}: the payload", line_with("Low water"))),
        (export.replace("SGlnaCB3", "SGlnaCB4"), format!("line {}: this blob", line_with("SGlnaCB3"))),
        (export[..export.floor_char_boundary(3000)].to_owned(), "cannot be read".into()),
        (export.replacen("\"version\":1", "\"version\":99", 1), "line 1: this is format 99".into()),
        ("title,column\n".into(), "line 1: this is not an export".into()),
    ] {
        home.write("damaged.jsonl", damaged);
        let refusal = import(&target, &home, "damaged.jsonl").await.unwrap_err();
        assert!(refusal.contains("damaged.jsonl was not imported") && refusal.contains(&said), "{refusal}");
    }
    assert!(target.run(&["verify"]).await.unwrap().contains("all 0 events"));

    let as_powershell_saves = format!("\u{feff}{}", with_secrets.replace('\n', "\r\n"));
    home.write("export.jsonl", as_powershell_saves.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    import(&target, &home, "export.jsonl").await.unwrap();
    assert!(target.answering(&["import", "-"], &export).await.unwrap().contains("Nothing was added"));
    assert_eq!(
        (target.run(&["verify"]).await.unwrap(), target.run(&["export", "--with-secrets"]).await.unwrap()),
        (anchor, with_secrets)
    );
    source.setup.database.tamper("UPDATE events SET subject = 'other' WHERE position = 2").await;
    assert!(source.setup.run(&["export"]).await.unwrap_err().contains("event 2 is altered"));
    let other = fixtures().join("format-1/export.jsonl");
    assert!(
        std::env::var("WRITE_FIXTURES").is_ok()
            || target.run(&["import", other.to_str().unwrap()]).await.unwrap_err().contains("another log")
    );
    expect_that_life(&target.start().await).await;
}

#[tokio::test]
async fn the_fixtures_of_every_format_open() {
    let formats: Vec<_> = std::fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!formats.is_empty());
    for format in formats {
        let ((_, copied), (_, imported)) = (empty(Engine::Sqlite).await, empty(Engine::Postgres).await);
        std::fs::copy(format.join("studio.db"), copied.database.folder.path().join("studio.db")).unwrap();
        imported.run(&["import", format.join("export.jsonl").to_str().unwrap()]).await.unwrap();
        for setup in [copied, imported] {
            expect_that_life(&setup.start().await).await;
        }
    }
}

async fn the_files_of_1_20_come_in_once_with_their_ids_and_times(engine: Engine) {
    let (home, setup) = empty(engine).await;
    let write = |file: &str, content: Value| {
        home.write(&format!("old/.runtime/{file}"), format!("\u{feff}{content:#}").replace('\n', "\r\n"));
    };
    let timed = |mut item: Value| {
        (item["createdAt"], item["updatedAt"]) = (json!(1_770_000_000_000_i64), json!(1_770_000_009_000_i64));
        item
    };
    let member = json!({ "id": "m1", "sessionKey": "crew-pilot-1", "persona": "pilot", "role": "boss", "status": "running", "lastActivity": "Sounding" });
    let said = |role, content, second: i64| json!({ "role": role, "content": content, "timestamp": 1_770_000_000_000 + second * 1000 });
    let call = json!({ "role": "tool", "content": "4 fathoms", "toolCallId": "c1", "toolName": "sound" });
    write(
        "agent-definitions.json",
        json!({ "agents": { "a1": timed(json!({ "name": "Pilot", "color": "text-teal-400" })) } }),
    );
    write(
        "crews.json",
        json!({ "crews": { "c1": timed(json!({ "name": "Harbour", "status": "active", "members": [member] })) } }),
    );
    write(
        "workflows.json",
        json!({ "workflows": { "c1": timed(json!({ "id": "w1", "tasks": [{ "id": "n0" }, { "id": "n1" }], "edges": [] })) } }),
    );
    write(
        "costs.json",
        json!({ "crews": { "c1": { "members": { "crew-pilot-1": { "inputTokens": 900, "outputTokens": 100, "estimatedCostUsd": 0.25 } } } } }),
    );
    write("templates/user-t1.json", json!({ "name": "Solo", "category": "research", "defaultMembers": [member] }));
    let sessions = json!({ "crew-pilot-1": timed(json!({})), "any text/at all": timed(json!({ "title": "Odd" })) });
    let messages = json!({ "crew-pilot-1": [said("user", "How deep?", 1), call, said("assistant", "Four.", 2)] });
    write("local-sessions.json", json!({ "sessions": sessions, "messages": messages }));
    write("Tasks.JSON", json!({ "tasks": { "t1": { "title": 7 } } }));
    let refusal = import(&setup, &home, "old").await.unwrap_err();
    assert!(refusal.contains("Tasks.JSON, line 4: invalid type"), "{refusal}");
    setup.run(&["rebuild"]).await.unwrap();
    assert!(setup.run(&["verify"]).await.unwrap().contains("all 0 events"));
    let card = timed(
        json!({ "id": "t1", "title": "Dredge", "column": "review", "priority": "high", "position": 12.5, "sourceId": "gone" }),
    );
    let odd = json!({ "title": "", "dueDate": "next week", "description": "Cut HALF, whole PAIR, \\ud83d" });
    let tasks = json!({ "tasks": { "t1": card, "t2": odd } }).to_string();
    home.write("old/.runtime/Tasks.JSON", tasks.replace("HALF", "\\ud83d").replace("PAIR", "\\ud83d\\ude00"));
    import(&setup, &home, "old").await.unwrap();
    assert!(import(&setup, &home, "old/.runtime").await.unwrap().contains("Nothing was added"));

    let studio = setup.start().await;
    let has = async |path: &str, pointer: &str, wanted: Value| {
        let found = studio.get(path).await.pointer(pointer).unwrap().clone();
        assert!(wanted.as_object().unwrap().iter().all(|(name, value)| found[name] == *value), "{found}");
    };
    has("/api/tasks/t1", "/task", card).await;
    let fitted = json!({ "title": "Untitled", "description": "Due: next week\n\nCut \u{fffd}, whole 😀, \\ud83d" });
    has("/api/tasks/t2", "/task", fitted).await;
    has("/api/agents/a1", "/agent", timed(json!({ "name": "Pilot", "color": "text-teal-400" }))).await;
    has("/api/crews/c1", "/crew", timed(json!({ "status": "active" }))).await;
    let idle = json!({ "id": "m1", "sessionKey": "crew-pilot-1", "role": "executor", "status": "idle", "lastActivity": "Sounding" });
    has("/api/crews/c1", "/crew/members/0", idle).await;
    has("/api/crews/c1/workflow", "/workflow", timed(json!({ "id": "w1" }))).await;
    has("/api/crews/c1/workflow", "/workflow/tasks/1", json!({ "x": 300.0, "y": 80.0 })).await;
    has("/api/crews/c1/usage", "/usage", json!({ "totalInputTokens": 900, "totalEstimatedCostUsd": 0.25 })).await;
    let history = studio.history("crew-pilot-1").await.to_string();
    assert!(
        ["How deep?", "4 fathoms", "Four.", "1770000002000"].iter().all(|words| history.contains(words)),
        "{history}"
    );
    assert!(studio.get("/api/crews/templates").await.to_string().contains("user-t1"));
    assert_eq!(items(&studio.get("/api/sessions").await["sessions"]).len(), 2);
}

#[tokio::test]
async fn the_cards_of_1_20_keep_their_history_and_a_value_past_a_limit_holds_up_nothing_else() {
    let (home, setup) = empty(Engine::Sqlite).await;
    let (start, long) = (1_770_000_000_000_i64, "x".repeat(201));
    let tasks = json!({ "tasks": {
        "moved": { "title": "Dredge", "column": "done", "createdAt": start, "updatedAt": start + 9000 },
        "wordy": { "title": "Sound", "assignee": long, "tags": ["tide", long], "sourceLinks": ["chart 7"] },
    } });
    home.write("old/tasks.json", tasks.to_string());
    let agents =
        |length| json!({ "agents": { "a1": { "name": "Pilot", "systemPrompt": "x".repeat(length) } } }).to_string();
    home.write("old/agent-definitions.json", agents(60_000));
    let crew = json!({ "name": "Harbour", "members": [{ "id": "m1", "sessionKey": "crew-kai-1", "persona": "kai" }] });
    home.write("old/crews.json", json!({ "crews": { "c1": crew } }).to_string());
    home.write(
        "old/workflows.json",
        json!({ "workflows": { "c1": { "tasks": [{ "id": "n", "label": long }] } } }).to_string(),
    );
    let events = rusqlite::Connection::open(home.0.join("old/events.db")).unwrap();
    let table = "CREATE TABLE events (seq INTEGER PRIMARY KEY, session_key TEXT, run_id TEXT, event_type TEXT, payload TEXT, ts INTEGER)";
    events.execute_batch(&format!("PRAGMA journal_mode = WAL; {table}")).unwrap();
    for (second, kind, payload) in [
        (1, "task.moved", json!({ "taskId": "moved", "column": "in_progress" })),
        (2, "task.created", json!({ "taskId": "gone", "title": "Paint the buoy", "sourceType": "manual" })),
        (3, "task.deleted", json!({ "taskId": "gone" })),
        (4, "task.moved", json!({ "taskId": "older", "column": "review" })),
        (5, "chunk", json!({ "text": "Hel" })),
    ] {
        let insert = "INSERT INTO events (session_key, event_type, payload, ts) VALUES ('all', ?1, ?2, ?3)";
        events.execute(insert, (kind, payload.to_string(), start + second * 1000)).unwrap();
    }

    let told = import(&setup, &home, "old/events.db").await.unwrap();
    let named = [
        "agent-definitions.json, line 1: systemPrompt has 60000",
        "workflows.json, line 1: a task's label",
        "passed over: 1.",
    ];
    assert!(named.iter().all(|words| told.contains(words)), "{told}");
    home.write("old/agent-definitions.json", agents(100));
    assert!(import(&setup, &home, "old").await.unwrap().contains("as 1 events"));

    let studio = setup.start().await;
    let moves = studio.events("type=task.moved").await;
    assert_eq!(
        Value::from_iter(moves.iter().map(|moved| moved["payload"]["column"].clone())),
        json!(["in_progress", "done"])
    );
    assert_eq!(studio.get("/api/tasks/moved").await["task"]["updatedAt"], start + 9000);
    assert!(studio.get("/api/audit/entries?types=task.deleted").await.to_string().contains("Paint the buoy"));
    assert_eq!(items(&studio.get("/api/tasks").await["tasks"]).len(), 2);
    let wordy = studio.get("/api/tasks/wordy").await["task"].take();
    assert_eq!(
        [&wordy["tags"], &wordy["description"]],
        [&json!(["tide"]), &json!(format!("Assignee: {long}\n\nTags: {long}\n\nSources: chart 7"))]
    );
    studio.get("/api/crews/c1").await;
    studio.get("/api/agents/a1").await;
}

#[tokio::test]
async fn a_state_file_comes_in_once_and_is_not_copied_again_from_its_gateway() {
    let rig = Rig::own(&[]).await;
    let talk = async |words: &str| {
        let body = json!({ "messages": [{ "role": "user", "content": words }] });
        rig.request("POST", "/v1/chat/completions").json(&body).await.ok();
    };
    talk(r#"[[tool terminal {"command": "echo 潮"}]][[then]][[say From the file.]]"#).await;
    let (setup, home) = (Setup::new(Engine::Sqlite, &rig).await, rig.home());
    home.write("cut.db", &std::fs::read(home.0.join("state.db")).unwrap()[..2000]);
    assert!(import(&setup, &home, "cut.db").await.unwrap_err().contains("not a sound state.db"));
    assert_eq!(import(&setup, &home, "state.db").await.unwrap(), "Conversations imported: 1.\n");
    assert!(import(&setup, &home, "state.db").await.unwrap().contains("Nothing was added"));

    talk("[[say From the gateway.]]").await;
    let studio = setup.with("STUDIO_IMPORT_CONVERSATIONS", "on").start().await;
    until("the later one is in", async || studio.get("/api/search?q=the gateway").await["results"] != json!([])).await;
    let sessions = studio.get("/api/sessions").await["sessions"].take();
    assert_eq!(each(&sessions, "toolCallCount"), json!([0, 1]));
    assert!(
        studio.history(text(&sessions[1]["key"])).await.to_string().contains('潮')
            && sessions[1]["tokenCount"].as_u64() > Some(0)
    );
}

#[tokio::test]
async fn a_member_of_an_old_crew_gets_its_conversation_whichever_is_imported_first() {
    let rig = Rig::own(&[]).await;
    rig.request("POST", "/api/sessions").json(&json!({ "id": "crew-kai-1" })).await;
    rig.request("POST", "/api/sessions/crew-kai-1/chat").json(&json!({ "message": "[[say Aye.]]" })).await.ok();
    let (home, member) = (rig.home(), json!({ "id": "m1", "sessionKey": "crew-kai-1", "persona": "kai" }));
    home.write("old/crews.json", json!({ "crews": { "c1": { "name": "Harbour", "members": [member] } } }).to_string());
    for order in [["old", "state.db"], ["state.db", "old"]] {
        let setup = Setup::new(Engine::Sqlite, &rig).await;
        for path in order {
            import(&setup, &home, path).await.unwrap();
        }
        let studio = setup.start().await;
        assert_eq!(each(&studio.get("/api/sessions").await["sessions"], "key"), json!(["crew-kai-1"]));
        assert_eq!(each(&studio.history("crew-kai-1").await, "role"), json!(["user", "assistant"]));
    }
}

#[tokio::test]
async fn a_mistake_in_the_servers_settings_does_not_prevent_a_backup() {
    let mut studio = Studio::start(Engine::Sqlite).await;
    studio.create(json!({ "label": "Kept" })).await;
    studio.stop().await;
    let mistaken = studio.setup.clone().with("STUDIO_MAX_RUNS", "many");
    assert!(mistaken.run(&[]).await.unwrap_err().contains("STUDIO_MAX_RUNS"));
    assert!(mistaken.run(&["export"]).await.unwrap().contains("Kept"));
    for command in ["verify", "rebuild"] {
        mistaken.run(&[command]).await.unwrap();
    }
}
