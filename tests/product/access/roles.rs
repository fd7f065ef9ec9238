//! What a member and a viewer cannot do.

use crate::support::*;

#[tokio::test]
async fn a_member_cannot_loosen_a_mode_a_rule_or_a_budget() {
    let owner = Setup::sqlite().await.start_as_owner().await;
    let member = owner.add_person("member", "member").await;
    let project = owner.add_project_with(&[("a.txt", "a")], json!({ "mode": "ask" })).await;
    owner.add_member(&project, &member).await;
    for (path, body) in [
        ("/api/sessions", json!({ "mode": "full" })),
        ("/api/sessions", json!({ "mode": "workspace", "projectId": project.id })),
        ("/api/sessions/send", json!({ "mode": "full", "message": "Hi" })),
        ("/api/tasks", json!({ "title": "Loose", "mode": "full" })),
        ("/api/crews", json!({ "name": "Loose", "members": [{ "persona": "kai" }], "mode": "full" })),
        ("/api/conductor-spawn", json!({ "goal": "Loose", "mode": "full" })),
        ("/api/hermes-jobs", json!({ "prompt": "Loose", "schedule": "every 30d", "mode": "full" })),
        ("/api/hermes-jobs", json!({ "prompt": "Loose", "schedule": "every 30d", "runner": "gateway" })),
        ("/api/rules", json!({ "effect": "allow", "pattern": "*" })),
        ("/api/budgets", json!({ "scope": "global", "period": "day", "limitTokens": 1 })),
        ("/api/terminals", json!({})),
    ] {
        let reply = member.post(path, body.clone()).await;

        assert_eq!(reply.status, 403, "{path} {body}: {reply:?}");
    }
    assert_eq!(member.status_of("/api/hermes-proxy/api/sessions").await, 403);
    assert_eq!(owner.status_of("/api/hermes-proxy/api/sessions").await, 404);

    let sent = member.send_to(&project, &shell("touch b.txt")).await;
    let approval = member.pending(&sent).await;
    member.approve(&approval, "always").await.refused(403, "Only an admin");
    member.approve(&approval, "once").await.ok();
    member.ended(&sent, "completed").await;
    assert!(project.has("b.txt"));
}

#[tokio::test]
async fn a_viewer_only_reads_even_in_a_chat_that_is_shared_to_take_part() {
    let owner = Setup::sqlite().await.start_as_owner().await;
    let viewer = owner.add_person("viewer", "viewer").await;
    let sent = owner.send_in("ask", &shell("true")).await;
    owner.share(&sent.session, &viewer, "take_part").await.ok();
    viewer.approve(&viewer.pending(&sent).await, "once").await.refused(403, "viewer can only read");
    viewer.steer(&sent, "Go on").await.refused(403, "viewer can only read");
    assert_eq!(viewer.session(&sent.session).await["access"], "read");
    owner.stop_turn(&sent).await;
}

on_both_engines!(a_persons_budget_holds_only_their_turns_and_analytics_count_each_person);

async fn a_persons_budget_holds_only_their_turns_and_analytics_count_each_person(engine: Engine) {
    let owner = Setup::new(engine, &Rig::shared()).await.portable().start_as_owner().await;
    let (member, other) = (owner.add_person("member", "member").await, owner.add_person("other", "member").await);
    let budget = json!({ "scope": "user", "scopeId": member.id, "period": "total", "limitTokens": 1 });
    let budget = owner.post("/api/budgets", budget).await.created()["budget"]["id"].take();
    member.chat("new", "[[say One.]]").await;
    let held = member.send("new", "[[say Two.]]").await;
    other.chat("new", "[[say One.]]").await;
    other.chat("new", "[[say Two.]]").await;
    assert_eq!(member.run(&held).await["status"], "queued");
    assert_eq!(each(&member.get("/api/budgets").await["budgets"], "id"), json!([budget]));
    assert_eq!(other.get("/api/budgets").await["budgets"], json!([]));

    let runs = async |person: &Studio, query: &str| {
        person.get(&format!("/api/analytics?{query}")).await["period"]["replies"].take()
    };
    let of_member = format!("userId={}", member.id);
    assert_eq!(
        [
            runs(&owner, "").await,
            runs(&owner, &of_member).await,
            runs(&other, "").await,
            runs(&other, &of_member).await
        ],
        [3, 1, 2, 2]
    );
    owner.request("DELETE", &format!("/api/budgets/{}", text(&budget))).await.ok();
    member.ended(&held, "completed").await;
}
