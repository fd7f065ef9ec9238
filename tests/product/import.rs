//! Conversations that Hermes had without Studio.

use crate::support::*;

async fn session_from(studio: &Studio, source: &str, messages: u64) -> String {
    let is_it = |session: &&Value| session["importedFrom"] == source && session["messageCount"] == messages;
    let look = async || {
        items(&studio.get("/api/sessions").await["sessions"])
            .iter()
            .find(is_it)
            .map(|found| text(&found["key"]).to_owned())
    };
    eventually("it is imported", look).await
}

#[tokio::test(flavor = "multi_thread")]
async fn they_appear_once_on_either_engine_and_can_be_continued_and_studios_own_never_come_back() {
    let rig = Rig::own(&[]).await;
    let elsewhere = async |message: &str| {
        rig.request("POST", "/api/sessions/theirs/chat").json(&json!({ "message": message })).await.ok()
    };
    rig.request("POST", "/api/sessions").json(&json!({ "id": "theirs", "title": "From a script" })).await;
    elsewhere(r#"[[think Hm.]][[tool terminal {"command": "echo 42"}]][[then]][[say It is 42.]]"#).await;
    let terminal = tokio::process::Command::new(rig.get("HERMES_BIN"))
        .args(["chat", "-Q", "--query=in the terminal"])
        .output()
        .await;
    assert!(terminal.unwrap().status.success());

    // Two nodes, of which one imports.
    let setup = Setup::new(Engine::Postgres, &rig).await.with("STUDIO_IMPORT_CONVERSATIONS", "on");
    let (studio, _other) = (setup.start().await, setup.start().await);
    let (theirs, typed) = (session_from(&studio, "api_server", 4).await, session_from(&studio, "cli", 2).await);
    let turn = studio.get(&format!("/api/sessions/{theirs}/turns")).await["turns"][0].take();
    let first = &turn["replies"][0];
    assert_eq!(
        json!([first["reasoning"], first["tools"][0]["arguments"], turn["run"]["output"]]),
        json!(["Hm.", { "command": "echo 42" }, "It is 42."])
    );
    assert_eq!(turn["run"]["usage"]["cacheReadTokens"], 80);
    let told = studio.get(&format!("/api/audit/entries?types=run.requested&sessionKey={typed}")).await;
    assert_eq!(told["entries"][0]["sentence"], "Someone on cli sent “in the terminal”");

    let marker = unique();
    studio.chat(&theirs, &marker).await;
    assert!(rig.prompts_with(&marker)[0].to_string().contains("It is 42."));
    let own = text(&studio.chat("new", "mine").await["sessionKey"]).to_owned();
    studio.request("DELETE", &format!("/api/sessions?sessionKey={typed}")).await.ok();
    elsewhere("and more").await;
    session_from(&studio, "api_server", 8).await;
    let sessions = studio.get("/api/sessions").await["sessions"].take();
    assert_eq!((each(&sessions, "key"), &sessions[0]["title"]), (json!([theirs, own]), &json!("From a script")));
    assert_eq!(rig.prompts_with("and more").len(), 1, "an imported turn is not run again");
    assert_eq!(items(&studio.history(&own).await).len(), 2);
    rig.request("POST", &format!("/api/sessions/{own}/chat")).json(&json!({ "message": "resumed" })).await.ok();
    until("it has come", async || items(&studio.history(&own).await).len() > 2).await;
    assert_eq!(each(&studio.history(&own).await, "text"), json!(["mine", "echo: mine", "resumed", "echo: resumed"]));
    assert_eq!(
        items(&rig.request("GET", "/api/sessions?source=cli").await.ok()["data"]).len(),
        1,
        "deleting left the original"
    );
    drop((studio, _other));

    // Compaction stores what is left under new ids.
    let mut alone = Setup::new(Engine::Sqlite, &rig).await.with("STUDIO_IMPORT_CONVERSATIONS", "on").start().await;
    session_from(&alone, "api_server", 6).await;
    alone.kill().await;
    let compact = "from hermes_state import SessionDB; db = SessionDB(); kept = db.get_messages_as_conversation('theirs')[-2:]; \
        db.archive_and_compact('theirs', [{'role': 'user', 'content': '[CONTEXT COMPACTION] …'}, *kept])";
    assert!(
        std::process::Command::new(rig.get("HERMES_PYTHON"))
            .args(["-c", compact])
            .env("HERMES_HOME", rig.get("HERMES_HOME"))
            .status()
            .unwrap()
            .success()
    );
    elsewhere("the last").await;
    let alone = alone.setup.start().await;
    let history = each(&alone.history(&session_from(&alone, "api_server", 8).await).await, "text");
    assert_eq!(items(&history)[4..], ["and more", "echo: and more", "the last", "echo: the last"]);
}
