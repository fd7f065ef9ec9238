//! The read models: always current, and always replaceable.

use futures::future::join_all;
use studio_projections::Projections;

use crate::support::{telegram, *};

on_both_engines! {
    a_rebuild_equals_the_live_projections,
    a_read_sees_every_write_that_was_acknowledged,
    an_unreadable_event_halts_its_projections_visibly,
    a_projection_from_another_release_is_rebuilt_if_older_and_left_if_newer,
}

async fn tables(database: &Database) -> Vec<Vec<String>> {
    join_all(Projections::names().into_iter().map(|name| database.view(name))).await
}

async fn a_rebuild_equals_the_live_projections(engine: Engine) {
    let ((home, setup), rig) = (Home::empty(engine).await, Rig::shared());
    home.write(".env", rig.home().read(".env"));
    let telegram = telegram::Telegram::start().await;
    let adapter = json!({ "token": telegram::TOKEN, "apiUrl": telegram.url });
    let bot = json!({ "channel": "telegram", "profileId": "p", "access": { "allowUsers": [7] }, "adapter": adapter });
    home.write("config.yaml", json!({ "profiles": [{ "id": "p" }], "bots": [bot] }).to_string());
    let mut studio = setup.with("HERMES_API_URL", "").with("STUDIO_PUSH_HOSTS", "127.0.0.1").start_as_owner().await;
    telegram.say(7, "/new");
    telegram.shown(7, "has begun").await;
    studio.post("/api/memory/write", json!({ "path": "SOUL.md", "content": "Be kind." })).await.ok();
    let removal = remove(&rig.victim());
    let sent = studio.send("new", &format!("[[think Hm.]][[stream 12 40]]{removal}")).await;
    studio.approve(&studio.pending(&sent).await, "session").await.ok();
    studio.chat(&sent.session, &removal).await;
    studio.ended(&studio.send(&sent.session, "[[fail 500]]").await, "failed").await;
    let doomed = studio.send("new", &remove(&rig.victim())).await;
    studio.approve(&studio.pending(&doomed).await, "session").await.ok();
    studio.ended(&doomed, "completed").await;
    studio.request("DELETE", &format!("/api/sessions?sessionKey={}", doomed.session)).await.ok();
    studio.post(&format!("/api/sessions/{}/erase", doomed.session), json!({})).await.ok();
    let asking =
        studio.send("new", &steps(&[&tool("ask_user", json!({ "question": "Why?" })), &delegating("Go")])).await;
    let question = studio.question(&asking).await;
    studio.steer(&asking, "Be brief").await.ok();
    studio.answer(&question, "Because").await.ok();
    studio.ended(&asking, "completed").await;
    let card = studio.add_card(json!({ "title": "A card" })).await;
    studio.post(&format!("/api/tasks/{card}/move"), json!({ "column": "done" })).await.ok();
    studio.comment(&card, json!({ "text": "A comment" })).await.created();
    studio.set_column("backlog", json!({ "limit": 100 })).await.ok();
    studio.post("/api/rules", json!({ "effect": "ask", "pattern": "*" })).await;
    studio.post("/api/backends", json!({ "id": "plain", "url": rig.get("MODEL_URL") })).await;
    studio.post("/api/agents", json!({ "name": "Quill" })).await;
    studio.post("/api/snippets", json!({ "name": "Greeting", "text": "Hello" })).await;
    studio.post("/api/prices", json!({ "model": "m", "input": 1, "output": 2 })).await.ok();
    studio.post("/api/analytics/queries", json!({ "name": "One", "sql": "SELECT 1" })).await;
    let crew = studio.add_crew(&["kai"]).await;
    studio.draw(&crew, &[("a", 0, "Go")], "").await.ok();
    studio.finished(&studio.dispatch(&crew, json!({ "task": "Go", "strategy": "dag" })).await, "completed").await;
    studio
        .post(
            "/api/crews/templates",
            json!({ "name": "One", "category": "research", "defaultMembers": crew["members"] }),
        )
        .await;
    studio.price_the_model().await;
    studio.post("/api/budgets", json!({ "scope": "global", "period": "day", "limitTokens": 1_000_000 })).await;
    for content in ["one", "two"] {
        studio.post("/api/files", json!({ "path": "replaced.txt", "content": content })).await.ok();
    }
    let project = studio.add_repository(&[("a.txt", "a")], json!({ "checkCommand": "true" })).await;
    let card = json!({ "title": "Grow",  "assignee": "kai", "projectId": project.id });
    studio.run_card(&studio.add_card(card).await, "completed").await;
    let suite = studio.add_suite(json!({})).await;
    studio.add_case(&suite, &asking, "Asks", json!([])).await;
    studio.run_suite(&suite, json!({})).await;
    studio.request("PUT", &format!("/api/runs/{}/rating", asking.run)).json(&json!({ "thumb": "up" })).await.ok();
    home.write("pending/memory/1a2b3c4d.json", json!({ "summary": "Tides turn." }).to_string());

    until("the change is listed", async || studio.get("/api/learning/proposals").await["proposals"] != json!([])).await;
    studio.add_channel(json!({ "kind": "slack", "url": telegram.url })).await;
    studio.started_by(&studio.add_trigger(json!({ "prompt": "Go", "starts": "card" })).await, json!({})).await;
    let (webhook, _) = studio.add_webhook(&Receiver::start().await, &["crew.deleted"]).await;
    studio.post(&format!("{webhook}/test"), json!({})).await.ok();
    studio.run_job(&studio.add_job(json!({ "prompt": "Go" })).await, "success").await;
    studio.tell_inbox("dismiss", &studio.inbox_item("result").await).await.ok();
    studio.put("/api/retention", json!({ "policy": { "chatDays": 30 } })).await.ok();
    studio.request("POST", "/api/backups").await.ok();
    until("the backup is taken", async || studio.get("/api/backups").await["isUnderWay"] == false).await;
    let member = studio.add_person("member", "member").await;
    studio.share(&sent.session, &member, "read").await.ok();
    member.post("/api/tokens", json!({ "name": "script", "scopes": ["read"] })).await.created();
    push::Phone::subscribe(&member, None).await;
    telegram.say(8, &format!("/link {}", text(&member.post("/api/me/bot-code", json!({})).await.ok()["code"])));
    telegram.shown(8, "member").await;
    let turns = studio.get(&format!("/api/sessions/{}/turns", sent.session)).await;
    studio.stop().await;

    let database = &studio.setup.database;
    let live = tables(database).await;
    for (name, rows) in Projections::names().into_iter().zip(&live) {
        assert!(!rows.is_empty(), "nothing here has made a row in {name}");
    }
    database.tamper_with_views("DELETE FROM messages; UPDATE sessions SET doc = '{}'").await;
    assert!(studio.setup.run(&["rebuild"]).await.unwrap().contains("sessions, runs"));
    assert_eq!(tables(database).await, live);
    assert!(studio.setup.run(&["rebuild", "nonsense"]).await.unwrap_err().contains("sessions, runs"));
    let restarted = studio.setup.clone().start_as_owner().await;
    assert_eq!(restarted.get(&format!("/api/sessions/{}/turns", sent.session)).await, turns);
}

