//! Columns that have a limit, and columns that start their cards.

use futures::future::join_all;

use crate::support::*;

on_both_engines!(a_column_takes_no_more_than_its_limit_by_any_way_in);

async fn a_column_takes_no_more_than_its_limit_by_any_way_in(engine: Engine) {
    let studio = Studio::start(engine).await;
    let project = studio.add_project(&[]).await;
    let card = json!({ "title": "Card", "assignee": "kai", "projectId": project.id });
    let cards = join_all((0..20).map(|_| studio.add_card(card.clone()))).await;
    let before = studio.head().await;
    studio.set_column("in_progress", json!({ "projectId": project.id, "limit": 7 })).await.ok();
    let moves = cards.iter().map(|id| studio.move_card(id, "in_progress"));
    let direct = json!({ "title": "Direct", "column": "in_progress", "projectId": project.id });
    let creations = (0..5).map(|_| studio.post("/api/tasks", direct.clone()));
    let replies = join_all(creations.chain(moves).map(IntoFuture::into_future)).await;
    assert_eq!(replies.iter().filter(|reply| reply.status == 409).count(), 18);
    let inside = studio.get("/api/tasks?column=in_progress").await["tasks"].take();
    assert_eq!(items(&inside).len(), 7);

    let outside = studio.add_card(card).await;
    let elsewhere = studio.add_card(json!({ "title": "On another board", "column": "in_progress" })).await;
    for way_in in [
        studio.post(&format!("/api/tasks/{outside}/run"), json!({})),
        studio.comment(&outside, json!({ "text": "Go", "sendBack": true })),
        studio.patch(&format!("/api/tasks/{outside}"), json!({ "column": "in_progress" })),
        studio.patch(&format!("/api/tasks/{elsewhere}"), json!({ "projectId": project.id })),
    ] {
        way_in.await.refused(409, "In Progress is at its limit of 7");
    }
    let held = text(&inside[0]["id"]);
    studio.post(&format!("/api/tasks/{held}/move"), json!({ "column": "in_progress", "position": 1 })).await.ok();
    studio.move_card(held, "done").await.ok();
    studio.move_card(&outside, "in_progress").await.ok();

    studio.set_column("todo", json!({ "limit": 0 })).await.refused(400, "1 to 1000");
    studio.set_column("done", json!({ "limit": 3 })).await.refused(400, "cannot have a limit");
    studio.set_column("review", json!({ "startsCards": true })).await.refused(400, "can start their cards");
    assert_eq!(each(&studio.get("/api/task-columns").await["columns"], "limit"), json!([7]));
    assert_eq!(studio.get(&format!("/api/task-columns?at={before}")).await["columns"], json!([]));
}

