//! A member of a crew, and the agent that acts as that member.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::trimmed_name;
use crate::backends::backend;
use crate::chat::session::MAX_MODEL;
use crate::teams::agent::{AgentCatalog, AgentMatch, MAX_PROMPT};
use crate::teams::dispatch::slug;
use crate::{AgentId, CommandError, MemberId, SessionKey, problem};

const MAX_WORD: usize = 100;
/// The agent that is used when a member's persona matches none in the catalog.
const FALLBACK_AGENT: &str = "kai";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = MemberRole)]
pub enum CrewRole {
    Coordinator,
    #[default]
    Executor,
    Reviewer,
    Specialist,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MemberStatus {
    #[default]
    Idle,
    Running,
    Done,
    Error,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub id: MemberId,
    pub session_key: SessionKey,
    /// The agent that `persona` named when the member was saved. Renaming that agent later does not affect the member.
    pub agent: Option<AgentId>,
    #[serde(flatten)]
    pub spec: MemberSpec,
}

/// The settings that a person gives a member.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MemberSpec {
    /// An agent's name or specialty, in lower case.
    pub persona: String,
    pub role: CrewRole,
    /// `None` for the default.
    pub backend: Option<String>,
    pub model: Option<String>,
    /// Overrides the agent's prompt.
    pub prompt: Option<String>,
    pub profile: Option<String>,
}

impl MemberSpec {
    /// The member's backend if one is set, or else that of its profile on the default gateway.
    pub fn backend(&self) -> String {
        self.backend.clone().unwrap_or_else(|| backend::for_profile(self.profile.as_deref().unwrap_or_default()))
    }

    /// Trims and validates the fields. The persona `auto` becomes the agent that suits `work` best.
    pub fn validated(self, catalog: &AgentCatalog, work: &str, in_use: &[AgentId]) -> Result<Self, CommandError> {
        let persona = trimmed_name("persona", Some(self.persona), MAX_WORD)?.unwrap_or_else(|| FALLBACK_AGENT.into());
        let is_auto = persona.eq_ignore_ascii_case("auto") && catalog.named(&persona).is_none();
        let best = catalog.best_for(work, in_use).filter(|_| is_auto).map(|(_, best)| &best.name);
        let spec = Self {
            persona: best.unwrap_or(&persona).to_lowercase(),
            role: self.role,
            backend: trimmed_name("backendOverride", self.backend, MAX_WORD)?,
            model: trimmed_name("model", self.model, MAX_MODEL)?,
            prompt: trimmed_name("systemPrompt", self.prompt, MAX_PROMPT)?,
            profile: trimmed_name("profileName", self.profile, MAX_WORD)?,
        };
        match spec.profile.as_deref().zip(spec.backend.as_deref()) {
            Some((profile, explicit)) if explicit != backend::for_profile(profile) => {
                Err(CommandError::Invalid(problem::profile_or_backend()))
            }
            _ => Ok(spec),
        }
    }

    /// A key for a new session of this member. `unique` distinguishes it from every other key.
    pub fn session_key(&self, unique: u32) -> SessionKey {
        let name = slug(&self.persona.replace(|c: char| !c.is_ascii(), " "), 40);
        SessionKey::new(format!("crew-{}-{unique:08x}", if name.is_empty() { "agent" } else { &name }))
    }
}

impl Member {
    /// The agent that acts as this member. It is looked up each time, so a member can name an agent that is created
    /// later. An agent that was deleted has no fallback.
    pub fn resolve_agent<'a>(&self, catalog: &'a AgentCatalog) -> Option<AgentMatch<'a>> {
        match &self.agent {
            Some(id) => catalog.get(id).or_else(|| catalog.named(&self.spec.persona)),
            None => catalog.find(&self.spec.persona).or_else(|| catalog.named(FALLBACK_AGENT)),
        }
    }

    /// Whether the fallback agent acts for it, because no agent has the name that it was given.
    pub fn has_stand_in(&self, catalog: &AgentCatalog) -> bool {
        self.agent.is_none() && catalog.find(&self.spec.persona).is_none()
    }

    /// The agent's model if it has one, or else the member's.
    pub fn model(&self, catalog: &AgentCatalog) -> Option<String> {
        self.resolve_agent(catalog).and_then(|(_, persona)| persona.model.clone()).or_else(|| self.spec.model.clone())
    }

    pub fn name(&self, catalog: &AgentCatalog) -> String {
        self.resolve_agent(catalog).map_or_else(|| self.spec.persona.clone(), |(_, persona)| persona.name.clone())
    }
}