async fn a_read_sees_every_write_that_was_acknowledged(engine: Engine) {
    let writer = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    let second = if engine == Engine::Postgres { Some(writer.setup.start().await) } else { None };
    let reader = second.as_ref().unwrap_or(&writer);
    let write_then_read = async |_| {
        for _ in 0..10 {
            let label = unique();
            let key = writer.create(json!({ "label": label })).await;
            assert_eq!(reader.get(&format!("/api/sessions/{key}/status")).await["label"], label);
        }
    };
    join_all((0..8).map(write_then_read)).await;
}

async fn an_unreadable_event_halts_its_projections_visibly(engine: Engine) {
    let mut studio = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    join_all([studio.create(json!({})), studio.create(json!({})), studio.create(json!({}))]).await;
    studio.stop().await;
    let setup = studio.setup.clone();
    setup.database.tamper("UPDATE events SET event_version = '9' WHERE position = 2").await;
    assert!(setup.run(&["rebuild"]).await.unwrap_err().contains("event 2 cannot be read"));

    let mut studio = setup.start().await;
    studio.request("GET", "/api/sessions").await.refused(503, "session.created version 9");
    let readiness = studio.request("GET", "/readyz").await;
    assert_eq!(readiness.status, 503);
    assert!(
        items(&readiness.body["projections"]).contains(&json!({ "name": "sessions", "position": 1, "halted": true }))
    );
    studio.get("/api/approvals").await;

    studio.stop().await;
    setup.database.tamper("UPDATE events SET event_version = '1' WHERE position = 2").await;
    assert_eq!(items(&setup.start().await.get("/api/sessions").await["sessions"]).len(), 3);
}

