//! Changing a model's provider or address, so that nothing of the old one is left to go to the new.

use std::collections::HashMap;
use std::io;

use serde_json::{Value, json};
use url::Url;

use super::{ROUTES, is_same_server};
use crate::config::Config;
use crate::providers::Provider;
use crate::root::invalid;
use crate::{config_rules, secrets, yaml};

/// What belongs to one server.
const OF_A_SERVER: [&str; 6] = ["api_key", "api", "key_env", "api_key_env", "api_mode", "context_length"];
/// Hermes's own word for it. An alias without a key would be given the default model's.
const NO_KEY: &str = "no-key-required";

#[derive(Clone, Copy, PartialEq)]
enum Role {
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
    let within = |parent: &[&'static str], role| {
        let names = yaml::at(patch, parent).and_then(Value::as_object).into_iter().flat_map(|fields| fields.keys());
        names.map(|name| ([parent, &[name.as_str()]].concat(), role)).collect::<Vec<_>>()
    };
    let plain =
        [(vec!["model"], Role::Default), (vec!["delegation"], Role::Other), (vec!["fallback_model"], Role::Other)];
    let sections = plain.into_iter().chain(within(&["auxiliary"], Role::Other)).chain(within(&ROUTES, Role::Alias));
    // An address under an older name would outlast the change, and get the new provider's key.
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
        section.forget_the_old(config, given)?;
        section.complete(config, variables)?;
    }
    config_rules::enforce(config, patch)
}

/// A mapping in the config that names a model's provider.
struct Section<'a> {
    path: Vec<&'a str>,
    role: Role,
    old: Value,
}

impl Section<'_> {
    fn now(&self, config: &Config) -> Value {
        config.get(&self.path).cloned().unwrap_or_default()
    }

    fn set(&self, config: &mut Config, name: &str, value: Option<&str>) -> io::Result<()> {
        config.set(&[&self.path[..], &[name]].concat(), value.map(|text| json!(text)).as_ref())
    }

    fn forget_the_old(&self, config: &mut Config, given: &Value) -> io::Result<()> {
        let (before, after) = (provider_of(&self.old), provider_of(&self.now(config)));
        if before != after && given.get("base_url").is_none() {
            self.set(config, "base_url", None)?;
        }
        let is_open = |id: &Option<String>| id.as_deref().and_then(Provider::named).is_some_and(Provider::is_open);
        let now = self.now(config);
        if (before == after || (is_open(&before) && is_open(&after)))
            && is_same_server(text(&self.old, "base_url"), text(&now, "base_url"))
        {
            return Ok(());
        }
        // A mask that has come back is not a key for the new server.
        let masked = secrets::masked(self.old.clone());
        let is_left_over =
            |name: &&str| given.get(name).is_none_or(|value| *value == masked[name] && *value != self.old[name]);
        OF_A_SERVER.into_iter().filter(is_left_over).try_for_each(|name| self.set(config, name, None))
    }

    fn complete(&self, config: &mut Config, variables: &HashMap<String, String>) -> io::Result<()> {
        let (now, default) = (self.now(config), config.get(&["model"]).cloned().unwrap_or_default());
        let Some(provider) = provider_of(&now).as_deref().and_then(Provider::named) else { return Ok(()) };
        let (name, field) = (provider.name, format!("{}.base_url", self.path.join(".")));
        let has_defaults_server = self.role != Role::Default && provider_of(&default).as_deref() == Some(provider.id);
        let has_named_server = config.get(&["providers", provider.id, "base_url"]).is_some();
        let address = match text(&now, "base_url") {
            Some(address) => address.to_owned(),
            None if !provider.is_open() || has_defaults_server || has_named_server => return Ok(()),
            None => {
                provider.address(variables).ok_or_else(|| invalid(format!("{name} needs an address, as {field}")))?
            }
        };
        let is_as_before = text(&self.old, "base_url") == Some(&address) && provider_of(&self.old) == provider_of(&now);
        if is_as_before || address.contains("${") {
            return Ok(());
        }
        let url = Url::parse(&address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| invalid(format!("{field} must start with http:// or https://")))?;
        let address = if provider.id == "ollama" && url.path() == "/" { format!("{url}v1") } else { address };
        self.set(config, "base_url", Some(&address))?;

        let is_it = |other: &str| other.trim_end_matches('/') == address.trim_end_matches('/');
        match self.role {
            Role::Default if provider.moved_to(variables).is_some_and(|moved| !is_it(moved)) => Err(invalid(format!(
                "{} in Hermes's .env would be used in place of this address; remove it first",
                provider.address_variable.unwrap_or_default()
            ))),
            Role::Default if !provider.takes(&url) && !provider.address(variables).is_some_and(|own| is_it(&own)) => {
                Err(invalid(format!(
                    "Hermes does not send {name}'s prompts to that address; leave it empty, or choose Custom"
                )))
            }
            Role::Alias if provider.is_open() && !is_same_server(Some(&address), text(&default, "base_url")) => {
                self.set(config, "provider", text(&now, "provider").or(Some(provider.id)))?;
                if text(&now, "api_key").is_some() { Ok(()) } else { self.set(config, "api_key", Some(NO_KEY)) }
            }
            _ => Ok(()),
        }
    }
}
