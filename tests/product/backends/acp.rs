//! ACP agents: the real Hermes, the protocol's own example, and a fake one for faults.

use crate::support::*;

async fn begin(studio: &Studio, agent: &str) -> String {
    studio.create(json!({ "backendOverride": format!("acp:{agent}") })).await
}

#[tokio::test]
async fn the_real_hermes_is_found_asks_before_a_command_resumes_and_does_not_come_back_as_a_copy() {
    let rig = Rig::own(&[]).await;
    let setup = Setup::new(Engine::Sqlite, &rig).await.with("HERMES_AGENT_PATH", &rig.get("HERMES_BIN"));
    let mut studio = setup.with("STUDIO_IMPORT_CONVERSATIONS", "on").start().await;
    assert_eq!(each(&studio.get("/api/assistant").await["found"], "id"), json!(["hermes"]));
    studio.post("/api/assistant/agents", json!({ "id": "sh" })).await.refused(400, "not among");
    studio.post("/api/assistant/agents", json!({ "id": "hermes" })).await.ok();
    let session = studio.create(json!({})).await;
    studio.chat(&session, "[[say On the gateway.]]").await;
    studio.change(&session, json!({ "backendOverride": "acp:hermes" })).await.ok();
    studio.change(&session, json!({ "model": "none-such" })).await.refused(400, "not one that the agent offers");

    let (victim, marker) = (rig.victim(), unique());
    let first = studio.chat(&session, &format!("{marker} [[reset]][[think Hm.]][[say By ACP.]]")).await;
    assert!(text(&first["output"]).contains("By ACP.") && first["usage"]["outputTokens"].as_u64() > Some(0), "{first}");
    assert!(rig.prompts_with(&marker)[0].to_string().contains("On the gateway."));
    let chained = format!("rm -rf {} API_KEY=abc;pwd", victim.display());
    let sent = studio.send(&session, &format!("[[tool terminal {}]]", json!({ "command": chained }))).await;
    let asked = studio.pending(&sent).await;
    assert_eq!(asked["action"], chained, "a mask hides no command");
    assert_eq!(asked["scopes"], json!(["once"]), "its folder is not known");
    assert!(text(&asked["action"]).contains("rm -rf") && victim.exists());
    studio.approve(&asked, "once").await.ok();
    assert_eq!(studio.ended(&sent, "completed").await["usage"]["outputTokens"], 40, "Hermes reports a total");
    assert!(!victim.exists());

    studio.crash_and_restart().await;
    let marker = unique();
    assert_eq!(studio.chat(&session, &format!("{marker} [[say Resumed.]]")).await["output"], "Resumed.");
    let told = rig.prompts_with(&marker).remove(0);
    assert!(
        told.to_string().contains("By ACP.")
            && !items(&told["messages"]).last().unwrap().to_string().contains("By ACP.")
    );
    assert!(studio.chat(&session, "/hermes:version").await["output"].to_string().contains("0.19"));
    let stalled = studio.send(&session, "[[stream 600 100]]").await;
    studio.speaking(&stalled).await;
    studio.stop_turn(&stalled).await;
    studio.ended(&stalled, "cancelled").await;

    let outside = json!({ "messages": [{ "role": "user", "content": "from elsewhere" }] });
    rig.request("POST", "/v1/chat/completions").json(&outside).await.ok();
    let titles = async || each(&studio.get("/api/sessions").await["sessions"], "title");
    until("the import has passed", async || titles().await.to_string().contains("from elsewhere")).await;
    assert_eq!(items(&titles().await).len(), 2);
}

#[tokio::test]
async fn the_example_agent_of_the_protocols_sdk_is_followed_through_its_tools_and_its_question() {
    let assistant = Assistant::new(Engine::Sqlite).await;
    let example = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../tests/browser/node_modules/@agentclientprotocol/sdk/dist/examples/agent.js"
    );
    let agent = json!({ "id": "example", "command": "node", "args": [example], "env": { "PATH": std::env::var("PATH").unwrap() } });
    assistant.configure(json!({ "agents": [agent] }));
    let studio = assistant.setup.start().await;
    let sent = studio.send(&begin(&studio, "example").await, "Hello").await;
    studio.deny(&studio.pending(&sent).await).await.ok();
    assert!(text(&studio.ended(&sent, "completed").await["output"]).contains("skip"));
    let finished = studio.events("type=tool.finished").await;
    assert_eq!(
        finished.iter().map(|event| event["payload"]["failed"].clone()).collect::<Value>(),
        json!([false, true])
    );
}

