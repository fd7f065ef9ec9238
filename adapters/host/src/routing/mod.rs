//! Where Hermes sends a prompt, and with which key. Hermes fills in what a config leaves out from another provider,
//! and says nothing, so a config is kept whole when it is changed and checked before it is used.

mod change;

use serde_json::Value;
use url::Url;

pub use self::change::merge;
use crate::HermesHome;
use crate::providers::Provider;

const ROUTES: [&str; 4] = ["platforms", "api_server", "extra", "model_routes"];

pub struct ModelServer {
    pub address: String,
    /// The one in the config, for a server of the user's own choosing.
    pub key: Option<String>,
}

/// The name in `${NAME}`.
fn variable_in(value: &str) -> Option<&str> {
    value.strip_prefix("${")?.strip_suffix('}')
}

fn is_same_server(one: Option<&str>, other: Option<&str>) -> bool {
    let origin = |address: &str| Url::parse(address).map(|url| url.origin()).map_err(|_| address.to_owned());
    one.map(origin) == other.map(origin)
}

impl HermesHome {
    fn of_route(&self, alias: Option<&str>, key: &str) -> Option<String> {
        self.as_written(&[&ROUTES[..], &[alias?, key]].concat())
    }

    /// A setting of a provider that the user has given a name to.
    fn of_named_provider(&self, provider: &str, key: &str) -> Option<String> {
        let name = provider.strip_prefix("custom:").unwrap_or(provider);
        let mut listed = self.value(&["custom_providers"]).and_then(Value::as_array).into_iter().flatten();
        let is_it = |entry: &&Value| entry["name"].as_str().is_some_and(|known| known.eq_ignore_ascii_case(name));
        self.as_written(&["providers", name, key]).or_else(|| Some(listed.find(is_it)?[key].as_str()?.to_owned()))
    }

    /// As the config has it: the address, and the key that is written beside it.
    fn written_server(&self, alias: Option<&str>) -> Option<(String, Option<String>)> {
        let provider = self.model(alias).provider.unwrap_or_default().to_lowercase();
        let is_default = self.model(None).provider.unwrap_or_default().eq_ignore_ascii_case(&provider);
        let (named, default) = (
            |key| self.of_named_provider(&provider, key),
            |key| self.as_written(&["model", key]).filter(|_| is_default),
        );
        let moved = Provider::named(&provider).and_then(|known| known.moved_to(&self.env));
        let written = [
            (self.of_route(alias, "base_url"), self.of_route(alias, "api_key")),
            (named("base_url"), named("api_key").or_else(|| Some(format!("${{{}}}", named("key_env")?)))),
            (moved.map(str::to_owned).or_else(|| default("base_url")), default("api_key")),
        ];
        written.into_iter().find_map(|(address, key)| Some((address?, key)))
    }

    /// For the model with this alias, or the default. `None` if its provider's address is not known.
    pub fn model_server(&self, alias: Option<&str>) -> Option<ModelServer> {
        let usual = || Some((Provider::named(&self.model(alias).provider?)?.address(&self.env)?, None));
        let (address, key) = self.written_server(alias).or_else(usual)?;
        let expand = |key: String| match variable_in(&key) {
            Some(variable) => self.env.get(variable).cloned(),
            None => Some(key),
        };
        Some(ModelServer { address: self.expanded(&address), key: key.and_then(expand) })
    }

    /// The variables that are not in `.env`, and from which a turn of this model would take its key if the gateway had them.
    pub fn absent_key_variables(&self, alias: Option<&str>) -> Vec<String> {
        let fallbacks = ["fallback_model", "fallback_providers"].into_iter().filter_map(|name| self.value(&[name]));
        let fallbacks = fallbacks.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        let chosen = self.model(alias).provider.filter(|provider| provider != "auto");
        let mut providers: Vec<_> = fallbacks
            .filter_map(|entry| entry["provider"].as_str())
            .chain(chosen.as_deref())
            .filter_map(Provider::named)
            .collect();
        if chosen.is_none() {
            providers.extend(&crate::providers::PROVIDERS);
        }
        let written = self.written_server(alias).and_then(|(_, key)| Some(variable_in(&key?)?.to_owned()));
        let variables = providers.into_iter().flat_map(Provider::keys).map(ToString::to_string).chain(written);
        variables.filter(|variable| !self.has_variable(variable)).collect()
    }

    fn has_variable(&self, name: &str) -> bool {
        self.env.get(name).is_some_and(|value| !value.is_empty())
    }

    /// Why this model's prompt or a key would go where the config does not say. `is_stored` tells whether Hermes has
    /// a provider's credentials outside `.env`.
    pub fn misrouting(&self, alias: Option<&str>, is_stored: impl Fn(&Provider) -> bool) -> Option<String> {
        let provider = self.model(alias).provider.as_deref().and_then(Provider::named);
        let is_own =
            provider.map(|it| it.id) != self.model(None).provider.as_deref().and_then(Provider::named).map(|it| it.id);
        let (address, has_key) = (self.of_route(alias, "base_url"), self.of_route(alias, "api_key").is_some());
        if let Some(Provider { name, .. }) = provider.filter(|it| it.is_open() && self.written_server(alias).is_none())
        {
            return Some(format!(
                "{name} has no address in Hermes's settings, so the prompt would go to another provider"
            ));
        }
        if let Some(address) = address.filter(|_| !has_key)
            && (self.of_route(alias, "provider").is_none() || provider.is_some_and(Provider::is_open))
            && !is_same_server(Some(&address), self.model_server(None).as_ref().map(|server| server.address.as_str()))
        {
            return Some(format!(
                "The model {} has no key of its own, so another provider's would go to {address}",
                alias?
            ));
        }
        let is_missing = |it: &&Provider| {
            !it.is_open()
                && it.id != "lmstudio"
                && !it.keys().iter().any(|variable| self.has_variable(variable))
                && !is_stored(it)
        };
        let Provider { name, .. } = provider.filter(|_| is_own && !has_key).filter(is_missing)?;
        Some(format!("Hermes has no key for {name}, so the prompt would go to the default model's provider"))
    }
}
