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
