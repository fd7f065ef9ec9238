//! The MCP server, with the official SDK as its client.

use super::{python, requested};
use crate::support::*;

/// `server` has an address and a token, or a program and its variables.
async fn with_mcp(mut server: Value, calls: Value) -> Value {
    server["calls"] = calls;
    python("with_mcp", server).await
}

fn over_stdio(variables: Value) -> Value {
    json!({ "program": env!("CARGO_BIN_EXE_hermes-studio"), "env": variables })
}

fn tool_names(listed: &Value) -> Vec<&str> {
    listed["tools"].as_object().unwrap().keys().map(String::as_str).collect()
}

fn call(studio: &Studio, tool: &str, arguments: Value) -> Request {
    let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": arguments } });
    studio.post("/mcp", message).header("accept", "application/json, text/event-stream")
}

async fn result_of(studio: &Studio, tool: &str, arguments: Value) -> Value {
    call(studio, tool, arguments).await.ok()["result"]["structuredContent"].take()
}

#[tokio::test(flavor = "multi_thread")]
async fn both_transports_have_the_same_tools_in_the_old_protocol_and_the_new() {
    let owner = Setup::sqlite().await.portable().with("STUDIO_BASE_PATH", "/studio").start_as_owner().await;
    let token = owner.make_token(&["read", "chat", "tasks", "approve"]).await;
    let earlier = owner.chat("new", "[[say The kettle is 水壶]]").await;
    let project = owner.add_project_with(&[], json!({ "name": "Kitchen" })).await;
    let card = owner.add_card(json!({ "title": "Descale", "description": "With vinegar" })).await;
    let calls = json!([
        ["search_chats", { "query": "水壶", "limit": 1 }],
        ["read_chat", { "chat_id": earlier["sessionKey"] }],
        ["read_run", { "run_id": earlier["id"] }],
        ["ask_agent", { "message": "Hi", "agent": "kai" }],
        ["create_card", { "title": "Boil", "priority": "high", "project": "kitchen" }],
        ["move_card", { "card_id": card, "column": "review" }],
        ["list_cards", { "column": "review" }],
        ["read_card", { "card_id": card }],
        ["move_card", { "card_id": card, "column": "later" }],
        ["ask_agent", { "message": "Hi", "mode": "full" }],
        ["list_projects", {}], ["list_agents", {}], ["list_chats", { "limit": 1 }],
        ["comment_on_card", { "card_id": card, "text": "Rinse it" }],
        ["read_card", { "card_id": card }],
    ]);
    let over_http = json!({ "url": format!("{}/mcp", owner.url), "token": token });
    for mut server in [over_http, over_stdio(json!({ "STUDIO_URL": owner.url, "STUDIO_TOKEN": token }))] {
        server["modes"] = json!(["auto", "legacy"]);
        for used in items(&with_mcp(server, calls.clone()).await) {
            assert_eq!(
                tool_names(used).join(" "),
                "search_chats list_chats read_chat list_projects list_cards read_card create_card move_card comment_on_card list_agents ask_agent read_run"
            );
            let moving = &used["tools"]["move_card"];
            assert_eq!(moving["inputSchema"]["properties"]["column"]["enum"][3], "review", "{moving}");
            assert_eq!(used["tools"]["create_card"]["inputSchema"]["required"], json!(["title"]));
            assert_eq!(
                json!([moving["description"], moving["annotations"]["readOnlyHint"]]),
                json!(["Move a card to another column.", false])
            );
            let got = &used["results"];
            assert_eq!(got[0]["results"][0]["chat_id"], earlier["sessionKey"], "{got}");
            assert_eq!([&got[1]["turns"][0]["reply"], &got[2]["reply"]], ["The kettle is 水壶"; 2]);
            assert_eq!(json!([got[3]["status"], got[3]["reply"]]), json!(["completed", "echo: Hi"]));
            assert_eq!(
                owner.get(&format!("/api/runs/{}", text(&got[3]["run_id"]))).await["run"]["agentId"],
                "builtin-kai"
            );
            let made = owner.get(&format!("/api/tasks/{}", text(&got[4]["card_id"]))).await["task"].take();
            assert_eq!(json!([made["priority"], made["projectId"]]), json!(["high", project.id]));
            assert_eq!(
                json!([each(&got[6]["cards"], "title"), got[7]["description"]]),
                json!([["Descale"], "With vinegar"])
            );
            assert_eq!(items(&got[14]["latest_comments"]).last().unwrap()["text"], "Rinse it");
            assert!(text(&got[8]["refused"]).contains("column") && text(&got[9]["refused"]).contains("mode"), "{got}");
            assert_eq!(
                json!([got[10]["projects"][0]["name"], got[11]["agents"][0]["name"], got[12]["chats"][0]["chat_id"]]),
                json!(["Kitchen", "hermes", got[3]["chat_id"]])
            );
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_client_has_only_its_users_sight_and_its_tokens_scopes() {
    let owner = Setup::sqlite().await.portable().start_as_owner().await;
    let (private, project) = (owner.chat("new", "A secret").await, owner.add_project(&[]).await);
    let card = owner.add_card(json!({ "title": "A secret", "projectId": project.id })).await;
    let member = owner.add_person("member", "member").await;
    let calls = json!([
        ["search_chats", { "query": "secret" }], ["list_chats", {}], ["list_cards", {}], ["list_projects", {}],
        ["read_chat", { "chat_id": private["sessionKey"] }],
        ["read_run", { "run_id": private["id"], "wait_seconds": 5 }],
        ["read_card", { "card_id": card }],
        ["move_card", { "card_id": card, "column": "done" }],
        ["create_card", { "title": "In", "project": project.id }],
        ["ask_agent", { "message": "Hi", "chat_id": private["sessionKey"] }],
        ["comment_on_card", { "card_id": card, "text": "Hi" }],
    ]);
    for (scopes, can_write) in [(&["read"][..], false), (&["read", "chat", "tasks"], true)] {
        let server = json!({ "url": format!("{}/mcp", owner.url), "token": member.make_token(scopes).await });
        let used = with_mcp(server, calls.clone()).await[0].take();
        let got = &used["results"];
        assert!(!got.to_string().contains("secret") && got[3]["projects"] == json!([]), "{got}");
        assert!(items(got)[4..].iter().all(|result| result["refused"].is_string()), "{got}");
        assert_eq!(text(&got[9]["refused"]).contains("lacks the scope chat"), !can_write);
        assert_eq!(["ask_agent", "move_card"].map(|tool| tool_names(&used).contains(&tool)), [can_write; 2]);
    }
    let list = |studio: &Studio| call(studio, "list_cards", json!({}));
    assert_eq!(list(&owner.with_token(None)).await.status, 401);
    assert_eq!(list(&member).header("origin", "https://example.com").await.status, 403);
    assert_eq!(list(&member).header("sec-fetch-site", "cross-site").await.status, 403);
    assert_eq!(list(&member).header("host", "studio.example.com").await.status, 200);
    assert_eq!(member.request("GET", "/mcp").await.status, 405);
    assert!(call(&member, "approve", json!({})).await.body["error"]["message"].is_string());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_turn_that_needs_a_person_says_so_and_any_node_gives_its_end() {
    let (rig, setup) = (Rig::shared(), Setup::new(Engine::Postgres, &Rig::shared()).await);
    let (one, other, folder) = (setup.start().await, setup.start().await, rig.victim());
    assert_eq!(call(&one, "list_cards", json!({})).header("host", "studio.example.com").await.status, 403);
    let asked = result_of(&one, "ask_agent", json!({ "message": steps(&[&remove(&folder), "[[say Gone]]"]) })).await;
    assert!(asked["waiting_for"] == "approval" && text(&asked["asked_of_user"][0]).contains("rm -rf"), "{asked}");
    let waiting =
        tokio::spawn(call(&other, "read_run", json!({ "run_id": asked["run_id"], "wait_seconds": 50 })).attempt());
    one.approve(&one.pending(&requested(&one, 0).await).await, "once").await.ok();
    let ended = waiting.await.unwrap().unwrap().ok()["result"]["structuredContent"].take();
    assert_eq!(
        json!([ended["status"], ended["reply"], ended["latest_tool_calls"][0]["outcome"]]),
        json!(["completed", "Gone", "done"])
    );

    // A turn that outlasts the wait goes on, and one whose caller leaves first does not.
    let slow = result_of(&one, "ask_agent", json!({ "message": STALL, "wait_seconds": 0, "read_only": true })).await;
    assert_eq!(one.session(text(&slow["chat_id"])).await["mode"], "plan");
    let client = tokio::spawn(call(&other, "ask_agent", json!({ "message": STALL })).attempt());
    let (kept, left) = (requested(&one, 1).await, requested(&one, 2).await);
    one.speaking(&left).await;
    client.abort();
    one.ended(&left, "cancelled").await;
    assert_eq!(one.speaking(&kept).await["status"], "running");
    one.stop_turn(&kept).await;
    one.ended(&kept, "cancelled").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn over_stdio_it_finds_the_studio_on_this_machine_by_itself() {
    let studio = Setup::sqlite().await.portable().closed().start().await;
    let server = over_stdio(
        json!({ "STUDIO_DATA_DIR": studio.setup.database.folder.path(), "HERMES_HOME": Rig::shared().get("HERMES_HOME") }),
    );
    let used = with_mcp(server, json!([["ask_agent", { "message": "Hi" }]])).await;
    assert_eq!(used[0]["results"][0]["reply"], "echo: Hi");
}
