//! Dictation and reading aloud, with a stand-in for OpenAI's audio routes.

use axum::Json;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::routing::post;

use crate::support::*;

async fn audio_server() -> String {
    let transcribe = async |headers: HeaderMap, form: String| {
        let has_parts = [r#"name="file"; filename="recording.webm""#, "whisper-1", "the sound"]
            .iter()
            .all(|part| form.contains(part));
        match headers.get("authorization") {
            Some(key) if key == "Bearer audio-key" => {
                Json(json!({ "text": format!(" heard: {has_parts} ") })).into_response()
            }
            _ => StatusCode::UNAUTHORIZED.into_response(),
        }
    };
    let speak = async |Json(body): Json<Value>| {
        let kind = if body["voice"] == "page" { "text/html" } else { "audio/mpeg" };
        ([("content-type", kind)], format!("{} says {}", text(&body["voice"]), text(&body["input"])))
    };
    serve(
        axum::Router::new().route("/v1/audio/transcriptions", post(transcribe)).route("/v1/audio/speech", post(speak)),
    )
    .await
}

on_both_engines!(audio_goes_to_the_chosen_server_with_its_own_key_and_is_not_kept);

async fn audio_goes_to_the_chosen_server_with_its_own_key_and_is_not_kept(engine: Engine) {
    let (studio, url) = (Setup::new(engine, &Rig::shared()).await.portable().start().await, audio_server().await);
    let choose = |service, fields| studio.request("PUT", &format!("/api/voice/servers/{service}")).json(&fields);
    let dictate = |kind| studio.request("POST", "/api/voice/transcribe").header("content-type", kind).body("the sound");
    let speak = |text: &str| studio.post("/api/voice/speak", json!({ "text": text }));
    dictate("audio/webm").await.refused(409, "no server is set up");

    let dictation =
        json!({ "url": format!("{url}/v1/audio/transcriptions"), "model": "whisper-1", "token": "audio-key" });
    assert_eq!(choose("dictation", dictation).await.ok()["dictation"]["server"]["url"], url);
    choose("speech", json!({ "url": url, "model": "tts-1" })).await.refused(400, "voice is required");
    choose("speech", json!({ "url": url, "model": "tts-1", "voice": "alloy" })).await.ok();
    let head = studio.head().await;
    assert_eq!(dictate("audio/webm;codecs=opus").await.ok()["text"], "heard: true");
    dictate("text/plain").await.refused(400, "must be a recording");
    let spoken = speak("你好").await;
    assert_eq!((spoken.header("content-type"), &spoken.body), ("audio/mpeg", &json!("alloy says 你好")));
    speak(&"a".repeat(4097)).await.refused(400, "longer than 4096");
    assert!(studio.head().await == head && !studio.get("/api/log").await.to_string().contains("audio-key"));

    choose("speech", json!({ "url": url, "model": "tts-1", "voice": "page" })).await.ok();
    speak("Hello").await.refused(503, "sent no audio");
    choose("dictation", json!({ "url": audio_server().await, "model": "whisper-1" })).await.ok();
    assert_eq!(dictate("audio/webm").await.body["code"], "key_needed");
    assert_eq!(studio.request("DELETE", "/api/voice/servers/speech").await.ok()["speech"]["server"], Value::Null);
}
