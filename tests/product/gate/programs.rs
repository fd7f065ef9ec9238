//! The sandbox around ACP agents and the Hermes command line.

use crate::support::*;

#[tokio::test]
async fn hermes_is_confined_as_an_acp_agent_and_on_the_command_line() {
    let rig = Rig::own(&[]).await;
    let setup = Setup::new(Engine::Sqlite, &rig).await.with("HERMES_AGENT_PATH", &rig.get("HERMES_BIN"));
    let studio =
        setup.with("HERMES_CLI_ENABLED", "true").with("HERMES_CLI_COMMAND", &rig.get("HERMES_BIN")).start().await;
    studio.post("/api/assistant/agents", json!({ "id": "hermes" })).await.ok();
    for backend in ["acp:hermes", "hermes-runtime"] {
        let (inside, outside) = (rig.victim(), tempfile::tempdir().unwrap());
        let command = format!(
            "touch {}/made {}/made; cat {}/.env",
            inside.display(),
            outside.path().display(),
            rig.get("HERMES_HOME")
        );
        let sent = studio.send_with(json!({ "backendOverride": backend, "message": shell(&command) })).await;
        let output = studio.ended(&sent, "completed").await["output"].take();
        assert!(
            text(&output).contains("Permission denied") && !text(&output).contains("API_SERVER_PORT"),
            "{backend}: {output}"
        );
        assert_eq!([inside.join("made").exists(), outside.path().join("made").exists()], [true, false], "{backend}");
        assert_eq!(studio.session(&sent.session).await["confinement"], "workspace");
        studio.change(&sent.session, json!({ "mode": "ask" })).await.refused(409, "cannot be enforced");

        let command = format!("echo >> {}/made; seq 30000; echo ran in $PWD >&2; exit 3", outside.path().display());
        let path = format!("/api/sessions/{}/run-outside-sandbox", sent.session);
        for _ in 0..2 {
            studio.post(&path, json!({ "command": command })).key(backend).await.ok();
        }
        assert_eq!(lines_in(&outside.path().join("made")).len(), 1);
        let told = async || rig.prompts_with(&format!("{}/made; seq", outside.path().display())).pop();
        let told = eventually("the agent is told", told).await.to_string();
        assert!(told.contains(&format!(r"ran in {}\n[exit code 3]", rig.get("WORKSPACE"))), "{told}");
    }
}

#[tokio::test]
async fn on_a_gateway_studio_runs_no_command_itself() {
    let studio = Studio::start(Engine::Sqlite).await;
    let path = format!("/api/sessions/{}/run-outside-sandbox", studio.create(json!({})).await);
    studio.post(&path, json!({ "command": "true" })).await.refused(409, "asks by itself");
}

#[tokio::test]
async fn another_acp_agent_is_confined_whole() {
    let assistant = Assistant::new(Engine::Sqlite).await;
    let outside = tempfile::tempdir().unwrap();
    let mut agent = assistant.fake("fake", "never");
    agent["args"][1] = json!(format!("echo >> {}/starts; \"$0\" \"$@\"", outside.path().display()));
    assistant.configure(json!({ "agents": [agent] }));
    let studio = assistant.setup.start().await;
    studio.in_state("agents", "fake", "running").await;
    // Only the process that told Studio what the agent offers has written outside.
    for mode in ["workspace", "plan"] {
        let sent =
            studio.send_with(json!({ "backendOverride": "acp:fake", "mode": mode, "message": "say Hello" })).await;
        studio.ended(&sent, "completed").await;
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", assistant.home.read("fake/pid").trim())).unwrap();
        assert!(status.contains("NoNewPrivs:\t1") && lines_in(&outside.path().join("starts")).len() == 1, "{mode}");
    }
}
