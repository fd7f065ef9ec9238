//! A card's comments, dependencies, checklist and files.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use futures::future::join_all;

use crate::support::*;

on_both_engines! {
    a_cards_details_are_kept_read_in_the_past_and_erased,
    dependencies_never_form_a_cycle_even_when_added_at_once,
}

fn attach(studio: &Studio, card: &str, name: &str, content: &[u8]) -> Request {
    let file = json!({ "name": name, "content": BASE64_STANDARD.encode(content) });
    studio.post(&format!("/api/tasks/{card}/attachments"), file)
}

async fn a_cards_details_are_kept_read_in_the_past_and_erased(engine: Engine) {
    let studio = Studio::start(engine).await;
    let id = studio.add_card(json!({ "title": "Ship" })).await;
    let path = format!("/api/tasks/{id}");
    let comment = || studio.comment(&id, json!({ "text": " 先测试 hunter2 " })).key("once");
    let first = comment().await.created();
    assert_eq!((&first["comment"]["text"], &comment().await.created()), (&json!("先测试 hunter2"), &first));
    studio.post(&format!("{path}/checklist"), json!({ "text": "Test hunter2" })).await.created();
    attach(&studio, &id, "key.txt", b"it is hunter2").await.created();
    attach(&studio, &id, "page.html", b"<script>").await.created();
    let then = studio.head().await;

    studio.comment(&id, json!({ "text": "Second" })).await.created();
    let ticked = studio.patch(&format!("{path}/checklist/1"), json!({ "done": true })).await.ok();
    assert_eq!(ticked["task"]["checklist"], json!([{ "id": 1, "text": "Test hunter2", "done": true }]));
    let page = studio.get(&format!("{path}/comments?limit=1")).await;
    let older = studio.get(&format!("{path}/comments?before={}", page["nextBefore"])).await;
    assert_eq!((&page["comments"][0]["text"], &older["comments"]), (&json!("Second"), &json!([first["comment"]])));
    assert_eq!(studio.get(&format!("{path}/comments?at={then}")).await["comments"], older["comments"]);
    let past = studio.get(&format!("{path}?at={then}")).await["task"].take();
    assert_eq!((&past["commentCount"], &past["checklist"][0]["done"]), (&json!(1), &json!(false)));
    let trail = studio.get(&format!("/api/audit/entries?stream=task/{id}")).await;
    assert_eq!(trail["entries"][0]["sentence"], "You ticked “Test hunter2” on “Ship”");

    let file = studio.request("GET", &format!("{path}/attachments/3")).open().await;
    assert_eq!(file.headers()["content-type"], "application/octet-stream");
    assert_eq!(file.text().await.unwrap(), "<script>");
    attach(&studio, &id, "copy.html", b"<script>").await.refused(409, "page.html");
    attach(&studio, &id, "big.bin", &vec![0; (10 << 20) + 1]).await.refused(400, "10 MB");
    studio.comment(&id, json!({ "text": " " })).await.refused(400, "text is required");
    studio.comment(&id, json!({ "text": "x".repeat(10_001) })).await.refused(400, "the limit is 10000");
    studio.comment("none", json!({ "text": "x" })).await.refused(404, "not found");
    studio.patch(&format!("{path}/checklist/9"), json!({ "done": true })).await.refused(404, "item");

    studio.post("/api/log/redact", json!({ "text": "hunter2" })).await.ok();
    let all = json!([studio.card(&id).await, studio.comments(&id).await, studio.events("").await]);
    assert!(!all.to_string().contains("hunter2"), "{all}");
    assert_eq!(studio.status_of(&format!("{path}/attachments/2")).await, 404);

    // A file's content goes with the last card that has it.
    let other = studio.add_card(json!({ "title": "Other" })).await;
    attach(&studio, &other, "same.html", b"<script>").await.created();
    studio.request("DELETE", &format!("{path}/attachments/3")).await.ok();
    let in_the_past = format!("{path}/attachments/3?at={then}");
    assert_eq!(studio.request("GET", &in_the_past).open().await.status(), 200);
    studio.request("DELETE", &format!("/api/tasks/{other}")).await.ok();
    assert_eq!(studio.status_of(&in_the_past).await, 404);
    assert_eq!(studio.get("/api/log/verify").await["valid"], true);
}

async fn dependencies_never_form_a_cycle_even_when_added_at_once(engine: Engine) {
    let studio = Studio::start(engine).await;
    for size in [2, 2, 3, 6] {
        let ring = join_all((0..size).map(|_| studio.add_card(json!({ "title": "In a ring" })))).await;
        let links = (0..size).map(|at| studio.depend(&ring[at], &ring[(at + 1) % size]).into_future());
        let refused: Vec<_> = join_all(links).await.into_iter().filter(|reply| reply.status != 200).collect();
        assert_eq!(refused.len(), 1);
        refused[0].refused(409, "depends on it");
    }
    let [a, b] = [studio.add_card(json!({ "title": "A" })).await, studio.add_card(json!({ "title": "B" })).await];
    studio.depend(&a, &a).await.refused(409, "itself");
    studio.depend(&a, "none").await.refused(404, "not found");
    assert_eq!(studio.depend(&a, &b).await.ok()["task"]["dependsOn"], json!([b]));
    studio.request("DELETE", &format!("/api/tasks/{a}/dependencies/{b}")).await.ok();
    studio.depend(&b, &a).await.ok();
    let then = studio.head().await;
    studio.request("DELETE", &format!("/api/tasks/{a}")).await.ok();
    for (query, column) in [(format!("at={then}"), json!("backlog")), (String::new(), Value::Null)] {
        let listed = studio.get(&format!("/api/task-dependencies?{query}")).await;
        assert_eq!(listed["dependencies"][0], json!({ "taskId": b, "dependsOn": a, "title": "A", "column": column }));
    }
}

#[tokio::test]
async fn the_agent_is_given_the_cards_details_and_a_comment_sends_it_back() {
    let (studio, rig, marker) = (Studio::start(Engine::Sqlite).await, Rig::shared(), unique());
    let id = studio.add_card(json!({ "title": "Write", "description": format!("{marker} [[say First]]") })).await;
    let send_back = |text: &str| studio.comment(&id, json!({ "text": text, "sendBack": true }));
    send_back("Nobody has this card").await.refused(400, "assign it");
    assert_eq!(studio.comments(&id).await, json!([]));

    studio.patch(&format!("/api/tasks/{id}"), json!({ "assignee": "kai" })).await.ok();
    studio.post(&format!("/api/tasks/{id}/checklist"), json!({ "text": "Spell it right" })).await.created();
    attach(&studio, &id, "notes.txt", b"the early notes").await.created();
    send_back("Keep it short").await.created();
    let first = studio.card_in("Write", "review").await;
    let prompt = rig.prompts_with(&marker)[0].to_string();
    for part in ["- [ ] Spell it right", "Keep it short", "the early notes"] {
        assert!(prompt.contains(part), "{part} is not in {prompt}");
    }

    let again = unique();
    attach(&studio, &id, "more.txt", b"the late notes").await.created();
    assert_eq!(send_back(&format!("{again} [[say Second]]")).await.created()["comment"]["sentBack"], true);
    studio.card_in("Write", "review").await;
    let second = studio.card(&id).await;
    assert_eq!((&second["result"], &second["sessionKey"]), (&json!("Second"), &first["sessionKey"]));
    let last = items(&rig.prompts_with(&again)[0]["messages"]).last().unwrap().to_string();
    assert!(last.contains("the late notes") && !last.contains("the early notes"), "{last}");
}
