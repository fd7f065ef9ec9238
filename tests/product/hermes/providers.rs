//! Where a prompt goes, and with which key, after each way of choosing a provider. Hermes itself is asked.

use crate::support::model_servers::{Kind, ModelServer};
use crate::support::*;

const OLD: &str = "model:\n  provider: custom\n  default: old-model\n  base_url: http://127.0.0.1:9/old/v1\n  api_key: old-servers-key\n  api_mode: anthropic_messages\n  context_length: 70000\n";
const OWN: &str = "http://127.0.0.1:19/v1";

/// As each provider documents it.
fn expected(provider: &str) -> (&'static str, &'static str) {
    match provider {
        "nous" => ("https://inference-api.nousresearch.com/v1", "chat_completions"),
        "openai-codex" => ("https://chatgpt.com/backend-api/codex", "codex_responses"),
        "anthropic" => ("https://api.anthropic.com", "anthropic_messages"),
        "openrouter" => ("https://openrouter.ai/api/v1", "chat_completions"),
        "openai-api" => ("https://api.openai.com/v1", "codex_responses"),
        "gemini" => ("https://generativelanguage.googleapis.com/v1beta", "chat_completions"),
        "deepseek" => ("https://api.deepseek.com/v1", "chat_completions"),
        "xai" => ("https://api.x.ai/v1", "codex_responses"),
        "zai" => ("https://api.z.ai/api/paas/v4", "chat_completions"),
        "kimi-coding" => ("https://api.moonshot.ai/v1", "chat_completions"),
        "minimax" => ("https://api.minimax.io/anthropic", "anthropic_messages"),
        "minimax-cn" => ("https://api.minimaxi.com/anthropic", "anthropic_messages"),
        "ollama" => ("http://127.0.0.1:11434/v1", "chat_completions"),
        "custom" => (OWN, "chat_completions"),
        other => panic!("{other} is new in the form; say here where its prompts go"),
    }
}

/// A token that is good until 2100, as both sign-ins give them.
fn signed_token(provider: &str) -> String {
    format!("eyJhbGciOiJub25lIn0.eyJleHAiOjQxMDI0NDQ4MDAsInNjb3BlIjoiaW5mZXJlbmNlOmludm9rZSJ9.{provider}")
}

/// Copies of a home as it was after each change, and what Hermes should make of them.
struct Cases {
    folder: tempfile::TempDir,
    asked: Vec<Value>,
    wanted: Vec<(String, Value)>,
}

impl Cases {
    fn note(&mut self, what: String, home: &std::path::Path, alias: Option<&str>, wanted: Value) {
        let copy = Home::at(self.folder.path().join(self.asked.len().to_string()));
        let read = |file| std::fs::read_to_string(home.join(file)).unwrap();
        copy.write("config.yaml", read("config.yaml"));
        copy.write(".env", read(".env") + "\nAPI_SERVER_ENABLED=true\nAPI_SERVER_KEY=0123456789abcdef\n");
        let nous = json!({ "access_token": signed_token("nous"), "refresh_token": "r", "scope": "inference:invoke", "expires_at": "2100-01-01T00:00:00+00:00" });
        let codex = json!({ "tokens": { "access_token": signed_token("openai-codex"), "refresh_token": "r" } });
        copy.write(
            "auth.json",
            json!({ "version": 1, "providers": { "nous": nous, "openai-codex": codex } }).to_string(),
        );
        self.asked.push(json!({ "home": copy.0, "alias": alias }));
        self.wanted.push((what, wanted));
    }

