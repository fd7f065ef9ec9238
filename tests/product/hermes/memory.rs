//! Memory, knowledge, and what of them reaches the model.

use crate::support::*;

#[tokio::test]
async fn memory_is_listed_searched_and_written_inside_the_home_only() {
    let (home, studio) = Home::with_studio().await;
    home.write("SOUL.md", "\u{feff}Be kind.\r\nBe BRIEF.\r\n");
    home.write("memory/2027/Plan.MD", "brief notes on [[soul]] and [[Nothing]]");
    home.write("../outside/secret.md", "brief secret");
    home.link("memories/out", "../outside");
    assert_eq!(each(&studio.get("/api/memory/list").await["files"], "path"), json!(["SOUL.md", "memory/2027/Plan.MD"]));
    assert_eq!(
        studio.get("/api/memory/search?q=brief").await["results"][0],
        json!({ "path": "SOUL.md", "line": 2, "text": "Be BRIEF." })
    );
    assert_eq!(
        each(&studio.get("/api/memory/read?path=memory/2027/Plan.MD").await["links"], "path"),
        json!(["memory:SOUL.md", null])
    );
    for (path, why) in [
        ("", "required"),
        ("../outside/secret.md", "outside"),
        ("/etc/x.md", "outside"),
        ("memories/out/secret.md", "outside"),
        (".env", ".md"),
    ] {
        studio.request("GET", &format!("/api/memory/read?path={path}")).await.refused(400, why);
        studio.post("/api/memory/write", json!({ "path": path, "content": "x" })).await.refused(400, why);
    }
    studio.request("GET", "/api/memory/read?path=absent.md").await.refused(404, "does not exist");
    assert_eq!(home.read("../outside/secret.md"), "brief secret");

    studio.post("/api/memory/write", json!({ "path": "SOUL.md" })).await.refused(409, "exists already");
    let version = studio.get("/api/memory/read?path=SOUL.md").await["version"].take();
    let edit = json!({ "path": "SOUL.md", "content": "Be bold.\n", "version": version });
    let written = studio.post("/api/memory/write", edit.clone()).key("once").await.ok();
    assert_eq!(studio.post("/api/memory/write", edit.clone()).key("once").await.ok(), written);
    assert_eq!(home.read("SOUL.md"), "\u{feff}Be bold.\r\n");
    studio.post("/api/memory/write", edit).await.refused(409, "has changed");
    studio
        .post("/api/memory/write", json!({ "path": "SOUL.md", "content": "", "version": written["version"] }))
        .await
        .ok();
    assert_eq!(studio.get("/api/memory/read?path=SOUL.md").await["content"], "");

    std::fs::remove_dir_all(&home.0).unwrap();
    let reply = studio.request("GET", "/api/memory").await;
    reply.refused(503, "no Hermes home");
    assert_eq!([&reply.body["code"], &reply.body["capability"]], ["capability_unavailable", "memory"]);
}

#[tokio::test]
async fn wikilinks_make_a_graph_and_a_page_that_cannot_be_read_says_why() {
    let (home, studio) = Home::with_studio().await;
    home.write(
        "knowledge/work/Plan.md",
        "\u{feff}---\r\nTitle: The plan\r\ntype: project\r\ntags: a, b\r\n---\r\nShip 计划 soon\r\n",
    );
    home.write(
        "knowledge/index.md",
        "[[Plan|the plan]] [[plan.md#Risks]] [[Gone]]\n```sh\n[[ -z \"$x\" ]]\n```\nrelationship\n",
    );
    home.write("knowledge/bad.md", "---\ntitle: [\n---\nStill here");
    home.write("memories/MEMORY.md", "Likes [[Plan]]\n§\nOther");
    let graph = studio.get("/api/knowledge/graph").await;
    assert_eq!(
        (items(&graph["nodes"]).len(), &graph["edges"]),
        (3, &json!([{ "source": "index.md", "target": "work/Plan.md" }]))
    );
    let whole = studio.get("/api/knowledge/graph?memory=true").await;
    assert_eq!((items(&whole["nodes"]).len(), items(&whole["edges"]).len()), (5, 2));

    let plan = studio.get("/api/knowledge/read?path=work/Plan.md").await;
    assert_eq!(
        json!([plan["page"]["title"], plan["page"]["tags"], plan["content"], plan["backlinks"]]),
        json!(["The plan", ["a", "b"], "Ship 计划 soon\n", ["index.md"]])
    );
    assert_eq!(
        each(&studio.get("/api/knowledge/read?path=index.md").await["links"], "path"),
        json!(["work/Plan.md", "work/Plan.md", null])
    );
    assert!(text(&studio.get("/api/knowledge/read?path=bad.md").await["page"]["problem"]).contains("front matter"));
    for words in ["ship", "计划"] {
        assert_eq!(
            each(&studio.get(&format!("/api/knowledge/search?q={words}")).await["results"], "title"),
            json!(["The plan"])
        );
    }
    studio.request("GET", "/api/knowledge/read?path=../SOUL.md").await.refused(400, "outside");
}

