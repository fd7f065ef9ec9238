//! The agent's tools for cards, and its search of chats.

use crate::support::*;

fn create(title: &str) -> String {
    tool("card_create", json!({ "title": title }))
}

async fn titles(studio: &Studio) -> Value {
    each(&studio.get("/api/tasks").await["tasks"], "title")
}

#[tokio::test]
async fn an_agent_works_on_its_projects_cards_and_each_event_leads_back_to_its_turn() {
    let studio = Studio::start(Engine::Sqlite).await;
    let (project, secret) = (studio.add_project(&[]).await, unique());
    let old = studio.add_card(json!({ "title": "Old", "projectId": project.id })).await;
    let foreign = studio.add_card(json!({ "title": "Foreign" })).await;
    studio.set_column("review", json!({ "projectId": project.id, "limit": 1 })).await.ok();
    let new = json!({ "title": "New", "description": secret, "checklist": [secret], "depends_on": ["Old"] });
    let calls = [
        tool("card_create", new),
        tool("card_move", json!({ "card": old, "column": "review" })),
        tool("card_comment", json!({ "card": "Old", "text": secret })),
        tool("card_list", json!({})),
        tool("card_read", json!({ "card": "Old" })),
        tool("card_move", json!({ "card": "New", "column": "review" })),
        tool("card_comment", json!({ "card": foreign, "text": "Hello" })),
        tool("card_move", json!({ "card": "New", "column": "nowhere" })),
    ];
    let sent = studio.send_to(&project, &calls.join("[[then]]")).await;
    let results = studio.results(&sent).await;
    assert!(
        results[3].contains("New") && !results[3].contains("Foreign") && results[4].contains(&secret),
        "{results:#?}"
    );
    for (result, saying) in results[5..].iter().zip(["limit of 1", "not found", "nowhere"]) {
        assert!(result.contains(saying), "{result}");
    }
    let made = studio.card_in("New", "backlog").await;
    assert_eq!((&made["dependsOn"], &made["projectId"]), (&json!([old]), &json!(project.id)));
    assert_eq!(studio.card(&old).await["column"], "review");
    let comment = studio.comments(&old).await[0].take();
    assert_eq!((&comment["actor"], &comment["sessionKey"]), (&json!("agent"), &json!(sent.session)));
    let causes = studio.get(&format!("/api/log/{}/causes", comment["id"])).await;
    assert!(items(&causes["events"]).iter().any(|event| event["stream"] == format!("run/{}", sent.run)), "{causes}");

    let count = async || studio.get("/api/audit/entries?types=task.*").await["entries"].as_array().unwrap().len();
    let before = count().await;
    assert_eq!(studio.results(&studio.replay(&sent, json!({})).await).await, results);
    assert_eq!(count().await, before);

    studio.post(&format!("/api/sessions/{}/erase", sent.session), json!({})).await.ok();
    let left = json!([studio.get("/api/tasks").await, studio.comments(&old).await, studio.events("").await]);
    assert!(!left.to_string().contains(&secret), "{left}");
    assert_eq!(titles(&studio).await, json!(["[redacted]", "Foreign", "Old"]));
}

