//! The Hermes command line as a backend, and `init`.

use std::os::unix::fs::PermissionsExt;

use crate::support::{telegram, *};

fn enabled(setup: Setup, command: &str, arguments: &str) -> Setup {
    setup.with("HERMES_CLI_ENABLED", "true").with("HERMES_CLI_COMMAND", command).with("HERMES_CLI_ARGS", arguments)
}

async fn begin(studio: &Studio) -> String {
    studio.create(json!({ "backendOverride": "hermes-runtime" })).await
}

#[tokio::test]
async fn it_can_be_chosen_only_when_all_that_it_needs_is_there() {
    let (_home, setup) = Home::empty(Engine::Sqlite).await;
    for (setup, reason) in [
        (setup.clone(), "disabled"),
        (enabled(setup.clone(), "no-such-hermes", ""), "command_not_found"),
        (enabled(setup.clone(), "sh", "").with("HERMES_CLI_WORKDIR", "/no/such/folder"), "workdir_not_found"),
        (enabled(setup.clone(), &Rig::shared().get("HERMES_PYTHON"), "no-such-script.py"), "script_not_found"),
    ] {
        let mut studio = setup.start().await;
        let availability = studio.get("/api/backends").await["hermesAvailability"].take();
        assert_eq!([&availability["reason"], &availability["selectable"]], [&json!(reason), &json!(false)]);
        studio
            .post("/api/sessions", json!({ "backendOverride": "hermes-runtime" }))
            .await
            .refused(400, text(&availability["reasonLabel"]));
        studio.stop().await;
    }
}

#[tokio::test]
async fn the_smoke_runtime_gets_the_flags_and_a_long_history_is_cut_to_fit_an_argument() {
    let (_home, setup) = Home::empty(Engine::Sqlite).await;
    let setup =
        enabled(setup, env!("CARGO_BIN_EXE_hermes-studio"), "smoke-runtime").with("HERMES_CLI_DEFAULT_MODEL", "m");
    let studio = setup.with("HERMES_CLI_TOOLSETS", "web, terminal").with("HERMES_CLI_SKILLS", "s").start().await;
    assert_eq!(studio.get("/api/backends").await["hermesAvailability"]["reason"], "ready");
    let session = begin(&studio).await;
    let run = studio.chat(&session, "-x").await;
    assert!(
        text(&run["output"]).ends_with(" characters, with: chat -Q --source tool -m m -t web,terminal -s s"),
        "{run}"
    );
    for _ in 0..4 {
        studio.chat(&session, &"潮".repeat(20_000)).await;
    }
    let refused = studio.ended(&studio.send(&session, &"x".repeat(140_000)).await, "failed").await;
    assert!(refused["error"].to_string().contains("130 kB at most"), "{refused}");
    let mission = json!({ "goal": "Go", "supervised": true, "backendOverride": "hermes-runtime" });
    studio.post("/api/conductor-spawn", mission).await.refused(409, "only a Hermes gateway");
}

#[tokio::test]
async fn a_program_that_takes_too_long_is_killed_with_what_it_started() {
    let (home, setup) = Home::empty(Engine::Sqlite).await;
    home.write("slow.sh", "sleep 600 &\necho $! > pid\nwait\n");
    let setup = enabled(setup, "sh", "slow.sh").with("HERMES_CLI_WORKDIR", home.0.to_str().unwrap());
    let studio = setup.with("HERMES_CLI_TIMEOUT_MS", "2000").start().await;
    let failed = studio.ended(&studio.send(&begin(&studio).await, "Hi").await, "failed").await;
    assert!(failed["error"].to_string().contains("HERMES_CLI_TIMEOUT_MS"));
    let state = format!("/proc/{}/cmdline", home.read("pid").trim());
    until("its child has ended", async || std::fs::read(&state).unwrap_or_default().is_empty()).await;
}

#[tokio::test]
async fn the_real_hermes_gets_the_history_and_only_its_reply_is_kept() {
    let rig = Rig::shared();
    let studio = enabled(Setup::sqlite().await, &rig.get("HERMES_BIN"), "").start().await;
    let (session, earlier, marker) = (studio.create(json!({})).await, unique(), unique());
    studio.chat(&session, &earlier).await;
    studio.change(&session, json!({ "backendOverride": "hermes-runtime" })).await.ok();
    assert_eq!(
        studio.chat(&session, &format!("{marker} $(touch x) [[say From the terminal.]]")).await["output"],
        "From the terminal."
    );
    let told = rig.prompts_with(&marker)[0].to_string();
    assert!(told.contains(&earlier) && told.contains("$(touch x)"));
    let failed = studio.ended(&studio.send(&begin(&studio).await, "-[[fail 400]]").await, "failed").await;
    assert!(
        failed["error"].to_string().contains("400") && !failed["error"].to_string().contains("session_id"),
        "{failed}"
    );
}

#[tokio::test]
async fn init_writes_a_config_that_starts_and_copies_an_openclaw_workspace_without_replacing() {
    let Assistant { home, setup } = Assistant::new(Engine::Sqlite).await;
    home.write("../.openclaw/workspace/memory/today.md", "theirs");
    home.write("../.openclaw/workspace/AGENTS.md", "theirs");
    home.write("workspace/AGENTS.md", "mine");
    assert!(setup.answering(&["init"], "\n").await.unwrap_err().contains("nothing was written"));
    assert!(
        setup
            .answering(&["init"], "\r\nnonsense\r\n12:abc\r\n7\r\n\r\nYes\r\n")
            .await
            .unwrap()
            .contains("Files copied: 1.")
    );
    assert_eq!([home.read("workspace/AGENTS.md"), home.read("workspace/memory/today.md")], ["mine", "theirs"]);
    assert_eq!(home.0.join("studio.yaml").metadata().unwrap().permissions().mode() & 0o077, 0);
    assert!(setup.answering(&["init"], "").await.unwrap_err().contains("there is a config already"));

    let telegram = telegram::Telegram::start().await;
    let token = home.read("studio.yaml").lines().find(|line| line.contains("token:")).unwrap().to_owned();
    let address = format!("{token}\n{}apiUrl: {}", &token[..token.find("token").unwrap()], telegram.url);
    home.write("studio.yaml", home.read("studio.yaml").replace(&token, &address));
    let bot = setup.start().await.in_state("bots", "telegram", "down").await;
    assert_eq!([&bot["admitted"], &bot["lastError"]], [&json!(1), &json!("Telegram refused adapter.token.")]);
}
