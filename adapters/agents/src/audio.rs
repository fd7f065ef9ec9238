//! OpenAI's routes for turning speech into text, and text into speech.

use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use reqwest::multipart::{Form, Part};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use studio_domain::{Problem, problem};

use crate::Endpoint;
use crate::http::{self, HttpError};

/// A local server may have to load its model first.
const TIMEOUT: Duration = Duration::from_secs(300);
const MAX_SPEECH_BYTES: usize = 50_000_000;

pub struct Audio {
    pub content_type: String,
    pub bytes: Vec<u8>,
}

impl Audio {
    /// Servers tell a recording's format by its file's name. `None` for a format that they do not take.
    pub fn extension(&self) -> Option<&'static str> {
        let kind = self.content_type.split(';').next()?.trim().to_ascii_lowercase();
        Some(match kind.strip_prefix("audio/").or(kind.strip_prefix("video/"))? {
            "webm" => "webm",
            "ogg" => "ogg",
            "mp4" | "m4a" | "x-m4a" => "m4a",
            "mpeg" | "mp3" => "mp3",
            "wav" | "wave" | "x-wav" => "wav",
            "flac" | "x-flac" => "flac",
            _ => return None,
        })
    }
}

fn request(server: &Endpoint, route: &str) -> RequestBuilder {
    server.openai_base(server.has_version()).request(Method::POST, &["audio", route]).timeout(TIMEOUT)
}

fn explain(server: &Endpoint, error: &HttpError) -> Problem {
    Problem::from_text(server.explain(error).message)
}

pub async fn transcribe(server: &Endpoint, model: &str, recording: Audio) -> Result<String, Problem> {
    let name = format!("recording.{}", recording.extension().ok_or_else(problem::not_a_recording)?);
    let file = Part::bytes(recording.bytes).file_name(name).mime_str(&recording.content_type);
    let form = Form::new().text("model", model.to_owned()).text("response_format", "json");
    let form = form.part("file", file.map_err(|_| problem::not_a_recording())?);
    let reply = match http::json::<Value>(request(server, "transcriptions").multipart(form)).await {
        Err(HttpError::Malformed(_)) => Value::Null,
        reply => reply.map_err(|error| explain(server, &error))?,
    };
    reply["text"].as_str().map(|text| text.trim().to_owned()).ok_or_else(|| problem::no_transcript(server.address()))
}

pub async fn speak(server: &Endpoint, model: &str, voice: &str, text: &str) -> Result<Audio, Problem> {
    let body = json!({ "model": model, "voice": voice, "input": text, "response_format": "mp3" });
    let response = http::send(request(server, "speech").json(&body)).await.map_err(|error| explain(server, &error))?;
    let content_type = match response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()) {
        None | Some("application/octet-stream") => "audio/mpeg".to_owned(),
        Some(kind) if kind.starts_with("audio/") => kind.to_owned(),
        Some(_) => return Err(problem::no_speech(server.address())),
    };
    let bytes = http::bytes(response, MAX_SPEECH_BYTES).await.map_err(|error| explain(server, &error))?;
    if bytes.is_empty() { Err(problem::no_speech(server.address())) } else { Ok(Audio { content_type, bytes }) }
}
