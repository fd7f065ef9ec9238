//! The log's promises, with many writers at once.

use futures::future::join_all;
use studio_domain::chat::session::{Session, SessionCommand};
use studio_domain::{Actor, Position, SessionKey};
use studio_store::{Change, CommandOrigin, Error};

use crate::support::*;

on_both_engines! {
    with_64_writers_a_tailer_sees_every_position_once_and_in_order,
    a_change_to_two_streams_is_decided_again_if_either_has_moved,
    a_repeat_appends_nothing_and_gives_the_same_reply_even_after_a_crash,
    events_say_who_caused_them_and_why,
    verifying_names_the_first_event_that_was_altered_or_removed,
}

fn create() -> SessionCommand {
    SessionCommand::Create { title: None, model: None, alias: None, backend: None }
}

fn rename(title: &str) -> SessionCommand {
    SessionCommand::Rename { title: Some(title.to_owned()) }
}

async fn with_64_writers_a_tailer_sees_every_position_once_and_in_order(engine: Engine) {
    const EACH: usize = 30;
    let database = Database::new(engine).await;
    let first = database.store().await;
    // On Postgres, half the writers are on a second node.
    let nodes = [first.clone(), if engine == Engine::Postgres { database.store().await } else { first.clone() }];
    let (mut prompt, mut slow) = (first.tail(Position::START, None), nodes[1].tail(Position::START, None));
    let (shared, total) = (SessionKey::new("shared"), 1 + 64 * (EACH + 2));
    first.execute(&CommandOrigin::new(Actor::user()), Session::stream(&shared), create()).await.unwrap();

    let write = |writer: usize| {
        let (store, own, shared) = (nodes[writer % 2].clone(), SessionKey::new(writer.to_string()), shared.clone());
        tokio::spawn(async move {
            let renames = (0..EACH).map(|round| (&own, rename(&round.to_string())));
            let mut positions = Vec::new();
            for (key, command) in [(&own, create()), (&shared, rename(own.as_str()))].into_iter().chain(renames) {
                positions.push(
                    store
                        .execute(&CommandOrigin::new(Actor::user()), Session::stream(key), command)
                        .await
                        .unwrap()
                        .position
                        .0,
                );
            }
            positions
        })
    };
    let read = async |tail: &mut studio_store::Tail| {
        let mut entries = Vec::new();
        while entries.len() < total {
            entries.push(tokio::time::timeout(PATIENCE, tail.next()).await.unwrap().unwrap());
        }
        entries
    };
    let (written, seen) = tokio::join!(join_all((0..64).map(write)), read(&mut prompt));

    let mut acknowledged: Vec<_> = written.into_iter().flat_map(Result::unwrap).collect();
    acknowledged.sort_unstable();
    assert_eq!(acknowledged, Vec::from_iter(2..=total as i64));
    // The second tail was not read until now, long after the live buffer had moved on.
    for entries in [seen, read(&mut slow).await] {
        assert!(entries.iter().map(|entry| entry.position.0).eq(1..=total as i64));
        assert!(entries.is_sorted_by_key(|entry| entry.recorded_at));
        assert!(entries.iter().filter(|entry| entry.stream_id == "shared").map(|entry| entry.sequence).eq(1..=65));
    }
    assert_eq!(first.verify(drop).await.unwrap().first_bad, None);
}

async fn a_change_to_two_streams_is_decided_again_if_either_has_moved(engine: Engine) {
    let database = Database::new(engine).await;
    let (store, origin, [a, b]) =
        (database.store().await, CommandOrigin::new(Actor::user()), ["a", "b"].map(SessionKey::new));
    for key in [&a, &b] {
        store.execute(&origin, Session::stream(key), create()).await.unwrap();
    }
    let rename_both = |mut change: Change| async {
        change.execute(Session::stream(&a), rename("new")).await?;
        change.execute(Session::stream(&b), rename("new")).await?;
        // Between the decision and its append, someone else gets in.
        store.execute(&origin, Session::stream(&b), SessionCommand::Delete).await?;
        Ok::<_, Error>(change)
    };
    assert!(matches!(store.commit(&origin, rename_both).await, Err(Error::Refused(_))));
    assert_eq!(store.load(Session::stream(&a)).await.unwrap().title(), None);
}

