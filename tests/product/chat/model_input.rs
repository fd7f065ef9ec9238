//! What the model is told agrees with what the user sees, and with the files as they are now.

use axum::routing::{get, post};

use crate::support::*;

const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

#[tokio::test]
async fn hermes_is_told_after_its_own_hint_what_the_web_app_and_a_jobs_channels_can_show() {
    let (studio, rig, [chat, job]) = (Studio::start(Engine::Sqlite).await, Rig::shared(), [unique(), unique()]);
    studio.chat("new", &chat).await;
    let told = rig.told_with(&chat);
    let (_, after_hint) = told.split_once("No markdown formatting").unwrap();
    assert!(
        ["This replaces", "renders Markdown", "MEDIA:", "Today is "].iter().all(|words| after_hint.contains(words)),
        "{told}"
    );

    studio.run_job(&studio.add_job(json!({ "name": "Tides", "prompt": job })).await, "success").await;
    assert!(rig.told_with(&job).contains("no tables") && !rig.told_with(&job).contains("MEDIA:"));
}

#[tokio::test]
async fn the_picture_of_a_refused_turn_gets_one_more_try() {
    let (studio, [retry, next]) = (Setup::sqlite().await.portable().start().await, [unique(), unique()]);
    let picture = json!([{ "name": "dot.png", "content": PIXEL }]);
    let first = studio.send_with(json!({ "message": "[[fail 400]]", "attachments": picture })).await;
    studio.ended(&studio.send(&first.session, &format!("[[fail 400]]{retry}")).await, "failed").await;
    studio.chat(&first.session, &next).await;
    let has_picture = [retry, next].map(|marker| Rig::shared().prompts_with(&marker)[0].to_string().contains(PIXEL));
    assert_eq!(has_picture, [true, false]);
}

#[tokio::test]
async fn an_open_conversation_follows_hermess_files_and_keeps_its_session_while_they_stay() {
    let rig = Rig::own(&[]).await;
    let (studio, home) =
        (Setup::new(Engine::Sqlite, &rig).await.with("STUDIO_IMPORT_CONVERSATIONS", "on").start().await, rig.home());
    home.write("memories/MEMORY.md", "CORRECTION: Never say ahoy");
    let session = studio.create(json!({})).await;
    let told = async || {
        let marker = unique();
        studio.chat(&session, &marker).await;
        rig.told_with(&marker)
    };
    assert!(told().await.contains("Never say ahoy"));
    told().await;
    assert_eq!(studio.events("type=session.bound").await.len(), 1);
    for (file, words) in [
        ("SOUL.md", "You are a harbour pilot."),
        ("memories/USER.md", "Sails a ketch."),
        ("memories/MEMORY.md", "The berth is number nine."),
        (&format!("{}/AGENTS.md", rig.get("WORKSPACE")), "Charts are in metres."),
    ] {
        home.write(file, words);
        assert!(told().await.contains(words), "{file}");
    }
    assert!(!told().await.contains("Never say ahoy"));
    assert_eq!(items(&studio.history(&session).await).len(), 14);
    assert_eq!(each(&studio.get("/api/sessions").await["sessions"], "key"), json!([session]));
}

#[tokio::test]
async fn an_acp_agent_gets_a_new_session_without_a_deleted_correction() {
    let assistant = Assistant::new(Engine::Sqlite).await;
    assistant.configure(json!({ "agents": [assistant.fake("fake", "never")] }));
    assistant.home.write("memories/MEMORY.md", "CORRECTION: Never say ahoy");
    let studio = assistant.setup.start().await;
    let session = studio.create(json!({ "backendOverride": "acp:fake" })).await;
    studio.chat(&session, "say One.").await;
    assistant.home.write("memories/MEMORY.md", "");
    studio.chat(&session, "say Two.").await;
    let (asked, prompts) = (assistant.asked("fake", "session/prompt"), assistant.prompts("fake"));
    assert!(prompts[0].contains("ahoy") && !prompts[1].contains("ahoy") && prompts[1].contains("One."), "{prompts:?}");
    assert_ne!(asked[0]["sessionId"], asked[1]["sessionId"]);
}

/// It answers with the deltas that the last message lists, and notes each request.
async fn server_at(base: &str) -> (String, std::sync::Arc<parking_lot::Mutex<Vec<Value>>>) {
    let requests = std::sync::Arc::<parking_lot::Mutex<Vec<Value>>>::default();
    let seen = requests.clone();
    let complete = async move |axum::Json(request): axum::Json<Value>| {
        let deltas: Vec<Value> =
            serde_json::from_str(text(&items(&request["messages"]).last().unwrap()["content"])).unwrap();
        seen.lock().push(request);
        let frames: String = deltas
            .iter()
            .map(|content| format!("data: {}\n\n", json!({ "choices": [{ "delta": { "content": content } }] })))
            .collect();
        ([("content-type", "text/event-stream")], frames + "data: [DONE]\n\n")
    };
    let routes = axum::Router::new()
        .route(&format!("{base}/models"), get(async || axum::Json(json!({ "data": [{ "id": "m" }] }))))
        .route(&format!("{base}/chat/completions"), post(complete));
    (serve(routes).await, requests)
}

#[tokio::test]
async fn a_server_is_found_with_or_without_v1_and_its_reasoning_is_kept_apart_from_its_answer() {
    let studio = Setup::sqlite().await.portable().start().await;
    let thinking = json!([{ "type": "thinking", "thinking": [{ "type": "text", "text": "Frost." }] }]);
    let cases = [
        ("/api/paas/v4", "/api/paas/v4", json!([thinking, [{ "type": "text", "text": "Do not" }], " sow today."])),
        ("/v1beta/openai", "/v1beta/openai/", json!(["<thi", "nk>Frost.</th", "ink>\n\nDo not sow today."])),
        ("/inference", "/inference/chat/completions", json!(["Frost.\n</think>\n", "\nDo not sow today."])),
        ("/v2/team/v1", "/v2/team/v1", json!([thinking, "Do not sow today."])),
    ];
    for (number, (base, written, deltas)) in cases.into_iter().enumerate() {
        let ((address, requests), id) = (server_at(base).await, format!("server-{number}"));
        studio.post("/api/backends", json!({ "id": id, "url": format!("{address}{written}") })).await;
        let session = studio.create(json!({ "backendOverride": id })).await;
        assert_eq!(studio.chat(&session, &deltas.to_string()).await["output"], "Do not sow today.", "{base}");
        assert_eq!(studio.history(&session).await[1]["content"][0]["thinking"], "Frost.", "{base}");
        studio.chat(&session, r#"["Yes."]"#).await;
        assert_eq!(requests.lock()[1]["messages"][1]["content"], "Do not sow today.");
    }
}
