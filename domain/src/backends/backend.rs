//! The gateways and OpenAI-compatible servers that the user has added beside the default one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::{aggregate, trimmed_name};
use crate::chat::session::MAX_MODEL;
use crate::event::events;
use crate::{CommandError, StreamId, problem};

/// The id of the default backend: the gateway that the environment, the settings or the Hermes home points to.
pub const DEFAULT: &str = "gateway";
/// The id of the backend that runs Hermes's command line.
pub const COMMAND_LINE: &str = "hermes-runtime";
const RESERVED: [&str; 3] = [DEFAULT, COMMAND_LINE, "test"];
const MAX_BACKENDS: usize = 50;
const MAX_ID: usize = 40;

/// A Hermes profile on the default gateway is a backend of its own, such as `gateway@work`.
pub fn for_profile(profile: &str) -> String {
    match profile.trim().to_lowercase().as_str() {
        "" | "default" => DEFAULT.to_owned(),
        profile => format!("{DEFAULT}@{profile}"),
    }
}

pub fn profile_of(id: &str) -> Option<&str> {
    id.strip_prefix(DEFAULT)?.strip_prefix('@')
}

/// The backend id of an ACP agent, such as `acp:codex`.
pub fn for_agent(agent: &str) -> String {
    format!("acp:{agent}")
}

pub fn agent_of(id: &str) -> Option<&str> {
    id.strip_prefix("acp:")
}

/// Whether the backend is a program that Studio starts, rather than a server that it reaches by an address.
pub fn is_program(id: &str) -> bool {
    id == COMMAND_LINE || agent_of(id).is_some()
}

/// The backend whose process serves this one.
pub fn server_of(id: &str) -> &str {
    if profile_of(id).is_some() { DEFAULT } else { id }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Server {
    pub url: String,
    /// For an OpenAI-compatible server: the model to use when none is chosen.
    pub model: Option<String>,
    /// In tokens. It overrides the known or guessed context window of the model.
    pub context_window: Option<u64>,
    /// How many turns the server may run at once.
    pub max_runs: u32,
    pub has_token: bool,
}

events! {
    pub enum BackendEvent, BackendEventType {
        "backend.saved" text("server.url") safe("id", "server.model") => Saved { id: String, server: Server },
        "backend.removed" safe("id") => Removed { id: String },
    }
}

#[derive(Debug, Clone)]
pub enum BackendCommand {
    Add { id: String, server: Server },
    Change { id: String, server: Server },
    Remove { id: String },
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Backends {
    pub added: BTreeMap<String, Server>,
}

aggregate!(Backends, "backends", BackendCommand, BackendEvent);

impl Backends {
    pub fn stream() -> StreamId<Self> {
        StreamId::new("instance", None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_backend())
    }

    /// The name of a backend's token among the secrets.
    pub fn secret_id(id: &str) -> String {
        format!("backend/{id}")
    }

    /// The ids of all backends, with the default first.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        [DEFAULT].into_iter().chain(self.added.keys().map(String::as_str))
    }

    pub fn require(&self, id: &str) -> Result<(), CommandError> {
        if self.ids().any(|known| known == id) {
            return Ok(());
        }
        Err(CommandError::Invalid(problem::not_a_choice(
            "backendOverride",
            format!("{id:.60}"),
            self.ids().collect::<Vec<_>>().join(", "),
        )))
    }

    fn decide(&self, command: BackendCommand) -> Result<Vec<BackendEvent>, CommandError> {
        use BackendCommand as C;
        match command {
            C::Add { id, .. } if RESERVED.contains(&id.as_str()) || self.added.contains_key(&id) => {
                Err(CommandError::Conflict(problem::id_taken(&id)))
            }
            C::Add { id, .. } if !is_well_formed(&id) => Err(CommandError::Invalid(problem::bad_backend_id(MAX_ID))),
            C::Add { .. } if self.added.len() >= MAX_BACKENDS => {
                Err(CommandError::Invalid(problem::too_many_backends(MAX_BACKENDS)))
            }
            C::Change { id, .. } | C::Remove { id } if !self.added.contains_key(&id) => Err(Self::not_found()),
            C::Remove { id } => Ok(vec![BackendEvent::Removed { id }]),
            C::Add { server, .. } | C::Change { server, .. } if !(1..=1000).contains(&server.max_runs) => {
                Err(CommandError::Invalid(problem::not_from_to("maxRuns", 1, 1000)))
            }
            C::Add { server, .. } | C::Change { server, .. }
                if server.context_window.is_some_and(|tokens| !(1000..=100_000_000).contains(&tokens)) =>
            {
                Err(CommandError::Invalid(problem::tokens_not_between("contextWindow", "1,000", "100,000,000")))
            }
            // Recorded even if no field changed, because the token may have.
            C::Add { id, server } | C::Change { id, server } => Ok(vec![BackendEvent::Saved {
                id,
                server: Server { model: trimmed_name("model", server.model, MAX_MODEL)?, ..server },
            }]),
        }
    }

    fn evolve(&mut self, event: BackendEvent) {
        match event {
            BackendEvent::Saved { id, server } => self.added.insert(id, server),
            BackendEvent::Removed { id } => self.added.remove(&id),
        };
    }
}

fn is_well_formed(id: &str) -> bool {
    id.chars().count() <= MAX_ID
        && id.starts_with(char::is_alphanumeric)
        && id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
}
