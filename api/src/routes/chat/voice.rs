//! Dictation and reading aloud.

use axum::Json;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use studio_domain::Position;
use studio_domain::chat::voice::{AudioServer, VoiceService};
use studio_runtime::Context;
use studio_runtime::chat::voice::{self, Audio, ServerFields};
use studio_runtime::version::version_of;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::{Command, RawBody};
use crate::http::extract::path::Path;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_voice => Read))
        .routes(routes!(use_audio_server => Admin, use_browser => Admin))
        .routes(routes!(transcribe => Chat))
        .routes(routes!(speak => Chat))
}

#[derive(Serialize, ToSchema)]
struct VoiceChoice {
    /// Send this back with a change, so that the change cannot overwrite a newer one.
    version: String,
    /// Null if the browser does it.
    #[schema(required)]
    server: Option<AudioServer>,
}

#[derive(Serialize, ToSchema)]
struct VoiceSettings {
    ok: bool,
    dictation: VoiceChoice,
    speech: VoiceChoice,
}

async fn settings_at(ctx: &Context, at: Option<Position>) -> Result<VoiceSettings> {
    let voice = voice::settings(ctx, at).await?;
    let choice =
        |service| VoiceChoice { version: version_of(&voice.server(service)), server: voice.server(service).cloned() };
    Ok(VoiceSettings { ok: true, dictation: choice(VoiceService::Dictation), speech: choice(VoiceService::Speech) })
}

/// Get the servers for dictation and for reading aloud
#[utoipa::path(get, path = "/api/voice", tag = "Chat", params(AsOfQuery), responses((status = OK, body = VoiceSettings)))]
async fn get_voice(ctx: Context, AsOf(at): AsOf) -> Result<Json<VoiceSettings>> {
    settings_at(&ctx, at).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
struct AudioServerFields {
    url: String,
    model: String,
    /// Required for `speech`.
    voice: Option<String>,
    /// Left out, the saved token stays unless the server is another. An empty text removes it.
    token: Option<String>,
    /// The `version` that was last read. If the setting has changed since, the reply is 409.
    version: Option<String>,
}

/// Use an OpenAI-compatible server for dictation or for reading aloud
#[utoipa::path(
    put, path = "/api/voice/servers/{service}", tag = "Chat",
    params(("service" = inline(VoiceService), Path)), request_body = AudioServerFields, responses((status = OK, body = VoiceSettings)),
)]
async fn use_audio_server(
    ctx: Context,
    Path(service): Path<VoiceService>,
    command: Command<AudioServerFields>,
) -> Result<Committed<VoiceSettings>> {
    let AudioServerFields { url, model, voice, token, version } = command.body;
    let commit =
        voice::use_server(&ctx, &command.origin, service, &ServerFields { url, model, voice, token, version }).await?;
    Ok(Committed(commit.position, settings_at(&ctx, Some(commit.position)).await?))
}

/// Leave dictation or reading aloud to the browser
#[utoipa::path(
    delete, path = "/api/voice/servers/{service}", tag = "Chat",
    params(("service" = inline(VoiceService), Path)), responses((status = OK, body = VoiceSettings)),
)]
async fn use_browser(
    ctx: Context,
    Path(service): Path<VoiceService>,
    command: Command,
) -> Result<Committed<VoiceSettings>> {
    let commit = voice::use_browser(&ctx, &command.origin, service).await?;
    Ok(Committed(commit.position, settings_at(&ctx, Some(commit.position)).await?))
}

#[derive(Serialize, ToSchema)]
struct Transcript {
    ok: bool,
    text: String,
}

/// Turn a recording into text
///
/// The body is the recording, of 25 MB at most: WebM, Ogg, MP4, MP3, WAV or FLAC. Nothing is stored.
#[utoipa::path(
    post, path = "/api/voice/transcribe", tag = "Chat",
    request_body(content = String, content_type = "audio/*"), responses((status = OK, body = Transcript)),
)]
async fn transcribe(ctx: Context, mut body: RawBody<{ 25 << 20 }>) -> Result<Json<Transcript>> {
    let content_type = body.parts.headers.get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
    let recording = Audio { content_type: content_type.to_owned(), bytes: std::mem::take(&mut body.bytes) };
    Ok(Json(Transcript { ok: true, text: voice::transcribe(&ctx, recording).await? }))
}

#[derive(Deserialize, ToSchema)]
struct TextToSpeak {
    /// 4096 characters at most.
    text: String,
}

/// Turn a text into speech
///
/// Nothing is stored.
#[utoipa::path(
    post, path = "/api/voice/speak", tag = "Chat",
    request_body = TextToSpeak, responses((status = OK, body = String, content_type = "audio/mpeg")),
)]
async fn speak(ctx: Context, command: Command<TextToSpeak>) -> Result<impl IntoResponse> {
    let Audio { content_type, bytes } = voice::speak(&ctx, &command.body.text).await?;
    Ok(([(CONTENT_TYPE, content_type)], bytes))
}
