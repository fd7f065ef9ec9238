//! Finding an agent by name, and choosing the agent that suits a task.

use std::cmp::Reverse;

use super::persona::Persona;
use crate::AgentId;

/// The agents to choose from. When two match equally well, the earlier one wins.
pub struct AgentCatalog(pub Vec<(AgentId, Persona)>);

pub type AgentMatch<'a> = &'a (AgentId, Persona);

impl AgentCatalog {
    pub fn get(&self, id: &AgentId) -> Option<AgentMatch<'_>> {
        self.0.iter().find(|(known, _)| known == id)
    }

    /// Keeps only the agents with these ids. An empty list keeps them all.
    pub fn narrowed_to(mut self, ids: &[AgentId]) -> Self {
        self.0.retain(|(id, _)| ids.is_empty() || ids.contains(id));
        self
    }

    pub fn named(&self, name: &str) -> Option<AgentMatch<'_>> {
        let name = name.trim().to_lowercase();
        self.0.iter().find(|(id, persona)| persona.name.to_lowercase() == name || id.as_str() == name)
    }

    /// Finds an agent by its name, or else by one of its specialties.
    pub fn find(&self, word: &str) -> Option<AgentMatch<'_>> {
        let specialty = word.trim().to_lowercase();
        let has_specialty = |(_, persona): &AgentMatch| persona.tags.iter().any(|tag| tag.to_lowercase() == specialty);
        self.named(word).or_else(|| self.0.iter().find(has_specialty))
    }

    /// Among the agents that occur least often in `in_use`, the one with the most specialties mentioned in `task`.
    pub fn best_for(&self, task: &str, in_use: &[AgentId]) -> Option<AgentMatch<'_>> {
        let task = task.to_lowercase();
        let load = |id| in_use.iter().filter(|used| *used == id).count();
        self.0.iter().min_by_key(|(id, persona)| (load(id), Reverse(specialties_mentioned(&task, persona))))
    }

    /// Chooses an agent for each task. The tasks with the clearest match choose first, so that a vague task does not
    /// take another task's specialist.
    pub fn assign(&self, tasks: &[String], mut in_use: Vec<AgentId>) -> Vec<Option<AgentId>> {
        let best = |task: &str| self.0.iter().map(|(_, persona)| specialties_mentioned(task, persona)).max();
        let mut order: Vec<_> = (0..tasks.len()).collect();
        order.sort_by_cached_key(|&task| Reverse(best(&tasks[task].to_lowercase())));
        let mut agents = vec![None; tasks.len()];
        for task in order {
            agents[task] = self.best_for(&tasks[task], &in_use).map(|(id, _)| id.clone());
            in_use.extend(agents[task].clone());
        }
        agents
    }
}

fn specialties_mentioned(task: &str, persona: &Persona) -> usize {
    persona.tags.iter().filter(|tag| mentions(task, &tag.to_lowercase())).count()
}

/// "Testing" mentions "test", but "city" does not mention "ci". A non-ASCII tag matches anywhere, because Chinese has
/// no spaces between words.
fn mentions(text: &str, tag: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(tag).any(|(at, _)| {
        let ending = text[at + tag.len()..].split(|c| !is_letter(c)).next().unwrap_or_default();
        !tag.is_ascii() || (!text[..at].ends_with(is_letter) && (tag.len() > 3 || matches!(ending, "" | "s" | "es")))
    })
}
