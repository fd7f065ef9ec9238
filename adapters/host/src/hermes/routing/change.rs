//! Changing a model's provider or address, so that none of the old server's settings are sent to the new one.

use std::collections::HashMap;
use std::io;

use serde_json::{Value, json};
use studio_domain::problem;
use url::Url;

use super::{ROUTES, is_same_server};
use crate::formats::yaml;
use crate::fs::root::invalid;
use crate::hermes::config::Config;
use crate::hermes::providers::Provider;
use crate::hermes::{config_rules, secrets};

/// The settings that belong to one server.
const SERVER_SETTINGS: [&str; 6] = ["api_key", "api", "key_env", "api_key_env", "api_mode", "context_length"];
/// Hermes's own placeholder for no key. An alias without any key would be given the default model's.
const NO_KEY: &str = "no-key-required";

#[derive(Clone, Copy, PartialEq)]
enum ModelRole {
    Default,
    Alias,
    /// Such as the model for subagents.
    Other,
}

fn text<'a>(section: &'a Value, name: &str) -> Option<&'a str> {
    section[name].as_str().map(str::trim).filter(|text| !text.is_empty())
}

/// An address with no provider is a custom server.
fn provider_of(section: &Value) -> Option<String> {
    let named = text(section, "provider").map(str::to_lowercase).filter(|name| name != "auto");
    let named = named.or_else(|| text(section, "base_url").map(|_| "custom".into()))?;
    Some(Provider::named(&named).map_or(named, |known| known.id.into()))
}

/// [`Config::merge`], for a patch that may name a provider or an address. `variables` are those of `.env`.
pub fn merge(config: &mut Config, patch: &Value, variables: &HashMap<String, String>) -> io::Result<()> {
    let sections_under = |parent: &[&'static str], role| {
        let names = yaml::at(patch, parent).and_then(Value::as_object).into_iter().flat_map(|fields| fields.keys());
        names.map(|name| ([parent, &[name.as_str()]].concat(), role)).collect::<Vec<_>>()
    };
    let plain = [
        (vec!["model"], ModelRole::Default),
        (vec!["delegation"], ModelRole::Other),
        (vec!["fallback_model"], ModelRole::Other),
    ];
    let sections = plain
        .into_iter()
        .chain(sections_under(&["auxiliary"], ModelRole::Other))
        .chain(sections_under(&ROUTES, ModelRole::Alias));
    // An address under an older name would survive the change, and be sent the new provider's key.
    if patch["model"].get("provider").or(patch["model"].get("base_url")).is_some() {
        config.modernise_model()?;
    }
    let mut touched = Vec::new();
    for (path, role) in sections {
        if let Some(given) =
            yaml::at(patch, &path).filter(|given| given.get("provider").or(given.get("base_url")).is_some())
        {
            touched.push((Section { old: config.get(&path).cloned().unwrap_or_default(), path, role }, given));
        }
    }
    config.merge(patch)?;
    for (section, given) in touched {
        section.clear_old_server_settings(config, given)?;
        section.complete_and_check(config, variables)?;
    }
    config_rules::enforce(config, patch)
}

/// A mapping in the config that names a model's provider.
struct Section<'a> {
    path: Vec<&'a str>,
    role: ModelRole,
    old: Value,
}

impl Section<'_> {
    fn current(&self, config: &Config) -> Value {
        config.get(&self.path).cloned().unwrap_or_default()
    }

    fn set(&self, config: &mut Config, name: &str, value: Option<&str>) -> io::Result<()> {
        config.set(&[&self.path[..], &[name]].concat(), value.map(|text| json!(text)).as_ref())
    }

    fn clear_old_server_settings(&self, config: &mut Config, given: &Value) -> io::Result<()> {
        let before = provider_of(&self.old);
        let after = provider_of(&self.current(config));
        if before != after && given.get("base_url").is_none() {
            self.set(config, "base_url", None)?;
        }
        let is_self_hosted =
            |id: &Option<String>| id.as_deref().and_then(Provider::named).is_some_and(Provider::is_self_hosted);
        let current = self.current(config);
        if (before == after || (is_self_hosted(&before) && is_self_hosted(&after)))
            && is_same_server(text(&self.old, "base_url"), text(&current, "base_url"))
        {
            return Ok(());
        }
        // A masked value that the form sent back is not a key for the new server.
        let masked = secrets::masked(self.old.clone());
        let is_left_over =
            |name: &&str| given.get(name).is_none_or(|value| *value == masked[name] && *value != self.old[name]);
        SERVER_SETTINGS.into_iter().filter(is_left_over).try_for_each(|name| self.set(config, name, None))
    }

    /// Fills in the address that a provider needs, and refuses one that Hermes would not use.
    fn complete_and_check(&self, config: &mut Config, variables: &HashMap<String, String>) -> io::Result<()> {
        let current = self.current(config);
        let default = config.get(&["model"]).cloned().unwrap_or_default();
        let Some(provider) = provider_of(&current).as_deref().and_then(Provider::named) else { return Ok(()) };
        let name = provider.name;
        let field = format!("{}.base_url", self.path.join("."));
        let has_defaults_server =
            self.role != ModelRole::Default && provider_of(&default).as_deref() == Some(provider.id);
        let has_named_server = config.get(&["providers", provider.id, "base_url"]).is_some();
        let address = match text(&current, "base_url") {
            Some(address) => address.to_owned(),
            None if !provider.is_self_hosted() || has_defaults_server || has_named_server => return Ok(()),
            None => {
                provider.address(variables).ok_or_else(|| invalid(problem::provider_needs_address(name, &field)))?
            }
        };
        let is_as_before =
            text(&self.old, "base_url") == Some(&address) && provider_of(&self.old) == provider_of(&current);
        if is_as_before || address.contains("${") {
            return Ok(());
        }
        let url = Url::parse(&address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| invalid(problem::not_a_web_address(&field)))?;
        let address = if provider.id == "ollama" && url.path() == "/" { format!("{url}v1") } else { address };
        self.set(config, "base_url", Some(&address))?;

        let is_same_address = |other: &str| other.trim_end_matches('/') == address.trim_end_matches('/');
        match self.role {
            ModelRole::Default
                if provider.overridden_address(variables).is_some_and(|overridden| !is_same_address(overridden)) =>
            {
                Err(invalid(problem::address_overridden(provider.address_variable.unwrap_or_default())))
            }
            ModelRole::Default
                if !provider.accepts_base_url(&url)
                    && !provider
                        .address(variables)
                        .is_some_and(|default_address| is_same_address(&default_address)) =>
            {
                Err(invalid(problem::address_ignored(name)))
            }
            ModelRole::Alias
                if provider.is_self_hosted() && !is_same_server(Some(&address), text(&default, "base_url")) =>
            {
                self.set(config, "provider", text(&current, "provider").or(Some(provider.id)))?;
                if text(&current, "api_key").is_some() { Ok(()) } else { self.set(config, "api_key", Some(NO_KEY)) }
            }
            _ => Ok(()),
        }
    }
}
