//! Hermes's settings, MCP servers, logs and routes.

use axum::routing::post;

use crate::support::*;

const CONFIG: &str = "# Mine\nmodel:\n  default: a   # why\n  api_key: sk-literal-0123456789\nproviders:\n  x: {api_key: '${X_KEY}'}\n\
    approvals:\n  mode: \"off\"\n  timeout: 60\nunknown: [1, 2]\n\
    mcp_servers:\n  files:\n    command: npx  # keep\n    enabled: true\n    env: {TOKEN: ghp_0123456789abcdefgh, PORT: 80}\n";

#[tokio::test]
async fn a_change_touches_only_its_own_bytes_and_no_secret_is_read_back() {
    let (home, studio) = Home::with_studio().await;
    home.write("config.yaml", CONFIG);
    home.write(".env", "\u{feff}# keys\r\nexport ANTHROPIC_API_KEY=\"sk-ant-0123456789abcd\"\r\n");
    let (read, servers) = (studio.get("/api/hermes-config").await, studio.get("/api/mcp/servers").await);
    assert!(!format!("{read}{servers}{}", studio.get("/api/profiles/read").await).contains("0123456789"));
    assert_eq!(read["providers"][2]["maskedKeys"], json!({ "ANTHROPIC_API_KEY": "sk-a...abcd" }));
    studio.patch("/api/hermes-config", json!({ "config": read["config"], "env": read["env"] })).await.ok();
    studio.request("PUT", "/api/mcp/servers").json(&servers).await.ok();
    assert_eq!((home.read("config.yaml").as_str(), studio.events("type=config.changed").await.len()), (CONFIG, 0));

    let patch = json!({ "config": { "approvals": { "timeout": 900 }, "display": { "tool_progress": "off" } }, "env": { "SLACK_BOT_TOKEN": "xoxb-0123456789" } });
    studio.patch("/api/hermes-config", patch).await.ok();
    assert_eq!(
        home.read("config.yaml"),
        format!("{}display:\n  tool_progress: \"off\"\n", CONFIG.replace("60", "900"))
    );
    assert!(home.read(".env").ends_with("abcd\"\r\nSLACK_BOT_TOKEN=xoxb-0123456789\r\n"));
    studio.patch("/api/hermes-config", json!({ "env": { "A": "1\nB=2" } })).await.refused(400, "one line");

    let remote = json!({ "name": "web", "url": "https://example.org/mcp", "headers": { "Authorization": "Bearer 0123456789" }, "connectTimeout": 5 });
    assert_eq!(
        each(&studio.post("/api/mcp/servers", remote).await.ok()["servers"], "transport"),
        json!(["stdio", "http"])
    );
    assert!(
        home.read("config.yaml").contains("npx  # keep\n    enabled: true\n")
            && home.read("config.yaml").contains("connect_timeout: 5")
    );
    studio.post("/api/mcp/servers", json!({ "name": "empty" })).await.refused(400, "needs a command");
    assert_eq!(studio.request("POST", "/api/mcp/reload").await.ok()["ok"], false);
    assert!(!json!(studio.events("").await).to_string().contains("0123456789"));

    home.write("config.yaml", "a: [");
    studio.patch("/api/hermes-config", json!({ "a": 1 })).await.refused(409, "config.yaml");
    assert_eq!(
        (home.read("config.yaml").as_str(), &studio.get("/api/mcp/servers").await["ok"]),
        ("a: [", &json!(false))
    );
}

#[tokio::test]
async fn a_value_that_hermes_could_not_work_with_is_refused_and_one_in_the_file_can_be_mended() {
    let (home, studio) = Home::with_studio().await;
    let before = "agent: {max_turns: 0}\nmcp_servers: {wed: {command: x}}\n";
    home.write("config.yaml", before);
    let toolsets = |names: Value| json!({ "platform_toolsets": { "api_server": names } });
    for (patch, why) in [
        (json!({ "agent": { "max_turns": -1 } }), "agent.max_turns must be a whole number of 1 or more"),
        (json!({ "agent": { "max_turns": 1.5 } }), "whole number"),
        (json!({ "terminal": { "timeout": 0 } }), "terminal.timeout"),
        (json!({ "session_reset": { "at_hour": 24 } }), "from 0 to 23"),
        (json!({ "model": { "context_length": 8000 } }), "64000 or more"),
        (json!({ "model": { "default": 4 } }), "must be a text"),
        (json!({ "approvals": "off" }), "must be a mapping"),
        (toolsets(json!(["web, terminal"])), "one name"),
        (toolsets(json!("web")), "must be a list"),
        (toolsets(json!(["web", "termnal"])), "the nearest is terminal"),
    ] {
        studio.patch("/api/hermes-config", patch).await.refused(400, why);
    }
    assert_eq!(home.read("config.yaml"), before);
    studio.patch("/api/hermes-config", toolsets(json!(["web", "wed", "from_a_plugin"]))).await.ok();
    studio.patch("/api/hermes-config", json!({ "agent": { "max_turns": null } })).await.ok();
    assert!(home.read("config.yaml").contains("max_turns: 90"));
}

