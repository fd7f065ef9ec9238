//! A place in a crew, and the agent that fills it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::agent::{Cast, Library, MAX_PROMPT};
use crate::aggregate::name;
use crate::dispatch::slug;
use crate::session::MAX_MODEL;
use crate::{AgentId, MemberId, Refusal, SessionKey};

const MAX_WORD: usize = 100;
/// Who stands in for a persona that the library does not have.
const UNDERSTUDY: &str = "kai";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = MemberRole)]
pub enum Role {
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
    /// The agent that `persona` named when it was written, so that renaming that agent changes nothing here.
    pub agent: Option<AgentId>,
    #[serde(flatten)]
    pub post: Post,
}

/// What a person writes about a member.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Post {
    /// An agent's name or specialty, in lower case.
    pub persona: String,
    pub role: Role,
    /// `None` for the default.
    pub backend: Option<String>,
    pub model: Option<String>,
    /// In place of the agent's.
    pub prompt: Option<String>,
    pub profile: Option<String>,
}

impl Post {
    /// Its own, or else its profile's on the default gateway.
    pub fn backend(&self) -> String {
        self.backend.clone().unwrap_or_else(|| crate::backend::for_profile(self.profile.as_deref().unwrap_or_default()))
    }

    /// `auto` becomes the agent that suits `work` best.
    pub fn checked(self, library: &Library, work: &str, in_use: &[AgentId]) -> Result<Self, Refusal> {
        let persona = name("persona", Some(self.persona), MAX_WORD)?.unwrap_or_else(|| UNDERSTUDY.into());
        let is_open = persona.eq_ignore_ascii_case("auto") && library.named(&persona).is_none();
        let suited = library.suiting(work, in_use).filter(|_| is_open).map(|(_, suited)| &suited.name);
        let post = Self {
            persona: suited.unwrap_or(&persona).to_lowercase(),
            role: self.role,
            backend: name("backendOverride", self.backend, MAX_WORD)?,
            model: name("model", self.model, MAX_MODEL)?,
            prompt: name("systemPrompt", self.prompt, MAX_PROMPT)?,
            profile: name("profileName", self.profile, MAX_WORD)?,
        };
        match post.profile.as_deref().zip(post.backend.as_deref()) {
            Some((profile, own)) if own != crate::backend::for_profile(profile) => {
                Err(Refusal::Invalid("a member has either a profileName or a backendOverride".into()))
            }
            _ => Ok(post),
        }
    }

    /// `unique` sets it apart from every other.
    pub fn session_key(&self, unique: u32) -> SessionKey {
        let name = slug(&self.persona.replace(|c: char| !c.is_ascii(), " "), 40);
        SessionKey::new(format!("crew-{}-{unique:08x}", if name.is_empty() { "agent" } else { &name }))
    }
}

impl Member {
    /// It is looked up each time, so a member can name an agent that is made later. Nobody stands in for one that was deleted.
    pub fn cast<'a>(&self, library: &'a Library) -> Option<Cast<'a>> {
        match &self.agent {
            Some(id) => library.get(id).or_else(|| library.named(&self.post.persona)),
            None => library.find(&self.post.persona).or_else(|| library.named(UNDERSTUDY)),
        }
    }

    /// The agent's own model comes first.
    pub fn model(&self, library: &Library) -> Option<String> {
        self.cast(library).and_then(|(_, persona)| persona.model.clone()).or_else(|| self.post.model.clone())
    }

    pub fn name(&self, library: &Library) -> String {
        self.cast(library).map_or_else(|| self.post.persona.clone(), |(_, persona)| persona.name.clone())
    }
}
