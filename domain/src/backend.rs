//! The gateways and OpenAI-compatible servers that the user has added beside the default one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::{aggregate, name};
use crate::event::events;
use crate::session::MAX_MODEL;
use crate::{Refusal, StreamId};

/// The one that the environment, the settings or the Hermes home points to.
pub const DEFAULT: &str = "gateway";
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

/// An ACP agent, such as `acp:codex`.
pub fn for_agent(agent: &str) -> String {
    format!("acp:{agent}")
}

pub fn agent_of(id: &str) -> Option<&str> {
    id.strip_prefix("acp:")
}

/// Studio starts it, and does not reach it by an address.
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
    /// For an OpenAI-compatible server: the one to ask for when none is chosen.
    pub model: Option<String>,
    /// In tokens, in place of what is known or guessed of the model.
    pub context_window: Option<u64>,
    /// How many turns it is given at once.
    pub max_runs: u32,
    pub has_token: bool,
}

events! {
    pub enum BackendEvent {
        "backend.saved" text("server.url") => Saved { id: String, server: Server },
        "backend.removed" => Removed { id: String },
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

    pub fn not_found() -> Refusal {
        Refusal::NotFound("there is no such backend among those that were added".into())
    }

    /// The name of a backend's token among the secrets.
    pub fn secret(id: &str) -> String {
        format!("backend/{id}")
    }

    /// The default comes first.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        [DEFAULT].into_iter().chain(self.added.keys().map(String::as_str))
    }

    pub fn require(&self, id: &str) -> Result<(), Refusal> {
        if self.ids().any(|known| known == id) {
            return Ok(());
        }
        Err(Refusal::Invalid(format!(
            "backendOverride: {id:.60} is none of {}",
            self.ids().collect::<Vec<_>>().join(", ")
        )))
    }

    fn decide(&self, command: BackendCommand) -> Result<Vec<BackendEvent>, Refusal> {
        use BackendCommand as C;
        let invalid = |why: String| Err(Refusal::Invalid(why));
        match command {
            C::Add { id, .. } if RESERVED.contains(&id.as_str()) || self.added.contains_key(&id) => {
                Err(Refusal::Conflict(format!("the id {id} is taken")))
            }
            C::Add { id, .. } if !is_well_formed(&id) => invalid(format!(
                "id must be 1 to {MAX_ID} letters, digits and the signs - _ ., and begin with a letter or digit"
            )),
            C::Add { .. } if self.added.len() >= MAX_BACKENDS => {
                invalid(format!("there can be {MAX_BACKENDS} backends at most"))
            }
            C::Change { id, .. } | C::Remove { id } if !self.added.contains_key(&id) => Err(Self::not_found()),
            C::Remove { id } => Ok(vec![BackendEvent::Removed { id }]),
            C::Add { server, .. } | C::Change { server, .. } if !(1..=1000).contains(&server.max_runs) => {
                invalid("maxRuns must be from 1 to 1000".into())
            }
            C::Add { server, .. } | C::Change { server, .. }
                if server.context_window.is_some_and(|tokens| !(1000..=100_000_000).contains(&tokens)) =>
            {
                invalid("contextWindow must be from 1,000 to 100,000,000 tokens".into())
            }
            // Even with the same fields, as the token may be another.
            C::Add { id, server } | C::Change { id, server } => Ok(vec![BackendEvent::Saved {
                id,
                server: Server { model: name("model", server.model, MAX_MODEL)?, ..server },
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
