//! What each profile's agent really has on the gateway: its MCP servers and its folder.

use crate::support::*;

/// Its one tool says whose server it is.
const SERVER: &str = "import sys\nfrom mcp.server.fastmcp import FastMCP\nserver = FastMCP('who')\n\
    @server.tool()\ndef whose() -> str:\n    'Tells.'\n    return 'server of ' + sys.argv[1]\nserver.run()\n";

#[tokio::test(flavor = "multi_thread")]
async fn each_profile_has_its_own_servers_and_folder_and_each_servers_state_is_the_gateways() {
    let rig = Rig::own(&[("RIG_CONFIG", "gateway: {multiplex_profiles: true}")]).await;
    let (home, studio) = (rig.home(), Setup::new(Engine::Sqlite, &rig).await.start().await);
    let python = rig.get("HERMES_PYTHON");
    let add = async |profile: &str, name: &str| {
        let server =
            json!({ "name": name, "command": python, "args": ["-c", SERVER, profile], "env": { "NOTE": "é" } });
        studio.post(&format!("/api/mcp/servers?profile={profile}"), server).await.ok();
    };
    let states =
        async |profile: &str| studio.get(&format!("/api/mcp/status?profile={profile}")).await["servers"].take();
    add("default", "notes").await;
    studio.post("/api/profiles/create", json!({ "name": "work", "cloneFrom": "default" })).await.ok();
    add("work", "notes").await;
    add("work", "only").await;
    studio.post("/api/mcp/servers", json!({ "name": "broken", "command": "no-such-program" })).await.ok();
    assert_eq!(states("default").await["notes"]["state"], "unknown");
    let session = studio.create(json!({ "profile": "work" })).await;
    let refused = studio.ended(&studio.send(&session, "Too early").await, "failed").await;
    assert!(text(&refused["error"]).contains("restarted"), "{refused}");

    rig.restart_gateway().await;
    let (default, work) = (states("default").await, states("work").await);
    assert_eq!(json!([default["broken"]["state"], default["notes"]["state"]]), json!(["failed", "connected"]));
    assert!(text(&default["broken"]["error"]).contains("no-such-program"), "{default}");
    assert!(items(&work["only"]["tools"]).contains(&json!("mcp__only__whose")), "{work}");

    // Each works in its own folder, whichever had the last turn.
    for (round, (profile, tool, folder)) in [
        ("work", "mcp__notes__work__whose", "profiles/work/workspace"),
        ("default", "mcp__notes__whose", "workspace"),
        ("work", "mcp__only__whose", "profiles/work/workspace"),
    ]
    .into_iter()
    .enumerate()
    {
        let (marker, session) = (unique(), studio.create(json!({ "profile": profile })).await);
        let file = json!({ "path": format!("written-{round}"), "content": "x" });
        let command = json!({ "command": format!("touch touched-{round}") });
        let calls = format!("[[tool write_file {file}]] [[tool terminal {command}]] [[tool {tool} {{}}]]");
        let run = studio.chat(&session, &format!("{marker} {calls}")).await;
        assert!(text(&run["output"]).contains(&format!("server of {profile}")), "{run}");
        assert_eq!(
            rig.prompts_with(&marker)[0]["tools"].to_string().matches("__whose").count(),
            if profile == "work" { 2 } else { 1 }
        );
        let shown = studio.get(&format!("/api/files?profile={profile}")).await;
        assert_eq!(shown["base"], json!(home.0.join(folder)));
        let names = each(&shown["entries"], "name");
        assert!(
            ["written", "touched"].iter().all(|made| items(&names).contains(&json!(format!("{made}-{round}")))),
            "{names}"
        );
        assert!(rig.told_with(&marker).contains(&format!("working directory: {}\n", text(&shown["base"]))));
    }

    studio.patch("/api/hermes-config", json!({ "platform_toolsets": { "api_server": ["file", "no_mcp"] } })).await.ok();
    studio.post("/api/mcp/servers", json!({ "name": "broken", "command": "another" })).await.ok();
    let default = states("default").await;
    assert_eq!(json!([default["broken"]["state"], default["notes"]["state"]]), json!(["needs_restart", "not_offered"]));
    rig.kill_gateway();
    until("no state is claimed", async || states("work").await["only"]["state"] == "unknown").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_readmes_snippet_is_tested_with_hermess_own_client_before_and_after_it_is_saved() {
    let (rig, home) = (Rig::shared(), tempfile::tempdir().unwrap());
    let (python, config) = (rig.get("HERMES_PYTHON"), home.path().join("config.yaml"));
    let setup = Setup::sqlite().await.portable().with("HERMES_HOME", home.path().to_str().unwrap());
    let studio = setup.with("HERMES_AGENT_PATH", python.trim_end_matches("/bin/python")).start_as_owner().await;
    let secret = unique();
    let picky = format!(
        "import os, sys\nif len(os.environ['API_KEY']) != 32: sys.exit('bad key ' + os.environ['API_KEY'])\n{SERVER}"
    );
    let snippet = json!({ "mcpServers": {
        "notes": { "command": python, "args": ["-c", picky], "env": { "API_KEY": secret }, "autoApprove": [] },
        "studio": { "url": format!("{}/mcp", studio.url), "headers": { "Authorization": format!("Bearer {}", studio.make_token(&["read"]).await) } },
        "older": { "type": "sse", "url": format!("http://127.0.0.1:{}/sse", free_port()) },
    } });
    let read = studio.request("POST", "/api/mcp/snippet").body(format!("```json\n{snippet:#}\n```")).await.ok();
    assert_eq!(read["ignored"], json!(["notes.autoApprove"]));
    let test = async |server: &Value| studio.post("/api/mcp/test", server.clone()).await.ok();
    let tested = test(&read["servers"][1]).await;
    assert!(items(&each(&tested["tools"], "name")).contains(&json!("search_chats")), "{tested}");
    assert!(!config.exists());

    let saved = studio.request("PUT", "/api/mcp/servers").json(&json!({ "servers": read["servers"] })).await.ok();
    assert!(!saved.to_string().contains(&secret));
    assert_eq!(test(&saved["servers"][0]).await["tools"], json!([{ "name": "whose", "description": "Tells." }]));
    studio
        .post("/api/mcp/servers", json!({ "name": "older", "url": read["servers"][2]["url"], "timeout": 5 }))
        .await
        .ok();
    assert_eq!(each(&studio.get("/api/mcp/servers").await["servers"], "sse"), json!([null, false, true]));

    let wrong_key =
        json!({ "name": "notes", "command": python, "args": ["-c", picky], "env": { "API_KEY": "not-the-right-one" } });
    let missing = json!({ "name": "x", "command": "no-such-program" });
    let silent =
        json!({ "name": "x", "command": python, "args": ["-c", "import sys; sys.stdin.read()"], "connectTimeout": 1 });
    let (wrong_key, missing, silent) = tokio::join!(test(&wrong_key), test(&missing), test(&silent));
    assert!(wrong_key["ok"] == false && text(&wrong_key["log"]).ends_with("bad key …"), "{wrong_key}");
    assert_eq!(missing["error"], "the command no-such-program was not found");
    assert!(text(&silent["error"]).contains("within 1 seconds"), "{silent}");
}
