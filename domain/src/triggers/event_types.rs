//! The types of events that a trigger or a webhook listens to. A pattern is one type, or a group such as `run.*`.

use std::collections::BTreeSet;

use super::trigger_delivery::TriggerDelivery;
use super::webhook_delivery::WebhookDelivery;
use crate::chat::output::OutputEventType;
use crate::{Aggregate, CommandError, Event, EventType, problem};

const MAX_PATTERNS: usize = 100;

/// Deliveries are left out, because each would cause the next. So are the pieces of a reply, which is also stored whole.
pub fn offered() -> impl Iterator<Item = &'static str> {
    let is_delivery = |stream| [TriggerDelivery::TYPE, WebhookDelivery::TYPE].contains(&stream);
    let is_piece = |name| matches!(EventType(name), OutputEventType::Delta | OutputEventType::Reasoned);
    Event::types()
        .filter(move |(stream, kind)| !is_delivery(*stream) && !is_piece(kind.name))
        .map(|(_, kind)| kind.name)
}

/// The types that a pattern stands for.
pub fn expand(pattern: &str) -> impl Iterator<Item = &'static str> {
    let group = pattern.strip_suffix('*').filter(|group| group.ends_with('.'));
    offered().filter(move |name| group.map_or(*name == pattern, |group| name.starts_with(group)))
}

pub(super) fn validated(patterns: Vec<String>) -> Result<Vec<String>, CommandError> {
    let patterns: BTreeSet<_> = patterns.iter().map(|pattern| pattern.trim().to_lowercase()).collect();
    if patterns.is_empty() {
        return Err(CommandError::Invalid(problem::is_required("eventTypes")));
    } else if patterns.len() > MAX_PATTERNS {
        return Err(CommandError::Invalid(problem::too_many_items("eventTypes", patterns.len(), MAX_PATTERNS)));
    }
    if let Some(unknown) = patterns.iter().find(|pattern| expand(pattern).next().is_none()) {
        return Err(CommandError::Invalid(
            problem::event_type_not_offered(format!("{unknown:.60}")).about("eventTypes"),
        ));
    }
    Ok(patterns.into_iter().collect())
}