async fn a_projection_from_another_release_is_rebuilt_if_older_and_left_if_newer(engine: Engine) {
    let mut studio = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    studio.create(json!({ "label": "Kept" })).await;
    studio.get("/api/sessions").await;
    studio.stop().await;
    let tampering = "UPDATE checkpoints SET version = 0 WHERE name = 'sessions'; DELETE FROM sessions; \
        UPDATE checkpoints SET version = 99 WHERE name = 'grants'; INSERT INTO grants (id, doc) VALUES ('g', 'from the future')";
    studio.setup.database.tamper_with_views(tampering).await;

    let studio = studio.setup.start().await;
    assert_eq!(each(&studio.get("/api/sessions").await["sessions"], "label"), json!(["Kept"]));
    studio.request("GET", "/api/grants").await.refused(503, "newer release");
    assert_eq!(studio.setup.database.view("grants").await, ["from the future"]);
}

#[tokio::test]
async fn a_projection_that_cannot_catch_up_gives_503_and_not_old_data() {
    use sqlx::{Connection, Executor};
    let studio = Setup::new(Engine::Postgres, &Rig::shared()).await.portable().start().await;
    let mut stuck_node = sqlx::PgConnection::connect(&studio.setup.database.url).await.unwrap();
    stuck_node.execute("BEGIN; SELECT 1 FROM checkpoints WHERE name = 'sessions' FOR UPDATE").await.unwrap();
    studio.create(json!({})).await;
    studio.request("GET", "/api/sessions").await.refused(503, "catching up");

    stuck_node.close().await.unwrap();
    assert_eq!(items(&studio.get("/api/sessions").await["sessions"]).len(), 1);
}

#[tokio::test]
async fn the_file_of_projections_is_replaced_if_it_is_damaged_or_from_another_log() {
    let (mut ours, mut theirs) =
        (Setup::sqlite().await.portable().start().await, Setup::sqlite().await.portable().start().await);
    for (studio, label) in [(&mut ours, "Ours"), (&mut theirs, "Theirs")] {
        studio.create(json!({ "label": label })).await;
        studio.get("/api/sessions").await;
        studio.stop().await;
        studio.setup.database.tamper_with_views("PRAGMA wal_checkpoint(TRUNCATE)").await;
    }
    let file = |studio: &Studio| studio.setup.database.folder.path().join("studio.views.db");
    for replacement in [std::fs::read(file(&theirs)).unwrap(), b"not a database, by a long way".repeat(200)] {
        std::fs::write(file(&ours), replacement).unwrap();
        let mut studio = ours.setup.start().await;
        assert_eq!(each(&studio.get("/api/sessions").await["sessions"], "label"), json!(["Ours"]));
        studio.stop().await;
        ours.setup.database.tamper_with_views("PRAGMA wal_checkpoint(TRUNCATE)").await;
    }
}
