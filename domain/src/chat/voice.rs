//! The OpenAI-compatible servers that turn speech into text, and text into speech. Without one, the browser does it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::session::MAX_MODEL;
use crate::aggregate::{aggregate, trimmed_name};
use crate::event::events;
use crate::{CommandError, StreamId, problem};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum VoiceService {
    Dictation,
    Speech,
}

impl VoiceService {
    pub fn secret_id(self) -> &'static str {
        match self {
            Self::Dictation => "voice:dictation",
            Self::Speech => "voice:speech",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AudioServer {
    pub url: String,
    pub model: String,
    /// Only for speech.
    #[schema(required)]
    pub voice: Option<String>,
    pub has_token: bool,
}

events! {
    pub enum VoiceEvent, VoiceEventType {
        /// A null `server` leaves the service to the browser.
        "voice.changed"
            text("server.url")
            safe("server.model", "server.voice")
            => Changed { service: VoiceService, server: Option<AudioServer> },
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Voice(BTreeMap<VoiceService, AudioServer>);

aggregate!(Voice, "voice", VoiceEvent, VoiceEvent);

impl Voice {
    pub fn stream() -> StreamId<Self> {
        StreamId::new("instance", None)
    }

    pub fn server(&self, service: VoiceService) -> Option<&AudioServer> {
        self.0.get(&service)
    }

    /// A change is recorded even if it looks the same, because the token may be new.
    fn decide(&self, VoiceEvent::Changed { service, server }: VoiceEvent) -> Result<Vec<VoiceEvent>, CommandError> {
        let required = |field, name| {
            trimmed_name(field, name, MAX_MODEL)?.ok_or(CommandError::Invalid(problem::is_required(field)))
        };
        let validated = |server: AudioServer| {
            let voice = (service == VoiceService::Speech).then(|| required("voice", server.voice)).transpose()?;
            Ok::<_, CommandError>(AudioServer { model: required("model", Some(server.model))?, voice, ..server })
        };
        Ok(vec![VoiceEvent::Changed { service, server: server.map(validated).transpose()? }])
    }

    fn evolve(&mut self, VoiceEvent::Changed { service, server }: VoiceEvent) {
        match server {
            Some(server) => self.0.insert(service, server),
            None => self.0.remove(&service),
        };
    }
}