    async fn check(self) {
        let mut resolver = tokio::process::Command::new(Rig::shared().get("HERMES_PYTHON"));
        resolver
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/rig/resolve_route.py"))
            .arg(json!(self.asked).to_string());
        let output = resolver.env_clear().env("HOME", self.folder.path()).output().await.unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let answers: Vec<Value> = serde_json::from_str(printed.lines().last().unwrap()).unwrap();
        assert_eq!(answers.len(), self.wanted.len());
        let wrong = self.wanted.iter().zip(answers).filter(|((_, wanted), answer)| wanted != answer);
        let wrong: Vec<_> =
            wrong.map(|((what, wanted), answer)| format!("{what}: {answer}, and not {wanted}")).collect();
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn every_provider_gets_its_own_prompts_and_only_its_own_key_however_it_was_chosen() {
    let (home, studio) = Home::with_studio().await;
    let providers = studio.get("/api/hermes-config").await["providers"].take();
    // With every key set, a prompt that goes astray is not stopped by the lack of one.
    let keyed = items(&providers).iter().filter(|provider| provider["authType"] == "api_key");
    let keys: String = keyed.map(|it| format!("{}=key-of-{}\n", text(&it["envKeys"][0]), text(&it["id"]))).collect();
    let mut cases = Cases { folder: tempfile::tempdir().unwrap(), asked: Vec::new(), wanted: Vec::new() };
    let start_over = || [("config.yaml", OLD), (".env", &keys)].map(|(file, content)| home.write(file, content));

    for provider in items(&providers) {
        let (id, (address, mode)) = (text(&provider["id"]), expected(text(&provider["id"])));
        let key = match text(&provider["authType"]) {
            "api_key" => format!("key-of-{id}"),
            "oauth" => signed_token(id),
            _ => "no-key-required".into(),
        };
        let (wanted, typed) =
            (json!({ "address": address, "key": key, "mode": mode }), (id == "custom").then_some(OWN));
        assert_eq!(provider["address"], json!(typed.is_none().then_some(address)), "the form shows where {id} is");

        start_over();
        let profile = json!({ "name": id, "cloneFrom": "default", "provider": id, "model": "m", "baseUrl": typed });
        studio.post("/api/profiles/create", profile).await.ok();
        cases.note(format!("{id} in a copied profile"), &home.0.join("profiles").join(id), None, wanted.clone());

        let form = json!({ "model": { "provider": id, "default": "m", "base_url": typed } });
        studio.patch("/api/hermes-config", json!({ "config": form })).await.ok();
        cases.note(format!("{id} in Settings"), &home.0, None, wanted.clone());

        start_over();
        studio
            .post("/api/setup/configure", json!({ "provider": id, "model": "m", "baseUrl": typed, "port": 9 }))
            .await
            .ok();
        cases.note(format!("{id} in the first run"), &home.0, None, wanted.clone());

        start_over();
        let default = if id == "deepseek" { "minimax" } else { "deepseek" };
        studio.patch("/api/hermes-config", json!({ "model": { "provider": default } })).await.ok();
        studio.post("/api/models", json!({ "model": "m", "provider": id, "baseUrl": typed })).await.ok();
        cases.note(format!("{id} in the picker"), &home.0, Some("m"), wanted.clone());

        // An address is either heeded or refused.
        start_over();
        let moved = json!({ "model": { "provider": id, "base_url": OWN } });
        let reply = studio.patch("/api/hermes-config", moved).await;
        if reply.status == 200 {
            let wanted = json!({ "address": OWN, "key": key, "mode": "chat_completions" });
            cases.note(format!("{id} at another address"), &home.0, None, wanted);
        } else {
            reply.refused(400, "does not send");
            assert_eq!(home.read("config.yaml"), OLD);
        }
    }

    start_over();
    studio.post("/api/models", json!({ "model": "m", "baseUrl": OWN })).await.ok();
    studio.patch("/api/hermes-config", json!({ "model": { "api_mode": null, "default": "another" } })).await.ok();
    let route = |address, key| json!({ "address": address, "key": key, "mode": "chat_completions" });
    cases.note("only an address in the picker".into(), &home.0, Some("m"), route(OWN, "no-key-required"));
    cases.note("only another model".into(), &home.0, None, route("http://127.0.0.1:9/old/v1", "old-servers-key"));
    let mut whole = studio.get("/api/hermes-config").await["config"].take();
    whole["model"]["base_url"] = OWN.into();
    studio.patch("/api/hermes-config", json!({ "config": whole })).await.ok();
    cases.note("a config that came back with its masks".into(), &home.0, None, route(OWN, "no-key-required"));
    home.write("config.yaml", "model: m\nprovider: custom\nbase_url: http://127.0.0.1:9/old/v1\n");
    studio.patch("/api/hermes-config", json!({ "model": { "provider": "deepseek" } })).await.ok();
    let deepseek = route(expected("deepseek").0, "key-of-deepseek");
    cases.note("an address under its older name".into(), &home.0, None, deepseek);
    cases.check().await;

    home.write("config.yaml", OLD);
    studio.patch("/api/hermes-config", json!({ "model": { "base_url": null } })).await.refused(400, "needs an address");
    studio.patch("/api/hermes-config", json!({ "model": { "base_url": "localhost:1" } })).await.refused(400, "http://");
    let overridden = json!({ "config": { "model": { "provider": "ollama" } }, "env": { "CUSTOM_BASE_URL": OWN } });
    studio.patch("/api/hermes-config", overridden).await.refused(400, "CUSTOM_BASE_URL");
}

async fn refusal(studio: &Studio, model: Option<&str>) -> String {
    let sent = studio.send_with(json!({ "sessionKey": "new", "message": "Hi", "model": model })).await;
    text(&studio.ended(&sent, "failed").await["error"]).to_owned()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_running_gateway_sends_no_key_that_was_removed_or_that_is_another_servers() {
    let [first, second] = [ModelServer::start(Kind::Proxy).await, ModelServer::start(Kind::Proxy).await];
    let routes = json!({
        "nowhere": { "model": "m", "provider": "ollama" },
        "keyless": { "model": "m", "provider": "minimax" },
        "elsewhere": { "model": "m", "base_url": second.url },
    });
    let config = json!({ "platforms": { "api_server": { "extra": { "model_routes": routes } } } });
    let rig = Rig::own(&[("RIG_CONFIG", &config.to_string())]).await;
    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    for (alias, why) in
        [("nowhere", "no address"), ("keyless", "no key for MiniMax"), ("elsewhere", "no key of its own")]
    {
        assert!(refusal(&studio, Some(alias)).await.contains(why), "{alias}");
    }

    for (server, key) in [(&first, "first-servers-key"), (&second, "second-servers-key")] {
        studio.post("/api/setup/configure", json!({ "model": "m", "baseUrl": server.url, "apiKey": key })).await.ok();
        studio.chat("new", "Hi").await;
        assert_eq!(server.keys(), [key]);
    }

    let deepseek = json!({ "model": { "provider": "deepseek", "default": "deepseek-chat", "base_url": first.url } });
    studio
        .patch("/api/hermes-config", json!({ "config": deepseek, "env": { "DEEPSEEK_API_KEY": "removed-soon" } }))
        .await
        .ok();
    studio.chat("new", "Hi").await;
    studio.patch("/api/hermes-config", json!({ "env": { "DEEPSEEK_API_KEY": null } })).await.ok();
    assert_eq!(studio.get("/api/hermes-config").await["removedKeys"], json!(["DEEPSEEK_API_KEY"]));
    assert!(refusal(&studio, None).await.contains("DEEPSEEK_API_KEY has been removed"));

    rig.restart_gateway().await;
    assert_eq!(studio.get("/api/hermes-config").await["removedKeys"], json!([]));
    assert!(!refusal(&studio, None).await.contains("has been removed"), "Hermes itself has no key now");
    assert_eq!(first.keys(), ["first-servers-key", "removed-soon"]);

    let (home, without) = (rig.home(), rig.home().read(".env"));
    home.write(".env", format!("{without}DEEPSEEK_API_KEY=typed-in\n"));
    studio.chat("new", "Hi").await;
    home.write(".env", without);
    assert!(refusal(&studio, None).await.contains("DEEPSEEK_API_KEY has been removed"));
    assert_eq!(first.keys(), ["first-servers-key", "removed-soon", "typed-in"]);
    let changes = studio.events("type=config.changed").await;
    assert_eq!(changes.iter().filter(|change| change["actor"] == "via:disk").count(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_gateway_that_studio_keeps_is_restarted_when_a_key_is_removed_and_a_turn_waits_for_it() {
    // As a home that Studio has not set up has it.
    let rig = Rig::own(&[NO_PLUGIN, ("RIG_CONFIG", "terminal: {cwd: .}")]).await;
    let studio = Setup::new(Engine::Sqlite, &rig).await.with("HERMES_AGENT_PATH", &rig.get("HERMES_BIN"));
    let studio = studio.with("PATH", "/usr/bin:/bin").with("RUST_LOG", "error").start().await;
    assert_eq!(studio.get("/api/workspace").await["agentElsewhere"], true);
    studio.patch("/api/hermes-config", json!({ "env": { "XAI_API_KEY": "removed-soon" } })).await.ok();
    studio.post("/api/restart-hermes", json!({})).await.ok();
    studio.patch("/api/hermes-config", json!({ "env": { "XAI_API_KEY": null } })).await.ok();
    until("it has been restarted", async || studio.events("type=gateway.started").await.len() == 2).await;
    let sent = studio.send("new", r#"[[tool terminal {"command": "touch made-here"}]]"#).await;
    let run = studio.run_when(&sent, "it has ended", |run| !run["endedAt"].is_null()).await;
    let is_elsewhere = studio.get("/api/workspace").await["agentElsewhere"].take();
    let held = studio.get("/api/hermes-config").await["removedKeys"].take();
    studio.post("/api/stop-hermes", json!({})).await.ok();
    assert_eq!((&run["status"], held), (&json!("completed"), json!([])), "{run}");
    assert!(rig.home().has("workspace/made-here") && is_elsewhere == false);
}

#[tokio::test(flavor = "multi_thread")]
async fn hermes_as_an_acp_agent_forgets_a_removed_key_too() {
    let (server, rig) = (ModelServer::start(Kind::Proxy).await, Rig::own(&[]).await);
    let studio = Setup::new(Engine::Sqlite, &rig).await.with("HERMES_AGENT_PATH", &rig.get("HERMES_BIN")).start().await;
    let config = json!({ "model": { "base_url": server.url, "api_key": "${OWN_KEY}" } });
    studio.patch("/api/hermes-config", json!({ "config": config, "env": { "OWN_KEY": "removed-soon" } })).await.ok();
    studio.post("/api/assistant/agents", json!({ "id": "hermes" })).await.ok();
    let session = studio.create(json!({ "backendOverride": "acp:hermes" })).await;
    studio.chat(&session, "Hi").await;
    studio.patch("/api/hermes-config", json!({ "env": { "OWN_KEY": null } })).await.ok();
    studio.chat(&session, "Again").await;
    let keys = server.keys();
    assert!(keys.len() == 2 && keys[0] == "removed-soon" && keys[1] != keys[0], "{keys:?}");
}
