//! Content that is removed is gone, and the chain still holds.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use sqlx::{Connection, Executor, PgConnection};

use crate::support::*;

on_both_engines! {
    a_secret_that_straddles_deltas_is_gone_from_the_api_and_from_every_file,
    an_erased_session_is_gone_from_the_past_its_forks_and_the_gateway,
}

fn file(content: &str) -> Value {
    json!({ "name": "notes.txt", "content": BASE64_STANDARD.encode(content) })
}

/// All that the API and SQLite's files can tell, now and at every past position.
async fn everything(studio: &Studio, sessions: &[&str]) -> String {
    let mut all = format!("{}{}", json!(studio.events("").await), studio.get("/api/audit/export?types=*").await);
    for at in 1..=studio.head().await {
        let histories = sessions.iter().map(|session| format!("history?sessionKey={session}&"));
        for read in histories.chain(["sessions?", "approvals?", "tasks?"].map(String::from)) {
            all += &studio.request("GET", &format!("/api/{read}at={at}")).await.body.to_string();
        }
    }
    for file in std::fs::read_dir(studio.setup.database.folder.path()).unwrap() {
        all += &String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap());
    }
    all
}

async fn a_secret_that_straddles_deltas_is_gone_from_the_api_and_from_every_file(engine: Engine) {
    let (studio, secret) = (Studio::start(engine).await, "t2 t3 t4");
    let body = json!({ "message": format!("{secret} [[stream 6 300]]"), "attachments": [file(secret), file("kept")] });
    let sent = studio.send_with(body).await;
    studio.post("/api/log/redact", json!({ "text": secret })).await.refused(409, "stop it first");
    studio.ended(&sent, "completed").await;
    studio.add_card(json!({ "title": format!("Rotate {secret}"), "tags": [secret] })).await;
    let deltas = studio.events("type=message.delta").await;
    assert!(deltas.iter().all(|delta| !text(&delta["payload"]["text"]).contains(secret)), "it must straddle");

    assert_eq!(studio.post("/api/log/redact", json!({ "text": secret })).await.ok()["unreached"], json!([]));
    let left = everything(&studio, &[&sent.session]).await;
    assert!(!left.contains("t2 t3") && !left.contains("t3 t4") && !left.contains("\" t3\""));
    assert_eq!(studio.run(&sent).await["output"], "t1 [redacted] t5 t6");
    let attachment =
        async |index| studio.request("GET", &format!("/api/runs/{}/attachments/{index}", sent.run)).await.status;
    assert_eq!((attachment(0).await, attachment(1).await), (404, 200));
    assert_eq!(Rig::shared().request("GET", &format!("/api/sessions/{}", sent.session)).await.status, 404);

    // The same events can be redacted again, but not changed by anyone else.
    studio.post("/api/log/redact", json!({ "text": "t5 t6" })).await.ok();
    assert_eq!(studio.get("/api/log/verify").await["valid"], true);
    studio.post("/api/rules", json!({ "effect": "deny", "tool": "terminal", "pattern": "cat prod.key" })).await;
    studio.post("/api/log/redact", json!({ "text": "prod.key" })).await.refused(409, "remove the rule first");
    studio.post("/api/log/redact", json!({ "text": "act" })).await.refused(400, "text must be");
    let mut studio = studio;
    studio.stop().await;
    studio.setup.database.tamper("UPDATE events SET payload = '{}' WHERE position = 2").await;
    assert!(studio.setup.run(&["verify"]).await.unwrap_err().contains("event 2 is altered"));
}

