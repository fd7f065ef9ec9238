//! The names by which callers know the types of events.

use studio_domain::Event;
use studio_store::Filter;

use crate::error::{ApiError, Result};

const FAILED_TOOL: &str = "tool.failed";

/// What 1.20 calls a type of the log, if it has one like it.
pub fn old_name(event_type: &str) -> Option<&'static str> {
    Some(match event_type {
        "run.requested" => "user_message",
        "run.started" => "started",
        "run.prepared" => "message",
        "message.delta" => "chunk",
        "message.reasoned" => "thinking",
        "tool.started" | "tool.finished" => "tool",
        "approval.requested" => "approval",
        "run.completed" | "run.cancelled" => "done",
        "run.failed" | "run.interrupted" => "error",
        _ => return None,
    })
}

/// The types that a list of names, families and old names stands for. An empty one is all but the pieces of messages
/// and the bookkeeping of backends' copies.
pub fn select(list: &str) -> Result<Filter> {
    let known = || Event::types().map(|(_, kind)| kind.name);
    let names: Vec<_> = list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    let covers = |name: &str, kind: &str| {
        let is_family = name.strip_suffix('*').is_some_and(|start| kind.starts_with(start));
        name == kind
            || name == "all"
            || is_family
            || old_name(kind) == Some(name)
            || (name, kind) == (FAILED_TOOL, "tool.finished")
    };
    if let Some(unknown) = names.iter().find(|name| !known().any(|kind| covers(name, kind))) {
        return Err(ApiError::invalid(format!("types: no event has the type {unknown:.60}")));
    }
    let is_wanted = |kind: &&str| match &names[..] {
        [] => !matches!(*kind, "message.delta" | "message.reasoned") && !kind.starts_with("copies."),
        names => names.iter().any(|name| covers(name, kind)),
    };
    let only_failed_tools =
        names.contains(&FAILED_TOOL) && names.iter().all(|name| *name == FAILED_TOOL || !covers(name, "tool.finished"));
    Ok(Filter {
        event_types: known().filter(is_wanted).map(str::to_owned).collect(),
        only_failed_tools,
        ..Filter::default()
    })
}
