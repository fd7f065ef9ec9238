//! Dictation and reading aloud through an audio server. Studio passes the audio on, and keeps none of it.

pub use studio_agents::audio::Audio;
use studio_agents::{Endpoint, audio};
use studio_domain::chat::voice::{AudioServer, Voice, VoiceEvent, VoiceEventType, VoiceService};
use studio_domain::{Aggregate, CommandError, Event, Position, Problem, problem};
use studio_store::{Change, CommandOrigin, Commit, Filter};

use crate::backends::settings::{check_url, non_empty, token_for_server};
use crate::version::{require_version, version_of};
use crate::{Context, Error, Result};

/// OpenAI's limit for one request.
const MAX_SPOKEN_CHARACTERS: usize = 4096;

pub struct ServerFields {
    pub url: String,
    pub model: String,
    pub voice: Option<String>,
    /// `None` keeps the saved token, and an empty text removes it.
    pub token: Option<String>,
    /// The version that the edit began from.
    pub version: Option<String>,
}

/// The settings as they were at a position, or as they are now.
pub async fn settings(ctx: &Context, until: Option<Position>) -> Result<Voice> {
    let changes = Filter { event_types: vec![VoiceEventType::Changed.into()], until, ..Filter::default() };
    let mut voice = Voice::default();
    for entry in ctx.store().read(&changes, usize::MAX).await? {
        if let Event::Voice(event) = entry.event()? {
            voice.apply(event);
        }
    }
    Ok(voice)
}

pub async fn use_server(
    ctx: &Context,
    origin: &CommandOrigin,
    service: VoiceService,
    fields: &ServerFields,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut voice = change.load(Voice::stream()).await?;
        let old = voice.server(service);
        require_version(fields.version.as_deref(), &version_of(&old), "setting")?;
        let url = check_url("url", &fields.url)?;
        let saved = old.map(|old| (old.url.as_str(), old.has_token));
        let (token, has_token) = token_for_server(saved, &url, fields.token.as_deref())?;
        if let Some(token) = token {
            change.set_secret(service.secret_id(), non_empty(token))?;
        }
        let server = AudioServer { url, model: fields.model.clone(), voice: fields.voice.clone(), has_token };
        change.decide(&mut voice, VoiceEvent::Changed { service, server: Some(server) }).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn use_browser(ctx: &Context, origin: &CommandOrigin, service: VoiceService) -> Result<Commit> {
    let decide = |mut change: Change| async {
        change.execute(Voice::stream(), VoiceEvent::Changed { service, server: None }).await?;
        change.set_secret(service.secret_id(), None)?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

async fn connect(ctx: &Context, service: VoiceService) -> Result<(Endpoint, AudioServer)> {
    let load = async || Ok::<_, Error>(ctx.store().load(Voice::stream()).await?.server(service).cloned());
    // A save between the two reads must not pair the old address with the new token.
    let (server, token) = loop {
        let server = load().await?.ok_or(CommandError::Conflict(problem::no_audio_server()))?;
        let token = ctx.store().secret(service.secret_id()).await?;
        if load().await?.as_ref() == Some(&server) {
            break (server, token);
        }
    };
    let endpoint = Endpoint::parse_url(&server.url)
        .and_then(|url| Endpoint::new(url, token.as_deref()).map_err(|failure| failure.message));
    Ok((endpoint.map_err(|why| CommandError::Conflict(Problem::from_text(format!("url {why}"))))?, server))
}

pub async fn transcribe(ctx: &Context, recording: Audio) -> Result<String> {
    if recording.extension().is_none() || recording.bytes.is_empty() {
        return Err(CommandError::Invalid(problem::not_a_recording()).into());
    }
    let (endpoint, server) = connect(ctx, VoiceService::Dictation).await?;
    audio::transcribe(&endpoint, &server.model, recording).await.map_err(Error::Unavailable)
}

pub async fn speak(ctx: &Context, text: &str) -> Result<Audio> {
    if text.trim().is_empty() {
        return Err(CommandError::Invalid(problem::is_required("text")).into());
    } else if text.chars().count() > MAX_SPOKEN_CHARACTERS {
        return Err(CommandError::Invalid(problem::longer_than("text", MAX_SPOKEN_CHARACTERS)).into());
    }
    let (endpoint, server) = connect(ctx, VoiceService::Speech).await?;
    audio::speak(&endpoint, &server.model, &server.voice.unwrap_or_default(), text).await.map_err(Error::Unavailable)
}
