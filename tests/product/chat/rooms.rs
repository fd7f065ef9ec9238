//! Several agents in one chat.

use crate::support::*;

on_both_engines!(each_mentioned_agent_answers_as_itself_and_sees_who_said_what);

async fn add_room(studio: &Studio, names: &[&str]) -> String {
    let mut agents = Vec::new();
    for name in names {
        let agent = json!({ "name": name, "systemPrompt": format!("The persona of {name}.") });
        agents.push(studio.post("/api/agents", agent).await.body["agent"]["id"].take());
    }
    studio.create(json!({ "roomAgentIds": agents })).await
}

/// Oldest first, once none is open.
async fn settled_turns(studio: &Studio, room: &str) -> Vec<Value> {
    eventually("the room is quiet", async || {
        let mut turns = items(&studio.get(&format!("/api/sessions/{room}/turns")).await["turns"]).to_vec();
        turns.sort_by_key(|turn| turn["run"]["position"].as_u64());
        turns.iter().all(|turn| !turn["run"]["endedAt"].is_null()).then_some(turns)
    })
    .await
}

fn speakers(turns: &[Value]) -> Vec<&str> {
    turns.iter().map(|turn| text(&turn["room"]["speaker"])).collect()
}

async fn each_mentioned_agent_answers_as_itself_and_sees_who_said_what(engine: Engine) {
    let (rig, mut studio, marker) = (Rig::shared(), Studio::start(engine).await, unique());
    let room = add_room(&studio, &["Quill", "Inkwell", "Blotter"]).await;
    // As code, the directive mentions nobody.
    let sent = studio.send(&room, &format!("@inkwell and @Quill `[[say {marker} Over to @Blotter]]`")).await;
    studio.crash_and_restart().await;
    let turns = settled_turns(&studio, &room).await;
    assert_eq!(speakers(&turns), ["Inkwell", "Quill", "Blotter"]);
    assert_eq!([&turns[1]["room"]["mentionedBy"], &turns[2]["room"]["mentionedBy"]], [&Value::Null, &json!("Inkwell")]);

    let last = rig.requests_with(&marker).pop().unwrap();
    let system = text(&last["messages"][0]["content"]);
    assert!(
        system.contains("The persona of Blotter.") && system.contains("@Quill") && !system.contains("persona of Quill")
    );
    assert_eq!(
        last["messages"][2]["content"],
        format!("(Record: this turn was answered by Inkwell.)\n\n{marker} Over to @Blotter")
    );

    studio.chat(&room, "[[say Still me]]").await;
    assert_eq!(speakers(&settled_turns(&studio, &room).await)[3..], ["Blotter"]);
    let edited = studio.fork(&room, json!({ "redoRunId": sent.run, "message": "@Blotter [[fail 400]] @Quill" })).await;
    let turns = settled_turns(&studio, &edited.session).await;
    assert_eq!((speakers(&turns), text(&turns[0]["run"]["status"])), (vec!["Blotter", "Quill"], "failed"));

    studio.change(&room, json!({ "roomAgentIds": ["gone", "lost"] })).await.refused(400, "roomAgentIds");
    studio.change(&room, json!({ "roomAgentIds": ["one", "one"] })).await.refused(400, "two to 8");
    studio.change(&room, json!({ "roomAgentIds": [] })).await.ok();
    assert_eq!(studio.chat(&room, "@Quill [[say Plain]]").await["agentId"], Value::Null);
}

#[tokio::test]
async fn agents_that_keep_mentioning_each_other_are_stopped_by_the_limit_or_by_stop() {
    let replies = tempfile::NamedTempFile::new().unwrap();
    let cues = "otherwise = ''\n[cues]\n'turn, Ping' = '[[say @Pong]]'\n'turn, Pong' = '[[say @Ping]]'";
    std::fs::write(&replies, cues).unwrap();
    let rig = Rig::own(&[("RIG_REPLIES", replies.path().to_str().unwrap())]).await;
    let studio = Setup::new(Engine::Sqlite, &rig).await.start().await;
    let room = add_room(&studio, &["Ping", "Pong"]).await;
    studio.send(&room, "`[[say @Pong]]`").await;
    let turns = settled_turns(&studio, &room).await;
    assert_eq!(speakers(&turns), ["Ping", "Pong"].repeat(5));
    assert_eq!([&turns[8]["room"]["unanswered"], &turns[9]["room"]["unanswered"]], [&json!([]), &json!(["Ping"])]);

    // The stop comes just as the first turn passes the word on.
    let mut log = studio.request("GET", &format!("/api/log/stream?sessionKey={room}")).stream().await;
    studio.send(&room, "@all [[say @Pong]]").await;
    while log.next().await.data["type"] != "message.completed" {}
    let stopped = studio.post(&format!("/api/sessions/{room}/stop"), json!({})).await.position();
    let turns = settled_turns(&studio, &room).await;
    assert!(turns.len() < 20 && turns.iter().all(|turn| turn["run"]["position"].as_u64() < Some(stopped)));
}
