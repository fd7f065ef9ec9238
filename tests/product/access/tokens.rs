//! Personal API tokens.

use crate::support::*;

on_both_engines!(a_token_acts_as_its_user_within_its_scopes_until_it_ends);

async fn a_token_acts_as_its_user_within_its_scopes_until_it_ends(engine: Engine) {
    let owner = Setup::new(engine, &Rig::shared()).await.portable().start_as_owner().await;
    let member = owner.add_person("member", "member").await;
    let make = |scopes: Value, expires_at: Value| {
        member.post("/api/tokens", json!({ "name": "script", "scopes": scopes, "expiresAt": expires_at }))
    };
    make(json!([]), Value::Null).await.refused(400, "at least one scope");
    make(json!(["admin"]), Value::Null).await.refused(403, "admin");
    make(json!(["read"]), json!("2020-01-01T00:00:00Z")).await.refused(400, "has passed");
    let made = make(json!(["read", "tasks"]), Value::Null).await.created();
    let script = owner.with_token(made["token"].as_str());
    assert_eq!(each(&member.get("/api/tokens").await["tokens"], "lastUsedAt"), json!([null]));

    script.add_card(json!({ "title": "By a script" })).await;
    assert_eq!(
        member.events("type=task.created").await[0]["actor"],
        format!("token:{}:{}", member.id, text(&made["id"]))
    );
    script.post("/api/sessions/send", json!({ "message": "Hi" })).await.refused(403, "lacks the scope chat");
    script.post("/api/approvals/any/approve", json!({})).await.refused(403, "lacks the scope approve");
    script.post("/api/tokens", json!({ "name": "stronger", "scopes": ["chat"] })).await.refused(403, "sign in instead");
    until("its use is noted", async || member.get("/api/tokens").await["tokens"][0]["lastUsedAt"].is_number()).await;
    let stored =
        owner.setup.run(&["export", "--with-secrets"]).await.unwrap() + &member.get("/api/tokens").await.to_string();
    assert!(!stored.contains(text(&made["token"])));

    owner.patch(&format!("/api/users/{}", member.id), json!({ "role": "viewer" })).await.ok();
    script.post("/api/tasks", json!({ "title": "No longer" })).await.refused(403, "viewer can only read");
    let path = format!("/api/tokens/{}", text(&made["id"]));
    assert_eq!(owner.request("DELETE", &path).await.status, 404);
    member.request("DELETE", &path).await.ok();
    assert_eq!(script.status_of("/api/tasks").await, 401);

    let brief = owner.with_token(make(json!(["read"]), json!(in_seconds(3))).await.created()["token"].as_str());
    until("it has expired", async || brief.status_of("/api/tasks").await == 401).await;
}
