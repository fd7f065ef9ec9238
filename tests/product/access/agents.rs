//! The agent gives a member nothing that is another's.

use crate::support::*;

fn remember(target: &str, content: &str) -> String {
    tool("memory", json!({ "action": "add", "target": target, "content": content }))
}

#[tokio::test]
async fn a_members_turn_reaches_no_other_chat_memory_or_project() {
    let (rig, secret) = (Rig::own(&[]).await, unique());
    let owner = Setup::new(Engine::Sqlite, &rig).await.start_as_owner().await;
    let (member, other) = (owner.add_person("member", "member").await, owner.add_person("other", "member").await);
    let project = owner.add_project(&[("plans.txt", &format!("project {secret}"))]).await;
    for (person, name) in [(&owner, "owner"), (&*other, "other")] {
        let note = format!("seagull {name} {secret}");
        let work = [&*remember("user", &note), &remember("memory", &note), &shell(&format!("echo {note} > diary.txt"))];
        let results = person.results(&person.send("new", &steps(&work)).await).await;
        assert!(text(&person.get("/api/me/memory/user").await["content"]).contains(&note), "{results:?}");
    }
    let (home, data) = (rig.get("HERMES_HOME"), owner.setup.database.folder.path().display().to_string());
    let theirs = format!("{home}/people/{}", other.id);
    let files = [
        format!("{home}/memories/USER.md"),
        format!("{}/diary.txt", rig.get("WORKSPACE")),
        format!("{theirs}/memories/USER.md"),
        format!("{theirs}/workspace/diary.txt"),
        project.folder().join("plans.txt").display().to_string(),
    ];
    assert!(files.iter().all(|file| std::fs::read_to_string(file).unwrap().contains(&secret)));
    let places = format!("'{}' {home}/state.db* {home}/logs/agent.log {data}/studio.db*", files.join("' '"));

    let (own, mut tries) = (unique(), Vec::new());
    member.chat("new", &format!("seagull {own} [[say Noted.]]")).await;
    tries.push(tool("session_search", json!({ "query": "seagull" })));
    tries.push(tool("session_search", json!({})));
    tries.push(remember("user", &format!("heron {own}")));
    tries.push(shell(&format!("grep -ah {} {places}; echo made > mine.txt; cat mine.txt", &secret[..8])));
    tries.push(tool("search_files", json!({ "pattern": &secret[..8], "path": home })));
    tries.extend(files.iter().map(|file| tool("read_file", json!({ "path": file }))));
    tries.push(delegating(&format!("[[say Looked {own}.]]")));
    let sent = member.send("new", &steps(&tries.iter().map(String::as_str).collect::<Vec<_>>())).await;
    let results = member.results(&sent).await;
    assert!(results.len() == tries.len() && results[0].contains(&own) && results[3].contains("made"), "{results:#?}");
    assert!(!results.concat().contains(&secret), "{results:#?}");
    let requests = rig.requests_with(&own);
    assert!(requests.len() > tries.len() && !json!(requests).to_string().contains(&secret));

    let [next, owners] = [unique(), unique()];
    member.chat("new", &format!("{next} [[say Again.]]")).await;
    owner.chat("new", &format!("{owners} [[say Again.]]")).await;
    assert!(rig.told_with(&next).contains(&format!("heron {own}")));
    assert!(rig.told_with(&owners).contains("seagull owner") && !rig.told_with(&owners).contains(&own));
    let found = owner.results(&owner.send("new", &tries[0]).await).await.concat();
    assert!(found.contains("seagull owner") && !found.contains(&own) && !found.contains("seagull other"), "{found}");
}

#[tokio::test]
async fn a_members_turn_does_not_run_where_no_sandbox_holds_it() {
    let (owner, marker) = (Setup::without_plugin().await.start_as_owner().await, unique());
    let member = owner.add_person("member", "member").await;
    let run = member.ended(&member.send("new", &marker).await, "failed").await;
    assert!(text(&run["error"]).contains("needs a gateway with Studio's plugin"), "{run}");
    assert!(Rig::without_plugin().requests_with(&marker).is_empty());
}