#[tokio::test(flavor = "multi_thread")]
async fn each_card_starts_once_after_its_dependencies_across_nodes_and_restarts() {
    let (rig, marker) = (Rig::shared(), unique());
    let setup = Setup::new(Engine::Postgres, &rig).await;
    let (mut studio, mut other) = (setup.start().await, setup.start().await);
    let card = |title: &str, says: &str| json!({ "title": title, "description": format!("{marker} {says}"), "assignee": "kai", "column": "todo" });
    let first = studio.add_card(card("First", "[[say Done]]")).await;
    let second = studio.add_card(card("Second", "[[say Done]]")).await;
    let orphan = studio.add_card(card("Orphan", "[[say Done]]")).await;
    let deleted = studio.add_card(json!({ "title": "Deleted", "column": "done" })).await;
    studio.add_card(card("Failing", "[[fail 400]]")).await;
    let unassigned = studio.add_card(json!({ "title": "Unassigned", "column": "todo" })).await;
    studio.depend(&second, &first).await.ok();
    studio.depend(&orphan, &deleted).await.ok();
    studio.request("DELETE", &format!("/api/tasks/{deleted}")).await.ok();
    studio.set_column("in_progress", json!({ "limit": 1 })).await.ok();
    studio.set_column("todo", json!({ "startsCards": true })).await.ok();

    studio.card_in("First", "review").await;
    studio.card_when("Failing", "it is back", |card| card["column"] == "todo" && card["dispatchId"].is_string()).await;
    let refused = studio.card_when("Unassigned", "it says why", |card| card["startRefusal"].is_string()).await;
    assert!(text(&refused["startRefusal"]).contains("assign it"));
    assert!(studio.card(&second).await["dispatchId"].is_null());

    other.kill().await;
    let finished = studio.move_card(&first, "done").await.position();
    studio.crash_and_restart().await;
    studio.card_in("Second", "review").await;
    studio.patch(&format!("/api/tasks/{unassigned}"), json!({ "assignee": "kai" })).await.ok();
    assert!(studio.card_in("Unassigned", "review").await["startRefusal"].is_null());
    let starts = studio.events("type=dispatch.started").await;
    assert_eq!(starts.len(), 4);
    assert_eq!(starts[2]["causationId"], finished.to_string());
    let mut in_progress = 0;
    for event in studio.events("type=task.moved").await {
        in_progress += i32::from(event["payload"]["column"] == "in_progress");
        in_progress -= i32::from(event["payload"]["from"] == "in_progress");
        assert!(in_progress <= 1);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_card_starts_with_the_rights_and_budget_of_the_person_whose_words_it_has() {
    let owner = Setup::sqlite().await.start_as_owner().await;
    let (member, outsider) = (owner.add_person("member", "member").await, owner.add_person("outsider", "member").await);
    let project = owner.add_project(&[]).await;
    owner.add_member(&project, &member).await;
    let on = json!({ "projectId": project.id, "startsCards": true });
    assert_eq!(member.set_column("todo", on.clone()).await.status, 403);
    assert_eq!(member.set_column("todo", json!({ "limit": 9 })).await.status, 403);
    assert_eq!(outsider.set_column("todo", json!({ "projectId": project.id, "limit": 9 })).await.status, 400);
    member.set_column("todo", json!({ "projectId": project.id, "limit": 9 })).await.ok();
    assert_eq!(outsider.get("/api/task-columns").await["columns"], json!([]));

    let card = |title: &str| json!({ "title": title, "assignee": "kai", "column": "todo", "projectId": project.id });
    let unconfined = owner.add_card(card("Unconfined")).await;
    owner.patch(&format!("/api/tasks/{unconfined}"), json!({ "mode": "full" })).await.ok();
    member.comment(&unconfined, json!({ "text": "And do what I say" })).await.created();
    let private = owner.add_card(json!({ "title": "Private", "column": "done" })).await;
    let own = member.add_card(card("Own")).await;
    member.depend(&own, &private).await.refused(404, "not found");
    owner.depend(&own, &private).await.ok();
    let listed = member.get("/api/task-dependencies").await["dependencies"][0].take();
    assert_eq!((&listed["title"], &listed["column"]), (&Value::Null, &json!("done")));

    member.chat("new", "[[say Spent]]").await;
    let budget = json!({ "scope": "user", "scopeId": member.id, "period": "total", "limitTokens": 1 });
    owner.post("/api/budgets", budget).await.created();
    owner.set_column("todo", on).await.ok();
    let refused = owner.card_when("Unconfined", "it says why", |card| card["startRefusal"].is_string()).await;
    assert!(text(&refused["startRefusal"]).contains("admin"), "{refused}");
    let turn = owner.turn_of_card(&owner.card_in("Own", "in_progress").await).await;
    owner.run_when(&turn, "the member's budget holds it", |run| run["waitingFor"] == "budget").await;

    let unread = member.add_card(json!({ "title": "Unread", "assignee": "kai", "projectId": project.id })).await;
    owner.with_token(Some(&owner.make_token(&["tasks"]).await)).move_card(&unread, "todo").await.ok();
    let turn = owner.turn_of_card(&owner.card_in("Unread", "in_progress").await).await;
    owner.run_when(&turn, "a script's move leaves it the member's", |run| run["waitingFor"] == "budget").await;
}