#[tokio::test]
async fn the_mode_and_the_rules_hold_for_the_card_tools() {
    let studio = Studio::start(Engine::Sqlite).await;
    let planned = studio.send_in("plan", &steps(&[&create("Planned"), &tool("card_list", json!({}))])).await;
    let results = studio.results(&planned).await;
    assert!(results[0].contains("plan mode") && results[1].contains("\"total\":0"), "{results:#?}");

    let asked = studio.send_in("ask", &steps(&[&create("Denied"), &create("Approved")])).await;
    studio.deny(&studio.pending(&asked).await).await.ok();
    let second = studio.pending(&asked).await;
    assert_eq!(titles(&studio).await, json!([]));
    studio.approve(&second, "once").await.ok();
    studio.ended(&asked, "completed").await;

    let rule = studio.post("/api/rules", json!({ "effect": "deny", "tool": "card_create", "pattern": "*" })).await;
    assert!(rule.status < 300, "{}", rule.body);
    studio.chat("new", &create("Forbidden")).await;
    assert_eq!(titles(&studio).await, json!(["Approved"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn no_call_changes_the_board_twice_however_often_studio_is_killed() {
    let mut studio = Studio::start(Engine::Sqlite).await;
    let calls: Vec<_> = (0..6).map(|number| create(&format!("Card {number}"))).collect();
    let mut log = studio.request("GET", "/api/log/stream").stream().await;
    let sent = studio.send("new", &calls.join("[[then]]")).await;
    while log.next().await.data["type"] != "task.created" {}
    studio.crash_and_restart().await;
    until("more cards are made", async || items(&titles(&studio).await).len() > 2).await;
    studio.crash_and_restart().await;
    let results = studio.results(&sent).await;
    let cards = studio.get("/api/tasks").await["tasks"].take();
    assert_eq!((results.len(), items(&cards).len()), (6, 6));
    assert!(results.iter().zip(items(&cards).iter().rev()).all(|(result, card)| result.contains(text(&card["id"]))));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_chain_of_cards_ends_and_never_loosens_its_mode() {
    let studio = Studio::start(Engine::Sqlite).await;
    studio.set_column("todo", json!({ "startsCards": true })).await.ok();
    let passing_on = (1..=4).rev().fold("[[say The end]]".to_owned(), |description, depth| {
        let card = json!({ "title": format!("Depth {depth}"), "description": description, "assignee": "kai", "column": "todo" });
        tool("card_create", card)
    });
    studio.chat("new", &passing_on).await;
    let last = studio.card_when("Depth 4", "it is not started", |card| card["startRefusal"].is_string()).await;
    assert!(text(&last["startRefusal"]).contains("more than 3 times"), "{last}");
    studio.run_card(text(&last["id"]), "completed").await;

    let loose = |title: &str| json!({ "title": title, "assignee": "kai", "mode": "full" });
    studio.add_card(loose("Moved")).await;
    let (released, holding) = (studio.add_card(loose("Released")).await, studio.add_card(loose("Holding")).await);
    studio.depend(&released, &holding).await.ok();
    studio.move_card(&released, "todo").await.ok();
    let moving = |card: &str, column: &str| tool("card_move", json!({ "card": card, "column": column }));
    studio.chat("new", &steps(&[&moving("Moved", "todo"), &moving("Holding", "done")])).await;
    for title in ["Moved", "Released"] {
        let turn = studio.turn_of_card(&studio.card_in(title, "review").await).await;
        let request = studio.events(&format!("type=run.requested&sessionKey={}", turn.session)).await.remove(0);
        assert_eq!(request["payload"]["prompt"]["mode"], "workspace", "{title}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn in_a_shared_chat_the_agent_finds_only_what_all_its_readers_may_see() {
    let owner = Setup::sqlite().await.start_as_owner().await;
    let (writer, reader) = (owner.add_person("writer", "member").await, owner.add_person("reader", "member").await);
    owner.chat("new", "seagull of-the-owner [[say Noted]]").await;
    writer.chat("new", "seagull kept-private [[say Noted]]").await;
    writer.add_card(json!({ "title": "private-card" })).await;
    let open = writer.chat("new", "seagull seen-by-both [[say Noted]]").await;
    writer.share(text(&open["sessionKey"]), &reader, "read").await.ok();
    let looking = steps(&[&tool("chat_search", json!({ "query": "seagull" })), &tool("card_list", json!({}))]);
    let found = |results: Vec<String>| {
        ["of-the-owner", "kept-private", "seen-by-both", "private-card"].map(|word| results.concat().contains(word))
    };
    assert_eq!(found(writer.results(&writer.send("new", &looking).await).await), [false, true, true, true]);

    let shared = writer.create(json!({})).await;
    writer.share(&shared, &reader, "take_part").await.ok();
    for person in [&writer, &reader] {
        assert_eq!(found(person.results(&person.send(&shared, &looking).await).await), [false, false, true, false]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn one_turn_makes_and_starts_only_so_many_cards() {
    let studio = Studio::start(Engine::Sqlite).await;
    let card = |number| json!({ "title": format!("Card {number}"), "assignee": "kai", "column": "todo" });
    let sent = studio.send("new", &(0..51).map(|number| tool("card_create", card(number))).collect::<String>()).await;
    assert_eq!(studio.results(&sent).await.iter().filter(|result| result.contains("up to 50 cards")).count(), 1);

    // The budget holds the cards' turns, which this test does not need.
    studio.post("/api/budgets", json!({ "scope": "global", "period": "total", "limitTokens": 1 })).await.created();
    studio.set_column("todo", json!({ "startsCards": true })).await.ok();
    let left = eventually("each card has started or says why not", async || {
        let left = studio.get("/api/tasks?column=todo").await["tasks"].take();
        items(&left).iter().all(|card| card["startRefusal"].is_string()).then_some(left)
    })
    .await;
    assert_eq!(items(&left).len(), 30);
    assert!(text(&left[0]["startRefusal"]).contains("20 started cards"));
}
