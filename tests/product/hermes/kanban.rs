//! Hermes's own boards, against the real `hermes kanban`.

use std::path::Path;

use crate::support::*;

const CARDS: &str = "/api/hermes-boards/default/cards";

async fn hermes(program: &Path, home: &Home, arguments: &[&str]) -> String {
    let mut command = tokio::process::Command::new(program);
    command.env_clear().env("HOME", &home.0).env("HERMES_HOME", &home.0).arg("kanban").args(arguments);
    String::from_utf8(command.output().await.unwrap().stdout).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn hermess_boards_are_read_from_its_files_and_changed_through_its_program() {
    let program = Path::new(&Rig::shared().get("HERMES_PYTHON")).with_file_name("hermes");
    let (home, setup) = Home::empty(Engine::Sqlite).await;
    let studio = setup.with("HERMES_AGENT_PATH", program.to_str().unwrap()).start().await;
    assert_eq!(studio.get(CARDS).await["cards"], json!([]));
    assert!(!home.has("kanban.db"));

    let (title, description) = ("--profile=x $(touch made) 标题", "-p\n`id`");
    let create = || studio.post(CARDS, json!({ "title": title, "description": description })).key("new");
    let id = text(&create().await.created()["id"]).to_owned();
    assert_eq!(create().await.created()["id"], id);
    let path = format!("{CARDS}/{id}");
    let comment = || studio.post(&path, json!({ "action": "comment", "text": "-h 你好" })).key("comment").into_future();
    let (first, second) = tokio::join!(comment(), comment());
    assert_eq!((first.status, second.status), (200, 200));
    let shown: Value = serde_json::from_str(&hermes(&program, &home, &["show", &id, "--json"]).await).unwrap();
    assert_eq!([&shown["task"]["title"], &shown["task"]["body"]], [title, description]);
    assert_eq!(each(&shown["comments"], "body"), json!(["-h 你好"]));

    // A Studio that has no record of the request, as after a crash, passes the same key to Hermes.
    let (_other_home, forgetful) = Home::empty(Engine::Sqlite).await;
    let forgetful = forgetful.with("HERMES_AGENT_PATH", program.to_str().unwrap());
    let forgetful = forgetful.with("HERMES_HOME", home.0.to_str().unwrap()).start().await;
    let repeat = forgetful.post(CARDS, json!({ "title": title, "description": description })).key("new");
    assert_eq!(repeat.await.created()["id"], id);

    let act = |action: &str| studio.post(&path, json!({ "action": action }));
    act("unblock").await.refused(409, "cannot unblock");
    for (action, status) in [("block", "blocked"), ("promote", "ready"), ("complete", "done")] {
        act(action).await.ok();
        assert_eq!(studio.get(&path).await["card"]["status"], status);
    }
    studio.post(&path, json!({ "action": "assign", "assignee": "writer" })).await.ok();
    assert_eq!(studio.get(CARDS).await["cards"][0]["assignee"], "writer");
    act("archive").await.ok();
    assert_eq!(studio.get(CARDS).await["total"], 0);
    assert_eq!(studio.events("type=kanban.changed").await.len(), 7);
    studio.post(CARDS, json!({ "title": "a\0b" })).await.refused(400, "NUL");

    hermes(&program, &home, &["boards", "create", "ops", "--name", "Operations"]).await;
    hermes(&program, &home, &["--board", "ops", "create", "Made outside"]).await;
    assert_eq!(each(&studio.get("/api/hermes-boards").await["boards"], "name"), json!(["default", "Operations"]));
    assert_eq!(each(&studio.get("/api/hermes-boards/ops/cards").await["cards"], "title"), json!(["Made outside"]));
    for missing in ["none/cards", "..%2F..%2Fx/cards", "ops/cards/t_none"] {
        assert_eq!(studio.status_of(&format!("/api/hermes-boards/{missing}")).await, 404);
    }
    home.write("kanban/boards/broken/kanban.db", "not a database, but long enough to have a header");
    studio.request("GET", "/api/hermes-boards/broken/cards").await.refused(409, "cannot be read");
}