async fn an_erased_session_is_gone_from_the_past_its_forks_and_the_gateway(engine: Engine) {
    let (studio, rig, [secret, shared]) = (Studio::start(engine).await, Rig::shared(), [unique(), unique()]);
    let other = studio.send_with(json!({ "attachments": [file(&shared)], "message": "[[say Fine.]]" })).await;
    let session = studio.create(json!({ "label": secret })).await;
    let script = format!("[[think {secret}]][[say {secret}]]{}", remove(&rig.victim().join(&secret)));
    let sent = studio
        .send_with(json!({ "sessionKey": session, "message": script, "attachments": [file(&secret), file(&shared)] }))
        .await;
    studio.pending(&sent).await;
    let fork = studio.fork(&session, json!({})).await.session;
    assert!(studio.history(&fork).await.to_string().contains(&secret));
    studio.ended(&other, "completed").await;

    let erased = studio.request("POST", &format!("/api/sessions/{session}/erase")).await.ok();
    assert_eq!(erased["unreached"], json!([]));
    assert!(!everything(&studio, &[&session, &fork]).await.contains(&secret));
    assert_eq!(
        studio.get(&format!("/api/runs/{}/attachments/0", other.run)).await,
        shared,
        "another message has that file too"
    );
    assert_eq!(rig.request("GET", &format!("/api/sessions/{session}")).await.status, 404);
    assert_eq!(studio.get("/api/log/verify").await["valid"], true);
    assert!(text(&studio.get("/api/audit/entries?limit=1").await["entries"][0]["sentence"]).starts_with("You erased"));
}

#[tokio::test]
async fn a_prompt_that_was_sent_again_in_a_fork_is_erased_with_its_session() {
    let (studio, secret) = (Setup::sqlite().await.portable().start().await, unique());
    let first =
        studio.send_with(json!({ "message": format!("{secret} [[say Fine.]]"), "attachments": [file(&secret)] })).await;
    let second = studio.fork(&first.session, json!({ "redoRunId": first.run })).await;
    let third = studio.fork(&second.session, json!({ "redoRunId": second.run })).await;
    for sent in [&first, &second, &third] {
        studio.ended(sent, "completed").await;
    }
    studio.request("POST", &format!("/api/sessions/{}/erase", first.session)).await.ok();
    assert!(!everything(&studio, &[&second.session, &third.session]).await.contains(&secret));
    assert_eq!(studio.request("GET", &format!("/api/runs/{}/attachments/0", third.run)).await.status, 404);
}

#[tokio::test]
async fn the_reply_names_a_gateway_that_could_not_be_reached() {
    let proxy = Proxy::before(&Rig::shared().get("HERMES_API_URL")).await;
    let studio = Setup::sqlite().await.with("HERMES_API_URL", &proxy.url).start().await;
    let session = studio.chat("new", "hello").await["sessionKey"].take();
    proxy.inject("/", Fault::LoseRequest);
    let erased = studio.request("POST", &format!("/api/sessions/{}/erase", text(&session))).await.ok();
    assert!(text(&erased["unreached"][0]).contains(text(&session)), "{erased}");
}

#[tokio::test]
async fn a_fork_keeps_what_was_typed_in_it_and_says_what_stays_in_its_parent() {
    let (studio, [secret, attached, typed]) =
        (Setup::sqlite().await.portable().start().await, [unique(), unique(), unique()]);
    let erase =
        async |sent: &Sent, options| studio.post(&format!("/api/sessions/{}/erase", sent.session), options).await.ok();
    let first = studio
        .send_with(json!({ "message": format!("{secret} [[say Fine.]]"), "attachments": [file(&attached)] }))
        .await;
    let edited = studio
        .fork(&first.session, json!({ "redoRunId": first.run, "message": format!("{typed} [[say Good.]]") }))
        .await;
    let regenerated = studio.fork(&edited.session, json!({ "redoRunId": edited.run })).await;
    for sent in [&first, &edited, &regenerated] {
        studio.ended(sent, "completed").await;
    }
    assert!(text(&erase(&first, json!({})).await["unreached"][0]).contains("The edited message in its fork"));
    let left = everything(&studio, &[&edited.session, &regenerated.session]).await;
    assert!(!left.contains(&secret) && !left.contains(&attached));
    for fork in [&edited, &regenerated] {
        assert!(text(&studio.history(&fork.session).await[0]["text"]).contains(&typed));
    }

    let unreached = erase(&regenerated, json!({})).await["unreached"].take();
    assert!(
        items(&unreached).len() == 1 && text(&unreached[0]).contains("the session that it was forked from"),
        "{unreached}"
    );
    assert_eq!(erase(&regenerated, json!({ "withParents": true })).await["unreached"], json!([]));
    assert!(!everything(&studio, &[&edited.session]).await.contains(&typed));
}

