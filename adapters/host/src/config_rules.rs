//! The values that Hermes can work with. It takes any, and then fails each turn or goes without its tools.

use std::io;

use serde_json::{Value, json};

use crate::config::Config;
use crate::root::invalid;
use crate::{spelling, yaml};

/// Hermes refuses a model with a smaller window.
pub const MIN_WINDOW: u64 = 64_000;
pub const USUAL_MAX_TURNS: u64 = 90;
const UNBOUNDED: u64 = i32::MAX as u64;

/// Each with its least and its greatest value.
const WHOLE_NUMBERS: [(&str, u64, u64); 12] = [
    ("agent.max_turns", 1, UNBOUNDED),
    ("agent.gateway_timeout", 0, UNBOUNDED),
    ("approvals.timeout", 1, UNBOUNDED),
    ("code_execution.max_tool_calls", 1, UNBOUNDED),
    ("code_execution.timeout", 1, UNBOUNDED),
    ("memory.memory_char_limit", 1, UNBOUNDED),
    ("memory.user_char_limit", 1, UNBOUNDED),
    ("model.context_length", MIN_WINDOW, UNBOUNDED),
    ("model.max_tokens", 1, UNBOUNDED),
    ("session_reset.at_hour", 0, 23),
    ("session_reset.idle_minutes", 1, UNBOUNDED),
    ("terminal.timeout", 1, UNBOUNDED),
];
const SECTIONS: &str = "agent approvals auxiliary code_execution compression display gateway mcp_servers memory \
    platform_toolsets platforms security session_reset skills terminal";
const TEXTS: [&str; 4] = ["model.default", "model.provider", "model.base_url", "terminal.cwd"];
const TOOLSET_LISTS: [&str; 3] = ["toolsets", "platform_toolsets.api_server", "agent.disabled_toolsets"];
const DOMAINS: &str = "security.website_blocklist.domains";

/// Hermes's own, without the `hermes-` one of each platform.
pub const TOOLSETS: &str = "web search x_search vision video image_gen video_gen computer_use terminal skills browser \
    cronjob file tts todo memory context_engine session_search project clarify code_execution delegation homeassistant \
    kanban discord discord_admin yuanbao feishu_doc feishu_drive spotify debugging safe coding";

fn path(key: &str) -> Vec<&str> {
    key.split('.').collect()
}

fn names<'a>(key: &str, value: &'a Value) -> io::Result<Vec<&'a str>> {
    let names: Option<Vec<_>> = value.as_array().and_then(|items| items.iter().map(Value::as_str).collect());
    let names = names.ok_or_else(|| invalid(format!("{key} must be a list of names")))?;
    match names.iter().find(|name| name.contains(',')) {
        Some(several) => {
            Err(invalid(format!("{key}: Hermes would take “{several:.100}” for one name; list each alone")))
        }
        None => Ok(names),
    }
}

/// A plugin or a later Hermes can bring any name, so an unknown one is refused only if it is nearly a known one.
fn check_toolset(config: &Config, key: &str, name: &str) -> io::Result<()> {
    if config.get(&["mcp_servers", name]).is_some() {
        return Ok(());
    } else if name.contains(char::is_whitespace) {
        return Err(invalid(format!("{key}: Hermes would take “{name:.100}” for one name; list each alone")));
    }
    match spelling::nearest(name, TOOLSETS.split_whitespace()) {
        Some((known, edits)) if known != name && edits <= 1 + known.len() / 8 => {
            Err(invalid(format!("{key}: there is no toolset {name:.100}; the nearest is {known}")))
        }
        _ => Ok(()),
    }
}

/// Only what has just been changed is checked, so that a flaw elsewhere in the file can still be mended.
pub(crate) fn enforce(config: &mut Config, patch: &Value) -> io::Result<()> {
    let is_given = |value: &&Value| !value.is_null() && !value.as_str().is_some_and(|text| text.contains("${"));
    let new = |key: &str| config.get(&path(key)).filter(is_given).filter(|_| config.has_changed(key));
    if let Some(section) = SECTIONS.split_whitespace().find(|key| new(key).is_some_and(|value| !value.is_object())) {
        return Err(invalid(format!("{section} must be a mapping of settings")));
    }
    if let Some(key) = TEXTS.iter().find(|key| new(key).is_some_and(|value| !value.is_string())) {
        return Err(invalid(format!("{key} must be a text")));
    }
    for (key, least, most) in WHOLE_NUMBERS {
        if new(key).is_some_and(|value| value.as_u64().is_none_or(|number| !(least..=most).contains(&number))) {
            return Err(match most {
                UNBOUNDED => invalid(format!("{key} must be a whole number of {least} or more")),
                _ => invalid(format!("{key} must be a whole number from {least} to {most}")),
            });
        }
    }
    for (key, value) in TOOLSET_LISTS.into_iter().filter_map(|key| Some((key, new(key)?))) {
        names(key, value)?.into_iter().try_for_each(|name| check_toolset(config, key, name))?;
    }
    new(DOMAINS).map(|value| names(DOMAINS, value)).transpose()?;

    // A gateway keeps the last value that it has read, so removing the key would change nothing.
    let max_turns = ["agent", "max_turns"];
    if yaml::at(patch, &max_turns) == Some(&Value::Null) && config.has_changed("agent.max_turns") {
        config.set(&max_turns, Some(&json!(USUAL_MAX_TURNS)))?;
    }
    Ok(())
}
