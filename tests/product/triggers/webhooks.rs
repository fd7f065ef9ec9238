//! Webhooks out.

use crate::support::*;

on_both_engines!(events_arrive_signed_and_in_order_through_failures_and_kills);

fn titles(bodies: &[Value]) -> Vec<&str> {
    bodies.iter().map(|body| text(&body["data"]["card"]["title"])).collect()
}

async fn waiting_delivery(studio: &Studio, webhook: &str) -> Value {
    eventually("a delivery waits", async || {
        let last = studio.get(&format!("{webhook}/deliveries")).await["deliveries"].get(0)?.clone();
        (last["status"] == "retrying").then_some(last)
    })
    .await
}

async fn events_arrive_signed_and_in_order_through_failures_and_kills(engine: Engine) {
    let (mut studio, receiver) = (Studio::start(engine).await, Receiver::start().await);
    studio.add_card(json!({ "title": "Earlier" })).await;
    let (webhook, secret) = studio.add_webhook(&receiver, &["task.created"]).await;
    receiver.answer_next_with(&[500, 302]);
    for title in ["1", "2"] {
        studio.add_card(json!({ "title": title })).await;
    }
    assert_eq!(titles(&receiver.accepted(&secret, 2).await), ["1", "2"]);

    receiver.set_down(true);
    for title in ["3", "4", "5"] {
        studio.add_card(json!({ "title": title })).await;
    }
    assert_eq!(waiting_delivery(&studio, &webhook).await["httpStatus"], 503);
    let before = studio.completed("[[say Unheard]]").await;
    studio.patch(&webhook, json!({ "eventTypes": ["task.created", "run.completed"] })).await.ok();
    // On Postgres another node takes over.
    let successor = if engine == Engine::Postgres { Some(studio.setup.start().await) } else { None };
    studio.kill().await;
    receiver.set_down(false);
    let studio = if let Some(successor) = successor { successor } else { studio.setup.start().await };
    studio.chat(&before.session, "[[say Heard]]").await;

    let bodies = receiver.accepted(&secret, 6).await;
    assert_eq!(titles(&bodies[..5]), ["1", "2", "3", "4", "5"]);
    assert_eq!([&bodies[5]["type"], &bodies[5]["data"]["run"]["output"]], ["run.completed", "Heard"]);
    let listed = studio.get(&format!("{webhook}/deliveries")).await["deliveries"].take();
    let first = items(&listed).last().unwrap();
    assert_eq!(
        [&first["id"], &first["attempts"], &first["status"]],
        [&bodies[0]["id"], &json!(3), &json!("delivered")]
    );
    let stored = json!([studio.events("").await, studio.get("/api/webhooks").await]).to_string();
    assert!(!stored.contains("hunter2") && !stored.contains(&secret));
}

#[tokio::test]
async fn a_stuck_event_can_be_skipped_and_a_receiver_that_is_gone_pauses_its_webhook() {
    let (studio, receiver) = (Studio::start(Engine::Sqlite).await, Receiver::start().await);
    let (webhook, secret) = studio.add_webhook(&receiver, &["task.created"]).await;
    receiver.answer_next_with(&[404]);
    for (status, http_status) in [("failed", 404), ("delivered", 204)] {
        let tried = studio.post(&format!("{webhook}/test"), json!({})).await.ok()["delivery"].take();
        assert_eq!([&tried["status"], &tried["httpStatus"]], [&json!(status), &json!(http_status)]);
    }

    receiver.answer_next_with(&[410]);
    studio.add_card(json!({ "title": "Refused" })).await;
    let suspension =
        async || studio.get("/api/webhooks").await["webhooks"][0]["suspension"].as_str().map(str::to_owned);
    assert!(eventually("it is suspended", suspension).await.contains("410"));
    studio.add_card(json!({ "title": "Kept" })).await;
    let skip = format!("/api/webhook-deliveries/{}/skip", text(&waiting_delivery(&studio, &webhook).await["id"]));
    studio.post(&skip, json!({})).await.ok();
    studio.post(&skip, json!({})).await.refused(409, "not waiting");
    studio.patch(&webhook, json!({ "enabled": true })).await.ok();
    let bodies = receiver.accepted(&secret, 2).await;
    assert_eq!(
        (text(&bodies[0]["type"]), titles(&bodies[1..]), receiver.attempts()),
        ("webhook.test", vec!["Kept"], 4)
    );
}

#[tokio::test]
async fn a_webhook_is_sent_only_what_its_person_may_see_and_only_an_admins_reaches_a_private_address() {
    let (owner, receiver) = (Setup::sqlite().await.start_as_owner().await, Receiver::start().await);
    let (member, admin) = (owner.add_person("member", "member").await, owner.add_person("admin", "admin").await);
    let fields = json!({ "url": receiver.url, "eventTypes": ["session.created"] });
    member.post("/api/webhooks", fields.clone()).await.refused(403, "private address");
    let token = admin.post("/api/tokens", json!({ "name": "script", "scopes": ["jobs"] })).await.created();
    admin.with_token(token["token"].as_str()).post("/api/webhooks", fields).await.refused(403, "read");

    let (webhook, secret) = admin.add_webhook(&receiver, &["session.created"]).await;
    member.create(json!({ "label": "Theirs" })).await;
    admin.create(json!({ "label": "Own" })).await;
    assert_eq!(receiver.accepted(&secret, 1).await[0]["data"]["payload"]["title"], "Own");
    owner.patch(&webhook, json!({ "url": receiver.url })).await.refused(403, "Only the person who made");
    assert_eq!(owner.get(&format!("{webhook}/deliveries")).await["deliveries"], json!([]));

    owner.patch(&format!("/api/users/{}", admin.id), json!({ "role": "member" })).await.ok();
    admin.create(json!({})).await;
    assert!(text(&waiting_delivery(&admin, &webhook).await["error"]).contains("private address"));
    assert_eq!(receiver.attempts(), 1);
    owner.request("DELETE", &webhook).await.ok();
}
