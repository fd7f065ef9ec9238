//! The commands `sessions`, `tasks`, `jobs` and `open`.

use crate::support::*;

#[tokio::test(flavor = "multi_thread")]
async fn chats_cards_and_jobs_are_listed_and_changed() {
    let studio = Setup::sqlite().await.portable().start().await;
    let run = async |arguments: &[&str]| studio.setup.run(arguments).await.unwrap();
    let as_json = async |arguments: &[&str]| serde_json::from_str::<Value>(&run(arguments).await).unwrap();
    studio.setup.at_terminal(&["tasks"]).showing("There are no such cards.").await;

    let sent = studio.send("new", &format!("A & b {STALL}")).await;
    studio.speaking(&sent).await;
    assert_eq!(each(&as_json(&["sessions", "--json"]).await, "key"), json!([sent.session]));
    assert!(run(&["sessions", "search", "a & B"]).await.starts_with(&sent.session));
    run(&["sessions", "stop", &sent.session]).await;
    studio.ended(&sent, "cancelled").await;
    assert!(studio.setup.run(&["sessions", "stop", &sent.session]).await.unwrap_err().contains("no turn to stop"));

    let card = run(&["tasks", "add", "写文档", "-d", "[[say Written]]", "--assignee", "kai"]).await.trim().to_owned();
    run(&["tasks", "add", "Two\tlines", "--priority", "high"]).await;
    run(&["tasks", "move", "写文档", "todo"]).await;
    assert_eq!(run(&["tasks", "list", "--column", "todo"]).await, format!("{card}\ttodo\tmedium\tkai\t写文档\n"));
    let screen = studio.setup.at_terminal(&["tasks"]).showing("写文档").await;
    assert!(screen.starts_with("CARD ") && screen.contains("backlog  high "), "{screen}");
    run(&["tasks", "comment", &card, "Briefly"]).await;
    assert_eq!(each(&studio.get(&format!("/api/tasks/{card}/comments")).await["comments"], "text"), json!(["Briefly"]));
    run(&["tasks", "run", &card]).await;
    until("it has a result", async || run(&["tasks", "show", &card]).await.contains("Result:\n  │ Written")).await;
    assert!(studio.setup.run(&["tasks", "show", "Three"]).await.unwrap_err().contains("none of the tasks"));

    let job = studio.add_job(json!({ "name": "Nightly", "prompt": "[[say Quiet night]]" })).await;
    run(&["jobs", "run", "nightly"]).await;
    studio.settled(&job, "success").await;
    assert!(run(&["jobs", "runs", "Nightly"]).await.ends_with("\tQuiet night\n"));
    assert_eq!(as_json(&["jobs", "pause", &job, "--json"]).await["job"]["state"], "paused");
    assert!(run(&["jobs"]).await.starts_with(&format!("{job}\tpaused\t")));
    run(&["jobs", "resume", "Nightly"]).await;
    assert_eq!(studio.job(&job).await["enabled"], true);

    for (what, path) in [
        ("inbox", "inbox".into()),
        (&sent.session, format!("chat/{}", sent.session)),
        ("写文档", format!("tasks/{card}")),
    ] {
        assert_eq!(run(&["open", what, "--print"]).await, format!("{}/{path}\n", studio.url));
    }
    assert!(studio.setup.run(&["open", "nothing"]).await.unwrap_err().contains("not found as a chat or a card"));
    let no_browser = studio.setup.clone().with("BROWSER", "/bin/false");
    assert!(no_browser.run(&["open"]).await.unwrap_err().contains("could not open a browser"));
}

#[tokio::test]
async fn a_card_is_shown_with_its_details_and_follows_its_agents_new_name() {
    let studio = Studio::start(Engine::Sqlite).await;
    let agent = studio.post("/api/agents", json!({ "name": "Quill" })).await.body["agent"]["id"].take();
    let first = studio.add_card(json!({ "title": "First" })).await;
    let card = studio.add_card(json!({ "title": "Second", "assignee": "quill" })).await;
    studio.depend(&card, &first).await.ok();
    studio.comment(&card, json!({ "text": "Mind the tide" })).await.created();
    studio.post(&format!("/api/tasks/{card}/checklist"), json!({ "text": "Chart" })).await.created();
    studio.patch(&format!("/api/agents/{}", text(&agent)), json!({ "name": "Inkwell" })).await.ok();
    let shown = studio.setup.run(&["tasks", "show", "Second"]).await.unwrap();
    for line in ["Assignee: Inkwell", &format!("Depends on: {first}"), "[ ] Chart", "Mind the tide"] {
        assert!(shown.contains(line), "{shown}");
    }
}