#[tokio::test]
async fn a_deleted_session_can_be_restored_until_it_is_erased() {
    let studio = Studio::start(Engine::Sqlite).await;
    let session = text(&studio.chat("new", "Harbour").await["sessionKey"]).to_owned();
    let delete = async || studio.request("DELETE", &format!("/api/sessions?sessionKey={session}")).await.position();
    let deleted = async || each(&studio.get("/api/sessions?deleted=true").await["sessions"], "title");
    let restore = || studio.request("POST", &format!("/api/sessions/{session}/restore"));
    let gone = delete().await;
    assert_eq!(deleted().await, json!(["Harbour"]));

    let back = restore().await.position();
    assert_eq!(deleted().await, json!([]));
    let status_at =
        async |at| studio.request("GET", &format!("/api/history?sessionKey={session}&at={at}")).await.status;
    assert_eq!([status_at(gone - 1).await, status_at(gone).await, status_at(back).await], [200, 404, 200]);
    studio.chat(&session, "Again").await;
    assert_eq!(items(&studio.history(&session).await).len(), 4);

    delete().await;
    studio.request("POST", &format!("/api/sessions/{session}/erase")).await.ok();
    assert_eq!(deleted().await, json!([]));
    restore().await.refused(409, "has been erased");
    studio.request("POST", "/api/sessions/never/restore").await.refused(404, "no such session");
}

#[tokio::test]
async fn an_attachment_with_a_stray_byte_goes_too() {
    let studio = Setup::sqlite().await.portable().start().await;
    let content = BASE64_STANDARD.encode([b"\xff", "the word is Grüße".as_bytes()].concat());
    let sent = studio
        .send_with(json!({ "message": "[[say Fine.]]", "attachments": [{ "name": "a.txt", "content": content }] }))
        .await;
    studio.ended(&sent, "completed").await;
    studio.post("/api/log/redact", json!({ "text": "Grüße" })).await.ok();
    assert_eq!(studio.request("GET", &format!("/api/runs/{}/attachments/0", sent.run)).await.status, 404);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_turn_that_begins_during_the_scan_stops_the_redaction() {
    let (studio, secret) = (Setup::new(Engine::Postgres, &Rig::shared()).await.portable().start().await, unique());
    let session = text(&studio.chat("new", &secret).await["sessionKey"]).to_owned();
    let other = studio.send_with(json!({ "message": "Read this.", "attachments": [file("harmless")] })).await;
    studio.ended(&other, "completed").await;

    // The scan stops at that attachment until the turn has been asked for.
    let mut holder = PgConnection::connect(&studio.setup.database.url).await.unwrap();
    holder.execute("BEGIN; LOCK TABLE blobs").await.unwrap();
    let meanwhile = async {
        let waiting = "SELECT mode FROM pg_locks WHERE relation = 'blobs'::regclass AND NOT granted";
        until("the scan waits", async || !studio.setup.database.column(waiting).await.is_empty()).await;
        studio.send(&session, STALL).await;
        holder.execute("COMMIT").await.unwrap();
    };
    let (reply, ()) = tokio::join!(studio.post("/api/log/redact", json!({ "text": secret })).into_future(), meanwhile);
    reply.refused(409, "stop it first");
}

#[tokio::test]
async fn a_job_whose_script_is_running_does_not_write_a_redacted_prompt_back() {
    let ((home, studio), secret) = (Home::with_studio().await, unique());
    let script = format!("cd {}; touch begun; until [ -e go ]; do sleep 0.1; done", home.0.display());
    let job =
        studio.add_job(json!({ "name": "Tides", "prompt": format!("Use {secret}"), "pre_run_script": script })).await;
    studio.act(&job, "run").await.ok();
    until("the script runs", async || home.has("begun")).await;
    studio.post("/api/log/redact", json!({ "text": secret })).await.ok();
    home.write("go", "");
    assert_eq!(studio.settled(&job, "success").await["output"], "echo: Use [redacted]");
}
