//! The board.

use crate::support::*;

on_both_engines! {
    a_card_is_created_changed_filtered_and_deleted,
    a_move_is_one_event_however_often_cards_are_put_in_the_same_gap,
}

async fn a_card_is_created_changed_filtered_and_deleted(engine: Engine) {
    let mut studio = Studio::start(engine).await;
    let mut heard = studio.request("GET", "/api/chat-events").stream().await;
    let plain = studio.add_card(json!({ "title": " Plain " })).await;
    let id = studio.add_card(json!({ "title": "Ship", "assignee": "Ops", "tags": ["v2", " v2", ""], "dueDate": "2027-01-31", "sourceType": "crew" })).await;
    let (path, first) = (format!("/api/tasks/{id}"), studio.get(&format!("/api/tasks/{plain}")).await["task"].take());
    assert_eq!(
        [&first["title"], &first["column"], &first["priority"], &first["createdBy"]],
        ["Plain", "backlog", "medium", "user"]
    );
    for filter in ["assignee=Ops", "tag=v2", "sourceType=crew&column=backlog"] {
        assert_eq!(each(&studio.get(&format!("/api/tasks?{filter}")).await["tasks"], "id"), json!([id]));
    }

    let edit = json!({ "assignee": null, "priority": "critical", "column": "review" });
    let changed = studio.request("PUT", &path).json(&edit).await.ok()["task"].take();
    assert_eq!(
        [&changed["assignee"], &changed["dueDate"], &changed["tags"]],
        [&Value::Null, &json!("2027-01-31"), &json!(["v2"])]
    );
    for (body, saying) in [
        (json!({ "title": " " }), "title is required"),
        (json!({ "priority": "urgent" }), "priority: unknown variant"),
        (json!({ "column": 3 }), "column"),
        (json!({ "dueDate": "2027-02-30" }), "dueDate"),
        (json!({ "sourceLinks": ["javascript:alert(1)"] }), "sourceLinks"),
    ] {
        studio.request("PATCH", &path).json(&body).await.refused(400, saying);
    }
    studio.post("/api/tasks", json!({})).await.refused(400, "title is required");
    studio.post("/api/tasks/none/move", json!({ "column": "nowhere" })).await.refused(400, "column");
    studio.request("DELETE", &format!("/api/tasks/{plain}")).await.ok();
    studio.request("DELETE", &format!("/api/tasks/{plain}")).await.refused(404, "Task not found");

    let frames = heard.through("task.deleted").await;
    assert_eq!(Frame::outline(&frames), ["connected", "task.created", "task.moved", "task.deleted"]);
    assert_eq!(
        [&frames[3].data["taskId"], &frames[3].data["column"], &frames[3].data["sessionKey"]],
        [&id, "review", "all"]
    );
    studio.crash_and_restart().await;
    assert_eq!(studio.get("/api/tasks").await["tasks"], json!([changed]));
}

async fn a_move_is_one_event_however_often_cards_are_put_in_the_same_gap(engine: Engine) {
    let studio = Studio::start(engine).await;
    let mut column = Vec::new();
    for title in ["a", "b", "c", "d"] {
        column.push(studio.add_card(json!({ "title": title })).await);
    }
    for _ in 0..40 {
        let (card, head) = (column.pop().unwrap(), studio.head().await);
        let moved =
            studio.post(&format!("/api/tasks/{card}/move"), json!({ "column": "backlog", "afterId": column[0] })).await;
        assert_eq!(moved.position(), head + 1);
        column.insert(1, card);
    }
    let last = column.pop().unwrap();
    studio
        .request("PATCH", &format!("/api/tasks/{last}/move"))
        .json(&json!({ "column": "backlog", "position": 0 }))
        .await
        .ok();
    column.insert(0, last);

    let mut cards = items(&studio.get("/api/tasks").await["tasks"]).to_vec();
    let order = |card: &Value| serde_json::from_value::<Vec<f64>>(card["order"].clone()).unwrap();
    cards.sort_by(|a, b| order(a).partial_cmp(&order(b)).unwrap());
    assert_eq!(each(&json!(cards), "id"), json!(column));
}
