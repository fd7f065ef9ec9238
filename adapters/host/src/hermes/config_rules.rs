//! The config values that Hermes can work with. Hermes itself accepts any value, and then fails each turn or runs
//! without its tools.

use std::io;

use serde_json::{Value, json};
use studio_domain::problem;

use super::config::Config;
use crate::formats::{spelling, yaml};
use crate::fs::root::invalid;

/// Hermes refuses a model with a smaller window.
pub const MIN_WINDOW: u64 = 64_000;
pub const DEFAULT_MAX_TURNS: u64 = 90;
const UNBOUNDED: u64 = i32::MAX as u64;

/// The settings that are whole numbers, each with its minimum and maximum.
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
const SECTION_KEYS: &str = "agent approvals auxiliary code_execution compression display gateway mcp_servers memory \
    platform_toolsets platforms security session_reset skills terminal";
const TEXT_KEYS: [&str; 4] = ["model.default", "model.provider", "model.base_url", "terminal.cwd"];
const TOOLSET_LISTS: [&str; 3] = ["toolsets", "platform_toolsets.api_server", "agent.disabled_toolsets"];
const BLOCKED_DOMAINS_KEY: &str = "security.website_blocklist.domains";

/// Hermes's built-in toolsets, without the `hermes-` toolset of each platform.
pub const TOOLSETS: &str = "web search x_search vision video image_gen video_gen computer_use terminal skills browser \
    cronjob file tts todo memory context_engine session_search project clarify code_execution delegation homeassistant \
    kanban discord discord_admin yuanbao feishu_doc feishu_drive spotify debugging safe coding";

fn path(key: &str) -> Vec<&str> {
    key.split('.').collect()
}

fn names<'a>(key: &str, value: &'a Value) -> io::Result<Vec<&'a str>> {
    let names: Option<Vec<_>> = value.as_array().and_then(|items| items.iter().map(Value::as_str).collect());
    let names = names.ok_or_else(|| invalid(problem::setting_not_names(key)))?;
    match names.iter().find(|name| name.contains(',')) {
        Some(several) => Err(invalid(problem::several_names(format!("{several:.100}")).about(key))),
        None => Ok(names),
    }
}

/// A plugin or a later Hermes can add any toolset, so an unknown name is refused only if it looks like a misspelt known
/// one.
fn check_toolset(config: &Config, key: &str, name: &str) -> io::Result<()> {
    if config.get(&["mcp_servers", name]).is_some() {
        return Ok(());
    } else if name.contains(char::is_whitespace) {
        return Err(invalid(problem::several_names(format!("{name:.100}")).about(key)));
    }
    match spelling::nearest(name, TOOLSETS.split_whitespace()) {
        Some((known, edits)) if known != name && edits <= 1 + known.len() / 8 => {
            Err(invalid(problem::no_such_toolset(format!("{name:.100}"), known).about(key)))
        }
        _ => Ok(()),
    }
}

/// Checks the values that have just been changed. Others are left alone, so that a flaw elsewhere in the file can still
/// be fixed.
pub(crate) fn enforce(config: &mut Config, patch: &Value) -> io::Result<()> {
    let is_given = |value: &&Value| !value.is_null() && !value.as_str().is_some_and(|text| text.contains("${"));
    let changed = |key: &str| config.get(&path(key)).filter(is_given).filter(|_| config.has_changed(key));
    if let Some(section) =
        SECTION_KEYS.split_whitespace().find(|key| changed(key).is_some_and(|value| !value.is_object()))
    {
        return Err(invalid(problem::setting_not_section(section)));
    }
    if let Some(key) = TEXT_KEYS.iter().find(|key| changed(key).is_some_and(|value| !value.is_string())) {
        return Err(invalid(problem::setting_not_text(key)));
    }
    for (key, min, max) in WHOLE_NUMBERS {
        if changed(key).is_some_and(|value| value.as_u64().is_none_or(|number| !(min..=max).contains(&number))) {
            return Err(match max {
                UNBOUNDED => invalid(problem::setting_too_small(key, min)),
                _ => invalid(problem::setting_out_of_range(key, min, max)),
            });
        }
    }
    for (key, value) in TOOLSET_LISTS.into_iter().filter_map(|key| Some((key, changed(key)?))) {
        names(key, value)?.into_iter().try_for_each(|name| check_toolset(config, key, name))?;
    }
    if let Some(value) = changed(BLOCKED_DOMAINS_KEY) {
        names(BLOCKED_DOMAINS_KEY, value)?;
    }

    // A gateway keeps the last value that it read, so removing the key would change nothing. Write the default instead.
    let max_turns = ["agent", "max_turns"];
    if yaml::at(patch, &max_turns) == Some(&Value::Null) && config.has_changed("agent.max_turns") {
        config.set(&max_turns, Some(&json!(DEFAULT_MAX_TURNS)))?;
    }
    Ok(())
}
