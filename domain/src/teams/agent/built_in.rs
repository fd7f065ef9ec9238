//! The eight personas that every Studio has.
//!
//! A run records only the id. To reword a released prompt, keep the old text for the runs that were sent it.

use super::persona::{Colour, Persona};
use crate::AgentId;

struct BuiltIn {
    name: &'static str,
    emoji: &'static str,
    role: &'static str,
    colour: Colour,
    specialties: &'static str,
    prompt: &'static str,
}

const ALL: [BuiltIn; 8] = [
    BuiltIn {
        name: "Roger",
        emoji: "🎨",
        role: "Frontend Developer",
        colour: Colour::Blue,
        specialties: "react css tailwind ui ux component layout style design frontend page landing",
        prompt: include_str!("prompts/roger.md"),
    },
    BuiltIn {
        name: "Sally",
        emoji: "🏗️",
        role: "Backend Architect",
        colour: Colour::Purple,
        specialties: "api server database backend node express route endpoint schema migration sql rpc",
        prompt: include_str!("prompts/sally.md"),
    },
    BuiltIn {
        name: "Bill",
        emoji: "📣",
        role: "Marketing Expert",
        colour: Colour::Orange,
        specialties: "marketing seo content copy brand social campaign analytics growth",
        prompt: include_str!("prompts/bill.md"),
    },
    BuiltIn {
        name: "Ada",
        emoji: "🔍",
        role: "QA Engineer",
        colour: Colour::Emerald,
        specialties: "test qa bug fix error debug lint type typescript validate audit",
        prompt: include_str!("prompts/ada.md"),
    },
    BuiltIn {
        name: "Max",
        emoji: "⚙️",
        role: "DevOps Specialist",
        colour: Colour::Amber,
        specialties: "deploy docker ci cd build config infra server monitor log performance",
        prompt: include_str!("prompts/max.md"),
    },
    BuiltIn {
        name: "Luna",
        emoji: "🔬",
        role: "Research Analyst",
        colour: Colour::Cyan,
        specialties: "research analyze compare report data insight strategy plan review audit",
        prompt: include_str!("prompts/luna.md"),
    },
    BuiltIn {
        name: "Kai",
        emoji: "⚡",
        role: "Full-Stack Engineer",
        colour: Colour::Yellow,
        specialties: "fullstack feature implement build create scaffold refactor update upgrade",
        prompt: include_str!("prompts/kai.md"),
    },
    BuiltIn {
        name: "Nova",
        emoji: "🛡️",
        role: "Security Specialist",
        colour: Colour::Red,
        specialties: "security auth permission encrypt vulnerability scan protect firewall token",
        prompt: include_str!("prompts/nova.md"),
    },
];

pub fn built_in() -> impl Iterator<Item = (AgentId, Persona)> {
    ALL.iter().map(|BuiltIn { name, emoji, role, colour, specialties, prompt }| {
        let persona = Persona {
            name: (*name).into(),
            emoji: (*emoji).into(),
            colour: *colour,
            role: (*role).into(),
            prompt: prompt.trim_end().into(),
            model: None,
            mode: None,
            tags: specialties.split(' ').map(Into::into).collect(),
        };
        (AgentId::new(format!("builtin-{}", name.to_lowercase())), persona)
    })
}