#[tokio::test]
async fn a_session_has_its_workspace_servers_mode_and_model_and_a_crew_can_mix_backends() {
    let assistant = Assistant::new(Engine::Sqlite).await;
    assistant.home.write("site/index.html", "");
    assistant.configure(json!({
        "agents": [assistant.fake("fake", "never"), { "id": "absent", "command": "no-such-agent" }],
        "workspaces": [{ "id": "site", "path": assistant.home.0.join("site") }],
        "mcpServers": [{ "name": "tides", "command": "tides", "env": { "KEY": "k" } }, { "name": "other", "command": "other" }],
        "profiles": [{ "id": "default", "mcpServerNames": ["tides"] }],
    }));
    let studio = assistant.setup.clone().with("HERMES_API_TOKEN", "studios-own").start().await;
    studio.in_state("agents", "absent", "down").await;
    studio
        .post("/api/sessions", json!({ "backendOverride": "acp:absent" }))
        .await
        .refused(400, "no-such-agent is not there");
    studio
        .post("/api/sessions", json!({ "backendOverride": "acp:fake", "mode": "rush" }))
        .await
        .refused(400, "none of plan, ask, workspace, full, build");
    let session = studio
        .create(json!({ "backendOverride": "acp:fake", "workspace": "site", "mode": "plan", "model": "large" }))
        .await;
    assert_eq!(studio.chat(&session, "work").await["output"], "Mended.");
    let made = assistant.asked("fake", "session/new").pop().unwrap();
    assert_eq!(made["cwd"], json!(assistant.home.0.join("site")));
    assert_eq!(
        made["mcpServers"],
        json!([{ "name": "tides", "command": "tides", "args": [], "env": [{ "name": "KEY", "value": "k" }] }])
    );
    assert_eq!(assistant.asked("fake", "session/set_mode")[0]["modeId"], "plan");
    assert_eq!(assistant.asked("fake", "session/set_model")[0]["modelId"], "large");
    let turns = studio.get(&format!("/api/sessions/{session}/turns")).await.to_string();
    assert!(["Thinking it over.", "Mend the typo", "+the tide"].iter().all(|part| turns.contains(part)), "{turns}");
    let log = assistant.home.read("fake/log");
    assert!(!log.contains("studios-own") && log.contains("home/workspace"));

    // Another workspace is another session of the agent's, which is told the history. A command is not.
    studio.change(&session, json!({ "workspace": "" })).await.ok();
    studio.chat(&session, "/fake:log-out now").await;
    studio.chat(&session, "say Next").await;
    let prompts = assistant.prompts("fake");
    assert!(prompts[1] == "/log-out now" && prompts[2].contains("Mended."), "{prompts:?}");

    let asking = studio.send(&session, "ask").await;
    studio.approve(&studio.pending(&asking).await, "session").await.ok();
    studio.ended(&asking, "completed").await;
    assert_eq!(studio.chat(&session, "ask").await["output"], "You chose allow_once.");
    let erased = studio.post(&format!("/api/sessions/{session}/erase"), json!({})).await.ok();
    assert!(erased["unreached"].to_string().contains("acp:fake"), "{erased}");

    let members = json!([{ "persona": "kai", "backendOverride": "acp:fake" }, { "persona": "ada" }]);
    let crew = studio.post("/api/crews", json!({ "name": "Mixed", "members": members })).await.body["crew"].take();
    studio.finished(&studio.dispatch(&crew, json!({ "task": "Go" })).await, "completed").await;
    let backends = studio.rows("SELECT DISTINCT backend FROM analytics_runs ORDER BY 1").await;
    assert_eq!(backends, json!([["acp:fake"], ["gateway"]]));
}

#[tokio::test]
async fn nothing_is_recorded_twice_whenever_an_agent_replays_its_history() {
    let (assistant, kinds) = (Assistant::new(Engine::Sqlite).await, ["before", "after", "never"]);
    assistant.configure(json!({ "agents": kinds.map(|when| assistant.fake(when, when)) }));
    let (mut studio, mut sessions) = (assistant.setup.start().await, Vec::new());
    for when in kinds {
        sessions.push(begin(&studio, when).await);
        studio.chat(sessions.last().unwrap(), "say One").await;
    }
    let pids = kinds.map(|when| assistant.home.read(&format!("{when}/pid")));
    studio.stop().await;
    assert!(!pids.iter().any(|pid| is_alive(pid)), "an agent outlived Studio");
    let studio = assistant.setup.start().await;
    for (when, session) in kinds.iter().zip(&sessions) {
        let run = studio.chat(session, "say Two").await;
        assert_eq!(
            json!([run["output"], run["usage"]["inputTokens"], run["costUsd"]]),
            json!(["Two", 200, 0.25]),
            "{when}"
        );
        assert_eq!(assistant.prompts(when), ["say One", "say Two"]);
        assert_eq!(items(&studio.history(session).await).len(), 4);
    }
}