#[tokio::test]
async fn hermes_and_studio_share_the_notes_and_the_model_is_given_persona_corrections_and_patterns() {
    let rig = Rig::own(&[]).await;
    let (home, studio) = (rig.home(), Setup::new(Engine::Sqlite, &rig).await.start().await);
    let session = text(&studio.chat("new", "Hello").await["sessionKey"]).to_owned();
    studio.post("/api/memory/write", json!({ "path": "persona.md", "content": "You are Quill." })).await.ok();
    studio.post("/api/memory/write", json!({ "path": "SOUL.md", "content": "Speak softly." })).await.ok();
    studio.post("/api/patterns", json!({ "kind": "correction", "text": "Never use tabs" })).await;
    let pattern = studio.post("/api/patterns", json!({ "text": "Answer in a table" })).await.body["pattern"].take();
    studio.post("/api/patterns", json!({ "text": "x".repeat(2200) })).await.refused(400, "memory_char_limit is 2200");
    let apply = format!("/api/sessions/{session}/patterns/{}", text(&pattern["id"]));
    studio.request("PUT", &apply).await.ok();

    let guided = studio.chat(&session, "first-marker").await;
    let told = rig.told_with("first-marker");
    for part in
        ["You are Quill.", "follow these patterns:\n\n- Answer in a table", "usual behaviour:\n\n- Never use tabs"]
    {
        assert!(told.contains(part), "{part} is not in {told}");
    }
    let fork = studio.post(&format!("/api/sessions/{session}/fork"), json!({ "at": studio.head().await })).await.body;
    let inherited =
        studio.events(&format!("type=session.patterns_changed&sessionKey={}", text(&fork["sessionKey"]))).await;
    assert_eq!(inherited[0]["payload"]["patterns"], json!([pattern["id"]]));
    studio.request("DELETE", &apply).await.ok();
    studio.request("DELETE", "/api/memory?path=persona.md").await.ok();
    assert!(
        studio.get(&format!("/api/runs/{}/sent", text(&guided["id"]))).await.to_string().contains("You are Quill.")
    );

    // The agent writes while the editor has the file open.
    let open = studio.get("/api/memory/read?path=memories/MEMORY.md").await;
    let run = studio
        .chat("new", r#"second-marker [[tool memory {"action": "add", "target": "memory", "content": "Likes tea"}]]"#)
        .await;
    let told = rig.told_with("second-marker");
    assert!(
        told.contains("Speak softly.")
            && told.contains("Answer in a table")
            && !told.contains("Quill")
            && !told.contains("follow these patterns")
    );
    let stale = json!({ "path": "memories/MEMORY.md", "content": "Mine", "version": open["version"] });
    studio.post("/api/memory/write", stale).await.refused(409, "has changed");
    assert_eq!(home.read("memories/MEMORY.md"), "CORRECTION: Never use tabs\n§\nAnswer in a table\n§\nLikes tea");
    let revisions = studio.get("/api/revisions?path=memories/MEMORY.md").await["revisions"].take();
    assert_eq!((each(&revisions, "actor"), &revisions[0]["runId"]), (json!(["agent", "user", "user"]), &run["id"]));

    studio.request("DELETE", &format!("/api/patterns/{}", text(&pattern["id"]))).await.ok();
    assert_eq!(each(&studio.get("/api/patterns").await["patterns"], "kind"), json!(["correction", "pattern"]));
    studio.post("/api/log/redact", json!({ "text": "You are Quill" })).await.ok();
    assert!(!studio.get(&format!("/api/runs/{}/sent", text(&guided["id"]))).await.to_string().contains("Quill"));
}

#[tokio::test]
async fn memory_and_skills_that_are_linked_from_elsewhere_are_used_as_hermes_uses_them() {
    let (home, studio) = Home::with_studio().await;
    home.write("../synced/me.md", "Speak like a lighthouse keeper.");
    home.write("../synced/notes/MEMORY.md", "CORRECTION: Never whistle.");
    home.write("../synced/tool/SKILL.md", "---\nname: real-name\ndescription: Use when: it rains\n---\nBody");
    for (path, target) in [("persona.md", "me.md"), ("memories", "notes"), ("skills/tool", "tool")] {
        home.link(path, &format!("../synced/{target}"));
    }
    assert_eq!(
        each(&studio.get("/api/memory/list").await["files"], "path"),
        json!(["persona.md", "memories/MEMORY.md"])
    );
    studio.post("/api/memory/write", json!({ "path": "persona.md", "content": "Speak softly." })).await.ok();
    assert_eq!(home.read("../synced/me.md"), "Speak softly.");
    let marker = unique();
    studio.chat("new", &marker).await;
    let told = Rig::shared().told_with(&marker);
    assert!(told.contains("Speak softly.") && told.contains("Never whistle."), "{told}");

    studio.post("/api/skills", json!({ "action": "toggle", "skillId": "tool", "enabled": false })).await.ok();
    assert!(home.read("config.yaml").contains("real-name"));
    studio.post("/api/skills/uninstall", json!({ "skillId": "tool" })).await.ok();
    assert!(
        !home.has("skills/tool")
            && home.has("../synced/tool/SKILL.md")
            && !home.read("config.yaml").contains("real-name")
    );
}
