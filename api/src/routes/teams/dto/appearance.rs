//! How an agent is shown wherever it works.

use serde_json::json;
use studio_domain::teams::agent::{Colour, Persona};

pub fn colour_class(colour: Colour) -> String {
    format!("text-{}-400", json!(colour).as_str().unwrap_or_default())
}

pub fn colour_of(class: &str) -> Option<Colour> {
    serde_json::from_value(json!(class.strip_prefix("text-")?.strip_suffix("-400")?)).ok()
}

pub fn display_name(persona: &Persona) -> String {
    format!("{} {}", persona.emoji, persona.name)
}