#[tokio::test]
async fn each_prompt_has_its_own_tokens_and_its_share_of_the_sessions_cost() {
    let assistant = Assistant::new(Engine::Sqlite).await;
    assistant.configure(json!({ "agents": [assistant.fake("fake", "never")] }));
    let studio = assistant.setup.start().await;
    let session = begin(&studio, "fake").await;
    for turn in 1..=3 {
        let run = studio.chat(&session, "say Hello").await;
        assert_eq!(
            json!([run["usage"]["inputTokens"], run["costUsd"], run["priceSource"], run["context"]]),
            json!([100 * turn, 0.25, "reported", { "used": 110 * turn, "window": 50_000 }])
        );
    }
}

#[tokio::test]
async fn an_agent_that_crashes_fails_its_turn_and_comes_back_and_a_mistake_in_the_file_changes_nothing() {
    let assistant = Assistant::new(Engine::Sqlite).await;
    assistant.home.write("studio.yaml", "agents:\n  - id: fake\n    args: [x]\n");
    assert!(
        assistant.setup.run(&[]).await.unwrap_err().contains("studio.yaml, line 2: agents.0: missing field `command`")
    );
    assistant.configure(json!({ "agents": [assistant.fake("fake", "before")] }));
    let studio = assistant.setup.start().await;
    let session = begin(&studio, "fake").await;
    studio.chat(&session, "say One").await;
    let crashed = studio.ended(&studio.send(&session, "crash").await, "interrupted").await;
    assert!(crashed["error"].to_string().contains("out of memory"), "{crashed}");
    let hanging = studio.send(&session, "hang").await;
    studio.speaking(&hanging).await;
    studio.stop_turn(&hanging).await;
    assert_eq!(studio.ended(&hanging, "cancelled").await["output"], "Working");
    assert!(text(&studio.in_state("agents", "fake", "running").await["lastError"]).contains("out of memory"));

    let pid = assistant.home.read("fake/pid");
    assistant.home.write("studio.yaml", "agents: [\n");
    until("the mistake is shown", async || studio.get("/api/assistant").await["problem"].to_string().contains("line"))
        .await;
    assert_eq!(studio.chat(&session, "say Still").await["output"], "Still");
    assistant.configure(json!({}));
    until("the agent has been ended", async || !is_alive(&pid)).await;
    assert!(
        studio.ended(&studio.send(&session, "say Gone").await, "failed").await["error"]
            .to_string()
            .contains("is not in")
    );
}

#[tokio::test]
async fn an_agent_that_wants_authentication_gets_it_by_key_or_waits_to_be_signed_in() {
    let assistant = Assistant::new(Engine::Sqlite).await;
    let mut keyed = assistant.fake("keyed", "never");
    keyed["env"] = json!({ "OPENAI_API_KEY": "sk-stand-in" });
    assistant.configure(json!({ "agents": [keyed, assistant.fake("bare", "never")] }));
    ["keyed", "bare"].iter().for_each(|id| assistant.home.write(&format!("{id}/signed-out"), ""));
    let studio = assistant.setup.start().await;
    assert_eq!(studio.chat(&begin(&studio, "keyed").await, "say In.").await["output"], "In.");
    assert_eq!(assistant.asked("keyed", "authenticate"), [json!({ "methodId": "api-key" })]);

    let down = studio.in_state("agents", "bare", "down").await.to_string();
    assert!(down.contains("is not signed in") && down.contains("OPENAI_API_KEY is not set"), "{down}");
    let session = begin(&studio, "bare").await;
    assert_eq!(studio.ended(&studio.send(&session, "say No.").await, "failed").await["cause"], "key_refused");
    std::fs::remove_file(assistant.home.0.join("bare/signed-out")).unwrap();
    assert_eq!(studio.chat(&session, "say Yes.").await["output"], "Yes.");
}