#[tokio::test]
async fn studios_own_questions_to_the_gateway_do_not_fill_the_log() {
    let (home, studio) = Home::with_studio().await;
    let round = |second: usize| {
        let asked = |path, status| {
            format!(
                r#"INFO aiohttp.access: 127.0.0.1 [31/Jan/2027:09:00:{second:02} +0000] "GET {path} HTTP/1.1" {status} 9 "-" "-""#
            )
        };
        let rejected =
            "WARNING gateway.platforms.api_server: API server rejected invalid API key: method='GET' path='/v1/models'";
        [
            asked("/health", 200),
            asked("/p/no-such-profile-for-studio/v1/models", 404),
            rejected.into(),
            asked("/v1/models", 401),
        ]
        .map(|line| format!("2027-01-31 09:00:{second:02},000 {line}\n"))
    };
    home.write(
        "logs/agent.log",
        format!("2027-01-31 08:00:00,000 INFO agent: a turn\n{}", (0..60).flat_map(round).collect::<String>()),
    );
    assert_eq!(each(&studio.get("/api/logs").await["entries"], "level"), json!(["INFO", "WARNING", "INFO"]));
    assert_eq!(items(&studio.get("/api/logs?level=DEBUG").await["lines"]).len(), 241);
}

const MCP_SERVER: &str = "from mcp.server.fastmcp import FastMCP\nserver = FastMCP('sums')\n\
    @server.tool()\ndef add_up(a: int, b: int) -> int:\n    'Adds.'\n    return a + b\nserver.run()\n";

#[tokio::test]
async fn the_real_gateway_takes_a_new_default_at_once_and_an_alias_and_an_mcp_server_at_its_restart() {
    let rig = Rig::own(&[]).await;
    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    studio.patch("/api/hermes-config", json!({ "model": { "default": "second" } })).await.ok();
    studio.chat("new", "default-marker").await;
    assert_eq!(rig.prompts_with("default-marker")[0]["model"], "second");

    // The gateway keeps a limit that it has read, also once that has left the file.
    let two_calls = r#"[[tool todo {}]] [[then]] [[tool todo {}]] [[then]] [[say Finished]]"#;
    for (limit, finishes) in [(json!(1), false), (Value::Null, true)] {
        studio.patch("/api/hermes-config", json!({ "agent": { "max_turns": limit } })).await.ok();
        let run = studio
            .run_when(&studio.send("new", two_calls).await, "it has ended", |run| !run["endedAt"].is_null())
            .await;
        assert_eq!(
            text(&run["output"]).contains("Finished") && !text(&run["output"]).contains("echo"),
            finishes,
            "{run}"
        );
    }

    studio.post("/api/models", json!({ "alias": "v1.5", "model": "third" })).await.ok();
    studio
        .post(
            "/api/mcp/servers",
            json!({ "name": "sums", "command": rig.get("HERMES_PYTHON"), "args": ["-c", MCP_SERVER] }),
        )
        .await
        .ok();
    let message = json!({ "message": "alias-marker", "model": "v1.5" });
    studio.post("/api/sessions/send", message.clone()).await.refused(400, "not one that the gateway offers");
    rig.restart_gateway().await;
    studio.ended(&studio.send_with(message).await, "completed").await;
    let asked = &rig.prompts_with("alias-marker")[0];
    assert!(asked["model"] == "third" && asked["tools"].to_string().contains("add_up"), "{}", asked["tools"]);

    let log = studio.get("/api/hermes-proxy/api/logs?level=INFO&tail=5").await;
    assert_eq!(items(&log["lines"]).len(), 5);
    assert!(!studio.get("/api/logs").await.to_string().contains("GET /v1/models"));
    assert!(studio.get("/api/logs?level=DEBUG").await.to_string().contains("GET /v1/models"));
    let age = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64 - log["entries"][4]["at"].as_i64().unwrap();
    assert!((0..600_000).contains(&age), "{log}");
}

