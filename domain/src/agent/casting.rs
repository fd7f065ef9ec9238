//! Which agent is meant by a name, and which suits a task.

use super::Persona;
use crate::AgentId;

/// The agents to choose from. Among equals, the earlier wins.
pub struct Library(pub Vec<(AgentId, Persona)>);

pub type Cast<'a> = &'a (AgentId, Persona);

impl Library {
    pub fn get(&self, id: &AgentId) -> Option<Cast<'_>> {
        self.0.iter().find(|(known, _)| known == id)
    }

    /// With no ids, it stays whole.
    pub fn narrowed_to(mut self, ids: &[AgentId]) -> Self {
        self.0.retain(|(id, _)| ids.is_empty() || ids.contains(id));
        self
    }

    pub fn named(&self, name: &str) -> Option<Cast<'_>> {
        let name = name.trim().to_lowercase();
        self.0.iter().find(|(id, persona)| persona.name.to_lowercase() == name || id.as_str() == name)
    }

    /// By its name, or else by one of its specialties.
    pub fn find(&self, word: &str) -> Option<Cast<'_>> {
        let specialty = word.trim().to_lowercase();
        let has_it = |(_, persona): &Cast| persona.tags.iter().any(|tag| tag.to_lowercase() == specialty);
        self.named(word).or_else(|| self.0.iter().find(has_it))
    }

    /// Of the agents that have been given the least so far, the one with the most specialties in `task`.
    pub fn suiting(&self, task: &str, in_use: &[AgentId]) -> Option<Cast<'_>> {
        let task = task.to_lowercase();
        self.0.iter().min_by_key(|(id, persona)| {
            let hits = persona.tags.iter().filter(|tag| mentions(&task, &tag.to_lowercase())).count();
            (in_use.iter().filter(|used| *used == id).count(), std::cmp::Reverse(hits))
        })
    }
}

/// "Testing" mentions "test", but "city" does not mention "ci". Chinese has no gaps between its words.
fn mentions(text: &str, tag: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(tag).any(|(at, _)| {
        let ending = text[at + tag.len()..].split(|c| !is_letter(c)).next().unwrap_or_default();
        !tag.is_ascii() || (!text[..at].ends_with(is_letter) && (tag.len() > 3 || matches!(ending, "" | "s" | "es")))
    })
}