async fn a_repeat_appends_nothing_and_gives_the_same_reply_even_after_a_crash(engine: Engine) {
    let mut studio = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    let create = |studio: &Studio| studio.post("/api/sessions", json!({ "label": "Once" })).key("create").into_future();
    let twins = join_all((0..8).map(|_| create(&studio))).await;
    assert!(twins.iter().all(|twin| twin.position() == 1 && twin.body == twins[0].body));

    let session = text(&twins[0].body["sessionKey"]);
    let stop = |studio: &Studio| studio.request("POST", &format!("/api/sessions/{session}/stop")).key("stop");
    let message = json!({ "sessionKey": session, "message": "hi", "idempotencyKey": "send" });
    let idle = stop(&studio).await.ok();
    let sent = studio.send_with(message.clone()).await;
    studio.ended(&sent, "completed").await;
    studio.crash_and_restart().await;

    let later = studio.send(session, STALL).await;
    studio.speaking(&later).await;
    let head = studio.head().await;
    assert_eq!(create(&studio).await.body, twins[0].body);
    assert_eq!(studio.send_with(message).await.run, sent.run);
    assert_eq!(stop(&studio).await.ok(), idle, "a repeated stop does not reach a later run");
    studio.post("/api/sessions", json!({ "label": "Other" })).key("create").await.refused(422, "different request");
    assert_eq!(studio.head().await, head);
}

async fn events_say_who_caused_them_and_why(engine: Engine) {
    let studio = Studio::start(engine).await;
    studio.create(json!({ "label": "Unrelated" })).await;
    let run = studio.chat("new", "[[say Hi.]]").await;
    let story = json!(studio.events(&format!("correlationId={}", text(&run["correlationId"]))).await);
    assert_eq!(story, json!(studio.events(&format!("sessionKey={}", text(&run["sessionKey"]))).await));

    let told: Vec<_> =
        items(&story).iter().map(|event| format!("{} {}", text(&event["actor"]), text(&event["type"]))).collect();
    assert_eq!(
        told,
        [
            "user session.created",
            "user run.requested",
            "system run.started",
            "system session.bound",
            "system run.prepared",
            "system run.gated",
            "system run.submitted",
            "agent model_call.started",
            "agent message.delta",
            "agent model_call.finished",
            "agent message.completed",
            "agent run.completed",
        ]
    );
    assert_eq!(story[1]["causationId"], Value::Null);
    assert!(items(&story)[2..].iter().all(|event| event["causationId"] == "3"));
}

async fn verifying_names_the_first_event_that_was_altered_or_removed(engine: Engine) {
    let mut studio = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    for label in ["a", "b", "c", "d", "e"] {
        studio.create(json!({ "label": label })).await;
    }
    let intact = studio.get("/api/log/verify").await;
    assert_eq!((&intact["valid"], &intact["headHash"]), (&json!(true), &studio.events("").await[4]["hash"]));

    for (position, tampering) in [
        (4, r#"UPDATE events SET payload = '{"title":"x","model":null}' WHERE position = 4"#),
        (3, "UPDATE events SET recorded_at = recorded_at - 1 WHERE position = 3"),
        (2, "DELETE FROM events WHERE position = 2"),
    ] {
        studio.stop().await;
        studio.setup.database.tamper(tampering).await;
        studio = studio.setup.start().await;
        let found = studio.get("/api/log/verify").await;
        assert_eq!((&found["valid"], &found["firstBad"]), (&json!(false), &json!(position)));
    }
}

#[tokio::test]
async fn a_node_outlives_the_loss_of_its_postgres_connections() {
    let rig = Rig::shared();
    let studio = Setup::new(Engine::Postgres, &rig).await;
    let database = studio.database.clone();
    let name = unique();
    let studio = studio.with("DATABASE_URL", &format!("{}&application_name={name}", database.url)).start().await;
    let sent = studio.send("new", "[[stream 30 100]]").await;
    studio.speaking(&sent).await;
    database
        .tamper(&format!("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = '{name}'"))
        .await;

    until("it answers again", async || studio.request("GET", "/readyz").await.status == 200).await;
    assert_eq!(studio.ended(&sent, "completed").await["output"], tokens(30));
}
