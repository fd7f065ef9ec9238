//! Where Hermes sends a prompt, and with which key. Hermes silently fills gaps in a config from another provider. So
//! Studio keeps a config complete when it changes it, and checks it before it is used.

mod change;

use serde_json::Value;
use studio_domain::problem;
use url::Url;

pub use self::change::merge;
use super::home::HermesHome;
use super::providers::{self, Provider};

const ROUTES: [&str; 4] = ["platforms", "api_server", "extra", "model_routes"];

pub struct ModelServer {
    pub address: String,
    /// The key in the config, for a server that the user has chosen.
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
    fn route_setting(&self, alias: Option<&str>, key: &str) -> Option<String> {
        self.as_written(&[&ROUTES[..], &[alias?, key]].concat())
    }

    /// A setting of a provider that the user has given a name to.
    fn named_provider_setting(&self, provider: &str, key: &str) -> Option<String> {
        let name = provider.strip_prefix("custom:").unwrap_or(provider);
        let mut listed = self.value(&["custom_providers"]).and_then(Value::as_array).into_iter().flatten();
        let has_name = |entry: &&Value| entry["name"].as_str().is_some_and(|known| known.eq_ignore_ascii_case(name));
        self.as_written(&["providers", name, key]).or_else(|| Some(listed.find(has_name)?[key].as_str()?.to_owned()))
    }

    /// The address that the config sets, and the key that is written beside it.
    fn written_server(&self, alias: Option<&str>) -> Option<(String, Option<String>)> {
        let provider = self.model(alias).provider.unwrap_or_default().to_lowercase();
        let is_default = self.model(None).provider.unwrap_or_default().eq_ignore_ascii_case(&provider);
        let named = |key| self.named_provider_setting(&provider, key);
        let default = |key| self.as_written(&["model", key]).filter(|_| is_default);
        let overridden = Provider::named(&provider).and_then(|known| known.overridden_address(&self.env));
        let written = [
            (self.route_setting(alias, "base_url"), self.route_setting(alias, "api_key")),
            (named("base_url"), named("api_key").or_else(|| Some(format!("${{{}}}", named("key_env")?)))),
            (overridden.map(str::to_owned).or_else(|| default("base_url")), default("api_key")),
        ];
        written.into_iter().find_map(|(address, key)| Some((address?, key)))
    }

    /// The server of the model with this alias, or of the default model. `None` if its provider's address is not known.
    pub fn model_server(&self, alias: Option<&str>) -> Option<ModelServer> {
        let default_server = || Some((Provider::named(&self.model(alias).provider?)?.address(&self.env)?, None));
        let (address, key) = self.written_server(alias).or_else(default_server)?;
        let expand = |key: String| match variable_in(&key) {
            Some(variable) => self.env.get(variable).cloned(),
            None => Some(key),
        };
        Some(ModelServer { address: self.expanded(&address), key: key.and_then(expand) })
    }

    /// The variables that are missing from `.env`, and from which a turn of this model would take its key if the
    /// gateway had them.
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
            providers.extend(&providers::PROVIDERS);
        }
        let written = self.written_server(alias).and_then(|(_, key)| Some(variable_in(&key?)?.to_owned()));
        let variables = providers.into_iter().flat_map(Provider::keys).map(ToString::to_string).chain(written);
        variables.filter(|variable| !self.has_variable(variable)).collect()
    }

    fn has_variable(&self, name: &str) -> bool {
        self.env.get(name).is_some_and(|value| !value.is_empty())
    }

    /// The reason why this model's prompt or key would go somewhere that the config does not name, if there is one.
    /// `is_stored` tells whether Hermes has a provider's credentials outside `.env`.
    pub fn misrouting(&self, alias: Option<&str>, is_stored: impl Fn(&Provider) -> bool) -> Option<String> {
        let provider = self.model(alias).provider.as_deref().and_then(Provider::named);
        let differs_from_default = provider.map(|provider| provider.id)
            != self.model(None).provider.as_deref().and_then(Provider::named).map(|provider| provider.id);
        let address = self.route_setting(alias, "base_url");
        let has_key = self.route_setting(alias, "api_key").is_some();
        if let Some(Provider { name, .. }) =
            provider.filter(|provider| provider.is_self_hosted() && self.written_server(alias).is_none())
        {
            return Some(problem::route_without_address(name).to_string());
        }
        if let Some(address) = address.filter(|_| !has_key)
            && (self.route_setting(alias, "provider").is_none() || provider.is_some_and(Provider::is_self_hosted))
            && !is_same_server(Some(&address), self.model_server(None).as_ref().map(|server| server.address.as_str()))
        {
            return Some(problem::route_with_other_key(alias?, &address).to_string());
        }
        let is_missing = |provider: &&Provider| {
            !provider.is_self_hosted()
                && provider.id != "lmstudio"
                && !provider.keys().iter().any(|variable| self.has_variable(variable))
                && !is_stored(provider)
        };
        let Provider { name, .. } = provider.filter(|_| differs_from_default && !has_key).filter(is_missing)?;
        Some(problem::route_without_key(name).to_string())
    }
}
