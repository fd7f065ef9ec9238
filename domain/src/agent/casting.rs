//! Which agent is meant by a name, and which suits a task.

use std::cmp::Reverse;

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
        let load = |id| in_use.iter().filter(|used| *used == id).count();
        self.0.iter().min_by_key(|(id, persona)| (load(id), Reverse(hits(&task, persona))))
    }

    /// An agent for each task. The clearest matches choose first, so that a vague task takes nobody's specialist.
    pub fn share_out(&self, tasks: &[String], mut in_use: Vec<AgentId>) -> Vec<Option<AgentId>> {
        let best = |task: &str| self.0.iter().map(|(_, persona)| hits(task, persona)).max();
        let mut turns: Vec<_> = (0..tasks.len()).collect();
        turns.sort_by_cached_key(|&task| Reverse(best(&tasks[task].to_lowercase())));
        let mut agents = vec![None; tasks.len()];
        for task in turns {
            agents[task] = self.suiting(&tasks[task], &in_use).map(|(id, _)| id.clone());
            in_use.extend(agents[task].clone());
        }
        agents
    }
}

fn hits(task: &str, persona: &Persona) -> usize {
    persona.tags.iter().filter(|tag| mentions(task, &tag.to_lowercase())).count()
}

/// "Testing" mentions "test", but "city" does not mention "ci". Chinese has no gaps between its words.
fn mentions(text: &str, tag: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(tag).any(|(at, _)| {
        let ending = text[at + tag.len()..].split(|c| !is_letter(c)).next().unwrap_or_default();
        !tag.is_ascii() || (!text[..at].ends_with(is_letter) && (tag.len() > 3 || matches!(ending, "" | "s" | "es")))
    })
}
