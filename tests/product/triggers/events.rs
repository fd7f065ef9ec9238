//! Events of the log as triggers.

use crate::support::*;

on_both_engines!(a_card_that_enters_a_column_starts_work_once_across_kills_and_rebuilds);

async fn a_card_that_enters_a_column_starts_work_once_across_kills_and_rebuilds(engine: Engine) {
    let mut studio = Studio::start(engine).await;
    studio.post("/api/tasks", json!({ "title": "Earlier", "column": "review" })).await.created();
    let fields = json!({
        "prompt": "Check {{card.title}}", "starts": "card", "source": "event", "eventTypes": ["task.*"],
        "filters": [{ "path": "enteredColumn", "value": "review" }],
    });
    let trigger = studio.add_trigger(fields).await;
    for title in ["One", "Two", "Three"] {
        let card = studio.add_card(json!({ "title": title })).await;
        for position in [1, 2] {
            studio
                .post(&format!("/api/tasks/{card}/move"), json!({ "column": "review", "position": position }))
                .await
                .ok();
        }
        studio.crash_and_restart().await;
    }
    studio.deliveries(&trigger, 3).await;
    studio.stop().await;
    studio.setup.database.tamper_with_views("DELETE FROM checkpoints").await;
    let studio = studio.setup.start().await;
    studio.post("/api/tasks", json!({ "title": "Four", "column": "review" })).await.created();

    let deliveries = studio.deliveries(&trigger, 4).await;
    let started = each(&studio.get("/api/tasks?column=todo").await["tasks"], "title");
    assert_eq!(started, json!(["Four", "Three", "Two", "One"].map(|title| format!("Triage: “{title}”"))));
    let causes = studio.get(&format!("/api/log/{}/causes", deliveries[0]["position"])).await;
    assert_eq!(each(&causes["events"], "type"), json!(["trigger_delivery.received", "task.moved"]));
}

#[tokio::test]
async fn a_chain_of_triggers_stops_and_says_why() {
    let studio = Studio::start(Engine::Sqlite).await;
    let fields = json!({ "prompt": "[[fail 400]] {{run.status}}", "source": "event", "eventTypes": ["run.failed"] });
    let trigger = studio.add_trigger(fields).await;
    studio.send("new", "[[fail 400]]").await;
    let deliveries = studio.deliveries(&trigger, 6).await;
    assert_eq!(each(&deliveries, "depth"), json!([1, 2, 3, 4, 5, 6]));
    assert_eq!([&deliveries[4]["status"], &deliveries[5]["cause"]], ["started", "too_deep"]);
    assert!(text(&deliveries[5]["reason"]).starts_with("5 triggers in a row"));
    assert_eq!(studio.events("type=run.requested").await.len(), 6);
}

#[tokio::test]
async fn a_trigger_hears_only_what_its_person_may_see_and_only_its_project() {
    let owner = Setup::sqlite().await.start_as_owner().await;
    let (member, project) = (owner.add_person("member", "member").await, owner.add_project(&[]).await);
    owner.add_member(&project, &member).await;
    let mut fields = json!({ "prompt": "{{payload.title}}", "starts": "card", "source": "event", "eventTypes": ["session.created"] });
    let anywhere = owner.add_trigger(fields.clone()).await;
    fields["projectId"] = project.id.clone().into();
    fields["starts"] = "turn".into();
    fields["filters"] = json!([{ "path": "actor", "test": "differs", "value": "trigger" }]);
    let in_project = member.add_trigger(fields.clone()).await;
    (fields["starts"], fields["eventTypes"]) = ("card".into(), json!(["session.created", "task.created"]));
    let on_the_board = member.add_trigger(fields).await;

    member.create(json!({ "label": "Private" })).await;
    member.create(json!({ "label": "Planning", "projectId": project.id })).await;
    let heard = member.deliveries(&in_project, 1).await;
    owner.create(json!({ "label": "Own" })).await;
    owner.deliveries(&anywhere, 1).await;
    assert_eq!(each(&owner.get("/api/tasks").await["tasks"], "title"), json!(["Triage: “Own”"]));
    // A card would show the member's private chat to the whole project.
    member.add_card(json!({ "title": "Open", "projectId": project.id })).await;
    assert_eq!(each(&member.deliveries(&on_the_board, 1).await, "label"), json!(["task.created"]));
    let delivery = format!("/api/trigger-deliveries/{}", text(&heard[0]["id"]));
    assert_eq!(
        [member.get(&delivery).await["payload"]["chat"]["title"].take(), owner.get(&delivery).await["payload"].take()],
        [json!("Planning"), Value::Null]
    );
}
