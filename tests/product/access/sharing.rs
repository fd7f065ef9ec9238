//! Sharing a chat with people, with a project and by a link, and an admin's look.

use crate::support::*;

on_both_engines! {
    a_chat_is_shared_to_read_or_to_take_part_and_taken_back,
    work_follows_its_project_and_so_does_a_chat_that_is_shared_with_it,
    a_link_shows_a_snapshot_until_it_is_revoked,
}

async fn keys(person: &Studio) -> Value {
    each(&person.get("/api/sessions").await["sessions"], "key")
}

async fn found(person: &Studio, words: &str) -> usize {
    items(&person.get(&format!("/api/search?q={words}")).await["results"]).len()
}

async fn a_chat_is_shared_to_read_or_to_take_part_and_taken_back(engine: Engine) {
    let owner = Setup::new(engine, &Rig::shared()).await.portable().start_as_owner().await;
    let (author, reader) = (owner.add_person("author", "member").await, owner.add_person("reader", "member").await);
    let chat = author.create(json!({})).await;
    author.chat(&chat, "spring tide [[say Noted.]]").await;
    let (turns, before) = (format!("/api/sessions/{chat}/turns"), author.head().await);
    let write = || {
        reader.post("/api/sessions/send", json!({ "sessionKey": chat, "message": "[[say Welcome.]]", "wait": true }))
    };
    let messages = "SELECT count(*) FROM analytics_messages";
    assert_eq!(
        (keys(&reader).await, found(&reader, "spring").await, reader.rows(messages).await),
        (json!([]), 0, json!([[0]]))
    );

    let mut stream = reader.request("GET", "/api/log/stream").stream().await;
    author.share(&chat, &reader, "read").await.ok();
    assert_eq!(stream.next().await.data["type"], "sharing.granted");
    assert_eq!(
        (keys(&reader).await, found(&reader, "spring").await, reader.rows(messages).await),
        (json!([chat]), 1, json!([[2]]))
    );
    reader.get(&format!("{turns}?at={before}")).await;
    write().await.refused(403, "shared with you to read");
    let fork = reader.fork(&chat, json!({ "at": before })).await.session;
    assert_eq!(author.status_of(&format!("/api/sessions/{fork}/turns")).await, 404);

    author.share(&chat, &reader, "take_part").await.ok();
    write().await.ok();
    assert_eq!(each(&each(&author.get(&turns).await["turns"], "author"), "name"), json!(["author", "reader"]));
    reader.change(&chat, json!({ "label": "Mine now" })).await.refused(403, "whose chat this is");
    reader.share(&chat, &author, "read").await.refused(403, "whose chat this is");
    reader.post(&format!("/api/sessions/{chat}/links"), json!({})).await.refused(403, "whose chat this is");
    reader.post(&format!("/api/sessions/{chat}/erase"), json!({})).await.refused(403, "whose chat this is");

    author.share(&chat, &reader, Value::Null).await.ok();
    author.chat(&chat, "neap tide [[say Noted.]]").await;
    assert_eq!([reader.status_of(&turns).await, reader.status_of(&format!("{turns}?at={before}")).await], [404, 404]);
    reader.add_card(json!({ "title": "The end of the stream" })).await;
    loop {
        let event = stream.next().await.data;
        assert!(!event.to_string().contains("neap"), "{event}");
        if event["type"] == "task.created" {
            break;
        }
    }
}

async fn work_follows_its_project_and_so_does_a_chat_that_is_shared_with_it(engine: Engine) {
    let owner = Setup::new(engine, &Rig::shared()).await.portable().start_as_owner().await;
    let (member, project) = (owner.add_person("member", "member").await, owner.add_project(&[("a.txt", "a")]).await);
    owner.add_card(json!({ "title": "Weed", "projectId": project.id })).await;
    owner.add_crew_with(json!({ "name": "Diggers", "members": [{ "persona": "kai" }], "projectId": project.id })).await;
    owner.add_job(json!({ "prompt": "Water", "projectId": project.id })).await;
    let (private, shared) = (owner.create(json!({ "projectId": project.id })).await, owner.create(json!({})).await);
    owner
        .post(&format!("/api/sessions/{shared}/sharing"), json!({ "projectId": project.id, "access": "read" }))
        .await
        .ok();
    let seen = async || {
        let mut counts =
            vec![items(&keys(&member).await).iter().filter(|key| **key == *shared || **key == *private).count()];
        for (path, list) in [("projects", "projects"), ("tasks", "tasks"), ("crews", "crews"), ("hermes-jobs", "jobs")]
        {
            counts.push(items(&member.get(&format!("/api/{path}")).await[list]).len());
        }
        counts
    };
    let files = format!("/api/files?projectId={}", project.id);
    assert_eq!((seen().await, member.status_of(&files).await), (vec![0; 5], 404));
    owner.add_member(&project, &member).await;
    assert_eq!((seen().await, member.status_of(&files).await), (vec![1; 5], 200));
    owner.request("DELETE", &project.route(&format!("/members/{}", member.id))).await.ok();
    assert_eq!((seen().await, member.status_of(&files).await), (vec![0; 5], 404));
}

