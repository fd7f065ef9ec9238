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
async fn they_appear_once_and_can_be_continued_and_studios_own_never_come_back() {
    let rig = Rig::own(&[]).await;
    come_and_go(&rig, &rig.get("HERMES_API_URL")).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn they_do_from_a_newer_gateway_too() {
    let rig = Rig::own(&[]).await;
    come_and_go(&rig, &NewerGateway::before(&rig).await.url).await;
}

async fn importing(engine: Engine, rig: &Rig, gateway: &str) -> Setup {
    Setup::new(engine, rig).await.with("STUDIO_IMPORT_CONVERSATIONS", "on").with("HERMES_API_URL", gateway)
}

async fn come_and_go(rig: &Rig, gateway: &str) {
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
    let setup = importing(Engine::Postgres, rig, gateway).await;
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
    let mut alone = importing(Engine::Sqlite, rig, gateway).await.start().await;
    session_from(&alone, "api_server", 6).await;
    alone.kill().await;
    let compact = "from hermes_state import SessionDB; db = SessionDB(); kept = db.get_messages_as_conversation('theirs')[-2:]; \
        db.archive_and_compact('theirs', [{'role': 'user', 'content': '[CONTEXT COMPACTION] …'}, *kept])";
    rig.python(None, compact).await;
    elsewhere("the last").await;
    let alone = alone.setup.start().await;
    let history = each(&alone.history(&session_from(&alone, "api_server", 8).await).await, "text");
    assert_eq!(items(&history)[4..], ["and more", "echo: and more", "the last", "echo: the last"]);
}

/// Through Hermes's own code. `talk` gives a conversation so many turns.
const WRITER: &str = "
from hermes_state import SessionDB
db = SessionDB()
def talk(id, turns, source='cli', **fields):
    db.create_session(id, source, **fields)
    for number in range(turns):
        db.append_message(id, 'user', f'{id} asks {number}')
        db.append_message(id, 'assistant', f'{id} hears {number}', finish_reason='stop')
";

async fn prompts_of(studio: &Studio, key: &str) -> Vec<String> {
    let history = studio.get(&format!("/api/history?sessionKey={key}&limit=0")).await["messages"].take();
    items(&history).iter().filter(|said| said["role"] == "user").map(|said| text(&said["text"]).to_owned()).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_newer_gateways_pages_hide_no_message_and_no_conversation() {
    let rig = Rig::own(&[]).await;
    rig.python(None, &format!("{WRITER}talk('long', 520)\nfor number in range(110): talk(f'short-{{number}}', 1)"))
        .await;
    let newer = NewerGateway::before(&rig).await;
    newer.book.lock().pinned = vec!["short-0".into(), "short-109".into()];
    let studio = importing(Engine::Sqlite, &rig, &newer.url).await.start().await;
    until("all are in", async || items(&studio.get("/api/sessions?limit=200").await["sessions"]).len() == 111).await;
    assert_eq!(prompts_of(&studio, "long").await, Vec::from_iter((0..520).map(|number| format!("long asks {number}"))));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_conversation_holds_what_was_said_in_it_through_compactions_resets_and_profiles() {
    let rig = Rig::own(&[("RIG_CONFIG", "model: {context_length: 64000}\ncompression: {protect_last_n: 3}")]).await;
    rig.request("POST", "/api/sessions").json(&json!({ "id": "compacted" })).await;
    let mut said = Vec::new();
    for number in 0..9 {
        let padding: Vec<_> = (0..6000).map(|word| format!("w{}", 10_000 + word * (number + 1))).collect();
        said.push(format!("[[say Reply {number}.]] {}", padding.join(" ")));
        rig.request("POST", "/api/sessions/compacted/chat").json(&json!({ "message": said[number] })).await.ok();
    }
    let active = rig.request("GET", "/api/sessions/compacted/messages").await.ok();
    assert!(
        active.to_string().contains("COMPACTION") && items(&active["data"]).len() < 18,
        "Hermes did not compact it"
    );

    let others = "
talk('moved', 2); db.end_session('moved', 'compression')
db.create_session('moved-on', 'cli', parent_session_id='moved')
db.append_message('moved-on', 'user', '[CONTEXT COMPACTION] Earlier.')
db.append_message('moved-on', 'assistant', 'moved hears 1')
talk('moved-on', 1)
talk('helper', 1, 'subagent', parent_session_id='moved-on', model_config={'_delegate_from': 'moved-on'})
talk('rewound', 2); db.rewind_to_message('rewound', db.get_messages('rewound')[2]['id'])
talk('bot', 1, 'telegram'); db.end_session('bot', 'session_reset')
talk('after-reset', 1, 'telegram', parent_session_id='bot', model_config={'_reset_from': 'bot'})";
    rig.python(None, &format!("{WRITER}{others}")).await;
    rig.home().write("profiles/work/SOUL.md", "");
    rig.python(Some("work"), &format!("{WRITER}talk('at-work', 1)")).await;

    let from_file = Setup::new(Engine::Sqlite, &rig).await;
    let told = from_file.run(&["import", &format!("{}/state.db", rig.get("HERMES_HOME"))]).await.unwrap();
    assert_eq!(told, "Conversations imported: 6.\n");
    let (from_file, live) =
        (from_file.start().await, importing(Engine::Postgres, &rig, &rig.get("HERMES_API_URL")).await.start().await);
    assert_eq!(prompts_of(&from_file, "after-reset").await, ["after-reset asks 0"]);
    until("they are in", async || items(&live.get("/api/sessions").await["sessions"]).len() == 5).await;
    for studio in [from_file, live] {
        let found = prompts_of(&studio, "compacted").await;
        assert!(found == said, "{:?}", Vec::from_iter(found.iter().map(|prompt| format!("{prompt:.40}"))));
        assert_eq!(prompts_of(&studio, "moved").await, ["moved asks 0", "moved asks 1", "moved-on asks 0"]);
        assert_eq!(prompts_of(&studio, "rewound").await, ["rewound asks 0"]);
        assert_eq!(studio.get("/api/sessions/at-work/turns").await["turns"][0]["run"]["backend"], "gateway@work");
    }
}
