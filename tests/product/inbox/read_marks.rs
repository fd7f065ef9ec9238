//! Unread and failed marks, tags, and actions on many sessions.

use crate::support::*;

on_both_engines!(a_reply_is_unread_until_it_has_been_seen, an_action_on_many_is_done_to_all_or_to_none);

async fn a_reply_is_unread_until_it_has_been_seen(engine: Engine) {
    let studio = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    let key = text(&studio.chat("new", "One").await["sessionKey"]).to_owned();
    let read = |through: &Value| studio.post(&format!("/api/sessions/{key}/read"), json!({ "through": through }));
    let seen = studio.session(&key).await["unreadSince"].take();
    studio.ended(&studio.send(&key, "[[fail 400]]").await, "failed").await;
    read(&seen).await.ok();
    let session = studio.session(&key).await;
    assert!(session["unreadSince"].as_u64() > seen.as_u64() && session["needsYou"] == true, "{session}");

    let head = read(&Value::Null).await.position();
    assert_eq!(read(&Value::Null).await.position(), head);
    let after = studio.session(&key).await;
    assert_eq!(
        [&after["unreadSince"], &after["failed"], &after["updatedAt"]],
        [&Value::Null, &json!(true), &session["updatedAt"]]
    );
    assert_eq!(studio.inbox().await, json!([]));
    assert_eq!(studio.get("/api/session-history?kind=failed").await["total"], 1);
    studio.chat(&key, "Three").await;
    assert_eq!(studio.session(&key).await["failed"], false);
}

async fn an_action_on_many_is_done_to_all_or_to_none(engine: Engine) {
    let studio = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    let keys = [studio.create(json!({ "label": "A" })).await, studio.create(json!({ "label": "B" })).await];
    let bulk = |keys: Value, action, tag| {
        studio.post("/api/sessions/bulk", json!({ "sessionKeys": keys, "action": action, "tag": tag }))
    };
    let listed = async |field| each(&studio.get("/api/sessions").await["sessions"], field);

    studio.change(&keys[0], json!({ "tags": [" Harbour ", "harbour", "潮汐"] })).await.ok();
    bulk(json!([keys[0], keys[1], keys[1]]), "add_tag", "HARBOUR").await.ok();
    assert_eq!(listed("tags").await, json!([["HARBOUR"], ["Harbour", "潮汐"]]));
    assert_eq!(each(&studio.get("/api/session-tags").await["tags"], "sessions"), json!([2, 1]));
    assert_eq!(studio.get("/api/session-history?tag=潮汐").await["total"], 1);
    bulk(json!(keys), "remove_tag", "harbour").await.ok();
    assert_eq!(listed("tags").await, json!([[], ["潮汐"]]));
    bulk(json!(keys), "add_tag", " ").await.refused(400, "tag is required");
    let tags: Vec<_> = (0..21).map(|number| number.to_string()).collect();
    studio.change(&keys[0], json!({ "tags": tags })).await.refused(400, "“20” is one too many");

    bulk(json!([keys[0], "missing"]), "delete", "").await.refused(404, "no such session");
    bulk(json!(keys), "mark_unread", "").await.ok();
    assert_eq!(studio.get("/api/session-history?kind=unread").await["total"], 2);
    bulk(json!(keys), "delete", "").await.ok();
    assert_eq!(listed("key").await, json!([]));
    bulk(json!(keys), "restore", "").await.ok();
    assert_eq!(listed("title").await, json!(["B", "A"]));
}
