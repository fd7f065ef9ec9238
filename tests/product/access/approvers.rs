//! Rules that say who may approve.

use crate::support::*;

on_both_engines!(a_second_person_approves_and_is_named);

async fn a_second_person_approves_and_is_named(engine: Engine) {
    let owner = Setup::new(engine, &Rig::shared()).await.start_as_owner().await;
    let (member, other) = (owner.add_person("member", "member").await, owner.add_person("other", "member").await);
    let rule = |effect: &str| {
        owner.post(
            "/api/rules",
            json!({ "effect": effect, "tool": "terminal", "pattern": "echo ship*", "secondPerson": true }),
        )
    };
    rule("allow").await.refused(400, "Only a rule that asks");
    rule("ask").await.created();
    let sent = member.send("new", &shell("echo ship it")).await;
    let approval = member.pending(&sent).await;
    assert_eq!(approval["secondPerson"], true);
    member.approve(&approval, "once").await.refused(403, "someone else must approve");
    let token = member.post("/api/tokens", json!({ "name": "script", "scopes": ["approve"] })).await.created();
    member
        .with_token(token["token"].as_str())
        .approve(&approval, "once")
        .await
        .refused(403, "someone else must approve");
    assert_eq!(other.approve(&approval, "once").await.status, 404);

    member.share(&sent.session, &other, "take_part").await.ok();
    other.approve(&approval, "once").await.ok();
    assert!(member.results(&sent).await[0].contains("ship it"));
    let decided = member.approvals(&sent).await;
    assert_eq!((each(&decided, "decidedBy"), each(&decided, "decidedByUserId")), (json!(["other"]), json!([other.id])));
}

#[tokio::test]
async fn an_admin_is_shown_a_request_that_needs_their_role_and_nothing_else_of_its_chat() {
    let owner = Setup::sqlite().await.start_as_owner().await;
    let member = owner.add_person("member", "member").await;
    owner
        .post(
            "/api/rules",
            json!({ "effect": "ask", "tool": "terminal", "pattern": "echo ship*", "requiredRole": "admin" }),
        )
        .await
        .created();
    let chat = member.create(json!({ "label": "spring tide" })).await;
    let sent = member.send(&chat, &format!("spring tide {}", shell("echo ship it"))).await;
    let approval = member.pending(&sent).await;
    member.approve(&approval, "once").await.refused(403, "role admin");

    let inbox = owner.inbox().await.to_string();
    assert!(inbox.contains("echo ship it") && !inbox.contains("spring"), "{inbox}");
    owner.approve(&approval, "once").await.ok();
    member.ended(&sent, "completed").await;
    assert_eq!(each(&member.approvals(&sent).await, "decidedBy"), json!(["owner"]));
    assert_eq!(owner.status_of(&format!("/api/sessions/{chat}/turns")).await, 404);
}
