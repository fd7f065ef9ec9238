//! Web Push.

use crate::support::push::Phone;
use crate::support::*;

on_both_engines!(the_right_people_are_told_and_an_answer_clears_it_everywhere);

async fn start(engine: Engine) -> Studio {
    Setup::new(engine, &Rig::shared()).await.with("STUDIO_PUSH_HOSTS", "127.0.0.1").start_as_owner().await
}

async fn the_right_people_are_told_and_an_answer_clears_it_everywhere(engine: Engine) {
    let owner = start(engine).await;
    let (member, partner) = (owner.add_person("member", "member").await, owner.add_person("partner", "member").await);
    let (phone, partners, owners) = (
        Phone::subscribe(&member, None).await,
        Phone::subscribe(&partner, Some(true)).await,
        Phone::subscribe(&owner, Some(true)).await,
    );
    let chat = member.create(json!({ "mode": "ask" })).await;
    member.share(&chat, &partner, "take_part").await.ok();
    let sent =
        member.send(&chat, &steps(&[&shell("echo 潮汐"), &tool("ask_user", json!({ "question": "Why?" }))])).await;

    let (notice, item) = (phone.told("approval").await, member.inbox_item("approval").await);
    assert_eq!((&notice["body"], &notice["url"]), (&json!(""), &json!(format!("inbox?item={}", text(&item["id"])))));
    assert_eq!(partners.told("approval").await["body"], "echo 潮汐");
    partner.approve(&member.pending(&sent).await, "once").await.ok();
    assert_eq!([&phone.told("clear").await["tag"], &partners.told("clear").await["tag"]], [&notice["tag"]; 2]);
    member.answer(&member.question(&sent).await, "Because").await.ok();
    assert_eq!(phone.told("finished").await["url"], format!("chat/{chat}"));
    member.send(&chat, "[[fail 400]]").await;
    phone.told("failed").await;
    assert_eq!(phone.kinds(), json!(["approval", "clear", "question", "clear", "finished", "failed"]));

    owner
        .post("/api/budgets", json!({ "scope": "user", "scopeId": member.id, "period": "total", "limitTokens": 1 }))
        .await
        .created();
    member.send(&chat, "[[say Held.]]").await;
    phone.told("budget").await;
    owners.told("budget").await;
    assert!(items(&owners.kinds()).iter().all(|kind| kind == "budget"), "{}", owners.kinds());
    assert_eq!(partners.kinds(), json!(["approval", "clear", "question", "clear"]));
}

#[tokio::test]
async fn a_subscription_outlasts_a_crash_and_ends_when_its_service_says_so() {
    let mut owner = start(Engine::Sqlite).await;
    let unknown = owner.request("PUT", "/api/me/push").json(&Phone::subscription("http://localhost:9/push"));
    unknown.await.refused(400, "not a known push service");
    let phone = Phone::subscribe(&owner, None).await;
    owner.post("/api/me/push/test", json!({})).await.ok();
    assert_eq!(phone.kinds(), json!(["test"]));

    // A browser's new password gives it a new login, which takes the subscription over.
    let member = owner.add_person("member", "member").await;
    let members = Phone::subscribe(&member, None).await;
    let change = owner
        .with_token(None)
        .post("/api/auth/password", json!({ "currentPassword": password_of("member"), "password": "a new password" }));
    let cookie = format!("hermes-auth={}", member.token.as_ref().unwrap());
    let changed = change.header("cookie", &cookie).header("origin", &owner.url).await;
    let member = owner.with_token(changed.header("set-cookie").split(['=', ';']).nth(1));
    member
        .spawn(json!({ "goal": planning(json!([{ "id": "a", "title": "A", "prompt": "Go" }])), "reviewPlan": true }))
        .await;
    let item = member.inbox_item("review").await;
    assert_eq!(members.told("approval").await["url"], format!("inbox?item={}", text(&item["id"])));

    owner.crash_and_restart().await;
    owner.chat("new", "[[say Done.]]").await;
    phone.told("finished").await;
    *phone.is_gone.lock() = true;
    owner.chat("new", "[[say Done.]]").await;
    until("the subscription has ended", async || owner.get("/api/me/push").await["subscribed"] == false).await;
}