#[tokio::test]
async fn the_proxy_adds_the_key_audits_writes_and_keeps_off_studios_own_runs() {
    let studio = Setup::sqlite().await.start().await;
    let read = studio.request("GET", "/api/hermes-proxy/api/sessions?limit=1").await;
    assert_eq!((read.status, read.header("content-security-policy"), &read.body["limit"]), (200, "sandbox", &json!(1)));
    assert_eq!(studio.request("GET", "/api/hermes-proxy/absent").await.status, 404);
    let theirs = studio.post("/api/hermes-proxy/v1/runs", json!({ "input": "Hello" })).await.body;
    assert!(
        text(
            &studio.request("GET", &format!("/api/hermes-proxy/v1/runs/{}/events", text(&theirs["run_id"]))).await.body
        )
        .contains("echo: Hello")
    );
    assert_eq!(
        each(&json!(studio.events("type=gateway.proxied").await), "payload"),
        json!([{ "method": "POST", "path": "/v1/runs", "status": 202 }])
    );

    let sent = studio.send("new", &remove(&Rig::shared().victim())).await;
    studio.pending(&sent).await;
    let ours = studio.events("type=run.submitted").await[0]["payload"]["backendRun"].clone();
    for path in ["v1/runs", "p/default/v1//runs", "v1%2Fruns"] {
        studio
            .post(&format!("/api/hermes-proxy/{path}/{}/approval", text(&ours)), json!({ "choice": "once" }))
            .await
            .refused(403, "Studio's own");
    }
    studio.stop_turn(&sent).await;
}

#[tokio::test]
async fn a_device_code_signs_hermes_in_and_its_token_stays_in_the_home() {
    let token = async |form: String| match form.contains("device_code=granted") {
        true => (
            axum::http::StatusCode::OK,
            json!({ "access_token": "access-0123456789-token", "refresh_token": "r", "expires_in": 60 }).to_string(),
        ),
        false => (
            axum::http::StatusCode::BAD_REQUEST,
            json!({ "error": if form.contains("=waiting") { "authorization_pending" } else { "expired_token" } })
                .to_string(),
        ),
    };
    let code = async || json!({ "device_code": "waiting", "user_code": "ABCD" }).to_string();
    let portal =
        serve(axum::Router::new().route("/api/oauth/device/code", post(code)).route("/api/oauth/token", post(token)))
            .await;
    let (home, setup) = Home::empty(Engine::Sqlite).await;
    let studio = setup.with("STUDIO_NOUS_PORTAL_URL", &portal).start().await;
    studio.post("/api/oauth/device-code", json!({ "provider": "other" })).await.refused(400, "nous");
    assert_eq!(studio.post("/api/oauth/device-code", json!({ "provider": "nous" })).await.ok()["user_code"], "ABCD");
    for (code, status) in [("waiting", "pending"), ("old", "error"), ("granted", "success")] {
        let reply = studio.post("/api/oauth/poll-token", json!({ "provider": "nous", "deviceCode": code })).await.ok();
        assert!(reply["status"] == status && !reply.to_string().contains("0123456789"), "{reply}");
    }
    assert!(home.read("auth.json").contains("access-0123456789-token"));
    assert_eq!(
        (studio.head().await, &studio.get("/api/hermes-config").await["providers"][0]["configured"]),
        (1, &json!(true))
    );
}

#[tokio::test]
async fn a_renamed_mcp_server_keeps_its_restrictions_and_one_added_meanwhile_stays() {
    let (home, studio) = Home::with_studio().await;
    home.write("config.yaml", "mcp_servers:\n  a: {command: x, enabled: false}\n  late: {command: z}\n");
    let list = json!({ "servers": [{ "name": "b", "previousName": "a", "command": "x" }], "replaces": ["a"] });
    studio.request("PUT", "/api/mcp/servers").json(&list).await.ok();
    let onto_another = json!({ "name": "late", "previousName": "b", "command": "x" });
    studio.post("/api/mcp/servers", onto_another).await.refused(409, "a server named late");
    assert_eq!(
        studio.get("/api/hermes-config").await["config"]["mcp_servers"],
        json!({ "late": { "command": "z" }, "b": { "command": "x", "enabled": false } })
    );
}