#[tokio::test]
async fn an_admins_look_needs_a_reason_is_audited_and_is_shown_to_the_chats_owner() {
    let owner = Setup::sqlite().await.portable().start_as_owner().await;
    let member = owner.add_person("member", "member").await;
    let chat = member.create(json!({ "label": "spring tide" })).await;
    let listed = owner.get(&format!("/api/users/{}/chats", member.id)).await;
    assert!(each(&listed["chats"], "key") == json!([chat]) && !listed.to_string().contains("spring"));
    let (status, look) = (format!("/api/sessions/{chat}/status"), format!("/api/sessions/{chat}/look"));
    owner.post(&look, json!({ "reason": " " })).await.refused(400, "Give a reason");
    assert_eq!(owner.status_of(&status).await, 404);

    owner.post(&look, json!({ "reason": "A leaked key" })).await.ok();
    assert_eq!(owner.get(&status).await["label"], "spring tide");
    owner.post("/api/sessions/send", json!({ "sessionKey": chat, "message": "Hi" })).await.refused(403, "to read");
    let looks = member.get(&format!("/api/sessions/{chat}/sharing")).await["looks"].take();
    assert_eq!((each(&looks, "userId"), each(&looks, "reason")), (json!(["owner"]), json!(["A leaked key"])));
    let other_admin = owner.add_person("admin", "admin").await;
    assert_eq!(other_admin.status_of(&status).await, 404);
    for person in [&owner, &member] {
        assert_eq!(person.events("type=sharing.looked").await.len(), 1);
    }
}

async fn a_link_shows_a_snapshot_until_it_is_revoked(engine: Engine) {
    let owner = Setup::new(engine, &Rig::shared()).await.start_as_owner().await;
    let chat = owner.create(json!({ "label": "Tides" })).await;
    let asking = tool("ask_user", json!({ "question": "Now?" }));
    let sent = owner.send(&chat, &steps(&[&shell("echo $((6000 + 123))"), &asking, "[[say hunter2 is high.]]"])).await;
    let question = owner.question(&sent).await;
    owner.steer(&sent, "Be brief").await.ok();
    owner.answer(&question, "Now").await.ok();
    owner.ended(&sent, "completed").await;
    let links = format!("/api/sessions/{chat}/links");
    let open = |made: &Value| {
        owner.with_token(None).post("/api/shared", json!({ "token": text(&made["url"]).split_once('#').unwrap().1 }))
    };
    let preview = owner.get(&format!("/api/sessions/{chat}/snapshot")).await;
    owner.chat(&chat, "[[say Later.]]").await;

    let plain = owner.post(&links, json!({ "at": preview["at"] })).await.created();
    let shown = open(&plain).await.ok();
    assert_eq!((&shown["turns"], items(&shown["turns"]).len()), (&preview["turns"], 1));
    assert_eq!(shown["turns"][0]["replies"][0]["tools"], json!([{ "name": "terminal", "failed": false }]));
    assert_eq!(shown["turns"][0]["steers"], json!(["Be brief"]));
    let full = owner.post(&links, json!({ "toolOutput": true })).await.created();
    assert!(open(&full).await.ok()["turns"].to_string().contains("6123"));
    assert_eq!(owner.with_token(text(&full["url"]).split('#').nth(1)).status_of("/api/sessions").await, 401);

    owner.post("/api/log/redact", json!({ "text": "hunter2" })).await.ok();
    assert!(!open(&plain).await.ok().to_string().contains("hunter2"));
    owner.request("DELETE", &format!("{links}/{}", text(&plain["link"]["id"]))).await.ok();
    open(&plain).await.refused(404, "has been revoked");
    let brief = owner.post(&links, json!({ "expiresAt": in_seconds(3) })).await.created();
    until("it has expired", async || {
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
        open(&brief).await.status == 404
    })
    .await;
    owner.request("DELETE", &format!("/api/sessions?sessionKey={chat}")).await.ok();
    assert_eq!(open(&full).await.status, 404);
}
